// Uploads a frame, swaps red and blue and downloads it, until Ctrl-C. Then it prints where the time
// went, flushes any attached profiler, and can write the last frames as a trace for Perfetto.
#include <cuda_profiler_api.h>

#include <CLI/CLI.hpp>
#include <array>
#include <csignal>
#include <cstdio>
#include <deque>
#include <fstream>
#include <fusecv/fusecv.hpp>
#include <iostream>

namespace fc = fusecv;

namespace {

constexpr const char* phase_names[] = {"upload", "RGB to BGR", "download"};
constexpr int phases = 3;
constexpr std::size_t traced_frames = 10000;

volatile std::sig_atomic_t interrupted = 0;

/// Microseconds since the loop began, at the start of each phase and the end of the last.
using FrameTimes = std::array<double, phases + 1>;

/// Events between the phases of a frame. Frames are timed from one another, because a float holds
/// too few digits for the time since the start of a long run.
class Timeline {
 public:
  Timeline() {
    for (cudaEvent_t& event : events_) fc::check_cuda(cudaEventCreate(&event), "cudaEventCreate");
    mark(previous);
  }

  void mark(int event) { fc::check_cuda(cudaEventRecord(events_[event]), "cudaEventRecord"); }

  FrameTimes finish_frame() {
    mark(phases);
    fc::check_cuda(cudaEventSynchronize(events_[phases]), "cudaEventSynchronize");
    FrameTimes times{};
    for (int i = 0; i <= phases; ++i) {
      float milliseconds = 0;
      fc::check_cuda(cudaEventElapsedTime(&milliseconds, events_[previous], events_[i]),
                     "cudaEventElapsedTime");
      times[i] = now_ + 1e3 * milliseconds;
    }
    std::swap(events_[previous], events_[phases]);
    now_ = times[phases];
    return times;
  }

 private:
  static constexpr int previous = phases + 1;  ///< The end of the frame before
  std::array<cudaEvent_t, phases + 2> events_{};
  double now_ = 0;
};

/// Chrome's trace-event format.
void write_trace(std::ostream& out, const std::deque<FrameTimes>& frames) {
  const char* separator = "";
  out << std::fixed << "{\"traceEvents\": [";
  for (const FrameTimes& times : frames) {
    for (int i = 0; i < phases; ++i) {
      out << std::exchange(separator, ",") << "\n{\"name\": \"" << phase_names[i]
          << R"(", "ph": "X", "pid": 1, "tid": 1, "ts": )" << times[i]
          << ", \"dur\": " << times[i + 1] - times[i] << '}';
    }
  }
  out << "\n]}\n" << std::flush;
}

void run(fc::Size size, std::int64_t frame_limit, const std::string& trace_path) {
  std::ofstream trace;
  if (!trace_path.empty()) trace.open(trace_path);
  if (!trace) throw std::runtime_error("cannot write " + trace_path);

  const fc::Image<fc::Rgb8> uploaded(size, fc::Memory::device);
  const fc::Image<fc::Bgr8> swapped(size, fc::Memory::device);
  const fc::Image<fc::Rgb8> camera(size, fc::Memory::pinned);
  const fc::Image<fc::Bgr8> display(size, fc::Memory::pinned);
  for (int y = 0; y < size.height; ++y)
    std::fill_n(camera.row(y), size.width, fc::Rgb8{200, 100, 0});
  const fc::Pipeline swap{fc::input<fc::Rgb8>() | fc::cvtColor<fc::Bgr8>()};
  swap.warm_up(nullptr, uploaded, swapped);

  Timeline timeline;
  std::deque<FrameTimes> recent;
  std::array<double, phases> totals{};
  std::int64_t frames = 0;
  std::fputs("running; press Ctrl-C for the report\n", stderr);
  do {
    timeline.mark(0);
    fc::copy(nullptr, camera, uploaded);
    timeline.mark(1);
    swap.async(nullptr, uploaded, swapped);
    timeline.mark(2);
    fc::copy(nullptr, swapped, display);
    const FrameTimes& times = recent.emplace_back(timeline.finish_frame());
    for (int i = 0; i < phases; ++i) totals[i] += times[i + 1] - times[i];
    if (recent.size() > traced_frames) recent.pop_front();
  } while (++frames != frame_limit && interrupted == 0);
  fc::check_cuda(cudaProfilerStop(), "cudaProfilerStop");

  std::cout << frames << " frames of " << size << ", on average:\n";
  for (int i = 0; i < phases; ++i)
    std::printf("%-16s%10.1f us\n", phase_names[i], totals[i] / static_cast<double>(frames));
  std::cout << '\n' << swap.profile(uploaded, swapped);
  if (trace.is_open()) write_trace(trace, recent);
  if (!trace) throw std::runtime_error("cannot write " + trace_path);
}

}  // namespace

int main(int argc, char** argv) try {
  std::pair<int, int> size{1920, 1080};
  std::int64_t frames = 0;
  std::string trace;
  CLI::App app("Times upload, RGB to BGR and download, until Ctrl-C.");
  app.add_option("--size", size, "WxH, by default 1920x1080")
      ->delimiter('x')
      ->check(CLI::PositiveNumber);
  app.add_option("--frames", frames, "Stop after this many")->check(CLI::PositiveNumber);
  app.add_option("--trace", trace, "Write the last 10,000 frames as JSON for ui.perfetto.dev");
  CLI11_PARSE(app, argc, argv);
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int /*signal*/) { interrupted = 1; });
  run({size.first, size.second}, frames, trace);
} catch (const std::exception& error) {
  std::fprintf(stderr, "profile_loop: %s\n", error.what());
  return 1;
}
