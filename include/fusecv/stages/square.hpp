// The four pixels around a position, which a sampler blends.
#pragma once

#include <fusecv/core/bytes.hpp>
#include <fusecv/core/containers.hpp>
#include <fusecv/core/geometry.hpp>
#include <fusecv/core/pixel.hpp>

namespace fusecv::ops {

/// Two pixels of one row, and the two below them.
template <class P>
using Square = Array<P, 4>;

/// The same for bytes, ready for dp2a: in each row, a channel's two samples lie side by side.
template <class P>
struct PackedSquare {
  using value_type = P;
  Array<Array<detail::Word, detail::divide_up(P::channels, 2)>, 2> rows;
};

template <class P>
using WeightedSums = typename P::template With<int>;

/// `sums` plus the two integer pixels of a square's row, each times its weight and the row's. Those
/// products fit 16 bits.
template <class P>
FUSECV_INLINE WeightedSums<P> add_row(WeightedSums<P> sums, const Square<P>& square, int row,
                                      int left, int right, int of_row = 1) {
  FUSECV_ALWAYS_UNROLL
  for (int c = 0; c < P::channels; ++c)
    sums[c] += square[2 * row][c] * (left * of_row) + square[2 * row + 1][c] * (right * of_row);
  return sums;
}

template <class P>
FUSECV_INLINE WeightedSums<P> add_row(WeightedSums<P> sums, const PackedSquare<P>& square, int row,
                                      int left, int right, int of_row = 1) {
  // One multiplication, if the sum of the two is a constant.
  const int halves = (left + right + right * 65535) * of_row;
  FUSECV_ALWAYS_UNROLL
  for (int c = 0; c < P::channels; ++c) {
    sums[c] = static_cast<int>(detail::dot2(halves, square.rows[row][c / 2], c % 2 == 1, sums[c]));
  }
  return sums;
}

template <class P, class Source>
FUSECV_INLINE Square<P> square_of(Source source, Point first, Point last) {
  return {source(first), source(Point{last.x, first.y}), source(Point{first.x, last.y}),
          source(last)};
}

}  // namespace fusecv::ops
