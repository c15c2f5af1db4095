// The everyday chains in cv::cuda. Large boxes and rectangles go in two passes, which is faster.
#include "jobs/everyday.hpp"
#include "peers/opencv_cuda_call.hpp"

namespace bench::opencv_cuda {
namespace {

const GpuMat& luma(Call& x, const GpuMat& bgr, GpuMat& gray) {
  gpu::cvtColor(bgr, gray, cv::COLOR_BGR2GRAY, 0, x.s);
  return gray;
}

auto least(cv::Size window) {
  return [=](int type) { return gpu::createBoxMinFilter(type, window); };
}
auto most(cv::Size window) {
  return [=](int type) { return gpu::createBoxMaxFilter(type, window); };
}

void motion(Call& x) {
  auto& [gray, now, before, change, moved, grown] = x.t;
  x.filter(0, luma(x, x.a, gray), now, gauss(motion_blur));
  x.filter(0, luma(x, x.b, gray), before, gauss(motion_blur));
  gpu::absdiff(now, before, change, x.s);
  gpu::threshold(change, moved, motion_level, 255, cv::THRESH_BINARY, x.s);
  x.filter(1, moved, grown, most({motion_growth, motion_growth}));
  gpu::countNonZero(grown, x.totals, x.s);
}

void unsharp(Call& x) {
  x.filter(0, x.a, x.t[0], gauss(unsharp_blur));
  gpu::addWeighted(x.a, 1 + unsharp_amount, x.t[0], -unsharp_amount, 0, x.out, -1, x.s);
}

void edge_magnitude(Call& x) {
  const GpuMat& gray = luma(x, x.a, x.t[0]);
  x.filter(0, gray, x.t[1], sobel(CV_32FC1, 1, 0));
  x.filter(1, gray, x.t[2], sobel(CV_32FC1, 0, 1));
  gpu::magnitude(x.t[1], x.t[2], x.t[3], x.s);
  x.t[3].convertTo(x.out, CV_8U, x.s);
}

void document(Call& x) {
  x.filter(0, luma(x, x.a, x.t[2]), x.t[3], median(3));
  above_mean(x, 1, x.t[3], separable_mean(document_block), document_margin);
}

void green_screen(Call& x) {
  gpu::cvtColor(x.a, x.t[0], cv::COLOR_BGR2HSV, 0, x.s);
  gpu::inRange(x.t[0], to_opencv(key_lower), to_opencv(key_upper), x.t[1], x.s);
  x.filter(0, x.t[1], x.t[2], most({3, 3}));
  x.a.copyTo(x.out, x.s);
  x.b.copyTo(x.out, x.t[2], x.s);
}

void tophat_defect(Call& x) {
  x.filter(0, x.a, x.t[0], least({defect_side, 1}));
  x.filter(1, x.t[0], x.t[1], least({1, defect_side}));
  x.filter(2, x.t[1], x.t[0], most({defect_side, 1}));
  x.filter(3, x.t[0], x.t[1], most({1, defect_side}));
  gpu::subtract(x.a, x.t[1], x.t[0], cv::noArray(), -1, x.s);
  gpu::findMinMaxLoc(x.t[0], x.totals, x.t[2], cv::noArray(), x.s);
}

/// Its dense filter keeps the sample type, and its meanStdDev takes no 16-bit samples.
void focus(Call& x) {
  luma(x, x.a, x.t[0]).convertTo(x.t[1], CV_32F, x.s);
  static const auto edges = dense(to_matrix(laplacian, 3));
  x.filter(0, x.t[1], x.t[2], edges);
  gpu::meanStdDev(x.t[2], x.totals, x.s);
}

void thermal(Call& x) {
  x.a.convertTo(x.t[0], CV_32F, x.s);
  gpu::multiply(x.t[0], x.b, x.t[1], 1, -1, x.s);
  x.filter(0, x.t[1], x.t[2], gauss(5));
  x.t[2].convertTo(x.out, CV_8U, display_gain, display_bias, x.s);
}

void to_tensor(Call& x, const GpuMat& bgr, const Statistics& statistics) {
  const auto planes = [&](const GpuMat& tensor, int first, int count) {
    return tensor.rowRange(first * bgr.rows, (first + count) * bgr.rows);
  };
  GpuMat& bytes = x.t[1];
  bytes.create(x.out.size(), CV_8UC1);
  GpuMat reversed[] = {planes(bytes, 2, 1), planes(bytes, 1, 1), planes(bytes, 0, 1)};
  gpu::split(bgr, reversed, x.s);
  const int together = statistics.channels_alike();
  for (int c = 0; c < 3; c += together) {
    GpuMat floats = planes(x.out, c, together);
    planes(bytes, c, together)
        .convertTo(floats, CV_32F, statistics.gain(c), statistics.offset(c), x.s);
  }
}

void crop_normalize(Call& x) {
  gpu::resize(x.a(to_opencv(centre_crop({x.a.cols, x.a.rows}))), x.t[0], to_opencv(classifier_size),
              0, 0, cv::INTER_LINEAR, x.s);
  to_tensor(x, x.t[0], imagenet);
}

/// Only the first call writes the padding.
void letterbox_tensor(Call& x) {
  if (x.t[0].empty()) x.t[0] = GpuMat(to_opencv(detector_size), CV_8UC3, cv::Scalar::all(padding));
  GpuMat content = x.t[0](to_opencv(letterbox_content({x.a.cols, x.a.rows})));
  gpu::resize(x.a, content, content.size(), 0, 0, cv::INTER_LINEAR, x.s);
  to_tensor(x, x.t[0], unit_range);
}

const Registration entries("opencv_cuda", {
                                              job("motion", motion),
                                              job("unsharp_bgr", unsharp),
                                              job("edge_magnitude", edge_magnitude),
                                              job("document", document),
                                              job("green_screen", green_screen),
                                              job("tophat_defect", tophat_defect),
                                              job("focus", focus),
                                              job("thermal", thermal),
                                              job("crop_normalize", crop_normalize),
                                              job("letterbox_tensor", letterbox_tensor),
                                          });

}  // namespace
}  // namespace bench::opencv_cuda
