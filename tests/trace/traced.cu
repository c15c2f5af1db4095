// One fused call, then one staged call, for the recorder to see.
#include <cstdio>
#include <fusecv/fusecv.hpp>

namespace fc = fusecv;

int main() {
  fc::Pipeline count{fc::input<fc::Gray8>() | fc::threshold(70, 255) | fc::countNonZero()};
  const std::uint8_t pixels[] = {0, 70, 71, 255};
  const fc::ImageView<const fc::Gray8> image(pixels, 2, 2);
  const std::uint64_t fused = count(image);
  count.set_staged(true);
  const std::uint64_t staged = count(image);
  std::printf(" counted %d and %d\n", static_cast<int>(fused), static_cast<int>(staged));
}
