// Fused = staged = OpenCV, for chains that change channels and sample types.
#include "support/chain.hpp"

namespace test {
namespace {

const auto frame = source<fc::Bgr8>();

auto colored() { return frame | color<fc::Hsv8>(cv::COLOR_BGR2HSV) | in_range(); }

TEST_SUITE_BEGIN("color_chains");

TEST_CASE("the tracker's shape") {
  holds(masked(frame, colored()) | gaussian<15>() | threshold() | centroid());
}

TEST_CASE("mask clean-up") {
  holds(colored() | morph<fc::MORPH_ERODE, 5>() | morph<fc::MORPH_DILATE, 5>() |
        ending(fc::moments<1>(), [](Mat in) { return opencv_moments(in, 1); }));
}

TEST_CASE("two colour ranges of one frame") { holds(add(colored(), colored())); }

TEST_CASE("a cleaned mask selects the frame") {
  holds(masked(frame, colored() | morph<fc::MORPH_ERODE, 5>()));
}

TEST_CASE("colour after a window") {
  holds(frame | gaussian<15>() | color<fc::Hsv8>(cv::COLOR_BGR2HSV) | in_range());
}

TEST_CASE("motion between two frames") {
  holds(absdiff(frame | to_gray(), source<fc::Bgr8, 1>() | to_gray()) | threshold() |
        morph<fc::MORPH_DILATE, 3>(fc::MORPH_CROSS) | centroid());
}

TEST_CASE("channels shrink and grow") {
  holds(frame | to_gray() | median() | color<fc::Bgra8>(cv::COLOR_GRAY2BGRA));
}

TEST_CASE("a histogram of edges") {
  holds(frame | to_gray() | sobel<std::int16_t>(1, 1) | scale_abs() |
        ending(fc::calcHist<64>(), [](Mat in) { return opencv_histogram(in, 64, 0, 256); }));
}

TEST_CASE("column sums after a window") {
  holds(colored() | morph<fc::MORPH_DILATE, 5>() |
        Link{fc::columnSums(),
             [](Mat in, cv::Mat& out) { cv::reduce(in, out, 0, cv::REDUCE_SUM, CV_32S); }});
}

TEST_CASE("16-bit windows to extremes") {
  holds(source<fc::Gray16>() | gaussian<3>() | median() |
        ending(fc::minMaxLoc(), [](Mat in) { return opencv_min_max(in); }));
}

TEST_CASE("Sobel x and y into a magnitude") {
  const auto gray = frame | to_gray();
  const auto x = gray | sobel<float>(1, 0);
  const auto y = gray | sobel<float>(0, 1);
  holds(Chain{fc::magnitude(x.expression, y.expression),
              joined_by(x.twin, y.twin,
                        [](Mat a, Mat b, cv::Mat& out) { cv::magnitude(a, b, out); })},
        float_tolerance);
}

TEST_CASE("float stages do not contract") {
  const auto real = source<fc::Gray32f>();
  const Chain square{fc::multiply(real.expression, real.expression),
                     [](const Mats& in) -> cv::Mat { return in[0].mul(in[0]); }};
  holds(add(square, real) | sobel<float>(1, 0), float_tolerance);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
