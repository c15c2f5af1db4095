// The fixture of tests that watch the calls of the CUDA runtime.
#pragma once

#include <cstdlib>

#include "support/harness.hpp"

namespace test {

using Calls = std::vector<std::string>;

/// Poses as a GPU for one test, and checks that the test leaks nothing.
struct Posing {
  Posing() { unsetenv("FUSECV_UNIFIED"); }
  ~Posing() {
    cudaDeviceSynchronize();
    gpu = {};
    CHECK(lockstep::live_resources() == resources);
  }

  template <class Action>
  Calls calls_of(Action action) {
    gpu.recording = true;
    action();
    gpu.recording = false;
    return std::exchange(gpu.calls, {});
  }

  void pose_as_orin() {
    gpu.integrated = true;
    gpu.concurrent_managed_access = false;
  }

  lockstep::Gpu& gpu = lockstep::gpu();
  int resources = lockstep::live_resources();
};

}  // namespace test
