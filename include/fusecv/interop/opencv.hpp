// Views of cv::Mat and cv::cuda::GpuMat, with no copy.
#pragma once

#include <fusecv/memory/view.hpp>
#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>

namespace fusecv {

/// OpenCV's type code for a pixel type: CV_8UC3 for Bgr8.
template <class P>
inline constexpr int opencv_type =
    CV_MAKETYPE(cv::traits::Depth<typename P::Sample>::value, P::channels);

namespace detail {

template <class P, class Matrix>
ImageView<P> view_of_matrix(const Matrix& matrix, Allocation* owner) {
  require(!matrix.empty(), "the OpenCV matrix is empty; allocate outputs before the call");
  require(matrix.rows >= 0, "the OpenCV matrix has more than two dimensions");
  if (matrix.type() != opencv_type<P>) {
    fail("the OpenCV matrix is ", cv::typeToString(matrix.type()), ", but the view needs ",
         cv::typeToString(opencv_type<P>));
  }
  const Region region{matrix.data, static_cast<std::ptrdiff_t>(matrix.step), owner};
  return ImageView<P>(Picture{{{matrix.cols, matrix.rows}, {}}, {{region}}});
}

}  // namespace detail

/// Throws if the matrix is empty or of another type. The matrix must outlive the view.
template <class P>
ImageView<P> view(const cv::Mat& matrix) {
  return detail::view_of_matrix<P>(matrix, nullptr);
}

template <class P>
ImageView<P> view(const cv::cuda::GpuMat& matrix) {
  return detail::view_of_matrix<P>(matrix, detail::foreign_device_memory());
}

/// A cv::Mat header over a view's pixels, which the CPU must be able to reach.
template <class P>
cv::Mat as_mat(const ImageView<P>& image) {
  const detail::Allocation* owner = image.picture().planes[0].owner;
  detail::require(owner == nullptr || owner->memory != Memory::device,
                  "a cv::Mat cannot hold device memory; fc::copy the image to the host first");
  return {image.height(), image.width(), opencv_type<P>,
          const_cast<std::remove_const_t<P>*>(image.data()),
          static_cast<std::size_t>(image.pitch())};
}

}  // namespace fusecv
