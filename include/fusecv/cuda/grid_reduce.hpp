// Reductions across the blocks of one launch. Each block leaves its total in scratch; the last to
// arrive merges them in a fixed order, so even float sums are the same from run to run.
#pragma once

#include <fusecv/cuda/run.hpp>
#include <fusecv/cuda/tuning.hpp>

namespace fusecv::detail::cuda {

/// A total in scratch: whole vectors, for few loads that pass the cache.
template <class Total>
struct alignas(sizeof(Total) > 8 ? 16 : sizeof(Total) > 4 ? 8 : 4) Partial {
  Total total;
};

template <class T>
FUSECV_DEVICE T load_fresh(const T* address) {
  constexpr int words = smaller<int>(alignof(T), 16) / 4;
  Array<Array<Word, words>, sizeof(T) / 4 / words> vectors;
  FUSECV_UNROLL
  for (int i = 0; i < vectors.size; ++i)
    vectors[i] = device::load_fresh_words<words>(reinterpret_cast<const Word*>(address) + i * words);
  return bit_cast<T>(vectors);
}

template <class Op>
struct Merge {
  const Op& op;

  FUSECV_DEVICE typename Op::Total operator()(const typename Op::Total& a,
                                              const typename Op::Total& b) const {
    return op.merge(a, b);
  }
};

/// The merge of every thread's total, valid in thread 0. Ends with a barrier.
template <class Op>
FUSECV_DEVICE typename Op::Total block_total(const Op& op, const typename Op::Total& total) {
  return device::block_reduce<threads>(total, Merge<Op>{op});
}

/// Whether this block is the last of `blocks` to get here; it then sees what the others wrote
/// before. A barrier must lie between other threads' writes and this call.
FUSECV_DEVICE bool is_last_block(std::uint32_t* counter, int blocks) {
  return device::sync_block_any(device::thread_index() == 0 &&
                                device::arrive(counter, static_cast<std::uint32_t>(blocks)));
}

/// Merges `partial_at(0)` to `partial_at(count - 1)`; valid in thread 0.
template <class Op, class PartialAt>
FUSECV_DEVICE typename Op::Total merge_partials(const Op& op, int count, PartialAt partial_at) {
  typename Op::Total total = op.identity();
  FUSECV_NO_UNROLL
  for (int i = device::thread_index(); i < count; i += threads) {
    total = op.merge(total, load_fresh(partial_at(i)).total);
  }
  return block_total(op, total);
}

}  // namespace fusecv::detail::cuda
