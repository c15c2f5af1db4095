// Four cameras with a pipeline and a stream each, served by one thread or by four.
#include <future>

#include "harness/check.hpp"
#include "harness/device.hpp"
#include "harness/rotation.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

struct Camera {
  Images images;
  std::shared_ptr<CUstream_st> stream;
  Task task;
};

/// Each round starts a frame of every camera, then waits for them.
void serve(const Camera* first, const Camera* end, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    for (const Camera* camera = first; camera != end; ++camera) camera->task.run(camera->images);
    for (const Camera* camera = first; camera != end; ++camera) synchronize(camera->stream.get());
  }
}

/// The time is that of one frame, over all the cameras.
Measurement measure(const Case& which, int threads) {
  constexpr int rounds = 1000;  // enough to hide the start of the threads
  const int count = which.job->items;
  const Rotation rotation(which);
  std::vector<Camera> cameras;
  for (int i = 0; i < count; ++i) {
    const Images images = rotation.first().item(i, count);
    const auto stream = new_stream();
    cameras.push_back({images, stream, which.entry("fusecv")->make({images, 1, stream.get()})});
  }
  const auto serve_all = [&](int turns) {
    std::vector<std::future<void>> running;
    for (int first = 0; first < count; first += count / threads) {
      running.push_back(std::async(std::launch::async, serve, &cameras[first],
                                   &cameras[first] + count / threads, turns));
    }
    for (auto& thread : running) thread.get();
  };
  serve_all(1);
  Counters counters = check(which, download(rotation.first().out), {});
  const double seconds = wall_seconds_per_call([&] { serve_all(rounds); }) / (rounds * count);
  counters["frames_per_second"] = 1 / seconds;
  return {seconds, counters};
}

}  // namespace

void add_thread_rows(Rows& rows) {
  const Case which = case_of("cameras4", full_hd);
  for (const int threads : {1, 4}) {
    const char* name = threads == 1 ? "fusecv_one_thread" : "fusecv_four_threads";
    rows.push_back(gpu_row(row_name("cameras_threads", which.size, name),
                           [=] { return measure(which, threads); }));
  }
}

}  // namespace bench
