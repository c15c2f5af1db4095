// What the two OpenCV peers share.
#pragma once

#include <opencv2/imgproc.hpp>

#include "harness/task.hpp"
#include "jobs/parameters.hpp"

namespace bench {

inline int opencv_type(Format format) {
  return CV_MAKETYPE(static_cast<int>(format.depth), format.channels);
}

inline cv::Size to_opencv(Size size) { return {size.width, size.height}; }
inline cv::Rect to_opencv(Rect rect) { return {rect.x, rect.y, rect.width, rect.height}; }
inline cv::Scalar to_opencv(const std::array<int, 3>& color) {
  return cv::Scalar(color[0], color[1], color[2]);
}

template <class T, std::size_t Count>
cv::Mat to_matrix(std::array<T, Count> values, int rows = 1) {
  return cv::Mat(rows, Count / rows, cv::traits::Type<T>::value, values.data()).clone();
}

/// A call's images as cv::Mat or cv::cuda::GpuMat headers, and temporaries that outlive the call,
/// so that the warm-up allocates them.
template <class Matrix>
struct Operands {
  Matrix a, b, c, out;
  std::array<Matrix, 6> t;

  void bind(const Images& images) {
    a = header(images.in[0]);
    b = header(images.in[1]);
    c = header(images.in[2]);
    out = header(images.out);
  }

 private:
  static Matrix header(const Frame& frame) {
    if (frame.empty()) return Matrix();
    return Matrix(frame.height, frame.width, opencv_type(frame.format), frame.data, frame.pitch);
  }
};

}  // namespace bench
