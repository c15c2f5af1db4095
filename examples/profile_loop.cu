// Uploads a frame, swaps red and blue and downloads it, until Ctrl-C. Then it prints where the time
// went, flushes any attached profiler, and can write the last frames as a trace for Perfetto.
#include <cuda_profiler_api.h>

#include <array>
#include <cstdio>
#include <deque>
#include <fusecv/fusecv.hpp>
#include <iomanip>
#include <sstream>

#include "common/command_line.hpp"
#include "common/file.hpp"

namespace examples {
namespace {

constexpr const char* phase_names[] = {"upload", "RGB to BGR", "download"};
constexpr int phases = 3;
constexpr std::size_t traced_frames = 10000;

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
std::string trace_of(const std::deque<FrameTimes>& frames) {
  std::ostringstream out;
  const char* separator = "";
  out << std::fixed << "{\"traceEvents\": [";
  for (const FrameTimes& times : frames) {
    for (int i = 0; i < phases; ++i) {
      out << std::exchange(separator, ",") << "\n{\"name\": \"" << phase_names[i]
          << R"(", "ph": "X", "pid": 1, "tid": 1, "ts": )" << times[i]
          << ", \"dur\": " << times[i + 1] - times[i] << '}';
    }
  }
  return out.str() + "\n]}\n";
}

void loop(fc::Size size, std::int64_t frame_limit, const std::optional<std::string>& trace_path) {
  std::optional<Writer> trace = open_output(trace_path, {});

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
  } while (++frames != frame_limit && !interrupted());
  fc::check_cuda(cudaProfilerStop(), "cudaProfilerStop");

  if (trace) trace->write(trace_of(recent));
  std::ostringstream report;
  report << frames << " frames of " << size << ", on average:\n"
         << std::fixed << std::setprecision(1);
  for (int i = 0; i < phases; ++i) {
    report << std::left << std::setw(16) << phase_names[i] << std::right << std::setw(10)
           << totals[i] / static_cast<double>(frames) << " us\n";
  }
  report << '\n' << swap.profile(uploaded, swapped);
  Writer("-").write(report.str());
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) {
  fusecv::Size size{1920, 1080};
  std::int64_t frames = 0;
  std::optional<std::string> trace;
  CLI::App app("Times upload, RGB to BGR and download, until Ctrl-C.", "profile_loop");
  examples::add_size(app, "--size", size, "Default: 1920x1080");
  app.add_option("--frames", frames, "Stop after this many")->check(CLI::PositiveNumber);
  app.add_option("--trace", trace, "Write the last 10,000 frames as JSON for ui.perfetto.dev");
  return examples::run(app, argc, argv, [&] { examples::loop(size, frames, trace); });
}
