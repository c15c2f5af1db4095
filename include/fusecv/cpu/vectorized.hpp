// Runs a loop with the widest vector instructions of this CPU, whatever the compiler's flags.
#pragma once

#include <fusecv/core/config.hpp>

// Promises GCC that no iteration of the next loop reads what another writes. Clang goes by
// __restrict, or checks at run time.
#if defined(__clang__) || defined(__CUDA_ARCH__) || !defined(__OPTIMIZE__)
#define FUSECV_INDEPENDENT_ITERATIONS
#elif defined(__NVCC__) && defined(__NVCC_DIAG_PRAGMA_SUPPORT__)
#define FUSECV_INDEPENDENT_ITERATIONS _Pragma("nv_diag_suppress 1675") _Pragma("GCC ivdep")
#elif defined(__NVCC__)
#define FUSECV_INDEPENDENT_ITERATIONS _Pragma("diag_suppress 1675") _Pragma("GCC ivdep")
#else
#define FUSECV_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

// At -O2, GCC vectorises only when asked before version 12, and skips short float loops on Arm.
#if !defined(__clang__) && !defined(__CUDA_ARCH__) && (__GNUC__ < 12 || defined(__aarch64__))
#define FUSECV_VECTOR_LOOP flatten, noinline, optimize("tree-vectorize", "vect-cost-model=dynamic")
#else
#define FUSECV_VECTOR_LOOP flatten, noinline
#endif

namespace fusecv::detail::cpu {

#if defined(__x86_64__)
inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#endif

#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__AVX2__) && \
    !defined(__SANITIZE_ADDRESS__)

template <class Loop>
__attribute__((target("avx2,fma"), FUSECV_VECTOR_LOOP)) void run_with_avx2(const Loop& loop) {
  const Loop local = loop;  // no store through a pixel pointer can alias a local copy
  local();
}

template <class Loop>
__attribute__((noinline, cold)) void run_without_avx2(const Loop& loop) {
  loop();
}

template <class Loop>
void vectorized(const Loop& loop) {
  has_avx2() ? run_with_avx2(loop) : run_without_avx2(loop);
}

#else

template <class Loop>
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
__attribute__((FUSECV_VECTOR_LOOP))
#endif
void vectorized(const Loop& loop) {
  const Loop local = loop;  // no store through a pixel pointer can alias a local copy
  local();
}

#endif

}  // namespace fusecv::detail::cpu
