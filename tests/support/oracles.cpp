#include "support/harness.hpp"

namespace test {

cv::Mat numbers(const std::vector<double>& values) {
  return values.empty() ? cv::Mat(0, 0, CV_64F) : cv::Mat(values, true).reshape(1, 1);
}

cv::Mat numbers(std::uint64_t count) {
  return numbers(std::vector<double>{static_cast<double>(count)});
}

cv::Mat numbers(const std::optional<fc::Point2d>& point) {
  return numbers(point ? std::vector<double>{point->x, point->y} : std::vector<double>{});
}

cv::Mat numbers(const fc::Scalar& sums) {
  return numbers(std::vector<double>(sums.values, sums.values + 4));
}

cv::Mat numbers(const fc::MeanStdDev& statistics) {
  cv::Mat both;
  cv::hconcat(numbers(statistics.mean), numbers(statistics.stddev), both);
  return both;
}

cv::Mat numbers(const fc::MinMaxLoc& extremes) {
  return cv::Mat_<double>(
      {1, 6}, {extremes.minVal, extremes.maxVal, 1.0 * extremes.minLoc.x, 1.0 * extremes.minLoc.y,
               1.0 * extremes.maxLoc.x, 1.0 * extremes.maxLoc.y});
}

cv::Mat numbers(fc::Rect rect) {
  return numbers(fc::Scalar(rect.x, rect.y, rect.width, rect.height));
}

namespace {

/// The same fields of fc::Moments and cv::Moments.
template <int Order, class M>
cv::Mat moment_numbers(const M& m) {
  std::vector<double> all{m.m00, m.m10, m.m01};
  if constexpr (Order >= 2)
    all.insert(all.end(), {m.m20, m.m11, m.m02, m.mu20, m.mu11, m.mu02, m.nu20, m.nu11, m.nu02});
  if constexpr (Order >= 3) {
    all.insert(all.end(), {m.m30, m.m21, m.m12, m.m03, m.mu30, m.mu21, m.mu12, m.mu03, m.nu30,
                           m.nu21, m.nu12, m.nu03});
  }
  return numbers(all);
}

fc::Scalar from_cv(const cv::Scalar& s) { return {s[0], s[1], s[2], s[3]}; }

}  // namespace

cv::Mat numbers(const fc::Moments<1>& m) { return moment_numbers<1>(m); }
cv::Mat numbers(const fc::Moments<2>& m) { return moment_numbers<2>(m); }
cv::Mat numbers(const fc::Moments<3>& m) { return moment_numbers<3>(m); }

cv::Mat opencv_moments(Mat image, int order, bool binary) {
  const cv::Moments m = cv::moments(image, binary);
  return order == 1   ? moment_numbers<1>(m)
         : order == 2 ? moment_numbers<2>(m)
                      : moment_numbers<3>(m);
}

cv::Mat opencv_centroid(Mat image) {
  Mats channels;
  cv::split(image, channels);
  channels.resize(std::min(image.channels(), 3));
  cv::Vec3d sums;
  for (Mat channel : channels) {
    std::vector<cv::Point> points;
    cv::findNonZero(channel, points);
    for (const cv::Point& point : points) sums += cv::Vec3d(1, point.x, point.y);
  }
  return numbers(sums[0] == 0 ? std::nullopt
                              : std::optional(fc::Point2d{sums[1] / sums[0], sums[2] / sums[0]}));
}

cv::Mat opencv_min_max(Mat image, Mat mask) {
  fc::MinMaxLoc found;
  cv::Point low;
  cv::Point high;
  cv::minMaxLoc(image, &found.minVal, &found.maxVal, &low, &high, mask);
  found.minLoc = {low.x, low.y};
  found.maxLoc = {high.x, high.y};
  return numbers(found);
}

cv::Mat opencv_sum(Mat image, Mat mask) {
  cv::Mat kept = cv::Mat::zeros(image.size(), image.type());
  image.copyTo(kept, mask);
  return numbers(from_cv(cv::sum(kept)));
}

cv::Mat opencv_mean_std_dev(Mat image, Mat mask) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(image, mean, deviation, mask);
  return numbers(fc::MeanStdDev{from_cv(mean), from_cv(deviation)});
}

cv::Mat opencv_histogram(Mat image, int bins, float lower, float upper, Mat mask) {
  cv::Mat counts;
  cv::calcHist(Mats{image}, {0}, mask, counts, {bins}, {lower, upper});
  return numbers(std::vector<double>(counts.begin<float>(), counts.end<float>()));
}

cv::Mat opencv_puck(Mat bgr) {
  cv::Mat hsv;
  cv::Mat mask;
  cv::Mat kept;
  cv::cvtColor(bgr, hsv, cv::COLOR_BGR2HSV);
  cv::inRange(hsv, cv::Scalar(0, 50, 0), cv::Scalar(20, 255, 255), mask);
  cv::bitwise_and(bgr, bgr, kept, mask);
  cv::GaussianBlur(kept, kept, {15, 15}, 0);
  cv::threshold(kept, kept, 70, 255, cv::THRESH_BINARY);
  return opencv_centroid(kept);
}

}  // namespace test
