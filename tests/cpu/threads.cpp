// Results that depend on the order of their sums must not depend on the number of threads.
#include <doctest/doctest.h>

#include <fusecv/fusecv.hpp>
#include <fusecv/interop/opencv.hpp>
#include <opencv2/imgproc.hpp>

namespace {

namespace fc = fusecv;

TEST_CASE("a large box of floats keeps a hole to its window, and rounds alike on any threads") {
  cv::Mat depth(900, 700, CV_32F);
  cv::randu(depth, 0, 10);
  depth.at<float>(200, 300) = NAN;
  depth.at<float>(600, 100) = 1e30F;
  const auto blurred = [&]([[maybe_unused]] int threads) {
#if defined(_OPENMP)
    const int before = omp_get_max_threads();
    omp_set_num_threads(threads);
#endif
    cv::Mat out(depth.size(), CV_32F);
    fc::Pipeline{fc::input<fc::Gray32f>() | fc::blur<31, 23>()}(fc::view<fc::Gray32f>(depth),
                                                                fc::view<fc::Gray32f>(out));
#if defined(_OPENMP)
    omp_set_num_threads(before);
#endif
    cv::patchNaNs(out, -1);
    return out;
  };
  const cv::Mat out = blurred(1);
  CHECK(cv::boundingRect(out == -1) == cv::Rect(285, 189, 31, 23));
  CHECK(cv::boundingRect(out > 10) == cv::Rect(85, 589, 31, 23));
  CHECK(cv::countNonZero((out > 4) & (out < 6)) == depth.rows * depth.cols - 2 * 31 * 23);
  CHECK(cv::norm(blurred(7), out, cv::NORM_INF) == 0);
}

}  // namespace
