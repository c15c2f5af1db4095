// The everyday chains in CPU OpenCV.
#include "jobs/everyday.hpp"
#include "peers/opencv_cpu_call.hpp"

namespace bench::opencv_cpu {
namespace {

const Mat& luma(const Mat& bgr, Mat& gray) {
  cv::cvtColor(bgr, gray, cv::COLOR_BGR2GRAY);
  return gray;
}

Mat square(int side) { return Mat::ones(side, side, CV_8U); }

void motion(Call& x) {
  auto& [gray, now, before, change, moved, grown] = x.t;
  cv::GaussianBlur(luma(x.a, gray), now, {motion_blur, motion_blur}, 0);
  cv::GaussianBlur(luma(x.b, gray), before, {motion_blur, motion_blur}, 0);
  cv::absdiff(now, before, change);
  cv::threshold(change, moved, motion_level, 255, cv::THRESH_BINARY);
  cv::dilate(moved, grown, square(motion_growth));
  x.numbers = {1.0 * cv::countNonZero(grown)};
}

void unsharp(Call& x) {
  cv::GaussianBlur(x.a, x.t[0], {unsharp_blur, unsharp_blur}, 0);
  cv::addWeighted(x.a, 1 + unsharp_amount, x.t[0], -unsharp_amount, 0, x.out);
}

void edge_magnitude(Call& x) {
  const Mat& gray = luma(x.a, x.t[0]);
  cv::Sobel(gray, x.t[1], CV_32F, 1, 0);
  cv::Sobel(gray, x.t[2], CV_32F, 0, 1);
  cv::magnitude(x.t[1], x.t[2], x.t[3]);
  x.t[3].convertTo(x.out, CV_8U);
}

void document(Call& x) {
  cv::medianBlur(luma(x.a, x.t[0]), x.t[1], 3);
  cv::adaptiveThreshold(x.t[1], x.out, 255, cv::ADAPTIVE_THRESH_MEAN_C, cv::THRESH_BINARY,
                        document_block, document_margin);
}

void green_screen(Call& x) {
  cv::cvtColor(x.a, x.t[0], cv::COLOR_BGR2HSV);
  cv::inRange(x.t[0], to_opencv(key_lower), to_opencv(key_upper), x.t[1]);
  cv::dilate(x.t[1], x.t[2], square(3));
  x.a.copyTo(x.out);
  x.b.copyTo(x.out, x.t[2]);
}

void tophat_defect(Call& x) {
  cv::morphologyEx(x.a, x.t[0], cv::MORPH_TOPHAT, square(defect_side));
  x.numbers = extremes(x.t[0]);
}

void focus(Call& x) {
  cv::filter2D(luma(x.a, x.t[0]), x.t[1], CV_16S, to_matrix(laplacian, 3));
  x.numbers = mean_and_deviation(x.t[1]);
}

void thermal(Call& x) {
  x.a.convertTo(x.t[0], CV_32F);
  cv::multiply(x.t[0], x.b, x.t[1]);
  cv::GaussianBlur(x.t[1], x.t[2], {5, 5}, 0);
  x.t[2].convertTo(x.out, CV_8U, display_gain, display_bias);
}

void to_tensor(Call& x, const Mat& bgr, const Statistics& statistics) {
  cv::split(bgr, &x.t[1]);
  for (int c = 0; c < 3; ++c) {
    x.t[3 - c].convertTo(x.out.rowRange(c * bgr.rows, (c + 1) * bgr.rows), CV_32F,
                         statistics.gain(c), statistics.offset(c));
  }
}

void crop_normalize(Call& x) {
  cv::resize(x.a(to_opencv(centre_crop({x.a.cols, x.a.rows}))), x.t[0], to_opencv(classifier_size));
  to_tensor(x, x.t[0], imagenet);
}

void letterbox_tensor(Call& x) {
  if (x.t[0].empty()) x.t[0] = Mat(to_opencv(detector_size), CV_8UC3, cv::Scalar::all(padding));
  Mat content = x.t[0](to_opencv(letterbox_content({x.a.cols, x.a.rows})));
  cv::resize(x.a, content, content.size());
  to_tensor(x, x.t[0], unit_range);
}

const Registration entries("opencv_cpu", {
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
}  // namespace bench::opencv_cpu
