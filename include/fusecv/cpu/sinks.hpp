// The loops that feed a row to a histogram, a projection or a bit mask.
#pragma once

#include <fusecv/cpu/line_sums.hpp>

namespace fusecv::detail::cpu {

template <class Op, class P, class... Mask>
void count_row(const Op& op, const int* table, typename Op::Total& total, int width, Row<P> row,
               Mask... mask) {
  const auto count = [&](std::ptrdiff_t x) {
    const int bin = op.bin(table, row[x][0]);
    if (((bin >= 0) && ... && (mask[x][0] != 0))) ++total[bin];
  };
  // A pixel costs little more than a turn of the loop does.
  constexpr int unrolled = 8;
  const std::ptrdiff_t whole = whole_blocks<unrolled>(width);
  for (std::ptrdiff_t x = 0; x < whole; x += unrolled) {
    FUSECV_ALWAYS_UNROLL
    for (int i = 0; i < unrolled; ++i) count(x + i);
  }
  for (std::ptrdiff_t x = whole; x < width; ++x) count(x);
}

/// Writes a row of a BitMask.
template <class P>
void pack_row(Row<P> row, int width, void* bits) {
  vectorized([=] {
    for (int x = 0; x < width; x += block) {
      std::uint8_t flags[block];
      for (int i = 0; i < block; ++i) flags[i] = row.plane(0)[x + i] != 0 ? 1 : 0;
      for (int i = 0; i < block; i += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, flags + i, 8);
        // The product lines the flags up in its top byte.
        static_cast<std::uint8_t*>(bits)[(x + i) / 8] =
            static_cast<std::uint8_t>(eight * 0x0102040810204080 >> 56);
      }
    }
  });
}

template <class Out, class P>
Out sum_row(int width, Row<P> row) {
  Out sums{};
  for (int c = 0; c < P::channels; ++c)
    sums[c] = static_cast<typename Out::Sample>(sum_line(row.plane(c), width));
  return sums;
}

template <class Out, class P>
Out added(Out sums, const P& pixel) {
  FUSECV_ALWAYS_UNROLL
  for (int c = 0; c < P::channels; ++c) sums[c] += pixel[c];
  return sums;
}

template <class Out, class P>
void add_to_columns(Row<Out> sums, int width, Row<P> row) {
  fill_row(sums, round_up(width, block), [=](std::ptrdiff_t x) { return added(sums[x], row[x]); });
}

}  // namespace fusecv::detail::cpu
