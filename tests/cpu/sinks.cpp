// The CPU's vector loops for sinks.
#include "fenced.hpp"

namespace test {
namespace {

TEST_CASE("reductions of one or two pixels, at every place") {
  const fc::Pipeline find{gray | fc::boundingRect(), gray | fc::minMaxLoc()};
  for_each_width(CV_8U, [&](cv::Mat image, Against /*side*/) {
    for (int x = 0; x < image.cols; ++x) {
      image = 0;
      image.at<std::uint8_t>(4, x) = 9;
      image.at<std::uint8_t>(cv::theRNG().uniform(3, 7), cv::theRNG().uniform(0, image.cols)) =
          8 + x % 3;
      const auto [box, extremes] = find(fc::view<fc::Gray8>(image));
      CHECK(cv::Rect(box.x, box.y, box.width, box.height) == cv::boundingRect(image));
      cv::Point highest;
      cv::minMaxLoc(image, nullptr, nullptr, nullptr, &highest);
      CHECK(cv::Point(extremes.maxLoc.x, extremes.maxLoc.y) == highest);
    }
  });
}

TEST_CASE("sums of bytes, also over a row that would overflow an int") {
  const fc::Pipeline measure{gray | fc::countNonZero(), gray | fc::sum(), gray | fc::meanStdDev()};
  const auto check = [&](Mat image, Against /*side*/) {
    const auto [count, sums, statistics] = measure(fc::view<fc::Gray8>(image));
    const double mean = cv::sum(image)[0] / image.total();
    CHECK(count == cv::countNonZero(image));
    CHECK(sums[0] == cv::sum(image)[0]);
    CHECK(
        statistics.stddev[0] ==
        doctest::Approx(std::sqrt(cv::norm(image, cv::NORM_L2SQR) / image.total() - mean * mean)));
  };
  for_each_width(CV_8U, check);
  check(noise({100001, 2}, CV_8U) | 240, Against::end);
}

template <class P>
void sums_like_opencv(Mat image) {
  const auto in = fc::input<P>();
  const fc::Pipeline measure{in | fc::countNonZero(), in | fc::sum(), in | fc::meanStdDev()};
  const auto [count, sums, statistics] = measure(fc::view<P>(image));
  cv::Mat exact;
  image.convertTo(exact, CV_64F);
  cv::Scalar mean, deviation;
  cv::meanStdDev(exact, mean, deviation);
  CHECK(count == cv::countNonZero(exact));
  CHECK(sums[0] == doctest::Approx(cv::sum(exact)[0]).epsilon(1e-12));
  CHECK(statistics.stddev[0] == doctest::Approx(deviation[0]));
}

TEST_CASE("sums of 16-bit samples and of floats, with zeros of either sign") {
  const auto for_each_image = [](int type, void (*check)(Mat)) {
    for_each_width(type, [&](cv::Mat image, Against /*side*/) {
      image.setTo(0.0, noise(image.size(), CV_8U) < 40);
      image.setTo(-0.0, noise(image.size(), CV_8U) < 40);
      check(image);
    });
    check(cv::max(noise({100001, 2}, type), 60000));
  };
  for_each_image(CV_16U, sums_like_opencv<fc::Gray16>);
  for_each_image(CV_16S, sums_like_opencv<fc::Gray16s>);
  for_each_image(CV_32F, sums_like_opencv<fc::Gray32f>);
  stage_matches<fc::Bgr32f>(
      fc::rowSums(), [](Mat in, cv::Mat& out) { cv::reduce(in, out, 1, cv::REDUCE_SUM, CV_64F); },
      1e-8);
}

TEST_CASE("third-order moments") {
  for (const bool binary : {false, true}) {
    const fc::Pipeline measure{gray | fc::moments<3>(binary)};
    for_each_width(CV_8U, [&](Mat image, Against /*side*/) {
      const auto got = measure(fc::view<fc::Gray8>(image));
      const cv::Moments wanted = cv::moments(image, binary);
      const cv::Mat ratios = cv::Mat(cv::Vec4d(got.m30 / wanted.m30, got.m21 / wanted.m21,
                                               got.m12 / wanted.m12, got.m03 / wanted.m03));
      expect_equal(ratios, cv::Mat::ones(4, 1, CV_64F), 1e-14);
    });
  }
}

}  // namespace
}  // namespace test
