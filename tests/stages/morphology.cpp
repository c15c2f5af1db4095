#include "support/harness.hpp"

namespace test {
namespace {

auto twin(int type, int shape, cv::Size size, int iterations = 1) {
  return [=](Mat in, cv::Mat& out) {
    cv::morphologyEx(in, out, type, cv::getStructuringElement(shape, size), {-1, -1}, iterations);
  };
}

TEST_SUITE_BEGIN("morphology");

TEST_CASE("rectangles") {
  matches(fc::input<fc::Gray8>() | fc::dilate<3>(), twin(cv::MORPH_DILATE, cv::MORPH_RECT, {3, 3}));
  matches(fc::input<fc::Bgr8>() | fc::erode<4, 7, 3>(),
          twin(cv::MORPH_ERODE, cv::MORPH_RECT, {4, 7}, 3));
  matches(fc::input<fc::Gray16s>() | fc::dilate<5, 1>(),
          twin(cv::MORPH_DILATE, cv::MORPH_RECT, {5, 1}));
  matches(fc::input<fc::Gray32f>() | fc::erode<3>(), twin(cv::MORPH_ERODE, cv::MORPH_RECT, {3, 3}));
  for (const fc::Size size : {fc::Size{1, 1}, fc::Size{2, 9}, fc::Size{127, 127}}) {
    matches(fc::input<fc::Gray8>() | fc::erode<127>(size),
            twin(cv::MORPH_ERODE, cv::MORPH_RECT, {size.width, size.height}));
  }
}

TEST_CASE("shapes") {
  const auto gray = fc::input<fc::Gray8>();
  for (const fc::MorphShape shape : {fc::MORPH_RECT, fc::MORPH_CROSS, fc::MORPH_ELLIPSE}) {
    INFO("shape ", shape);
    matches(gray | fc::erode<7, 4, 2>(shape), twin(cv::MORPH_ERODE, shape, {7, 4}, 2));
    matches(gray | fc::dilate<21>(shape), twin(cv::MORPH_DILATE, shape, {21, 21}));
    matches(fc::input<fc::Bgr16>() | fc::dilate<3>(shape), twin(cv::MORPH_DILATE, shape, {3, 3}));
  }
  std::uint8_t cells[3][3] = {{1, 0, 0}, {0, 0, 1}, {0, 1, 1}};
  matches(fc::input<fc::Bgr16>() | fc::dilate<3>(cells),
          [&](Mat in, cv::Mat& out) { cv::dilate(in, out, cv::Mat(3, 3, CV_8U, cells)); });
}

TEST_CASE("borders") {
  for (const fc::BorderType border : window_borders) {
    matches(fc::input<fc::Gray32f>() | fc::erode<3>(border),
            [=](Mat in, cv::Mat& out) { cv::erode(in, out, cv::Mat(), {-1, -1}, 1, border); });
    matches(fc::input<fc::Gray8>() | fc::dilate<3>(fc::Border(border, 99)),
            [=](Mat in, cv::Mat& out) { cv::dilate(in, out, cv::Mat(), {-1, -1}, 1, border, 99); });
  }
}

TEST_CASE("morphologyEx") {
  const auto gray = fc::input<fc::Gray8>();
  matches(gray | fc::morphologyEx<fc::MORPH_CLOSE, 5, 5, 2>(),
          twin(cv::MORPH_CLOSE, cv::MORPH_RECT, {5, 5}, 2));
  matches(gray | fc::morphologyEx<fc::MORPH_GRADIENT, 3>(fc::MORPH_CROSS),
          twin(cv::MORPH_GRADIENT, cv::MORPH_CROSS, {3, 3}));
  matches(gray | fc::morphologyEx<fc::MORPH_TOPHAT, 9>(),
          twin(cv::MORPH_TOPHAT, cv::MORPH_RECT, {9, 9}));
  matches(gray | fc::morphologyEx<fc::MORPH_BLACKHAT, 3>(),
          twin(cv::MORPH_BLACKHAT, cv::MORPH_RECT, {3, 3}));
}

TEST_CASE("rectangles on a mask, which go bit by bit") {
  const auto mask = fc::input<fc::Gray8>() > 9;
  matches(mask | fc::morphologyEx<fc::MORPH_OPEN, 6, 3>(),
          [](Mat in, cv::Mat& out) { twin(cv::MORPH_OPEN, cv::MORPH_RECT, {6, 3})(in > 9, out); });
  // This border is no mask's value.
  matches(mask | fc::erode<3>(fc::Border(fc::BORDER_CONSTANT, 99)), [](Mat in, cv::Mat& out) {
    cv::erode(in > 9, out, cv::Mat(), {-1, -1}, 1, cv::BORDER_CONSTANT, 99);
  });
}

TEST_CASE("five dilations by a 3x3 ellipse make a diamond") {
  cv::Mat dot = cv::Mat::zeros(21, 21, CV_8U);
  dot.at<std::uint8_t>(10, 10) = 255;
  gives(fc::input<fc::Gray8>() | fc::dilate<3, 3, 5>(fc::MORPH_ELLIPSE) | fc::countNonZero(), {dot},
        numbers(std::uint64_t{61}));
}

TEST_CASE("opening a colour image") {
  cv::Mat image = cv::Mat::zeros(16, 16, CV_8UC3);
  image({4, 4, 7, 7}) = cv::Scalar(10, 20, 30);
  image({14, 14, 1, 1}) = cv::Scalar::all(255);
  gives(fc::input<fc::Bgr8>() | fc::morphologyEx<fc::MORPH_OPEN, 7>() | fc::sum(), {image},
        numbers(fc::Scalar(490, 980, 1470)));
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
