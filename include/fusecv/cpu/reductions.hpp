// Feeds rows to a reduction: block by block, or by a short cut where the op has one.
#pragma once

#include <fusecv/cpu/line_sums.hpp>
#include <fusecv/stages/moments.hpp>
#include <fusecv/stages/statistics.hpp>

namespace fusecv::detail::cpu {

/// Adds the pixels from `first` up to `end`, which is a whole block further or the row's end.
template <class Op, class P, class... Mask>
void add_blocks(const Op& op, typename Op::Total& total, int y, int first, int end, Row<P> row,
                Mask... mask) {
  vectorized([=, &total] {
    typename Op::Total local = total;
    for (int x = first; x < end; x += block) {
      const int start = smaller(x, larger(end - block, 0));
      const auto skipped = static_cast<std::uint8_t>(x - start);
      const auto count = static_cast<std::uint8_t>(smaller(end - x, block));
      Array<Gray8, block> counts;
      for (std::uint8_t i = 0; i < block; ++i) {
        const bool inside = static_cast<std::uint8_t>(i - skipped) < count;
        counts[i][0] =
            static_cast<std::uint8_t>(((inside ? 255 : 0) & ... & mask.from(start)[i][0]));
      }
      op.add(local, {start, y}, row.from(start), counts);
    }
    total = local;
  });
}

template <class Op, class P, class... Mask>
void reduce_row(const Op& op, typename Op::Total& total, int y, int width, Row<P> row,
                Mask... mask) {
  add_blocks(op, total, y, 0, width, row, mask...);
}

template <class P>
void reduce_row(const ops::CountNonZero& /*op*/, ops::CountNonZero::Total& total, int /*y*/,
                int width, Row<P> row) {
  total += count_nonzero_line(row.samples, width);
}

template <class P, class Total>
void reduce_row(const ops::ChannelSums<P>& /*op*/, Total& total, int /*y*/, int width, Row<P> row) {
  for (int c = 0; c < P::channels; ++c) total[c] += sum_line(row.plane(c), width);
}

template <int Count, Color Space>
using BytePixel = Pixel<std::uint8_t, Count, Space>;

/// Whether the op, with no mask, is fastest on an interleaved row.
template <class Op>
inline constexpr bool sums_words = false;
template <Color Space>
inline constexpr bool sums_words<ops::ChannelSums<BytePixel<4, Space>>> = true;

/// Each half of a word sums one channel, for as long as it cannot overflow.
template <Color Space, class Total>
void reduce_row(const ops::ChannelSums<BytePixel<4, Space>>& /*op*/, Total& total, int /*y*/,
                int width, Row<BytePixel<4, Space>, Channels::interleaved> row) {
  vectorized([=, &total] {
    constexpr int most_in_a_half = 256;
    Total local = total;
    for (int first = 0; first < width; first += most_in_a_half) {
      Word even = 0, odd = 0;
      const auto add = [&](std::ptrdiff_t x) {
        Word pixel;
        std::memcpy(&pixel, row.from(first).samples + 4 * x, sizeof(pixel));
        even += pixel & 0x00ff00ff;
        odd += pixel >> 8 & 0x00ff00ff;
      };
      const int length = smaller(width - first, most_in_a_half);
      const std::ptrdiff_t whole = whole_blocks<block / 4>(length);
      for (std::ptrdiff_t x = 0; x < whole; ++x) add(x);
      for (std::ptrdiff_t x = whole; x < length; ++x) add(x);
      for (int c = 0; c < 4; ++c) local[c] += (c % 2 == 0 ? even : odd) >> c / 2 * 16 & 0xffff;
    }
    total = local;
  });
}

template <class P, class Total, class T = typename P::Sample,
          std::enable_if_t<is_byte<T> || std::is_same_v<T, float>, int> = 0>
void reduce_row(const ops::MeanAndDeviation<P>& /*op*/, Total& total, int /*y*/, int width,
                Row<P> row) {
  total.count += width;
  for (int c = 0; c < P::channels; ++c) {
    total.sums[c] += sum_line(row.plane(c), width);
    total.squares[c] += sum_squares_line(row.plane(c), width);
  }
}

/// A byte times an offset, and an offset's square, both fit 16 bits. So a block's sums up to third
/// order are all dot products.
template <int Order, class Total, std::enable_if_t<(Order > 1), int> = 0>
void reduce_row(const ops::ImageMoments<std::uint8_t, Order>& op, Total& total, int y, int width,
                Row<Gray8> row) {
  const int whole = static_cast<int>(whole_blocks(width));
  const std::uint8_t most = op.binary.template as<std::uint8_t>() != 0 ? 1 : 255;
  vectorized([=, &total] {
    Array<Array<std::int16_t, block>, 3> powers;
    for (std::int16_t i = 0; i < block; ++i) {
      powers[0][i] = 1;
      powers[1][i] = i;
      powers[2][i] = static_cast<std::int16_t>(i * i);
    }
    Total local = total;
    for (int x = 0; x < whole; x += block) {
      Array<std::int16_t, block> weights;
      for (int i = 0; i < block; ++i) weights[i] = smaller(row.from(x).samples[i], most);
      Array<int, Order + 1> sums{};
      for (int i = 0; i < block; ++i) {
        FUSECV_ALWAYS_UNROLL
        for (int p = 0; p <= 2; ++p) sums[p] += weights[i] * powers[p][i];
        if constexpr (Order == 3)
          sums[3] += static_cast<std::int16_t>(weights[i] * powers[1][i]) * powers[2][i];
      }
      local.template add_run<true>({x, y}, sums);
    }
    total = local;
  });
  if (whole < width) add_blocks(op, total, y, whole, width, row);
}

/// Whether a sample lies beyond the extremes found so far.
template <class T>
bool may_hold_extreme(const MinMaxLoc& found, const T* samples, int count) {
  using Flag = std::conditional_t<std::is_integral_v<T>, T, int>;
  if (found.minLoc.x < 0) return true;
  Flag any = 0;
  const auto low = static_cast<T>(found.minVal);
  const auto high = static_cast<T>(found.maxVal);
  vectorized([=, &any] {
    Flag beyond = 0;
    for_spans(count, [&](std::ptrdiff_t first, std::ptrdiff_t length) {
      for (std::ptrdiff_t i = 0; i < length; ++i)
        beyond |= (samples[first + i] < low ? 1 : 0) | (samples[first + i] > high ? 1 : 0);
    });
    any = beyond;
  });
  return any != 0;
}

/// Few blocks hold a new extreme, and only those are searched.
template <class T, class P, class... Mask>
void reduce_row(const ops::Extremes<T>& op, typename ops::Extremes<T>::Total& total, int y,
                int width, Row<P> row, Mask... mask) {
  if (!may_hold_extreme(op.value(total), row.samples, width)) return;
  for (int x = 0; x < width; x += block) {
    if (x + block > width || may_hold_extreme(op.value(total), row.samples + x, block))
      add_blocks(op, total, y, x, smaller(x + block, width), row, mask...);
  }
}

/// Only a row's first and last set pixels matter. They are sought eight at a time, from each end.
inline void reduce_row(const ops::BoundingRect& op, ops::BoundingRect::Total& total, int y,
                       int width, Row<Gray8> row) {
  if (width < block) return add_blocks(op, total, y, 0, width, row);
  const auto eight_at = [&](int x) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, row.samples + x, sizeof(bits));
    return bits;
  };
  int left = 0;
  while (left < width - 8 && eight_at(left) == 0) left += 8;
  left = smaller(left, width - 8);
  if (eight_at(left) == 0) return;
  const int first = left + __builtin_ctzll(eight_at(left)) / 8;
  int last = first;
  for (int end = width; end > larger(first, total.last.x) + 1; end -= 8) {
    const int right = larger(end - 8, 0);
    if (eight_at(right) == 0) continue;
    last = right + 7 - __builtin_clzll(eight_at(right)) / 8;
    break;
  }
  total = op.merge(total, {{first, y}, {last, y}});
}

}  // namespace fusecv::detail::cpu
