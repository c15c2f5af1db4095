// What the library asks of the CUDA runtime, as seen by the recording stand-in.
#include <cstdlib>
#include <set>

#include "lockstep/posing.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer's own
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();

namespace test {
namespace {

const auto gray = fc::input<fc::Gray8>();

TEST_SUITE_BEGIN("runtime_calls");

TEST_CASE_FIXTURE(Posing, "without concurrent access, a unified image rests attached to the host") {
  pose_as_orin();
  fc::Image<fc::Gray8> image;
  CHECK(calls_of([&] { image = fc::Image<fc::Gray8>(32, 8); }) == Calls{"cudaMallocManaged host"});
  const auto invert = pipeline(~gray);
  invert(image, image);

  const auto lent = [](const char* attach) {
    return Calls{"cudaStreamWaitEvent", attach, "cudaLaunchKernel", "attach host",
                 "cudaEventRecord"};
  };
  const auto part = image.roi({1, 1, 5, 5});
  CHECK(calls_of([&] { invert.async(cudaStreamPerThread, part, part); }) == lent("attach single"));
  CHECK(calls_of([&] { invert.async(nullptr, image, image); }) == lent("attach global"));
  CHECK(calls_of([&] {
          const fc::DeviceAccess access(cudaStreamPerThread, image);
          invert.async(cudaStreamPerThread, image, image);
        }) == Calls{"cudaStreamWaitEvent", "attach global", "cudaEventRecord",
                    "cudaStreamWaitEvent", "cudaLaunchKernel", "cudaEventRecord",
                    "cudaStreamWaitEvent", "attach host", "cudaEventRecord"});

  gpu.capturing = true;
  expect_error("capture on pinned or device memory",
               [&] { invert.async(cudaStreamPerThread, image, image); });
}

TEST_CASE_FIXTURE(Posing, "with concurrent access, only a discrete GPU prefetches") {
  fc::Image<fc::Gray8> image;
  CHECK(calls_of([&] { image = fc::Image<fc::Gray8>(32, 8); }) ==
        Calls{"cudaMallocManaged global"});
  const auto count = pipeline(gray | fc::countNonZero());
  count(image);
  CHECK(calls_of([&] { count(image); }) ==
        Calls{"cudaMemPrefetchAsync", "cudaLaunchKernel", "cudaStreamSynchronize"});
  gpu.integrated = true;
  CHECK(calls_of([&] { count(image); }) == Calls{"cudaLaunchKernel", "cudaStreamSynchronize"});
}

TEST_CASE_FIXTURE(Posing, "unified memory can be pinned, and cannot outgrow the GPU") {
  gpu.free_bytes = 1000;
  expect_error("larger than the GPU's 1000 free bytes", [] { fc::Image<fc::Gray8>(128, 8); });
  setenv("FUSECV_UNIFIED", "pinned", 1);
  CHECK(calls_of([] { fc::Image<fc::Gray8>(128, 8); }) == Calls{"cudaHostAlloc"});
  setenv("FUSECV_UNIFIED", "pined", 1);
  expect_error("must be managed or pinned", [] { fc::Image<fc::Gray8>(128, 8); });
}

TEST_CASE_FIXTURE(Posing, "the ring copies frames only for a discrete GPU") {
  const auto count = pipeline(gray | fc::countNonZero());
  for (const bool integrated : {false, true}) {
    gpu.integrated = integrated;
    fc::FrameRing<fc::Gray8, decltype(count)::Result> ring({128, 8}, 1);
    ring.submit(count);
    ring.receive();
    CHECK(ring.zero_copy() == integrated);
    CHECK(calls_of([&] { ring.submit(count); }) ==
          (integrated ? Calls{"cudaLaunchKernel"} : Calls{"cudaMemcpyAsync", "cudaLaunchKernel"}));
  }
}

TEST_CASE_FIXTURE(
    Posing, "a thousand frames allocate nothing, create nothing and wait for no other stream") {
  const auto track = pipeline(fc::input<fc::Yuyv>() | fc::cvtColor<fc::Gray8>() | fc::centroid());
  const cv::Mat pageable = random_image({16, 4}, CV_8UC2);
  const fc::ImageView<fc::Yuyv> frame(pageable.data, 16, 4);
  decltype(track)::Result result(fc::Memory::pinned);
  track.warm_up(cudaStreamPerThread, frame, result);
  const auto run_frames = [&](int count) {
    for (int i = 0; i < count; ++i) track.async(cudaStreamPerThread, frame, result);
    return result.get();
  };
  const Calls calls = calls_of([&] { run_frames(1000); });
  CHECK(std::count(calls.begin(), calls.end(), "cudaLaunchKernel") == 1000);
  CHECK(std::set(calls.begin(), calls.end()) ==
        std::set<std::string>{"cudaStreamWaitEvent", "cudaMemcpyAsync", "cudaLaunchKernel",
                              "cudaEventRecord", "cudaStreamSynchronize"});

  const std::size_t heap = __sanitizer_get_current_allocated_bytes();
  run_frames(50);
  CHECK(__sanitizer_get_current_allocated_bytes() == heap);
}

TEST_CASE_FIXTURE(Posing, "memory or code for another processor is named") {
  const fc::Image<fc::Gray8> image(8, 8, fc::Memory::device);
  const fc::ImageView<fc::Gray8> foreign(image.data(), 8, 8, image.pitch());
  auto invert = pipeline(~gray);
  gpu.failure = cudaErrorNoKernelImageForDevice;
  gpu.calls_until_failure = 1;
  calls_of([&] { expect_error("built for another GPU", [&] { invert(image, image); }); });

  gpu.current_device = 1;
  expect_error("memory of GPU 0, but the current device is 1", [&] { invert(image, image); });
  expect_error("memory of GPU 0, but the current device is 1", [&] { invert(foreign, foreign); });
  gpu.current_device = 0;
  invert.set_backend(fc::Backend::cpu);
  expect_error("device memory, which the CPU back end cannot read",
               [&] { invert(foreign, foreign); });
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
