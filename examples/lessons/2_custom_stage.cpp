// Lesson 2: your own point stage fuses like any other.
#include <cstdio>
#include <fusecv/fusecv.hpp>

namespace fc = fusecv;

// [functor]
/// The excess-green index, which separates plants from soil.
struct ExcessGreen {
  static constexpr const char* name = "excess green";  // optional: for NVTX and profile()
  float gain;

  FUSECV_HOST_DEVICE std::uint8_t operator()(fc::Bgr8 p) const {
    return fc::saturate_cast<std::uint8_t>(gain * static_cast<float>(2 * p[1] - p[0] - p[2]));
  }
};
// [/functor]

int main() {
  fc::Image<fc::Bgr8> field(320, 200);
  for (int y = 0; y < field.height(); ++y) {
    for (int x = 0; x < field.width(); ++x) {
      field(x, y) = x % 80 < 20 ? fc::Bgr8{40, 90, 60} : fc::Bgr8{50, 70, 80};
    }
  }

  // [retune]
  const auto plants = [](float gain) {
    return fc::input<fc::Bgr8>() | fc::transform(ExcessGreen{gain}) | fc::threshold(40, 255) |
           fc::countNonZero();
  };
  fc::Pipeline count{plants(1)};
  const std::uint64_t strict = count(field);
  count.retune(plants(5));  // new parameters: no rebuild, no allocation
  const std::uint64_t lenient = count(field);
  // [/retune]

  std::printf("plant pixels: %d, then %d\n", static_cast<int>(strict), static_cast<int>(lenient));
}
