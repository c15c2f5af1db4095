// Labelling as a union-find forest. A node is a run: neighbouring set bits within one word of a
// BitMask. Nodes are numbered in row order and a parent has a lower number than its child, so the
// root of a component is the run that holds its first pixel.
#pragma once

#include <fusecv/core/bit_mask.hpp>
#include <fusecv/stages/blobs.hpp>

namespace fusecv::detail {

inline constexpr int runs_per_word = word_bits / 2;

FUSECV_INLINE Word node_of(int word_index, int run) {
  return static_cast<Word>(word_index) * runs_per_word + run;
}
FUSECV_INLINE int word_of(Word node) { return static_cast<int>(node / runs_per_word); }

FUSECV_INLINE Word run_starts(Word word) { return word & ~(word << 1); }
FUSECV_INLINE int count_runs(Word word) { return count_bits(run_starts(word)); }

/// Which of a word's runs holds `bit`.
FUSECV_INLINE int run_at(Word word, int bit) {
  return count_bits(run_starts(word) & bits_through(bit)) - 1;
}

/// Calls `body(run, first_bit, length)` for each run of a word.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Body>
FUSECV_INLINE void for_each_run(Word word, Body body) {
  Word ends = word & ~(word >> 1);
  int run = 0;
  for (Word starts = run_starts(word); starts != 0; starts &= starts - 1, ends &= ends - 1) {
    const int first = lowest_bit(starts);
    body(run++, first, lowest_bit(ends) - first + 1);
  }
}

/// A word, and those beside and above it.
struct Surroundings {
  Word above_left, above, above_right;
  Word left, own, right;
};

/// `word_at(dx, dy)` counts dx in words.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class WordAt>
FUSECV_INLINE Surroundings surroundings(WordAt word_at) {
  return {word_at(-1, -1), word_at(0, -1), word_at(1, -1),
          word_at(-1, 0),  word_at(0, 0),  word_at(1, 0)};
}

/// Calls `join(run, dx, dy, other_run)` where the word's `bits` touch an earlier run, in the word
/// at dx, dy. It leaves out the contacts that the contacts of neighbouring pixels imply.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Join>
FUSECV_INLINE void for_each_contact(const Surroundings& words, int connectivity, Word bits,
                                    Join join) {
  constexpr int top = word_bits - 1;
  const Word own = words.own & bits;
  const Word before = words.own << 1 | words.left >> top;
  const Word after = words.own >> 1 | words.right << top;
  const Word above_before = words.above << 1 | words.above_left >> top;
  const Word above_after = words.above >> 1 | words.above_right << top;
  const Word uncovered = connectivity == 8 ? own & ~words.above : 0;

  const Word straight = own & words.above & ~(before & above_before);
  Word back = uncovered & above_before & ~before;
  Word ahead = uncovered & above_after & ~after;
  if ((own & before & 1) != 0) join(0, -1, 0, run_at(words.left, top));
  for (Word upward = straight | back | ahead; upward != 0;) {
    const int bit = lowest_bit(upward);
    const Word pixel = Word{1} << bit;
    const int step = (back & pixel) != 0 ? -1 : (ahead & pixel) != 0 ? 1 : 0;
    // A pixel that touches both ways has two turns.
    upward &= step < 0 ? ~pixel | ahead : ~pixel;
    back &= ~pixel;
    const int dx = bit + step < 0 ? -1 : bit + step > top ? 1 : 0;
    const Word other = dx < 0 ? words.above_left : dx > 0 ? words.above_right : words.above;
    join(run_at(words.own, bit), dx, -1, run_at(other, (bit + step) & top));
  }
}

/// A word per node. The first runs of all words lie together, since most words have no more.
struct NodeTable {
  Word* entries;
  Word words;

  FUSECV_INLINE Word& operator[](Word node) const {
    return entries[node % runs_per_word * words + node / runs_per_word];
  }
};

/// Halves the path as it goes. Many threads may do this at once: whichever write lands last, an
/// entry still names an ancestor.
FUSECV_INLINE Word find_root(const NodeTable& parents, Word node) {
  for (;;) {
    volatile Word& entry = parents[node];
    const Word parent = entry;
    if (parent == node) return node;
    const Word grandparent = static_cast<volatile Word&>(parents[parent]);
    if (grandparent == parent) return parent;
    entry = grandparent;
    node = grandparent;
  }
}

/// For a forest that no longer changes.
FUSECV_INLINE Word root_in(const NodeTable& parents, Word node) {
  for (Word parent = parents[node]; parent != node; parent = parents[node]) node = parent;
  return node;
}

/// `swap(entry, expected, value)` is a compare-and-swap.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Swap>
FUSECV_INLINE void unite(const NodeTable& parents, Word a, Word b, Swap swap) {
  for (;;) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    if (a == b) return;
    const Word later = larger(a, b);
    b = smaller(a, b);
    a = swap(&parents[later], later, b);
    if (a == later) return;
  }
}

/// The number of a component that is not wanted. The wanted ones count from 0.
inline constexpr Word unwanted = ~Word{0};

/// Orders components by area, and equal ones by who comes first. Never zero.
FUSECV_INLINE std::uint64_t size_key(Word area, Word root) {
  return std::uint64_t{area} << 32 | ~root;
}
FUSECV_INLINE Word root_of_key(std::uint64_t key) { return ~static_cast<Word>(key); }

/// Where the labelling of one image reads and writes.
struct LabellingItem {
  BitMask mask;
  Plane labels;  ///< Null if none are wanted
  BlobCounts* counts;
  Blob* blobs;
};

}  // namespace fusecv::detail
