// The timing behind Pipeline::profile.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <fusecv/core/containers.hpp>
#include <fusecv/memory/buffer.hpp>
#include <fusecv/trace/profile.hpp>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

class Meter {
 public:
  Meter(Backend backend, Stream stream) : on_gpu_(backend == Backend::cuda), stream_(stream) {}

  /// Microseconds per run of `work`: the median of five batches of back-to-back runs, after one
  /// run to warm up. A batch lasts about a millisecond.
  double time(const std::function<void()>& work) {
    work();
    const int runs = static_cast<int>(std::clamp(1000 / std::max(batch(work, 1), 1.0), 1.0, 50.0));
    Array<double, 5> times{};
    for (double& each : times) each = batch(work, runs);
    std::sort(times.begin(), times.end());
    return times[2];
  }

  /// A profile with this device's name and bandwidth. The copy is too large for the caches.
  Profile start() {
    Profile profile;
    profile.device = on_gpu_ ? gpu_name() : "CPU";
    const std::ptrdiff_t bytes = on_gpu_ ? 8 * std::ptrdiff_t{gpu_cache_bytes()} : 64 << 20;
    const Memory memory = on_gpu_ ? Memory::device : Memory::host;
    const Buffer from(bytes, memory);
    const Buffer to(bytes, memory);
    const Area area{bytes, 1};
    if (!on_gpu_) std::memset(from.data(), 1, bytes);  // untouched pages are all one page
#if FUSECV_HAS_CUDA
    if (on_gpu_) zero_async(stream_, from.region(bytes), area);
#endif
    profile.bytes_per_microsecond =
        2.0 * static_cast<double>(bytes) / time([&] {
          on_gpu_ ? copy_async(stream_, from.region(bytes), to.region(bytes), area)
                  : copy_on_cpu(from.region(bytes), to.region(bytes), area);
        });
    return profile;
  }

  // What the last call measured.
  std::vector<KernelProfile> kernels;
  double copy_in = 0;
  double copy_out = 0;

 private:
  double batch(const std::function<void()>& work, int runs) {
    const auto began = std::chrono::steady_clock::now();
    if (on_gpu_) stopwatch_.start(stream_);
    for (int i = 0; i < runs; ++i) work();
    const std::chrono::duration<double, std::micro> waited =
        std::chrono::steady_clock::now() - began;
    return (on_gpu_ ? stopwatch_.microseconds(stream_) : waited.count()) / runs;
  }

  bool on_gpu_;
  Stream stream_;
  Stopwatch stopwatch_;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
