#include <bitset>

#include "support/harness.hpp"

namespace test {
namespace {

template <class P, int Side>
void median() {
  matches(fc::input<P>() | fc::medianBlur<Side>(),
          [](Mat in, cv::Mat& out) { cv::medianBlur(in, out, Side); });
}

/// The mean of the left and lower neighbours' first and last channels.
struct Lopsided {
  template <class At>
  FUSECV_HOST_DEVICE float operator()(At at) const {
    return 0.5F * static_cast<float>(at(-2, 0)[0] + at(0, 1)[2]);
  }
};

struct BitColumns {
  const unsigned* columns;

  FUSECV_HOST_DEVICE unsigned operator()(int dx, int dy) const {
    return columns[dx + 2] >> (dy + 2) & 1;
  }
};

TEST_SUITE_BEGIN("windows");

TEST_CASE("Gaussian on wider samples") {
  matches(fc::input<fc::Bgr16>() | fc::GaussianBlur<7>(1.7),
          [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {7, 7}, 1.7); });
  matches(
      fc::input<fc::Gray16s>() | fc::GaussianBlur<5>(),
      [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {5, 5}, 0); }, 1);
  matches(
      fc::input<fc::Rgba32f>() | fc::GaussianBlur<11>(fc::Size{9, 3}),
      [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {9, 3}, 0); }, float_tolerance);
}

TEST_CASE("boxFilter") {
  matches(fc::input<fc::Gray16>() | fc::blur<5>(),
          [](Mat in, cv::Mat& out) { cv::blur(in, out, {5, 5}); });
  matches(
      fc::input<fc::Gray32f>() | fc::boxFilter<6, 3>(),
      [](Mat in, cv::Mat& out) { cv::blur(in, out, {6, 3}); }, float_tolerance);
  const auto gray = fc::input<fc::Gray8>();
  matches(gray | fc::boxFilter<std::uint16_t, 5>(false),
          [](Mat in, cv::Mat& out) { cv::boxFilter(in, out, CV_16U, {5, 5}, {-1, -1}, false); });
  matches(gray | fc::boxFilter<std::uint8_t, 2, 3>(false),
          [](Mat in, cv::Mat& out) { cv::boxFilter(in, out, CV_8U, {2, 3}, {-1, -1}, false); });
}

TEST_CASE("sepFilter2D") {
  const std::vector<float> x{0.1F, -0.3F, 0.9F, 0.2F, 0.15F};
  const std::vector<float> y{0.4F, 0.7F};
  for (const fc::BorderType border : window_borders) {
    INFO("border ", border);
    const auto twin = [&](Mat in, cv::Mat& out) {
      cv::sepFilter2D(in, out, -1, x, y, {-1, -1}, 0.25, border);
    };
    const auto filter = fc::sepFilter2D<5, 2>(x, y, 0.25, border);
    matches(fc::input<fc::Gray8>() | filter, twin, 1);
    matches(fc::input<fc::Bgr8>() | filter, twin, 1);
    matches(fc::input<fc::Bgra8>() | filter, twin, 1);
    matches(fc::input<fc::Gray32f>() | filter, twin, float_tolerance);
  }
}

TEST_CASE("filter2D") {
  const cv::Mat kernel = (random_image({7, 4}, CV_32F) - 0.3) / 4;
  for (const fc::BorderType border : window_borders) {
    INFO("border ", border);
    matches(
        fc::input<fc::Bgr8>() |
            fc::filter2D<7, 4>(std::vector<float>(kernel.reshape(1, 1)), 5, border),
        [&](Mat in, cv::Mat& out) { cv::filter2D(in, out, -1, kernel, {-1, -1}, 5, border); }, 1);
  }
  matches(fc::input<fc::Gray16>() | fc::filter2D<float, 3>({0, 1, 0, 1, -4, 1, 0, 1, 0}),
          [](Mat in, cv::Mat& out) { cv::Laplacian(in, out, CV_32F); });
}

TEST_CASE("Sobel and Scharr") {
  const auto gray = fc::input<fc::Gray8>();
  for (const cv::Point& d : {cv::Point(1, 0), cv::Point(0, 1), cv::Point(1, 1), cv::Point(2, 0)}) {
    INFO("derivative ", d);
    matches(gray | fc::Sobel<fc::Gray16s>(d.x, d.y),
            [&](Mat in, cv::Mat& out) { cv::Sobel(in, out, CV_16S, d.x, d.y); });
    matches(gray | fc::Sobel<fc::Gray16s, 1>(d.x, d.y),
            [&](Mat in, cv::Mat& out) { cv::Sobel(in, out, CV_16S, d.x, d.y, 1); });
    matches(gray | fc::Sobel<fc::Gray16s, 5>(2 * d.x, d.y),
            [&](Mat in, cv::Mat& out) { cv::Sobel(in, out, CV_16S, 2 * d.x, d.y, 5); });
    matches(fc::input<fc::Bgr8>() | fc::Sobel<float, 7>(d.x, d.y),
            [&](Mat in, cv::Mat& out) { cv::Sobel(in, out, CV_32F, d.x, d.y, 7); });
  }
  matches(gray | fc::Scharr<std::uint8_t>(0, 1, 0.25, 128),
          [](Mat in, cv::Mat& out) { cv::Scharr(in, out, CV_8U, 0, 1, 0.25, 128); });
}

TEST_CASE("medianBlur") {
  median<fc::Bgr8, 3>();
  median<fc::Gray8, 5>();
  median<fc::Gray16, 5>();
  median<fc::Gray32f, 3>();
  matches(fc::input<fc::Gray32f>() | fc::convertTo<float>(1, -0.5) | fc::medianBlur<5>(),
          [](Mat in, cv::Mat& out) { cv::medianBlur(in - 0.5, out, 5); });
}

TEST_CASE("the 5x5 median network is right for every order") {
  // A network of comparisons that is right on all inputs of 0 and 1 is right on all inputs. It
  // starts by sorting the columns, so only each column's count of ones matters after that.
  const fc::ops::Median<fc::Gray8, 5> op;
  int wrong = 0;
  for (int tested = 0; tested < 5; ++tested) {
    for (int code = 0; code < 32 * 6 * 6 * 6 * 6; ++code) {
      unsigned columns[5];
      std::size_t ones = 0;
      for (int x = 0, rest = code / 32; x < 5; ++x) {
        columns[x] = x == tested ? code % 32 : (1U << std::exchange(rest, rest / 6) % 6) - 1;
        ones += std::bitset<5>(columns[x]).count();
      }
      const auto at = BitColumns{columns};
      wrong += op(at) == (ones > 12 ? 1U : 0U) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("adaptiveThreshold") {
  const auto gray = fc::input<fc::Gray8>();
  for (const fc::ThresholdType type : {fc::THRESH_BINARY, fc::THRESH_BINARY_INV}) {
    matches(gray | fc::adaptiveThreshold<11>(200, type, 2.5), [=](Mat in, cv::Mat& out) {
      cv::adaptiveThreshold(in, out, 200, cv::ADAPTIVE_THRESH_MEAN_C, type, 11, 2.5);
    });
    // Up to 7 taps the Gaussian's weights are exact in float.
    matches(gray | fc::adaptiveThreshold<7, fc::ADAPTIVE_THRESH_GAUSSIAN_C>(255, type, -3),
            [=](Mat in, cv::Mat& out) {
              cv::adaptiveThreshold(in, out, 255, cv::ADAPTIVE_THRESH_GAUSSIAN_C, type, 7, -3);
            });
  }
}

TEST_CASE("a wider Gaussian adaptiveThreshold rounds every sum as OpenCV does") {
  const auto gray = fc::input<fc::Gray8>();
  cv::Mat noise(runs_at_speed() ? cv::Size(3841, 2160) : cv::Size(301, 40), CV_8U);
  rng().fill(noise, cv::RNG::UNIFORM, 100, 104);  // many means are then near a tie that matters
  cv::Mat expected;
  cv::adaptiveThreshold(noise, expected, 255, cv::ADAPTIVE_THRESH_GAUSSIAN_C, cv::THRESH_BINARY, 15,
                        0);
  gives(gray | fc::adaptiveThreshold<15, fc::ADAPTIVE_THRESH_GAUSSIAN_C>(255, fc::THRESH_BINARY, 0),
        {noise}, expected);
}

TEST_CASE("a user's window") {
  matches(fc::input<fc::Bgr8>() | fc::window<5, 3>(Lopsided{}, fc::BORDER_REFLECT), [](Mat in) {
    cv::Mat padded;
    cv::copyMakeBorder(in, padded, 1, 1, 2, 2, cv::BORDER_REFLECT);
    Mats planes;
    cv::split(padded, planes);
    cv::Mat out;
    cv::addWeighted(planes[0]({{0, 1}, in.size()}), 0.5, planes[2]({{2, 2}, in.size()}), 0.5, 0,
                    out, CV_32F);
    return out;
  });
}

TEST_CASE("bad windows throw") {
  const auto gray = fc::input<fc::Gray8>();
  expect_error("BORDER_WRAP", [&] { gray | fc::blur<3>(fc::BORDER_WRAP); });
  expect_error("size of 7 is outside 1 to 5", [&] { gray | fc::blur<5>(fc::Size{7, 3}); });
  expect_error("must be odd, but is 4", [&] { gray | fc::GaussianBlur<5>(fc::Size{4, 3}); });
  expect_error("sigma must be finite", [&] { gray | fc::GaussianBlur<5>(NAN); });
  expect_error("has 2 taps", [&] { fc::sepFilter2D<3>({1, 2}, {1, 2, 3}); });
  expect_error("no derivative of order 3", [&] { fc::Sobel<float>(3, 0); });
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
