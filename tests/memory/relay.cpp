// Large pageable images on their way through a pipeline's pinned slots.
#include "lockstep/posing.hpp"

namespace test {
namespace {

using fc::detail::Area;
using fc::detail::Buffer;
using fc::detail::Region;

Region region_of(Mat image) { return {image.data, static_cast<std::ptrdiff_t>(image.step)}; }
Area area_of(Mat image) { return {image.cols, image.rows}; }

cv::Mat noise(cv::Size size) {
  cv::Mat image(size, CV_8U);
  rng().fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

Calls repeated(int times, const Calls& calls) {
  Calls all;
  for (int i = 0; i < times; ++i) all.insert(all.end(), calls.begin(), calls.end());
  return all;
}

int count(const Calls& calls, const char* name) {
  return static_cast<int>(std::count(calls.begin(), calls.end(), name));
}

auto inverter() { return pipeline(~fc::input<fc::Gray8>()); }

/// Inverts one box of a frame in place. The whole frame travels, and the kernel stays small.
struct Inverting : Posing {
  void run() {
    const auto part = fc::boxes(fc::view<fc::Gray8>(frame), boxes);
    invert.async(cudaStreamPerThread, part, part);
  }

  void expect_inversion() {
    const cv::Mat expected = frame.clone();
    cv::bitwise_not(frame(to_cv(boxes[0])), expected(to_cv(boxes[0])));
    run();
    expect_equal(frame, expected);
  }

  const cv::Mat frame = noise({2100, 1100})(cv::Rect{3, 2, 2001, 1090});
  const std::vector<fc::Rect> boxes{{1990, 1020, 11, 9}};
  decltype(inverter()) invert = inverter();
};

TEST_SUITE_BEGIN("relay");

TEST_CASE("a team copies exactly the area, at any alignment and with any number of threads") {
  for (int i = 0; i < 200; ++i) {
    const cv::Size size{uniform(1, 70), uniform(1, 9)};
    const int margin = i % 2 * uniform(1, 20);
    const cv::Rect part{{margin, uniform(0, 3)}, size};
    const cv::Mat from = noise({size.width + margin, 12});
    const cv::Mat to = noise(from.size());
    const cv::Mat expected = to.clone();
    from(part).copyTo(expected(part));
    fc::detail::copy_as_team(uniform(1, 8), region_of(from(part)), region_of(to(part)),
                             area_of(from(part)), static_cast<fc::detail::NextReader>(i / 2 % 2));
    expect_equal(to, expected);
  }
}

TEST_CASE_FIXTURE(Posing, "an image larger than the ring waits for each slot before it reuses it") {
  const fc::Stream stream = cudaStreamPerThread;
  const cv::Rect part{1, 1, 4001, 2600};  // five full bands and a short one
  const cv::Mat sent = noise({4003, 2602});
  const cv::Mat received = cv::Mat::zeros(sent.size(), CV_8U);
  const Area area = area_of(sent(part));
  const Buffer scratch(std::size_t{4096} * part.height, fc::Memory::device);
  const Region on_gpu = scratch.region(4096);
  fc::detail::Relay relay;
  relay.reserve(stream, area, on_gpu.pitch);

  CHECK(calls_of([&] { relay.upload(stream, region_of(sent(part)), on_gpu, area); }) ==
        repeated(6, {"cudaEventSynchronize", "cudaMemcpyAsync", "cudaEventRecord"}));
  Calls down = repeated(4, {"cudaStreamWaitEvent", "cudaMemcpyAsync", "cudaEventRecord"});
  for (const Calls& rest : {repeated(2, {"cudaEventSynchronize", "cudaStreamWaitEvent",
                                         "cudaMemcpyAsync", "cudaEventRecord"}),
                            repeated(4, {"cudaEventSynchronize"})}) {
    down.insert(down.end(), rest.begin(), rest.end());
  }
  CHECK(calls_of([&] { relay.download(stream, on_gpu, region_of(received(part)), area); }) == down);
  expect_equal(received(part), sent(part));
  CHECK(cv::countNonZero(received) == cv::countNonZero(sent(part)));
}

TEST_CASE_FIXTURE(Inverting, "warm_up makes the slots, and later calls make nothing") {
  const auto part = fc::boxes(fc::view<fc::Gray8>(frame), boxes);
  CHECK(count(calls_of([&] { invert.warm_up(cudaStreamPerThread, part, part); }),
              "cudaHostAlloc") == 1);
  expect_inversion();
  const int live = lockstep::live_resources();
  for (int i = 0; i < 3; ++i) {
    const Calls calls = calls_of([&] { expect_inversion(); });
    CHECK(count(calls, "cudaEventSynchronize") == 6);
    CHECK(count(calls, "cudaHostAlloc") == 0);
  }
  CHECK(lockstep::live_resources() == live);
}

TEST_CASE_FIXTURE(Inverting, "an integrated GPU leaves the copies to the driver") {
  gpu.integrated = true;
  const Calls calls = calls_of([&] { expect_inversion(); });
  CHECK(count(calls, "cudaMemcpy2DAsync") == 3);
  CHECK(count(calls, "cudaHostAlloc") == 0);
}

TEST_CASE_FIXTURE(Inverting, "a graph copies the caller's own memory") {
  run();
  gpu.capturing = true;
  const Calls calls = calls_of([&] { run(); });
  CHECK(count(calls, "cudaMemcpy2DAsync") == 3);
  CHECK(count(calls, "cudaEventSynchronize") == 0);
}

TEST_CASE_FIXTURE(Posing, "any call of the relay may fail, and the pipeline still works") {
  int failures = 0;
  for (bool failed = true; failed; ++failures) {
    Inverting subject;
    gpu.calls_until_failure = failures + 1;
    bool thrown = false;
    const Calls calls = calls_of([&] {
      try {
        subject.run();
      } catch (const fc::CudaError&) {
        thrown = true;
      }
    });
    failed = static_cast<int>(calls.size()) > failures;
    CHECK(thrown == failed);
    subject.expect_inversion();
  }
  CHECK(failures > 30);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
