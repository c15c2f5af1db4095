// The kernels that number the roots of a finished forest: in row order, or the largest first.
#pragma once

#include <fusecv/cuda/global/label_work.hpp>

namespace fusecv::detail::cuda {

/// The greatest keys that a block has been offered. The whole block makes each call.
class Leaders {
  static constexpr int room = 4 * threads;
  static_assert(ops::most_largest_blobs <= threads && (room & (room - 1)) == 0);

 public:
  struct Memory {
    std::uint64_t keys[room];
    Word count;
  };

  FUSECV_DEVICE Leaders(Memory& memory, int wanted) : memory_(memory), wanted_(wanted) { clear(); }

  FUSECV_DEVICE void clear() {
    if (device::thread_index() == 0) memory_.count = 0;
    device::sync_block();
  }

  /// Whether a key could still be among the greatest. Zero is no key.
  FUSECV_DEVICE bool admits(std::uint64_t key) const { return key >= least_; }

  FUSECV_DEVICE void offer(std::uint64_t key) {
    Word place = 0;
    if (admits(key)) memory_.keys[place = device::fetch_and_add(&memory_.count, 1)] = key;
    if (device::sync_block_any(place >= room - threads)) settle();
  }

  /// Keeps only the greatest. Thread i gets the i-th, or zero.
  FUSECV_DEVICE std::uint64_t settle() {
    const int thread = device::thread_index();
    const auto count = static_cast<int>(memory_.count);
    sort(count);
    if (thread == 0) memory_.count = smaller(count, wanted_);
    if (count >= wanted_) least_ = memory_.keys[wanted_ - 1];
    const std::uint64_t own = thread < smaller(count, wanted_) ? memory_.keys[thread] : 0;
    device::sync_block();
    return own;
  }

 private:
  /// A bitonic network in which every exchange moves the greater key forward, so that the places
  /// from `count` on need no filling.
  FUSECV_DEVICE void sort(int count) {
    device::sync_block();
    for (int half = 1; half < count; half *= 2) {
      for (int gap = half; gap > 0; gap /= 2) {
        for (int pair = device::thread_index();; pair += threads) {
          const int first = 2 * pair - (pair & (gap - 1));
          if (first >= count) break;
          const int second = first ^ (gap == half ? 2 * gap - 1 : gap);
          if (second >= count) continue;
          const std::uint64_t a = memory_.keys[first];
          const std::uint64_t b = memory_.keys[second];
          if (a < b) memory_.keys[first] = b, memory_.keys[second] = a;
        }
        device::sync_block();
      }
    }
  }

  Memory& memory_;
  int wanted_;
  std::uint64_t least_ = 1;
};

struct LabelSpan : LabelBlock {
  FUSECV_DEVICE explicit LabelSpan(const LabelWork& work)
      : LabelBlock(work, work.spans), word_index(index * threads + device::thread_index()) {}

  /// A bit for each run of this thread's word that is a root and passes the filter. The roots that
  /// fail become unwanted.
  FUSECV_DEVICE Word wanted_roots(const LabelWork& work) const {
    Word roots = 0;
    for_each_node(
        word_index, word_index < work.words ? scratch.heads[word_index] : 0, [&](Word head) {
          const bool measured = work.rules.needs_areas();  // which has shortened the paths too
          const Word above = measured ? scratch.parents[head] : find_root(scratch.parents, head);
          if (above != head) {
            if (!measured) scratch.parents[head] = above;
          } else if (!measured || work.rules.passes(scratch.values[head])) {
            roots |= 1U << head % runs_per_word;
          } else {
            scratch.values[head] = unwanted;
          }
        });
    return roots;
  }

  int word_index;
};

inline namespace FUSECV_MODE {

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void number_in_order(const FUSECV_GRID_CONSTANT Work work) {
  follow_previous_kernel();
  const LabelSpan span(work);
  const LabelScratch& scratch = span.scratch;
  const int thread = device::thread_index();

  // Within the span.
  const Word roots = span.wanted_roots(work);
  Word total = 0;
  Word number = device::sum_of_earlier_threads<threads>(count_bits(roots), total);
  for_each_node(span.word_index, roots, [&](Word root) { scratch.values[root] = number++; });
  if (thread == 0) scratch.span_starts[span.index] = total;
  if (!is_last_block(scratch.arrivals, work.spans)) return;

  // From each span's count to its start.
  const int share = divide_up(work.spans, threads);
  const int end = smaller((thread + 1) * share, work.spans);
  Word own = 0;
  for (int i = thread * share; i < end; ++i) own += device::load_fresh(scratch.span_starts + i);
  number = device::sum_of_earlier_threads<threads>(own, total);
  for (int i = thread * share; i < end; ++i) {
    const Word count = device::load_fresh(scratch.span_starts + i);
    scratch.span_starts[i] = number;
    number += count;
  }
  if (thread != 0) return;
  *scratch.found = total;
  *span.item.counts = work.rules.counts(static_cast<int>(total));
}

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void number_largest(const FUSECV_GRID_CONSTANT Work work) {
  follow_previous_kernel();
  const LabelSpan span(work);
  const LabelScratch& scratch = span.scratch;
  const int thread = device::thread_index();
  const int wanted = work.rules.capacity;
  Leaders leaders(*reinterpret_cast<Leaders::Memory*>(device::shared_memory()), wanted);

  // The span's own list.
  Word roots = span.wanted_roots(work);
  Word total = 0;
  device::sum_of_earlier_threads<threads>(count_bits(roots), total);
  if (thread == 0) {
    scratch.span_starts[span.index] = 0;
    device::atomic_add(scratch.found, total);
  }
  while (device::sync_block_any(roots != 0)) {
    std::uint64_t key = 0;
    for (; roots != 0 && !leaders.admits(key); roots &= roots - 1) {
      const Word root = node_of(span.word_index, lowest_bit(roots));
      key = size_key(scratch.values[root], root);
      scratch.values[root] = unwanted;
    }
    leaders.offer(key);
  }
  std::uint64_t key = leaders.settle();

  // Of each group of lists, the block that finishes last makes one, in the place of the first.
  const auto list = [&](int index) { return scratch.keys + std::ptrdiff_t{index} * wanted; };
  for (int step = 1, level = 0; step < work.spans; step *= lists_per_merge, ++level) {
    if (thread < wanted) list(span.index - span.index % step)[thread] = key;
    leaders.clear();
    const int first = span.index - span.index % (step * lists_per_merge);
    const int lists = smaller(divide_up(work.spans - first, step), +lists_per_merge);
    if (!is_last_block(scratch.arrivals + first + level, lists)) return;
    for (int i = thread; i < round_up(lists * wanted, threads); i += threads)
      leaders.offer(i < lists * wanted ? load_fresh(list(first + i / wanted * step) + i % wanted)
                                       : 0);
    key = leaders.settle();
  }
  if (key != 0) scratch.values[root_of_key(key)] = thread;
  if (thread == 0)
    *span.item.counts = work.rules.counts(static_cast<int>(device::load_fresh(scratch.found)));
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
