#include "common/progress.hpp"

#include <unistd.h>

#include <cmath>
#include <iostream>

namespace examples {
namespace {

constexpr const char* erase_line = "\033[K";

}  // namespace

// Rows that go to the same terminal are progress enough.
Progress::Progress() : running_line_(isatty(STDERR_FILENO) != 0 && isatty(STDOUT_FILENO) == 0) {}

Progress::~Progress() {
  if (running_line_) std::cerr << erase_line;
}

void Progress::start(fusecv::Backend backend) {
  backend_ = backend;
  start_ = shown_ = Clock::now();
}

void Progress::count(int frames) {
  frames_ += frames;
  if (!running_line_ || Clock::now() - shown_ < std::chrono::milliseconds(250)) return;
  shown_ = Clock::now();
  print("\r");
}

void Progress::finish() { print("\n"); }

void Progress::print(const char* ending) const {
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  std::cerr << (running_line_ ? erase_line : "") << "back end " << backend_ << ": " << frames_
            << " frames, " << std::lround(static_cast<double>(frames_) / elapsed.count())
            << " frames/s with input and output" << ending;
}

}  // namespace examples
