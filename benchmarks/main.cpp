// Times fusecv beside its peers. Rows are named JOB/WIDTHxHEIGHT/IMPLEMENTATION.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <format>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "harness/row.hpp"
#include "harness/worker.hpp"

namespace bench {
namespace {

void print_help() {
  benchmark::PrintDefaultHelp();
  std::cout << "          [--in_process]  measure in this process, for a debugger or a profiler\n"
               "--benchmark_filter=-_cpu leaves out the CPU rows.\n";
}

/// Returns whether there is a GPU.
bool add_context() {
  Worker worker([](std::size_t /*request*/) {
    std::ostringstream text;
    for (const auto& [name, value] : Fact::all())
      text << name << ' ' << std::quoted(value()) << ' ';
    return text.str();
  });
  std::istringstream facts(worker.ask(0));
  bool has_gpu = false;
  for (std::string name, value; facts >> name >> std::quoted(value);) {
    if (value.empty()) continue;
    benchmark::AddCustomContext(name, value);
    has_gpu = has_gpu || name == "gpu";
  }
  return has_gpu;
}

Rows all_rows([[maybe_unused]] bool has_gpu) {
  Rows rows;
#if defined(FUSECV_BENCHMARK_GPU)
  if (has_gpu) {
    add_gpu_rows(rows);
    add_laser_stream_rows(rows);
    add_thread_rows(rows);
    add_tracing_rows(rows);
    add_call_rows(rows);
  }
#endif
  add_cpu_rows(rows);
  return rows;
}

/// "measured SECONDS [COUNTER VALUE]...", "failed MESSAGE" or "fatal MESSAGE".
std::string outcome_of(const Row& row) {
  try {
    const Measurement measurement = row.measure();
    std::string text = std::format("measured {}", measurement.seconds);
    for (const auto& [name, value] : measurement.counters)
      text += std::format(" {} {}", name, value);
    return text;
  } catch (const Fatal& error) {
    return std::string("fatal ") + error.what();
  } catch (const std::exception& error) {
    return std::string("failed ") + error.what();
  }
}

class Session {
 public:
  Session(Rows rows, bool in_process) : rows_(std::move(rows)), in_process_(in_process) {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      // A row does its own batches, so to the library it is one iteration.
      benchmark::RegisterBenchmark(rows_[i].name.c_str(),
                                   [this, i](benchmark::State& state) { report(i, state); })
          ->UseManualTime()
          ->Iterations(1)
          ->Unit(benchmark::kMicrosecond);
    }
  }

  int failures() const { return failures_; }

 private:
  std::string outcome(std::size_t row) {
    if (in_process_) return outcome_of(rows_[row]);
    if (rows_[row].needs_fresh_process) worker_.stop();
    try {
      return worker_.ask(row);
    } catch (const std::exception& error) {
      return std::string("fatal ") + error.what();
    }
  }

  void report(std::size_t row, benchmark::State& state) {
    std::istringstream text(outcome(row));
    std::string verdict;
    text >> verdict >> std::ws;
    if (verdict == "fatal") worker_.stop();
    if (verdict != "measured") {
      ++failures_;
      state.SkipWithError(text.str().substr(verdict.size() + 1).c_str());
      return;
    }
    double seconds = 0, value = 0;
    text >> seconds;
    for (std::string name; text >> name >> value;) state.counters[name] = value;
    while (state.KeepRunning()) state.SetIterationTime(seconds);
  }

  Rows rows_;
  bool in_process_;
  int failures_ = 0;
  Worker worker_{[this](std::size_t row) { return outcome_of(rows_[row]); }};
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  char** const end = std::remove(argv + 1, argv + argc, std::string("--in_process"));
  const bool in_process = end != argv + argc;
  argc = static_cast<int>(end - argv);
  benchmark::Initialize(&argc, argv, bench::print_help);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  bench::Session session(bench::all_rows(bench::add_context()), in_process);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  if (session.failures() == 0) return 0;
  std::cerr << session.failures() << " rows failed\n";
  return 1;
}
