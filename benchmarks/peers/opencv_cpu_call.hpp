// Turns calls to CPU OpenCV into entries of the catalogue.
#pragma once

#include "harness/timing.hpp"
#include "peers/opencv.hpp"

namespace bench::opencv_cpu {

using cv::Mat;

struct Call : Operands<Mat> {
  Numbers numbers;
};

using Body = std::function<void(Call&)>;

inline Factory task(const Body& body) {
  return [body](const Setup& /*setup*/) {
    cv::setNumThreads(cpu_threads());
    const auto call = std::make_shared<Call>();
    const auto run = [=](const Images& images) {
      call->bind(images);
      body(*call);
    };
    return Task{run, [call] { return call->numbers; }};
  };
}

inline Entry job(const std::string& name, const Body& body) { return {name, task(body)}; }

inline Numbers mean_and_deviation(const Mat& image) {
  cv::Scalar mean, deviation;
  cv::meanStdDev(image, mean, deviation);
  return {mean[0], deviation[0]};
}

inline Numbers extremes(const Mat& image) {
  double least = 0, most = 0;
  cv::Point low, high;
  cv::minMaxLoc(image, &least, &most, &low, &high);
  return {least, most, 1.0 * low.x, 1.0 * low.y, 1.0 * high.x, 1.0 * high.y};
}

}  // namespace bench::opencv_cpu
