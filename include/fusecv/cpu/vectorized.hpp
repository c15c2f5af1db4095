// Runs a loop with the widest vector instructions of this CPU, whatever the compiler's flags.
#pragma once

#include <fusecv/core/config.hpp>

namespace fusecv::detail::cpu {

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__) && \
    !defined(__SANITIZE_ADDRESS__)

template <class Loop>
__attribute__((target("avx2,fma"), flatten, noinline)) void run_with_avx2(const Loop& loop) {
  const Loop local = loop;  // no store through a pixel pointer can alias a local copy
  local();
}

template <class Loop>
__attribute__((noinline, cold)) void run_without_avx2(const Loop& loop) {
  loop();
}

template <class Loop>
void vectorized(const Loop& loop) {
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  avx2 ? run_with_avx2(loop) : run_without_avx2(loop);
}

#else

template <class Loop>
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
__attribute__((flatten, noinline))
#endif
void vectorized(const Loop& loop) {
  const Loop local = loop;  // no store through a pixel pointer can alias a local copy
  local();
}

#endif

}  // namespace fusecv::detail::cpu
