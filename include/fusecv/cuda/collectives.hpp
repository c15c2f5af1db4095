// More of what kernels ask of the GPU itself: exchanges within a warp, a scan, and atomics other
// than addition. Whatever replaces cuda/device.hpp replaces this too.
#pragma once

#include <fusecv/cuda/device.hpp>

#if !defined(FUSECV_DEVICE_HEADER)

#include <cub/block/block_scan.cuh>

namespace fusecv::detail::device {

/// `lane` wraps round.
FUSECV_DEVICE Word value_in_lane(Word value, int lane) { return __shfl_sync(~0U, value, lane); }
/// A bit for each lane that passed true.
FUSECV_DEVICE Word lanes_where(bool flag) { return __ballot_sync(~0U, flag); }

template <class Merge>
FUSECV_DEVICE Word merge_lanes(Word value, Merge merge) {
  FUSECV_UNROLL
  for (int step = 16; step > 0; step /= 2) value = merge(value, __shfl_xor_sync(~0U, value, step));
  return value;
}

// Valid in every lane.
#if FUSECV_ARCH >= 800
FUSECV_DEVICE Word sum_of_lanes(Word value) { return __reduce_add_sync(~0U, value); }
FUSECV_DEVICE Word max_of_lanes(Word value) { return __reduce_max_sync(~0U, value); }
#else
FUSECV_DEVICE Word sum_of_lanes(Word value) {
  return merge_lanes(value, [](Word a, Word b) { return a + b; });
}
FUSECV_DEVICE Word max_of_lanes(Word value) {
  return merge_lanes(value, [](Word a, Word b) { return larger(a, b); });
}
#endif

/// The sum over the threads before this one; `total` gets that over all. Ends with a barrier.
template <int Threads>
FUSECV_DEVICE Word sum_of_earlier_threads(Word value, Word& total) {
  using Scan = cub::BlockScan<Word, Threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage storage;
  Scan(storage).ExclusiveSum(value, value, total);
  __syncthreads();
  return value;
}

FUSECV_DEVICE void raise_to(Word* word, Word value) { atomicMax(word, value); }
FUSECV_DEVICE void set_bits(Word* word, Word bits) { atomicOr(word, bits); }
FUSECV_DEVICE void clear_bits(Word* word, Word bits) { atomicAnd(word, ~bits); }

/// Waits until `count` blocks have called `arrive`, and then sees what they wrote before.
FUSECV_DEVICE void wait_for_count(const Word* counter, Word count) {
#if FUSECV_ARCH >= 700
  for (Word seen = 0;; __nanosleep(smaller(count - seen, 512U))) {
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    if (seen >= count) return;
  }
#else
  while (*static_cast<const volatile Word*>(counter) < count) continue;
  __threadfence();
#endif
}

// These return the old value.
FUSECV_DEVICE Word fetch_and_add(Word* word, Word value) { return atomicAdd(word, value); }
/// The count goes round, from `period - 1` to zero.
FUSECV_DEVICE Word fetch_and_count(Word* word, Word period) { return atomicInc(word, period - 1); }
FUSECV_DEVICE Word fetch_and_lower(Word* word, Word value) { return atomicMin(word, value); }
FUSECV_DEVICE Word compare_and_swap(Word* word, Word expected, Word value) {
  return atomicCAS(word, expected, value);
}

}  // namespace fusecv::detail::device

#endif
