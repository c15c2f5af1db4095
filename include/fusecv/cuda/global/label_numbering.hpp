// The phases that number the roots of a finished forest: in row order, or the largest first.
#pragma once

#include <fusecv/cuda/global/label_work.hpp>
#include <fusecv/cuda/global/leaders.hpp>

namespace fusecv::detail::cuda {

struct LabelSpan : LabelBlock {
  using Words = Array<Word, words_per_thread>;
  static_assert(words_per_thread == 4 && span_words * nodes_per_word < 1 << 16);

  FUSECV_DEVICE LabelSpan(const LabelWork& all, int block)
      : LabelBlock(all, block, all.spans),
        first_word(index * span_words + device::thread_index() * words_per_thread) {}

  FUSECV_DEVICE Word node(int word, int bit) const {
    return (first_word + word) * nodes_per_word + bit;
  }

  /// The bits of this thread's roots that pass the filter.
  FUSECV_DEVICE Words wanted_roots() const {
    const Word* own = (*this)[work.roots] + first_word;
    Words roots;
    FUSECV_UNROLL
    for (int i = 0; i < roots.size; ++i) roots[i] = first_word + i < work.words ? own[i] : 0;
    FUSECV_UNROLL
    for (int i = 0; i < roots.size; ++i) {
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

/// The number that these phases gave a root.
FUSECV_DEVICE Word number_of(const LabelBlock& block, Word root) {
  const LabelWork& work = block.work;
  const Word word = root / nodes_per_word;
  const Word roots = block[work.roots][word];
  const Word span = word / span_words;
  const Word start = work.rules.by_size() ? block[work.values][root]
                                          : block[work.group_starts][span / spans_per_group] +
                                                block[work.span_starts][span];
  const Word bit = 1U << root % nodes_per_word;
  if ((roots & bit) == 0) return unwanted;
  return work.rules.by_size() ? start : start + (roots >> 16) + count_bits(roots & (bit - 1));
}

FUSECV_DEVICE void number_in_order(const LabelSpan& span) {
  const LabelWork& work = span.work;
  const int thread = device::thread_index();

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
  if (total == 0) return;

  // Its count moves on the later spans of its group, and the later groups.
  const int group = span.index / spans_per_group;
  const int later = span.index + 1 + thread;
  if (later < smaller(work.spans, (group + 1) * spans_per_group))
    device::atomic_add(span[work.span_starts] + later, total);
  for (int i = group + 1 + thread; i * spans_per_group < work.spans; i += threads)
    device::atomic_add(span[work.group_starts] + i, total);

  if (work.rules.capacity == 0) {
    if (thread == 0) device::atomic_add(span[work.found], total);
    return;
  }

  // Between them, the spans empty the sums of every number that was given out.
  const Word first =
      from_first_thread([&] { return device::fetch_and_add(span[work.found], total); });
  for (Word i = first + thread; i < smaller<Word>(first + total, work.rules.capacity); i += threads)
    span[work.sums][i] = {};
}

/// Orders components by area, and equal ones by who comes first. Never zero.
FUSECV_DEVICE std::uint64_t size_key(Word area, Word root) {
  return std::uint64_t{area} << 32 | ~root;
}
FUSECV_DEVICE Word root_of_key(std::uint64_t key) { return ~static_cast<Word>(key); }

FUSECV_DEVICE void number_largest(const LabelSpan& span) {
  static_assert(ops::most_largest_blobs <= threads);
  const LabelWork& work = span.work;
  const int thread = device::thread_index();
  const int wanted = work.rules.capacity;
  Leaders leaders(*reinterpret_cast<Leaders::Memory*>(device::shared_memory()), wanted);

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
    span[work.sums][thread] = {};
    device::set_bits(span[work.roots] + root / nodes_per_word, 1U << root % nodes_per_word);
  }
}

}  // namespace fusecv::detail::cuda
