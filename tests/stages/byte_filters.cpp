// The filters with 8-bit taps. This file is also built for the dp4a engine.
#include "support/harness.hpp"

namespace test {
namespace {

template <class P, int Width, int Height = Width>
void gaussian(double sigma_x = 0, double sigma_y = 0) {
  for (const fc::BorderType border : window_borders) {
    INFO(Width, "x", Height, ", sigma ", sigma_x, ", border ", border);
    matches(fc::input<P>() | fc::GaussianBlur<Width, Height>(sigma_x, sigma_y, border),
            [=](Mat in, cv::Mat& out) {
              cv::GaussianBlur(in, out, {Width, Height}, sigma_x, sigma_y, border);
            });
  }
}

template <class P, int Width, int Height = Width>
void box() {
  for (const fc::BorderType border : window_borders) {
    INFO(Width, "x", Height, ", border ", border);
    matches(fc::input<P>() | fc::blur<Width, Height>(border),
            [=](Mat in, cv::Mat& out) { cv::blur(in, out, {Width, Height}, {-1, -1}, border); });
  }
}

TEST_SUITE_BEGIN("byte_filters");

TEST_CASE("Gaussian") {
  gaussian<fc::Gray8, 5>();
  gaussian<fc::Bgr8, 15>();
  gaussian<fc::Rgba8, 25>(3.3);
  gaussian<fc::Pixel<std::uint8_t, 2>, 1, 9>();
  gaussian<fc::Gray8, 33, 3>(9, 0.8);
}

TEST_CASE("a Gaussian whose centre tap is everything") {
  gaussian<fc::Gray8, 5>(0.1);
  gaussian<fc::Gray8, 5>(0.1, 2);
  gaussian<fc::Gray8, 5>(2, 0.1);
}

TEST_CASE("box") {
  box<fc::Gray8, 3>();
  box<fc::Bgr8, 4, 6>();
  box<fc::Gray8, 33>();
}

TEST_CASE("sizes lowered at run time") {
  const auto gray = fc::input<fc::Gray8>();
  for (const fc::Size size :
       {fc::Size{1, 1}, fc::Size{3, 7}, fc::Size{9, 9}, fc::Size{31, 101}, fc::Size{127, 127}}) {
    INFO(size);
    matches(gray | fc::GaussianBlur<127>(size),
            [=](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {size.width, size.height}, 0); });
    matches(gray | fc::blur<127>(size),
            [=](Mat in, cv::Mat& out) { cv::blur(in, out, {size.width, size.height}); });
  }
}

TEST_CASE("a window too large for shared memory") {
  matches(fc::input<fc::Rgba8>() | fc::GaussianBlur<127>(),
          [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {127, 127}, 0); });
}

TEST_CASE("a constant border takes a value") {
  matches(fc::input<fc::Bgr8>() | fc::GaussianBlur<15>(0, 0, {fc::BORDER_CONSTANT, {10, 200, 30}}),
          [](Mat in) {
            cv::Mat padded;
            cv::copyMakeBorder(in, padded, 7, 7, 7, 7, cv::BORDER_CONSTANT, {10, 200, 30});
            cv::GaussianBlur(padded, padded, {15, 15}, 0);
            return padded(cv::Rect({7, 7}, in.size()));
          });
}

TEST_CASE("blur rounding") {
  const auto blurred = [](double sigma) {
    cv::Mat spike = cv::Mat::zeros(9, 9, CV_8U);
    spike.at<std::uint8_t>(4, 4) = 255;
    const Placed out(spike);
    pipeline(fc::input<fc::Gray8>() | fc::GaussianBlur<5>(sigma))(Placed(spike).view<fc::Gray8>(),
                                                                  out.view<fc::Gray8>());
    return out.read();
  };
  expect_equal(blurred(0.5)({3, 3, 3, 3}),
               cv::Mat_<std::uint8_t>({3, 3}, {3, 21, 3, 21, 159, 21, 3, 21, 3}));
  expect_equal(blurred(0)({2, 4, 5, 1}), cv::Mat_<std::uint8_t>({1, 5}, {6, 24, 36, 24, 6}));
}

TEST_CASE("wide windows") {
  const auto gray = fc::input<fc::Gray8>();
  cv::Mat step = cv::Mat::zeros(8, 64, CV_8U);
  step.colRange(32, 64) = 255;
  const Placed out(step);
  pipeline(gray | fc::blur<33>())(Placed(step).view<fc::Gray8>(), out.view<fc::Gray8>());
  expect_equal(out.read()({31, 0, 2, 1}), cv::Mat_<std::uint8_t>({1, 2}, {124, 131}));
  for (const int taps : {33, 101}) {
    for (const cv::Mat& flat : {cv::Mat(1, 1, CV_8U, 201), cv::Mat(40, 70, CV_8U, 255)}) {
      gives(gray | fc::GaussianBlur<127>(fc::Size{taps, taps}), {flat}, flat);
    }
  }
}

TEST_CASE("nothing outside a view is read") {
  const auto mean = pipeline(fc::input<fc::Gray8>() | fc::blur<3>());
  const Placed tens(cv::Mat(5, 17, CV_8U, 10), {0, 64 - 17});
  const Placed foreign(cv::Mat::zeros(5, 17, CV_8U), {0, 32 - 17});
  mean(tens.view<fc::Gray8>(), foreign.view<fc::Gray8>());
  expect_equal(foreign.read(), tens.read());

  cv::Mat frame(16, 16, CV_8U, 255);
  frame({4, 4, 8, 8}) = 0;
  const Placed out(cv::Mat::ones(8, 8, CV_8U));
  mean(Placed(frame).view<fc::Gray8>().roi({4, 4, 8, 8}), out.view<fc::Gray8>());
  expect_equal(out.read(), cv::Mat::zeros(8, 8, CV_8U));
}

TEST_CASE("small images at every offset from an aligned pitch") {
  const cv::Mat image = random_image({14, 20}, CV_8U);
  cv::Mat expected;
  cv::blur(image, expected, {3, 3});
  for (int offset = 0; offset < 64; ++offset) {
    const Placed out(image, {offset, 64 - image.cols});
    pipeline(fc::input<fc::Gray8>() | fc::blur<3>())(Placed(image).view<fc::Gray8>(),
                                                     out.view<fc::Gray8>());
    expect_equal(out.read(), expected);
  }
}

TEST_CASE("the puck chain") { matches(puck_chain(), opencv_puck); }

TEST_SUITE_END();

}  // namespace
}  // namespace test
