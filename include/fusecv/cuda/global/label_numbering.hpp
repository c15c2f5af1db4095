// The kernels that number the roots of a finished forest: in row order, or the largest first.
#pragma once

#include <fusecv/cuda/global/label_work.hpp>
#include <fusecv/cuda/global/leaders.hpp>

namespace fusecv::detail::cuda {

struct LabelSpan : LabelBlock {
  using Words = Array<Word, words_per_thread>;
  static_assert(words_per_thread == 4 && span_words * nodes_per_word < 1 << 16);

  FUSECV_DEVICE explicit LabelSpan(const LabelWork& all)
      : LabelBlock(all, all.spans),
        first_word(index * span_words + device::thread_index() * words_per_thread) {}

  FUSECV_DEVICE Word node(int word, int bit) const {
    return (first_word + word) * nodes_per_word + bit;
  }

  /// The bits of this thread's roots that pass the filter.
  FUSECV_DEVICE Words wanted_roots() const {
    Words roots = load_vector<Words>((*this)[work.roots] + first_word);
    FUSECV_UNROLL
    for (int i = 0; i < roots.size; ++i) {
      if (first_word + i >= work.words) roots[i] = 0;
      if (!work.rules.filters()) continue;
      for_each_bit(roots[i], [&](int bit) {
        if (!work.rules.passes((*this)[work.values][node(i, bit)])) roots[i] ^= 1U << bit;
      });
    }
    return roots;
  }

  FUSECV_DEVICE void store_roots(const Words& roots) const {
    store_global((*this)[work.roots] + first_word, roots);
  }

  FUSECV_DEVICE static Word count(const Words& roots) {
    Word sum = 0;
    FUSECV_UNROLL
    for (int i = 0; i < roots.size; ++i) sum += count_bits(roots[i]);
    return sum;
  }

  int first_word;
};

/// The number that these kernels gave a root.
FUSECV_DEVICE Word number_of(const LabelBlock& block, Word root) {
  const LabelWork& work = block.work;
  const Word word = root / nodes_per_word;
  const Word roots = block[work.roots][word];
  const Word start =
      work.rules.by_size() ? block[work.values][root] : block[work.span_starts][word / span_words];
  const Word bit = 1U << root % nodes_per_word;
  if ((roots & bit) == 0) return unwanted;
  return work.rules.by_size() ? start : start + (roots >> 16) + count_bits(roots & (bit - 1));
}

inline namespace FUSECV_MODE {

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void number_in_order(const FUSECV_GRID_CONSTANT Work work) {
  const LabelSpan span(work);
  const int thread = device::thread_index();
  Word* starts = span[work.span_starts];
  follow_previous_kernel();

  // Within the span.
  LabelSpan::Words roots = span.wanted_roots();
  Word total = 0;
  Word number = device::sum_of_earlier_threads<threads>(span.count(roots), total);
  FUSECV_UNROLL
  for (int i = 0; i < roots.size; ++i) {
    const Word bits = roots[i];
    roots[i] |= number << 16;
    number += count_bits(bits);
  }
  span.store_roots(roots);
  if (thread == 0) starts[span.index] = total;
  if (!is_last_block(span[work.arrivals], work.spans)) return;

  // From each span's count to its start.
  Word found = 0;
  for (int i = thread; i < round_up(work.spans, +threads); i += threads) {
    const Word count = i < work.spans ? device::load_fresh(starts + i) : 0;
    number = found + device::sum_of_earlier_threads<threads>(count, total);
    if (i < work.spans) starts[i] = number;
    found += total;
  }
  if (thread != 0) return;
  *span[work.found] = found;
  *span.in_total(work.first.counts) = work.rules.counts(static_cast<int>(found));
}

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void number_largest(const FUSECV_GRID_CONSTANT Work work) {
  static_assert(ops::most_largest_blobs <= threads);
  const LabelSpan span(work);
  const int thread = device::thread_index();
  const int wanted = work.rules.capacity;
  Leaders leaders(*reinterpret_cast<Leaders::Memory*>(device::shared_memory()), wanted);
  follow_previous_kernel();

  // The span's own list.
  const LabelSpan::Words roots = span.wanted_roots();
  span.store_roots({});
  const Word total = device::sum_of_lanes(span.count(roots));
  if (lane_index() == 0 && total != 0) device::atomic_add(span[work.found], total);
  Word low = roots[0] | roots[1] << nodes_per_word;
  Word high = roots[2] | roots[3] << nodes_per_word;
  while (device::sync_block_any((low | high) != 0)) {
    std::uint64_t key = 0;
    while ((low | high) != 0 && !leaders.admits(key)) {
      const Word root = low != 0 ? span.node(0, lowest_bit(low)) : span.node(2, lowest_bit(high));
      if (low == 0) high &= high - 1;
      low &= low - 1;
      key = size_key(span[work.values][root], root);
    }
    leaders.offer(key);
  }
  std::uint64_t key = leaders.settle();

  // Of each group of lists, the block that finishes last makes one, in the place of the first.
  const auto list = [&](int index) { return span[work.keys] + std::ptrdiff_t{index} * wanted; };
  for (int step = 1, level = 0; step < work.spans; step *= lists_per_merge, ++level) {
    if (thread < wanted) list(span.index - span.index % step)[thread] = key;
    leaders.clear();
    const int first = span.index - span.index % (step * lists_per_merge);
    const int lists = smaller(divide_up(work.spans - first, step), +lists_per_merge);
    if (!is_last_block(span[work.arrivals] + first + level, lists)) return;
    for (int i = thread; i < round_up(lists * wanted, +threads); i += threads)
      leaders.offer(i < lists * wanted ? load_fresh(list(first + i / wanted * step) + i % wanted)
                                       : 0);
    key = leaders.settle();
  }
  if (key != 0) {
    const Word root = root_of_key(key);
    span[work.values][root] = thread;
    device::set_bits(span[work.roots] + root / nodes_per_word, 1U << root % nodes_per_word);
  }
  if (thread != 0) return;
  *span.in_total(work.first.counts) =
      work.rules.counts(static_cast<int>(device::load_fresh(span[work.found])));
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
