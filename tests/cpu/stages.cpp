// The CPU's vector loops for point stages and windows.
#include "fenced.hpp"

namespace test {
namespace {

Step converts(int code) {
  return [=](Mat in, cv::Mat& out) { cv::cvtColor(in, out, code); };
}

TEST_CASE("moving channels") {
  stage_matches<fc::Rgb8>(fc::cvtColor<fc::Bgr8>(), converts(cv::COLOR_RGB2BGR));
  stage_matches<fc::Bgr8>(fc::cvtColor<fc::Rgba8>(), converts(cv::COLOR_BGR2RGBA));
  stage_matches<fc::Rgba8>(fc::cvtColor<fc::Bgr8>(), converts(cv::COLOR_RGBA2BGR));
  stage_matches<fc::Gray8>(fc::cvtColor<fc::Bgr8>(), converts(cv::COLOR_GRAY2BGR));
  stage_matches<fc::Bgr16>(fc::cvtColor<fc::Rgba16>(), converts(cv::COLOR_BGR2RGBA));
  stage_matches<fc::Rgba16>(fc::cvtColor<fc::Bgr16>(), converts(cv::COLOR_RGBA2BGR));
  stage_matches<fc::Rgb32f>(fc::cvtColor<fc::Bgr32f>(), converts(cv::COLOR_RGB2BGR));
  stage_matches<fc::Gray32f>(fc::cvtColor<fc::Bgr32f>(), converts(cv::COLOR_GRAY2BGR));
  stage_matches<fc::Bgr32f>(fc::cvtColor<fc::Rgba32f>(), converts(cv::COLOR_BGR2RGBA));
}

TEST_CASE("conversions between integers saturate, scaled or not") {
  for (const double beta : {0, 3}) {
    const auto to = [=](int depth) -> Step {
      return [=](Mat in, cv::Mat& out) { in.convertTo(out, depth, 1, beta); };
    };
    stage_matches<fc::Bgr16>(fc::convertTo<fc::Bgr8>(1, beta), to(CV_8U));
    stage_matches<fc::Gray16>(fc::convertTo<fc::Gray16s>(1, beta), to(CV_16S));
    stage_matches<fc::Gray16s>(fc::convertTo<fc::Gray16>(1, beta), to(CV_16U));
  }
}

TEST_CASE("HSV of every colour, and a range of it") {
  cv::Mat colors(4096, 4096, CV_8UC3);
  for (int i = 0; i < 1 << 24; ++i) std::memcpy(colors.data + std::ptrdiff_t{3} * i, &i, 3);
  cv::Mat hsv, mask;
  cv::cvtColor(colors, hsv, cv::COLOR_BGR2HSV);
  cv::inRange(hsv, cv::Scalar(31, 50, 7), cv::Scalar(170, 200, 250), mask);
  const auto converted = fc::input<fc::Bgr8>() | fc::cvtColor<fc::Hsv8>();
  cv::Mat out(hsv.size(), hsv.type());
  fc::Pipeline{converted}(fc::view<fc::Bgr8>(colors), fc::view<fc::Hsv8>(out));
  expect_equal(out, hsv);
  out.create(mask.size(), mask.type());
  fc::Pipeline{converted | fc::inRange({31, 50, 7}, {170, 200, 250})}(fc::view<fc::Bgr8>(colors),
                                                                      fc::view<fc::Gray8>(out));
  expect_equal(out, mask);
  stage_matches<fc::Bgr8>(fc::cvtColor<fc::Hsv8>(), converts(cv::COLOR_BGR2HSV));
}

TEST_CASE("arithmetic on interleaved channels, with operands far outside a byte") {
  for (const double far : {255, 256, 510, 511, 512, 40000}) {
    matches<fc::Bgr8>(
        [=](auto in, fc::Size /*size*/) { return in | fc::absdiff({far, -far, 7}); },
        [=](Mat in, cv::Mat& out) { cv::absdiff(in, cv::Scalar(far, -far, 7), out); });
  }
  matches<fc::Gray32f>([](auto in, fc::Size /*size*/) { return fc::magnitude(in, in); },
                       [](Mat in, cv::Mat& out) { cv::magnitude(in, in, out); }, 1e-4);
}

TEST_CASE("an output may be the input of another") {
  const fc::Pipeline both{~gray, gray | fc::add(9)};
  for_each_width(CV_8U, [&](Mat image, Against side) {
    const cv::Mat before = image.clone();
    const Fenced other(before, side);
    both(fc::view<fc::Gray8>(image), fc::view<fc::Gray8>(image), fc::view<fc::Gray8>(other));
    expect_equal(image, ~before);
    expect_equal(other, before + 9);
  });
}

TEST_CASE("window engines on interleaved channels") {
  stage_matches<fc::Bgr8>(fc::GaussianBlur<7, 3>(),
                          [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {7, 3}, 0); });
  stage_matches<fc::Bgr8>(fc::blur<18, 4>(),
                          [](Mat in, cv::Mat& out) { cv::blur(in, out, {18, 4}); });
  for (const int width : {1, 2, 16, 17, 33}) {
    const int height = 1 + width % 7;
    stage_matches<fc::Bgr8>(fc::dilate<33, 7>(fc::Size{width, height}), [=](Mat in, cv::Mat& out) {
      cv::dilate(in, out, cv::Mat::ones(height, width, CV_8U));
    });
  }
  stage_matches<fc::Bgr8>(fc::erode<5>(fc::MORPH_ELLIPSE), [](Mat in, cv::Mat& out) {
    cv::erode(in, out, cv::getStructuringElement(cv::MORPH_ELLIPSE, {5, 5}));
  });
}

TEST_CASE("filters with many float taps") {
  float taps[9 * 8];
  cv::Mat dense(8, 9, CV_32F, taps);
  cv::randu(dense, -0.01, 0.04);
  taps[11] = 0;
  const Step by_dense = [&](Mat in, cv::Mat& out) {
    cv::filter2D(in, out, -1, dense, {-1, -1}, 3);
  };
  stage_matches<fc::Bgr8>(fc::filter2D<9, 8>(taps, 3), by_dense, 1);
  stage_matches<fc::Gray32f>(fc::filter2D<9, 8>(taps, 3), by_dense, 1e-3);
  const Step by_gaussian = [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {13, 5}, 0); };
  stage_matches<fc::Bgr32f>(fc::GaussianBlur<21, 9>(fc::Size{13, 5}), by_gaussian, 1e-3);
}

TEST_CASE("large boxes of floats") {
  for (const int width : {1, 2, 7, 16, 22, 47, 63}) {
    const int height = 1 + width % 9;
    stage_matches<fc::Bgr32f>(
        fc::blur<63, 9>(fc::Size{width, height}),
        [=](Mat in, cv::Mat& out) { cv::blur(in, out, {width, height}); }, 1e-3);
  }
}

TEST_CASE("the CPU's vectorisable roundings equal the C library's") {
  std::vector<float> values{0x1p23F, 0x1p23F - 0.5F, 0x1p24F + 2, 3e9F, INFINITY};
  for (int i = 0; i < 40; ++i) values.push_back(0.25F * i);
  for (int i = 0; i < 20000; ++i)
    values.push_back(std::ldexp(cv::theRNG().uniform(1.0F, 2.0F), i % 40 - 5));
  int wrong = 0;
  for (const float size : values) {
    for (const float value : {size, -size}) {
      const float clamped = std::clamp(value, -0x1p30F, 0x1p30F);
      wrong += fc::detail::round_down(value) == std::floor(value) ? 0 : 1;
      wrong += fc::detail::round_within(value, 0x1p30F) == std::lrint(clamped) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
  CHECK(fc::detail::round_within(NAN, 8) == -8);
}

}  // namespace
}  // namespace test
