// Work shared among OpenMP threads, in a program that has them.
#pragma once

#if defined(_OPENMP)
#include <omp.h>
#endif

namespace fusecv::detail {

/// How many threads the program allows.
inline int allowed_threads() {
#if defined(_OPENMP)
  return omp_get_max_threads();
#else
  return 1;
#endif
}

inline int processor_count() {
#if defined(_OPENMP)
  return omp_get_num_procs();
#else
  return 1;
#endif
}

/// Calls `body(part)`, which must not throw, for each of `parts` on a team of `threads`. GCC's
/// OpenMP ends or starts threads whenever a team's size differs from the last one's, so callers
/// keep it steady.
template <class Body>
void in_parallel([[maybe_unused]] int threads, int parts, const Body& body) {
#if defined(_OPENMP)
#pragma omp parallel for num_threads(threads) if (parts > 1)
#endif
  for (int part = 0; part < parts; ++part) body(part);
}

}  // namespace fusecv::detail
