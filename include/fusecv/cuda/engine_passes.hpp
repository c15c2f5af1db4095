// Separable windows on ordinary cores. In the pass down, a thread takes four columns of several
// rows; in the pass across, its own run. The loops are unrolled, so the compiler shares loads and
// conversions between neighbouring outputs.
#pragma once

#include <fusecv/cuda/line_buffers.hpp>

namespace fusecv::detail::cuda {

// Passes have `rows`; `down(op, row_at)`, which gives four stored columns for each of those rows,
// where `row_at(i)` points to four samples of the window's row i; and `across(op, columns)`, which
// gives one channel of a run.

template <class Buffers>
using ChannelRun = NativeRun<Pixel<typename Buffers::Output::Sample, 1>, Buffers::run>;

/// The rows that a thread takes down at once: as many as leave work for every thread, up to `most`.
template <class Buffers>
constexpr int rows_going_down(int most) {
  int rows = most;
  while (rows > 2 && Buffers::Source::channels * Buffers::width / 4 * (band / rows) < threads)
    rows /= 2;
  return rows;
}

/// The passes of any separable op.
template <class Buffers>
struct GenericPasses {
  using Op = typename Buffers::Op;
  using Column = typename Op::Column;
  static constexpr int rows = rows_going_down<Buffers>(Op::radius_y <= 15 ? 4 : 2);

  template <class RowAt>
  FUSECV_DEVICE static auto down(const Op& op, RowAt row_at) {
    Array<Array<Column, 4>, rows> columns;
    FUSECV_UNROLL
    for (int i = 0; i < 4 * rows; ++i) {
      columns[i / 4][i % 4] =
          op.down([&](int dy) { return sample_at(row_at(i / 4 + dy + Op::radius_y), i % 4); });
    }
    return columns;
  }

  template <class Columns>
  FUSECV_DEVICE static ChannelRun<Buffers> across(const Op& op, Columns columns) {
    PlainRun<Pixel<typename Op::Output::Sample, 1>, Buffers::run> outputs;
    FUSECV_UNROLL
    for (int i = 0; i < Buffers::run; ++i)
      outputs[i][0] = op.across([&](int dx) { return columns.template at<Column>(i + dx); });
    return to_native(outputs);
  }
};

/// The passes with 8-bit taps: dp4a on transposed 4x4 blocks, then dp2a on the 16-bit sums.
template <class Buffers>
struct Dp4aPasses {
  using Op = typename Buffers::Op;
  static constexpr int rows = rows_going_down<Buffers>(Op::radius_y <= 15 ? 8 : 4);

  template <class RowAt>
  FUSECV_DEVICE static auto down(const Op& op, RowAt row_at) {
    Array<Array<Word, 4>, rows> sums{};
    FUSECV_UNROLL
    for (int first = 0; first < 2 * Op::radius_y + rows; first += 4) {
      Array<Word, 4> block;
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i)
        block[i] = first + i < 2 * Op::radius_y + rows ? load_vector<Word>(row_at(first + i)) : 0;
      transpose_bytes(block[0], block[1], block[2], block[3]);
      FUSECV_UNROLL
      for (int i = 0; i < 4 * rows; ++i) {
        const int first_tap = first - i / 4;
        if (first_tap + 3 < 0 || first_tap > 2 * Op::radius_y) continue;
        sums[i / 4][i % 4] =
            dot4(block[i % 4], four_taps(op.taps_y, first_tap), sums[i / 4][i % 4]);
      }
    }
    Array<Array<Word, 2>, rows> columns;
    FUSECV_UNROLL
    for (int i = 0; i < 2 * rows; ++i)
      columns[i / 2][i % 2] = sums[i / 2][2 * (i % 2)] + sums[i / 2][2 * (i % 2) + 1] * 65536;
    return columns;
  }

  template <class Columns>
  FUSECV_DEVICE static ChannelRun<Buffers> across(const Op& op, Columns columns) {
    Array<Array<Word, 4>, Buffers::run / 4> sums;
    FUSECV_UNROLL
    for (int i = 0; i < Buffers::run; ++i) {
      Word sum = op.rounding.bias;
      const int first = (i - Op::radius_x) & ~1;
      FUSECV_UNROLL
      for (int k = 0; k <= Op::radius_x; ++k) {
        const Word taps = four_taps(op.taps_x, first - i + Op::radius_x + 4 * (k / 2));
        sum = dot2(columns.template at<Word>(first / 2 + k), taps, k % 2 == 1, sum);
      }
      sums[i / 4][i % 4] = sum;
    }
    ChannelRun<Buffers> outputs;
    FUSECV_UNROLL
    for (int i = 0; i < sums.size; ++i) outputs[i][0] = {round_to_bytes(op.rounding, sums[i])};
    return outputs;
  }
};

/// The passes of a rectangle's minimum or maximum. Masks go four to an instruction. Other bytes go
/// two, as the pairs of columns (0, 2) and (1, 3) of each four, and are stored so between the
/// passes.
template <class Buffers>
struct OrderingPasses {
  using Op = typename Buffers::Op;
  using T = typename Buffers::T;
  static constexpr int per_value = Op::gives_mask ? 4 : is_byte<T> ? 2 : 1;
  static constexpr int rows = rows_going_down<Buffers>(is_byte<T> ? 8 : 4);

  template <class RowAt>
  FUSECV_DEVICE static auto down(const Op& op, RowAt row_at) {
    return slide<rows>(op.y, [&](int i) {
      if constexpr (per_value == 4) {
        return load_vector<Array<Quad, 1>>(row_at(i));
      } else {
        Array<decltype(ordered_at(row_at(i), 0)), 4 / per_value> four;
        FUSECV_UNROLL
        for (int k = 0; k < four.size; ++k) four[k] = ordered_at(row_at(i), k);
        return four;
      }
    });
  }

  template <class Columns>
  FUSECV_DEVICE static ChannelRun<Buffers> across(const Op& op, Columns columns) {
    const auto winners =
        slide<Buffers::run - (per_value > 1 ? 4 - 4 / per_value : 0)>(op.x, [&](int i) {
          const auto value = value_at(columns, i - Op::radius_x);
          return Array<std::remove_const_t<decltype(value)>, 1>{value};
        });
    ChannelRun<Buffers> outputs;
    FUSECV_UNROLL
    for (int i = 0; i < outputs.size; ++i) {
      if constexpr (per_value == 2) {
        outputs[i][0] = {winners[4 * i][0].bits + winners[4 * i + 1][0].bits * 256};
      } else {
        outputs[i][0] = winners[per_value * i][0];
      }
    }
    return outputs;
  }

 private:
  /// The value whose first column is `x`.
  template <class Columns>
  FUSECV_DEVICE static auto value_at(Columns columns, int x) {
    const auto word = [&](int i) { return columns.template at<Word>(i); };
    if constexpr (per_value == 4) {
      return Quad{(x & 3) == 0 ? word(x >> 2)
                               : funnel_right(word(x >> 2), word((x >> 2) + 1), 8 * (x & 3))};
    } else if constexpr (per_value == 2) {
      const int first = (x >> 2) * 2 + (x & 1);
      return lanes::Pair{(x & 2) == 0 ? word(first)
                                      : permute(word(first), word(first + 2), 0x5432)};
    } else {
      return columns.template at<T>(x);
    }
  }

  template <class Values>
  FUSECV_DEVICE static Values winner(Values a, const Values& b) {
    FUSECV_UNROLL
    for (int k = 0; k < Values::size; ++k) a[k] = Op::winner(a[k], b[k]);
    return a;
  }

  /// The winners of `Count` neighbouring windows, where window i starts at `at(i)`. A group of
  /// windows shares the samples in its middle, and grows the rest outward from there.
  template <int Count, class Axis, class At>
  FUSECV_DEVICE static auto slide(const Axis& axis, At at) {
    constexpr int group = Axis::fixed && Axis::taps > 3 ? smaller(Count, Axis::taps - 1) : 1;
    Array<decltype(at(0)), Count> best;
    FUSECV_UNROLL
    for (int first = 0; first < Count; first += group) {
      const int last = smaller(first + group, Count) - 1;
      const int anchor = group > 1 ? last : last + Axis::radius;
      best[last] = at(anchor);
      FUSECV_UNROLL
      for (int tap = 0; tap < Axis::taps; ++tap) {
        if (first + tap >= last && first + tap != anchor && axis.uses(tap))
          best[last] = winner(best[last], at(first + tap));
      }
      FUSECV_UNROLL
      for (int i = 1; i < group; ++i) {
        if (last - i >= first) best[last - i] = winner(best[last - i + 1], at(last - i));
      }
      auto beyond = best[last];
      FUSECV_UNROLL
      for (int i = 1; i < group; ++i) {
        if (first + i > last) break;
        const auto next = at(first + i + Axis::taps - 1);
        beyond = i == 1 ? next : winner(beyond, next);
        best[first + i] = winner(best[first + i], beyond);
      }
    }
    return best;
  }
};

/// Takes the band's columns below `end` down. The whole block calls it.
template <class Passes, class Buffers>
FUSECV_DEVICE void pass_down(const typename Buffers::Op& op, Buffers buffers, int thread, int end) {
  constexpr unsigned fours = Buffers::width / 4;
  constexpr unsigned tops = band / Passes::rows;
  share_out<Buffers::Source::channels * tops * fours>(thread, [&](unsigned i) {
    const auto x = static_cast<int>(i % fours * 4);
    const auto top = static_cast<int>(i / fours % tops * Passes::rows);
    const auto channel = static_cast<int>(Buffers::Source::channels > 1 ? i / fours / tops : 0);
    if (x >= end) return;
    const auto columns = Passes::down(op, [&](int row) {
      return buffers.source_row(top + row) + channel * Buffers::plane_stride + x;
    });
    FUSECV_UNROLL
    for (int row = 0; row < Passes::rows; ++row)
      store_vector(buffers.columns(top + row, channel, x), columns[row]);
  });
}

/// The filtered run at `column` of the strip, in row `row` of the band.
template <class Passes, class Buffers>
FUSECV_DEVICE auto pass_across(const typename Buffers::Op& op, Buffers buffers, int row,
                               int column) {
  constexpr int channels = Buffers::Source::channels;
  // Shifting the planes along lets a loop that is not unrolled keep them in registers.
  Array<ChannelRun<Buffers>, channels> planes{};
  repeat<channels, Buffers::light>([&](int channel) {
    FUSECV_UNROLL
    for (int c = 1; c < channels; ++c) planes[c - 1] = planes[c];
    planes[channels - 1] =
        Passes::across(op, typename Buffers::Columns{buffers.run_columns(row, channel, column)});
    return true;
  });
  return join_channels<typename Buffers::Output>(planes);
}

}  // namespace fusecv::detail::cuda
