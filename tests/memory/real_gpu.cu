// What only a real GPU can show: graphs, memory over time, and managed memory.
#include <unistd.h>

#include <fstream>

#include "support/harness.hpp"

namespace test {
namespace {

using fc::check_cuda;

struct OwnStream : fc::detail::OwnedStream {
  OwnStream() { create(); }
};

class Graph {
 public:
  template <class Work>
  Graph(cudaStream_t stream, Work work) : stream_(stream) {
    cudaGraph_t graph = nullptr;
    check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal),
               "cudaStreamBeginCapture");
    work();
    check_cuda(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
    check_cuda(cudaGraphGetNodes(graph, nullptr, &nodes), "cudaGraphGetNodes");
    check_cuda(cudaGraphInstantiateWithFlags(&executable_, graph, 0),
               "cudaGraphInstantiateWithFlags");
    cudaGraphDestroy(graph);
  }
  ~Graph() { cudaGraphExecDestroy(executable_); }

  void replay() const {
    check_cuda(cudaGraphLaunch(executable_, stream_), "cudaGraphLaunch");
    check_cuda(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }

  std::size_t nodes = 0;

 private:
  cudaStream_t stream_;
  cudaGraphExec_t executable_ = nullptr;
};

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return free;
}

std::int64_t resident_bytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TEST_SUITE_BEGIN("gpu_only");

TEST_CASE("the puck is one graph node, keeps its parameters, and needs little scratch") {
  const OwnStream stream;
  const fc::Size size = runs_at_speed() ? fc::Size{3840, 2160} : fc::Size{300, 40};
  const fc::Image<fc::Bgr8> frame(size, fc::Memory::device);
  auto track = pipeline(puck_chain());
  decltype(track)::Result result;
  track.warm_up(stream.get(), frame, result);
  const Graph graph(stream.get(), [&] { track.async(stream.get(), frame, result); });
  CHECK(graph.nodes == 1);
  CHECK(track.scratch_bytes() + result.scratch_bytes() < 64 << 10);
  track.retune(puck_chain(255));
  for (int i = 0; i < 2; ++i) {
    const cv::Mat pixels = random_image({size.width, size.height}, CV_8UC3);
    fc::copy(fc::view<fc::Bgr8>(pixels), frame);
    graph.replay();
    expect_equal(numbers(result.get()), opencv_puck(pixels));
  }
}

TEST_CASE("a graph keeps its scratch when a larger frame comes") {
  const OwnStream stream;
  const auto blur = pipeline(fc::input<fc::Gray8>() | fc::blur<5>());
  const cv::Mat pixels = random_image({90, 50}, CV_8U);
  const Placed small(pixels);
  const auto view = small.view<fc::Gray8>();
  const Graph unprepared(stream.get(), [&] {
    expect_error("call warm_up first", [&] { blur.async(stream.get(), view, view); });
  });
  blur.warm_up(stream.get(), view, view);
  expect_equal(small.read(), pixels);

  const Graph graph(stream.get(), [&] { blur.async(stream.get(), view, view); });
  const Placed large(random_image({900, 500}, CV_8U));
  blur(large.view<fc::Gray8>(), large.view<fc::Gray8>());
  graph.replay();
  cv::Mat expected;
  cv::blur(pixels, expected, {5, 5});
  expect_equal(small.read(), expected);
}

TEST_CASE("large pageable frames may change as soon as a call returns, on either of two streams") {
  const OwnStream streams[2];
  const auto invert = pipeline(~fc::input<fc::Bgr8>());
  const cv::Size size = runs_at_speed() ? cv::Size{2501, 1500} : cv::Size{501, 200};
  const cv::Mat first = random_image(size, CV_8UC3);
  const cv::Mat frame = first.clone();
  const Placed outputs[] = {Placed(first), Placed(first)};
  for (int i = 0; i < 2; ++i) {
    invert.async(streams[i].get(), fc::view<fc::Bgr8>(frame), outputs[i].view<fc::Bgr8>());
    cv::bitwise_not(frame, frame);
  }
  invert(fc::view<fc::Bgr8>(frame), fc::view<fc::Bgr8>(frame));
  for (const OwnStream& stream : streams) fc::detail::synchronize(stream.get());
  expect_equal(outputs[0].read(), ~first);
  expect_equal(outputs[1].read(), first);
  expect_equal(frame, ~first);
}

TEST_CASE("back-to-back launches see each other's pixels") {
  const OwnStream stream;
  const auto blur = pipeline(fc::input<fc::Gray8>() | fc::blur<5>());
  cv::Mat expected = random_image({700, 300}, CV_8U);
  const Placed images[] = {Placed(expected), Placed(expected)};
  for (int i = 0; i < 20; ++i)
    blur.async(stream.get(), images[i % 2].view<fc::Gray8>(), images[1 - i % 2].view<fc::Gray8>());
  for (int i = 0; i < 20; ++i) cv::blur(expected.clone(), expected, {5, 5});
  fc::detail::synchronize(stream.get());
  expect_equal(images[0].read(), expected);
}

TEST_CASE("memory is flat over 100,000 frames" * doctest::skip(!runs_at_speed())) {
  const auto track = pipeline(fc::input<fc::Yuyv>() | fc::cvtColor<fc::Gray8>() |
                              fc::threshold(128, 255) | fc::centroid());
  const cv::Mat pixels = random_image({1280, 720}, CV_8UC2);
  const fc::ImageView<fc::Yuyv> source(pixels.data, 1280, 720);
  const auto expected = track(source);
  fc::FrameRing<fc::Yuyv, decltype(track)::Result> ring(source.size(), 3);
  while (!ring.full()) {
    fc::copy(source, ring.next());
    ring.submit(track);
  }
  int wrong = 0;
  const auto run_frames = [&](int count) {
    for (int i = 0; i < count; ++i) {
      wrong += ring.receive().outputs.get() == expected ? 0 : 1;
      ring.submit(track);
    }
  };
  run_frames(2000);
  const std::size_t device = free_device_bytes();
  const std::int64_t host = resident_bytes();
  run_frames(100000);
  CHECK(wrong == 0);
  CHECK(free_device_bytes() == device);
  CHECK(resident_bytes() - host < 100000);  // under a byte a frame
}

TEST_SUITE_END();

TEST_CASE("the CPU fills one managed image while the GPU reads another" *
          doctest::test_suite("managed")) {
  const char* backing = std::getenv("FUSECV_UNIFIED");
  REQUIRE_MESSAGE((backing == nullptr || std::string(backing) != "pinned"),
                  "unset FUSECV_UNIFIED to test managed memory");
  const OwnStream streams[2];
  const auto track = pipeline(puck_chain());
  const fc::Image<fc::Bgr8> images[] = {{1920, 1080}, {1920, 1080}};
  decltype(track)::Result results[2];
  cv::Mat pixels[2];
  for (int frame = 0; frame < 12; ++frame) {
    const int i = frame % 2;
    if (frame >= 2) expect_equal(numbers(results[i].get()), opencv_puck(pixels[i]));
    pixels[i] = random_image({1920, 1080}, CV_8UC3);
    track.async(streams[1 - i].get(), images[1 - i], results[1 - i]);
    pixels[i].copyTo(fc::as_mat(images[i]));
    track.async(streams[i].get(), images[i], results[i]);
  }
}

}  // namespace
}  // namespace test
