// The back end, the frame count and the frame rate, on standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <fusecv/memory/runtime.hpp>

namespace examples {

/// Shows a running line on a terminal. It is erased at the end, so an error stands alone.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void start(fusecv::Backend backend);
  void count(int frames = 1);
  /// Prints the totals, on a terminal or not.
  void finish();

 private:
  using Clock = std::chrono::steady_clock;

  void print(const char* ending) const;

  fusecv::Backend backend_ = fusecv::Backend::cpu;
  bool running_line_;
  Clock::time_point start_;
  Clock::time_point shown_;
  std::int64_t frames_ = 0;
};

}  // namespace examples
