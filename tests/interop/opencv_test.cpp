#include <fusecv/fusecv.hpp>
#include <fusecv/interop/opencv.hpp>

#include "refusal.hpp"

namespace fc = fusecv;

TEST_CASE("a build without CUDA refuses to read a GpuMat" * doctest::test_suite("opencv")) {
  std::uint8_t bytes[4] = {};
  const auto device = fc::view<fc::Gray8>(cv::cuda::GpuMat(2, 2, CV_8U, bytes)).roi({0, 1, 2, 1});
  const fc::Image<fc::Gray8> host(2, 1);
  check_refusal("device memory, which the CPU back end cannot read",
                [&] { fc::Pipeline{fc::input<fc::Gray8>()}(device, host); });
  check_refusal("device memory needs a build with nvcc", [&] { fc::copy(device, host); });
  check_refusal("a cv::Mat cannot hold device memory", [&] { fc::as_mat(device); });
}
