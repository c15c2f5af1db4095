// Calls that meet work in flight, or a runtime that fails. The stand-in runs each stream as late as
// CUDA may. The tests share a few pipeline types, since each takes seconds to compile.
#include <fusecv/cuda/array_image.hpp>
#include <thread>

#include "lockstep/posing.hpp"

namespace test {
namespace {

const auto gray = fc::input<fc::Gray8>();

auto make_count() { return pipeline(gray | fc::countNonZero()); }
auto make_blur() { return pipeline(gray | fc::blur<3>()); }
using Count = decltype(make_count())::Result;
using Ring = fc::FrameRing<fc::Gray8, Count>;

cv::Mat blurred(Mat image) {
  cv::Mat out;
  cv::blur(image.clone(), out, {3, 3});
  return out;
}

/// Random pixels, and a copy of them in an Image.
struct Frame {
  explicit Frame(fc::Memory memory = fc::Memory::device, int height = 9)
      : pixels(random_image({40, height}, CV_8U)), image(40, height, memory) {
    fc::copy(fc::view<fc::Gray8>(pixels), image);
  }

  std::uint64_t count() const { return cv::countNonZero(pixels); }

  cv::Mat read() const {
    cv::Mat now(pixels.size(), CV_8U);
    fc::copy(image, fc::view<fc::Gray8>(now));
    return now;
  }

  cv::Mat pixels;
  fc::Image<fc::Gray8> image;
};

struct Lazy : Posing {
  Lazy() { gpu.lazy = true; }

  OwnStream first;
  OwnStream second;
};

template <class Action>
void in_another_thread(Action action) {
  std::thread(action).join();
}

bool has(const Calls& calls, const std::string& name) { return std::ranges::contains(calls, name); }

TEST_SUITE_BEGIN("in_flight");

TEST_CASE_FIXTURE(Lazy, "a pipeline, an image or a result may be destroyed with work in flight") {
  pose_as_orin();
  for (const fc::Memory memory :
       {fc::Memory::device, fc::Memory::pinned, fc::Memory::unified, fc::Memory::host}) {
    const Frame kept(memory);
    make_blur().async(first, kept.image, kept.image);
    Count result;
    const auto count = make_count();
    count.async(first, kept.image, result);
    CHECK(result.get() == cv::countNonZero(blurred(kept.pixels)));
    expect_equal(kept.read(), blurred(kept.pixels));

    std::optional<Frame> dropped(memory);
    const std::uint64_t expected = dropped->count();
    count.async(first, dropped->image, result);
    CHECK_FALSE(lockstep::idle(first));
    dropped.reset();
    CHECK(result.get() == expected);

    count.async(first, kept.image, result);
    result = Count();
    CHECK(lockstep::idle(first));
  }
}

TEST_CASE_FIXTURE(Lazy, "a pipeline, an image, a result or a ring may move with work in flight") {
  Frame frame;
  auto count = make_count();
  Count result;
  count.async(first, frame.image, result);
  const auto moved_count = std::move(count);
  const auto moved_image = std::move(frame.image);
  Count moved_result = std::move(result);
  CHECK(moved_result.get() == frame.count());
  // NOLINTBEGIN(bugprone-use-after-move)
  expect_error("result has been moved from", [&] { result.get(); });
  expect_error("is empty", [&] { moved_count(frame.image); });
  moved_count.async(second, moved_image, result);
  CHECK(result.get() == frame.count());

  Ring ring(moved_image.size());
  for (int i = 0; i < 2; ++i) {
    fc::copy(moved_image, ring.next());
    ring.submit(moved_count);
  }
  auto moved_ring = std::move(ring);
  CHECK(moved_ring.receive().outputs.get() == frame.count());
  expect_error("ring has been moved from", [&] { ring.receive(); });
  expect_error("ring has been moved from", [&] { ring.next(); });
  // NOLINTEND(bugprone-use-after-move)
}

TEST_CASE_FIXTURE(Lazy, "an ArrayImage waits for the work that reads its textures") {
  const cudaChannelFormatDesc bytes{8, 0, 0, 0, cudaChannelFormatKindUnsigned};
  cudaArray_t array = nullptr;
  cudaMallocArray(&array, &bytes, 40, 9);
  const cv::Mat pixels = random_image({40, 9}, CV_8U);
  cudaMemcpy2DToArray(array, 0, 0, pixels.data, 40, 40, 9, cudaMemcpyDefault);
  const auto count = pipeline(fc::input<fc::Texture<fc::Gray8>>() | fc::countNonZero());
  Count result;
  count.async(first, fc::ArrayImage<fc::Gray8>({array}, {40, 9}), result);
  CHECK(result.get() == cv::countNonZero(pixels));
  cudaFreeArray(array);
}

TEST_CASE_FIXTURE(Lazy, "one Result on two streams holds the later call") {
  const auto count = make_count();
  const Frame frames[] = {Frame(fc::Memory::device, 90), Frame()};
  for (const fc::Memory memory : {fc::Memory::device, fc::Memory::pinned}) {
    Count result(memory);
    count.warm_up(second, frames[0].image, result);
    for (int round = 0; round < 2; ++round) {
      const Calls calls = calls_of([&] {
        count.async(first, frames[0].image, result);
        count.async(second, frames[1].image, result);
      });
      CHECK(has(calls, "cudaDeviceSynchronize") == (round == 0));
      CHECK(result.get() == frames[1].count());
      cudaDeviceSynchronize();
      CHECK(result.get() == frames[1].count());
    }
  }
}

TEST_CASE_FIXTURE(Lazy, "a Result that is read before it changes streams costs no event") {
  const auto count = make_count();
  const Frame frame;
  Count result(fc::Memory::pinned);
  count.warm_up(first, frame.image, result);
  for (const fc::Stream stream : {second.get(), first.get()}) {
    CHECK(calls_of([&] {
            count.async(stream, frame.image, result);
            count.async(stream, frame.image, result);
            result.get();
          }) == Calls{"cudaLaunchKernel", "cudaLaunchKernel", "cudaStreamSynchronize"});
  }
}

TEST_CASE_FIXTURE(Lazy, "a Result may be filled in one thread's stream and read in another's") {
  const auto count = make_count();
  Count result;
  for (const int height : {9, 20, 30}) {
    const Frame frame(fc::Memory::device, height);
    in_another_thread([&] { count.async(cudaStreamPerThread, frame.image, result); });
    in_another_thread([&] { CHECK(result.get() == frame.count()); });
  }
}

TEST_CASE_FIXTURE(Lazy,
                  "two streams take turns with a pipeline's scratch, and keep its old values") {
  auto blur = make_blur();
  const Frame frames[2] = {Frame(), Frame()};
  blur.warm_up(first, frames[0].image, frames[0].image);
  blur.async(first, frames[0].image, frames[0].image);
  blur.async(second, frames[1].image, frames[1].image);
  blur.retune(gray | fc::blur<3>(fc::BORDER_CONSTANT));
  cudaDeviceSynchronize();
  for (const Frame& frame : frames) expect_equal(frame.read(), blurred(frame.pixels));
}

TEST_CASE_FIXTURE(Lazy, "each graph has its own scratch, which passes on when it is destroyed") {
  const auto blur = make_blur();
  const Frame frames[3] = {Frame(), Frame(), Frame()};
  blur.warm_up(first, frames[0].image, frames[0].image);
  const std::size_t one_frame = blur.scratch_bytes();
  const auto capture = [&](fc::Stream stream, const Frame& frame) {
    gpu.graphs.emplace_back();
    gpu.capturing = true;
    for (int i = 0; i < 2; ++i) blur.async(stream, frame.image, frame.image);
    gpu.capturing = false;
  };
  capture(first, frames[0]);
  capture(second, frames[1]);
  for (int i = 0; i < 2; ++i) blur.async(cudaStreamPerThread, frames[2].image, frames[2].image);
  cudaDeviceSynchronize();
  for (const Frame& frame : frames) expect_equal(frame.read(), blurred(blurred(frame.pixels)));
  CHECK(blur.scratch_bytes() == 3 * one_frame);

  gpu.graphs[1].clear();
  capture(second, frames[0]);
  CHECK(blur.scratch_bytes() == 3 * one_frame);
}

TEST_CASE_FIXTURE(Lazy, "on an Orin the CPU fills one image while streams share another") {
  pose_as_orin();
  const auto blur = make_blur();
  const auto count = make_count();
  const Frame busy(fc::Memory::unified);
  const Frame filled(fc::Memory::unified);
  const Frame out(fc::Memory::unified);
  Count result;
  count.warm_up(second, out.image, result);
  const Calls calls = calls_of([&] {
    blur.async(first, busy.image, out.image);
    count.async(second, out.image, result);
    CHECK(lockstep::attached_to_host(filled.image.data()));
    CHECK(result.get() == cv::countNonZero(blurred(busy.pixels)));
  });
  CHECK_FALSE(has(calls, "cudaMemPrefetchAsync"));
  CHECK(lockstep::attached_to_host(out.image.data()));
}

TEST_CASE_FIXTURE(Lazy, "during a DeviceAccess, other streams and threads may use the image") {
  pose_as_orin();
  const auto count = make_count();
  const Frame frame(fc::Memory::unified);
  Count result;
  {
    const fc::DeviceAccess access(first, frame.image);
    CHECK(count(frame.image) == frame.count());
    in_another_thread([&] { CHECK(count(frame.image) == frame.count()); });
    const fc::DeviceAccess nested(second, frame.image, frame.image);
    count.async(second, frame.image, result);
  }
  CHECK_FALSE(lockstep::attached_to_host(frame.image.data()));
  fc::detail::synchronize(first);
  CHECK(lockstep::attached_to_host(frame.image.data()));
  CHECK(result.get() == frame.count());
}

TEST_CASE_FIXTURE(Lazy, "scratch is not used from another GPU") {
  const auto count = make_count();
  const auto blur = make_blur();
  const Frame frame(fc::Memory::pinned);
  Count result(fc::Memory::pinned);
  blur(frame.image, frame.image);
  count(frame.image);
  count.async(nullptr, frame.image, result);

  gpu.current_device = 1;
  const std::string refusal = "scratch on GPU 0, but the current device is 1";
  expect_error(refusal, [&] { result.get(); });
  expect_error(refusal, [&] { count(frame.image); });
  expect_error(refusal, [&] { blur(frame.image, frame.image); });
  const Frame there;
  CHECK(make_count()(there.image) == there.count());

  gpu.current_device = 0;
  CHECK(result.get() == cv::countNonZero(blurred(frame.pixels)));
}

TEST_CASE_FIXTURE(Lazy, "an error that the caller left pending is neither thrown nor cleared") {
  lockstep::leave_error(cudaErrorInvalidValue);
  {
    const Frame frame(fc::Memory::unified);
    CHECK(make_count()(frame.image) == frame.count());
    make_blur()(fc::view<fc::Gray8>(frame.pixels), frame.image);
    expect_error("is empty", [&] { make_count()(frame.image.roi({})); });
  }
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("failures");

struct Failing : Lazy {
  /// Fails each of the runtime's calls in turn. `prepare()` returns a fresh job: a function that
  /// makes the calls and checks their results, and can be repeated. Returns the number of calls.
  template <class Prepare>
  int fail_each_call(Prepare prepare) {
    for (int index = 0;; ++index) {
      const int resources_before = lockstep::live_resources();
      if (!fail_call(index, prepare())) return index;
      CHECK(lockstep::live_resources() == resources_before);
    }
  }

  bool fail_call(int index, const std::function<void()>& job) {
    gpu.calls_until_failure = index + 1;
    std::string message;
    const Calls calls = calls_of([&] {
      try {
        job();
      } catch (const fc::CudaError& error) {
        message = error.what();
      }
    });
    if (static_cast<int>(calls.size()) <= index) return false;
    const std::string& call = calls[index];
    INFO("call ", index, ", ", call, ", gave: ", message);
    const std::string name = call.substr(0, call.find(' '));
    CHECK(message.contains(name == "attach" ? "cudaStreamAttachMemAsync" : name));
    CHECK(cudaGetLastError() == cudaSuccess);
    job();
    return true;
  }
};

TEST_CASE_FIXTURE(Failing,
                  "any call may fail: it is named, nothing leaks, and the pipeline still works") {
  pose_as_orin();
  // Two kernels, two passes, a projection, managed input and pageable outputs.
  const auto smooth = gray | fc::blur<3>() | fc::flip(0);
  const auto make = [&] {
    return pipeline(smooth, gray | fc::columnSums(), gray | fc::trimmedCentroid(1e3));
  };
  const cv::Mat pixels = random_image({40, 9}, CV_8U);
  cv::Mat expected;
  cv::Mat expected_sums;
  cv::flip(blurred(pixels), expected, 0);
  cv::reduce(pixels, expected_sums, 0, cv::REDUCE_SUM, CV_32S);

  const int calls = fail_each_call([&] {
    const auto all = std::make_shared<decltype(make())>(make());
    const auto image = std::make_shared<fc::Image<fc::Gray8>>(40, 9);
    pixels.copyTo(fc::as_mat(*image));
    return [&, all, image] {
      CHECK(lockstep::idle(cudaStreamPerThread));
      const cv::Mat out = pixels.clone();
      const cv::Mat sums = expected_sums + 1;
      const auto centre = (*all)(*image, fc::view<fc::Gray8>(out), fc::view<fc::Gray32s>(sums));
      expect_equal(out, expected);
      expect_equal(sums, expected_sums);
      expect_equal(numbers(centre), opencv_centroid(pixels));
    };
  });
  CHECK(calls > 20);
}

TEST_CASE_FIXTURE(Failing, "any call of a growing batch on two streams may fail") {
  const Frame frame;
  const std::vector<fc::Rect> rows(150, fc::Rect{0, 3, 40, 1});
  const std::uint64_t expected = cv::countNonZero(frame.pixels.row(3));
  const int calls = fail_each_call([&] {
    const auto count = std::make_shared<decltype(make_count())>(make_count());
    const auto result = std::make_shared<Count>();
    return [&, count, result] {
      count->async(first, frame.image, *result);
      count->async(second, fc::boxes(frame.image, rows), *result);
      const std::uint64_t last = result->get(149);
      CHECK(last == expected);
    };
  });
  CHECK(calls > 15);
}

TEST_CASE_FIXTURE(Failing, "any launch of the stages that take several may fail") {
  const Frame frame;
  cv::Mat labels;
  const int components = cv::connectedComponents(frame.pixels > 200, labels) - 1;
  const fc::Rect patch{7, 2, 9, 5};
  const auto make = [] {
    return std::pair(pipeline((gray > 200) | fc::blobs<99>()),
                     pipeline(fc::matchTemplate(gray, fc::input<fc::Gray8, 1>(), fc::TM_SQDIFF) |
                              fc::minMaxLoc()));
  };
  const int calls = fail_each_call([&] {
    return [&, both = std::make_shared<decltype(make())>(make())] {
      const auto blobs = both->first(frame.image);
      CHECK(blobs.size() == components);
      const fc::MinMaxLoc match = both->second(frame.image, frame.image.roi(patch));
      CHECK(match.minLoc == fc::Point{patch.x, patch.y});
    };
  });
  CHECK(calls > 20);
}

TEST_CASE_FIXTURE(Failing, "any call of a capture may fail") {
  const Frame frame;
  const int calls = fail_each_call([&] {
    gpu.capturing = false;
    const auto blur = std::make_shared<decltype(make_blur())>(make_blur());
    blur->warm_up(first, frame.image, frame.image);
    gpu.capturing = true;
    return [&, blur] { blur->async(first, frame.image, frame.image); };
  });
  CHECK(calls >= 5);
}

TEST_CASE_FIXTURE(Failing, "any call of an Image, a copy, an access or a ring may fail") {
  for (const bool orin : {false, true}) {
    if (orin) pose_as_orin();
    const int calls = fail_each_call([&] {
      // The ring outlives the job, since its destructor can report nothing.
      return [&, ring = std::make_shared<std::optional<Ring>>()] {
        const Frame frame(fc::Memory::unified);
        fc::DeviceAccess(first, frame.image).end();
        const auto count = make_count();
        Ring& made = ring->emplace(frame.image.size());
        fc::copy(frame.image, made.next());
        made.submit(count);
        const std::uint64_t lit = made.receive().outputs.get();
        CHECK(lit == frame.count());
      };
    });
    CHECK(calls > 20);
  }
}

TEST_CASE_FIXTURE(Failing, "a ring keeps a frame that it failed to submit") {
  const Frame frame;
  const auto count = make_count();
  count(frame.image);
  const int calls = fail_each_call([&] {
    const auto ring = std::make_shared<Ring>(frame.image.size());
    fc::copy(frame.image, ring->next());
    return [&, ring] {
      if (ring->empty()) ring->submit(count);
      const Ring::Finished finished = ring->receive();
      const bool recording = std::exchange(gpu.recording, false);
      CHECK(finished.number == 0);
      CHECK(finished.outputs.get() == frame.count());
      gpu.recording = recording;
    };
  });
  CHECK(calls > 6);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
