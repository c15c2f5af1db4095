// Float images with NaN and infinite pixels, as depth cameras give.
#include "support/harness.hpp"

namespace test {
namespace {

const auto depth = fc::input<fc::Gray32f>();
const cv::Size size(150, 37);

/// Every hole gets one value, beyond any that the stages here can give.
cv::Mat marked(Mat image) {
  cv::Mat copy = image.clone();
  copy.forEach<float>([](float& sample, const int* /*at*/) {
    if (!std::isfinite(sample)) sample = -64;
  });
  return copy;
}

/// The holes are where OpenCV's are, and the other pixels are its own.
template <class E, class Twin>
void keeps_holes(const E& expression, Twin twin) {
  cv::Mat image = random_image(size, CV_32F);
  for (const float hole : {NAN, INFINITY, -INFINITY}) {
    for (int i = 0; i < 12; ++i)
      image.at<float>(uniform(0, size.height - 1), uniform(0, size.width - 1)) = hole;
  }
  cv::Mat expected;
  twin(image, expected);
  REQUIRE_FALSE(cv::checkRange(expected));
  const Subject subject = subject_of<Staging::fused_only>(expression, InputsOf<E>{});
  expect_equal(marked(run(subject, {image}, expected)), marked(expected), float_tolerance);
}

TEST_SUITE_BEGIN("holes");

TEST_CASE("a resize to the same size spreads no holes") {
  for (const cv::Size& to : {size, cv::Size(150, 74), cv::Size(75, 37)}) {
    keeps_holes(depth | fc::resize({to.width, to.height}),
                [=](Mat in, cv::Mat& out) { cv::resize(in, out, to); });
  }
  keeps_holes(depth | fc::resize({size.width, size.height}, fc::INTER_AREA),
              [](Mat in, cv::Mat& out) { in.copyTo(out); });
  keeps_holes(depth | fc::letterbox({size.width, size.height + 6}, 2), [](Mat in, cv::Mat& out) {
    cv::copyMakeBorder(in, out, 3, 3, 0, 0, cv::BORDER_CONSTANT, 2);
  });
}

TEST_CASE("a derivative ignores a hole under a zero tap") {
  for (const int dx : {0, 1}) {
    keeps_holes(depth | fc::Sobel<float>(dx, 1 - dx),
                [=](Mat in, cv::Mat& out) { cv::Sobel(in, out, CV_32F, dx, 1 - dx); });
    keeps_holes(depth | fc::Sobel<float, 1>(dx, 1 - dx),
                [=](Mat in, cv::Mat& out) { cv::Sobel(in, out, CV_32F, dx, 1 - dx, 1); });
    keeps_holes(depth | fc::Scharr<float>(dx, 1 - dx),
                [=](Mat in, cv::Mat& out) { cv::Scharr(in, out, CV_32F, dx, 1 - dx); });
  }
  const std::vector<float> slope{-0.5F, 0, 0.5F};
  keeps_holes(depth | fc::sepFilter2D<3>(slope, slope),
              [&](Mat in, cv::Mat& out) { cv::sepFilter2D(in, out, -1, slope, slope); });
}

TEST_CASE("filter2D ignores a hole under a zero tap, and under no other") {
  for (const float corner : {0.0F, -0.0F, 0.5F}) {
    float taps[3][3] = {{corner, 1, corner}, {1, -4, 1}, {corner, 2, corner}};
    keeps_holes(depth | fc::filter2D<3>(taps), [&](Mat in, cv::Mat& out) {
      cv::filter2D(in, out, -1, cv::Mat(3, 3, CV_32F, taps));
    });
  }
}

TEST_CASE("a window lowered at run time ignores the holes outside it") {
  keeps_holes(depth | fc::GaussianBlur<9>(fc::Size{3, 5}),
              [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {3, 5}, 0); });
}

}  // namespace
}  // namespace test
