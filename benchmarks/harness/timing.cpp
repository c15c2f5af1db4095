#include "harness/timing.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace bench {

double seconds_per_call(const TimedBatch& batch, double batch_seconds) {
  constexpr int batches = 5;
  constexpr double most_calls = 400;
  batch(1);
  const double estimate = batch(1);
  // A call that overruns all the batches is long enough to be its own average.
  if (estimate > 2 * batches * batch_seconds) return estimate;

  const int calls = static_cast<int>(std::clamp(batch_seconds / estimate, 1.0, most_calls));
  std::array<double, batches> times{};
  for (double& time : times) time = batch(calls) / calls;
  std::ranges::sort(times);
  return times[batches / 2];
}

double wall_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double wall_seconds_per_call(const std::function<void()>& call) {
  constexpr double batch_seconds = 0.01;
  const auto batch = [&](int calls) {
    return wall_seconds([&] {
      for (int i = 0; i < calls; ++i) call();
    });
  };
  return seconds_per_call(batch, batch_seconds);
}

int cpu_threads() {
#if defined(_OPENMP)
  return omp_get_max_threads();
#else
  return 1;
#endif
}

}  // namespace bench
