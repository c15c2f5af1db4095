// How many calls are timed, and which time is reported.
#pragma once

#include <functional>

namespace bench {

/// Makes a number of calls, and returns their seconds in all.
using TimedBatch = std::function<double(int calls)>;

/// The median over a few batches of about `batch_seconds` each, after a warm-up.
double seconds_per_call(const TimedBatch& batch, double batch_seconds);

double wall_seconds(const std::function<void()>& work);

/// By the wall clock, of a call that returns when its work is done.
double wall_seconds_per_call(const std::function<void()>& call);

/// Of both fusecv and OpenCV. OMP_NUM_THREADS sets it.
int cpu_threads();

}  // namespace bench
