// Labelling takes a mask two rows at a time. In such a *pair*, a *run* is a stretch of columns
// whose set pixels are connected within the pair. A dense mask has far fewer of these than its rows
// have runs of their own. Runs are numbered from left to right, pair after pair.
#pragma once

#include <fusecv/stages/blobs.hpp>

namespace fusecv::detail {

/// Some columns of a pair. `Bits` holds a set of their pixels: the top row in its low half.
template <class Bits>
struct Cell {
  static constexpr int width = 4 * sizeof(Bits);

  Bits pixels;
  Word starts;   ///< The columns at which a run starts
  Word earlier;  ///< The runs that start before this cell

  FUSECV_INLINE static Word top(Bits set) { return static_cast<Word>(set) & all_columns; }
  FUSECV_INLINE static Word bottom(Bits set) { return static_cast<Word>(set >> width); }
  FUSECV_INLINE static Word columns(Bits set) { return top(set) | bottom(set); }
  FUSECV_INLINE static Bits of_rows(Word upper, Word lower) { return upper | Bits{lower} << width; }

  FUSECV_INLINE static Word area(Bits set) {
    if constexpr (sizeof(Bits) == sizeof(Word)) {
      return count_bits(set);
    } else {
      return __builtin_popcountll(set);
    }
  }

  /// `left` is the pixels of the cell before, and `reach` is that of BlobRules.
  FUSECV_INLINE static Word starts_of(Bits set, Bits left, int reach) {
    const Bits before = moved_right(set, left);
    return columns(set) & ~columns(reach != 0 ? before : before & set);
  }

  /// The two rows that meet between a cell and the one below it.
  FUSECV_INLINE static Bits between(Bits upper, Bits lower) {
    return of_rows(bottom(upper), top(lower));
  }

  /// The columns at which those rows touch. The runs that do are both cells' `run_at` there.
  FUSECV_INLINE static Word contacts(Bits rows, Bits left, int reach) {
    const Bits reached = reach != 0 ? rows | moved_right(rows, left) : rows;
    return top(reached) & bottom(reached);
  }

  /// Of the columns `marks`, the first in each run. `pending` says whether a run has started since
  /// the last mark: before this cell, and then after it.
  FUSECV_INLINE Word first_in_runs(Word marks, Word& pending) const {
    // A start's carry ripples up to the next mark.
    const Bits sum = Bits{marks ^ all_columns} + (starts & ~marks) + pending;
    pending = bottom(sum);
    return marks & (starts | top(sum));
  }

  /// The last run that starts at or before a column.
  FUSECV_INLINE Word run_at(int column) const {
    return earlier + count_bits(starts << (word_bits - 1 - column)) - 1;
  }

  /// Calls `body(run, its_pixels)` for each run that has some in this cell.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
  template <class Body>
  FUSECV_INLINE void for_each_piece(Body body) const {
    if (pixels == 0) return;
    Word later = starts;
    Word run = earlier - 1;
    if ((columns(pixels) & below_lowest(later)) == 0) later &= later - 1, ++run;
    for (Bits rest = pixels; rest != 0; later &= later - 1, ++run) {
      const Word own = below_lowest(later);
      const Bits piece = rest & of_rows(own, own);
      rest ^= piece;
      body(run, piece);
    }
  }

  /// Of some pixels of the cell whose first is at `corner`. The sums count from `origin`.
  template <class Sum>
  FUSECV_INLINE static ops::BlobSums<Sum> sums(Bits set, Point corner, Point origin = {}) {
    Word moment = 0;
    FUSECV_UNROLL
    for (int weight = 1; weight < width; weight *= 2)
      moment += weight * area(set & ~(~Bits{0} / ((Bits{1} << weight) + 1)));
    const Word count = area(set);
    const auto x = static_cast<Word>(corner.x);
    const auto y = static_cast<Word>(corner.y);
    return {Sum{count} * (x - origin.x) + moment,
            Sum{count} * (y - origin.y) + count_bits(bottom(set)),
            count,
            {{~(x + lowest_bit(columns(set))), ~(y + Word{top(set) == 0}),
              x + highest_bit(columns(set)), y + Word{bottom(set) != 0}}}};
  }

 private:
  static constexpr Word all_columns = ~Word{0} >> (word_bits - width);

  FUSECV_INLINE static Word below_lowest(Word marks) { return (marks - 1) & ~marks & all_columns; }

  FUSECV_INLINE static Bits moved_right(Bits set, Bits left) {
    const Bits first_column = of_rows(1, 1);
    return (set << 1 & ~first_column) | (left >> (width - 1) & first_column);
  }
};

}  // namespace fusecv::detail
