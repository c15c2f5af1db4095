// Both ways to sum the products under a template, whichever the matcher would choose.
#include <doctest/doctest.h>

#include <fusecv/cpu/products_direct.hpp>
#include <fusecv/cpu/products_fourier.hpp>
#include <opencv2/core.hpp>
#include <vector>

namespace fusecv::detail::cpu {
namespace {

cv::Mat noise(Size size, int channels, int least) {
  cv::Mat pixels(size.height, size.width, CV_8UC(channels));
  cv::randu(pixels, cv::Scalar::all(least), cv::Scalar::all(256));
  return pixels;
}

Plane plane_of(const cv::Mat& pixels) {
  return {pixels.data, static_cast<std::ptrdiff_t>(pixels.step)};
}

/// Calls `use(make(arena))` with enough memory, every byte of which is `fill`.
template <class Make, class Use>
void with_memory(std::uint8_t fill, Make make, Use use) {
  Arena measure;
  make(measure);
  std::vector<std::uint8_t> memory(measure.used(), fill);
  Arena arena(memory.data());
  use(make(arena));
}

template <int Channels>
void check_products(Size map, Size patch_size, int least = 0) {
  const Size size{map.width + patch_size.width - 1, map.height + patch_size.height - 1};
  INFO(size.width, "x", size.height, " by ", patch_size.width, "x", patch_size.height);
  const cv::Mat image = noise(size, Channels, least);
  const cv::Mat patch = noise(patch_size, Channels, least);
  const MatchItem item{plane_of(image), plane_of(patch), size, patch_size, {}, nullptr};
  const auto check = [&](const auto& products) {
    int wrong = 0;
    for (int y = 0; y < map.height; ++y) {
      const Word* row = products.row(y);
      for (int x = 0; x < map.width; ++x)
        wrong += row[x] == patch.dot(image({{x, y}, patch.size()})) ? 0 : 1;
    }
    CHECK(wrong == 0);
  };

  with_memory(
      0, [&](Arena& arena) { return DirectProducts<Channels>(item, map, arena); },
      [&](const auto& products) {
        products.start(0);
        check(products);
      });
  for (const int threads : {1, 3}) {
    const auto tiling = FourierTiling::best(map, patch_size, Channels, threads);
    with_memory(
        0xff,
        [&](Arena& arena) { return FourierProducts<Channels>(item, map, tiling, threads, arena); },
        [&](const auto& products) {
          products.compute();
          check(products);
        });
  }
}

TEST_CASE("sums of products are exact for any shape") {
  const auto any = [](int most) {
    return Size{cv::theRNG().uniform(1, most), cv::theRNG().uniform(1, most)};
  };
  check_products<1>({1, 1}, {1, 1});
  for (const int most : {4, 9, 20, 45, 70}) {
    for (int round = 0; round < 3; ++round) {
      check_products<1>(any(2 * most), any(most));
      check_products<2>(any(most), any(most));
      check_products<3>(any(2 * most), any(most));
      check_products<4>(any(most), any(most));
    }
  }
}

TEST_CASE("sums of products are exact for the largest and brightest templates") {
  check_products<1>({300, 20}, {256, 256}, 254);
  check_products<1>({9, 9}, {256, 256}, 255);
  check_products<3>({20, 120}, {147, 147}, 250);
  check_products<1>({40, 5}, {65536, 1}, 254);
  check_products<1>({5, 6}, {1, 65536}, 254);
  check_products<3>({7, 3}, {16385, 1}, 254);
}

}  // namespace
}  // namespace fusecv::detail::cpu
