// What only a real GPU can show: graphs, work in flight, memory over time, and managed memory.
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

#include "support/graph.hpp"

namespace test {
namespace {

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

/// Checks that neither memory grows while `run_frames` runs, by as much as a byte a frame.
template <class RunFrames>
void check_flat_memory(int frames, RunFrames run_frames) {
  run_frames(frames / 50);
  const std::size_t device = free_device_bytes();
  const std::int64_t host = resident_bytes();
  run_frames(frames);
  CHECK(free_device_bytes() == device);
  CHECK(resident_bytes() - host < frames);
}

/// Keeps what is queued next in flight for a while.
void delay(cudaStream_t stream) {
  const auto sleep = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  check_cuda(cudaLaunchHostFunc(stream, sleep, nullptr), "cudaLaunchHostFunc");
}

/// A random frame, and where OpenCV finds the puck in it.
struct Scene {
  explicit Scene(fc::Memory memory = fc::Memory::device) : image(320, 96, memory) {
    const cv::Mat pixels = random_image({image.width(), image.height()}, CV_8UC3);
    cv::circle(pixels, {uniform(20, 300), uniform(20, 76)}, 15, {20, 90, 230}, cv::FILLED);
    fc::copy(fc::view<fc::Bgr8>(pixels), image);
    const cv::Mat found = opencv_puck(pixels);
    puck = {found.at<double>(0), found.at<double>(1)};
  }

  fc::Image<fc::Bgr8> image;
  fc::Point2d puck;
};

using Puck = decltype(pipeline(puck_chain()))::Result;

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

TEST_CASE("graphs of one pipeline replay side by side") {
  const OwnStream streams[3];
  const auto blur = pipeline(fc::input<fc::Gray8>() | fc::blur<5>());
  const cv::Size size = runs_at_speed() ? cv::Size(900, 500) : cv::Size(90, 50);
  Mats expected;
  for (int i = 0; i < 3; ++i) expected.push_back(random_image(size, CV_8U));
  const std::vector<Placed> images(expected.begin(), expected.end());
  const auto call = [&](int i) {
    return [&, i] {
      blur.async(streams[i], images[i].view<fc::Gray8>(), images[i].view<fc::Gray8>());
    };
  };
  for (const Placed& image : images)
    blur.warm_up(streams[0], image.view<fc::Gray8>(), image.view<fc::Gray8>());
  const Graph first(streams[0], call(0));
  const Graph second(streams[1], call(1));

  for (const OwnStream& stream : streams) delay(stream);
  for (int round = 0; round < 20; ++round) {
    first.launch();
    second.launch();
    call(2)();
    for (cv::Mat& pixels : expected) cv::blur(pixels.clone(), pixels, {5, 5});
  }
  fc::detail::synchronize_device();
  for (int i = 0; i < 3; ++i) expect_equal(images[i].read(), expected[i]);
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

TEST_CASE("an image, a pipeline and a result may be destroyed with work in flight") {
  const OwnStream stream;
  const auto track = pipeline(puck_chain());
  for (const fc::Memory memory : {fc::Memory::device, fc::Memory::pinned, fc::Memory::host}) {
    Scene scene(memory);
    Puck result;
    track.warm_up(stream.get(), scene.image, result);
    delay(stream.get());
    track.async(stream.get(), scene.image, result);
    scene.image = {};
    const Scene successor(memory);  // likely to get the same addresses
    CHECK(result.get() == scene.puck);

    delay(stream.get());
    pipeline(puck_chain()).async(stream.get(), successor.image, result);
    CHECK(result.get() == successor.puck);

    delay(stream.get());
    track.async(stream.get(), successor.image, result);
    result = Puck();
    CHECK(cudaStreamQuery(stream.get()) == cudaSuccess);
  }
}

TEST_CASE("one Result serves two streams, and two threads' own streams") {
  const OwnStream streams[2];
  const auto track = pipeline(puck_chain());
  const Scene scenes[2] = {Scene(), Scene()};
  Puck result;
  track.warm_up(streams[0].get(), scenes[0].image, result);
  for (int round = 0; round < 2; ++round) {
    delay(streams[0].get());
    for (int i = 0; i < 2; ++i) track.async(streams[i].get(), scenes[i].image, result);
    fc::detail::synchronize_device();
    CHECK(result.get() == scenes[1].puck);
  }
  Puck handed_over;
  for (const Scene& scene : scenes) {
    track.warm_up(cudaStreamPerThread, scene.image, handed_over);
    delay(cudaStreamPerThread);
    track.async(cudaStreamPerThread, scene.image, handed_over);
    std::thread([&] { CHECK(handed_over.get() == scene.puck); }).join();
  }
}

TEST_CASE("the caller's pending error is kept, and a failed allocation leaves none" *
          doctest::skip(!runs_at_speed())) {
  REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
  for (const fc::Memory memory : {fc::Memory::device, fc::Memory::host}) {
    const Scene scene(memory);
    CHECK(pipeline(puck_chain())(scene.image) == scene.puck);
  }
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);

  expect_error("cudaMalloc failed: out of memory",
               [] { fc::detail::Buffer(std::size_t{1} << 46, fc::Memory::device); });
  CHECK(cudaGetLastError() == cudaSuccess);
  const Scene scene;
  CHECK(pipeline(puck_chain())(scene.image) == scene.puck);
}

TEST_CASE("a million frames on four streams give OpenCV's answers in flat memory" *
          doctest::skip(!runs_at_speed())) {
  constexpr int streams = 4;
  constexpr int in_flight = 25;
  struct Camera {
    OwnStream stream;
    std::vector<Puck> results;
    std::size_t frame = 0;
  };
  const auto track = pipeline(puck_chain());
  const std::vector<Scene> scenes(7);  // so each result's answer changes with every call
  Camera cameras[streams];
  for (Camera& camera : cameras) {
    for (int i = 0; i < in_flight; ++i) camera.results.emplace_back(fc::Memory::pinned);
  }

  std::atomic<int> right{0};
  const auto watch = [&](Camera& camera, int frames) {
    const auto scene = [&](int i) -> const Scene& {
      return scenes[(camera.frame + i) % scenes.size()];
    };
    for (int done = 0; done < frames; done += in_flight, camera.frame += in_flight) {
      for (int i = 0; i < in_flight; ++i)
        track.async(camera.stream.get(), scene(i).image, camera.results[i]);
      for (int i = 0; i < in_flight; ++i) right += camera.results[i].get() == scene(i).puck ? 1 : 0;
    }
  };
  check_flat_memory(1000000, [&](int frames) {
    right = 0;
    std::vector<std::thread> threads;
    for (Camera& camera : cameras) threads.emplace_back(watch, std::ref(camera), frames / streams);
    for (std::thread& thread : threads) thread.join();
    CHECK(right == frames);
  });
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
  check_flat_memory(100000, [&](int frames) {
    for (int i = 0; i < frames; ++i) {
      wrong += ring.receive().outputs.get() == expected ? 0 : 1;
      ring.submit(track);
    }
  });
  CHECK(wrong == 0);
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
