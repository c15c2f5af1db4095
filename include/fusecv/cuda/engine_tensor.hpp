// A separable filter with 8-bit taps as two banded matrix products on integer tensor cores.
//
// A warp makes 16x16 outputs at a time. The row pass is taps (16 outputs x columns) times pixels
// (columns x 8 rows). Its 16-bit sums are split into high and low bytes, in registers, and become
// the right operand of the column pass: taps (16 outputs x rows) times sums (rows x 8 columns).
// The taps are permuted so that neither hand-over needs a shuffle. All of it is exact.
#pragma once

#include <fusecv/cuda/line_buffers.hpp>

namespace fusecv::detail::cuda {

template <class Buffers>
class TensorEngine {
  using Op = typename Buffers::Op;
  using Sums = Array<Word, 4>;
  /// Blocks of 16 columns, groups of 8 rows and blocks of 16 rows under one tile of outputs.
  static constexpr int blocks_x = 1 + Buffers::reach / 8;
  static constexpr int groups_y = divide_up(16 + 2 * Op::radius_y, 8);
  static constexpr int blocks_y = divide_up(groups_y, 2);
  static constexpr int channels = Op::Source::channels;
  static constexpr int channels_at_once = blocks_x * blocks_y <= 9 ? channels : 1;
  static constexpr int fragment_words = 2 * (blocks_x + blocks_y);

 public:
  /// Called once by the whole block: lays out both band matrices, a word per lane.
  FUSECV_DEVICE static void prepare(const Op& op, Buffers buffers) {
    for (int i = device::thread_index(); i < fragment_words * warp_size; i += threads) {
      const int word = i / warp_size;
      const int g = lane_index() / 4;
      const int t = lane_index() % 4;
      Word taps = 0;
      FUSECV_UNROLL
      for (int j = 0; j < 4; ++j) {
        if (word < 2 * blocks_x) {
          // Matrix row g + 8h is this output column, so that a lane ends with four neighbours.
          const int output = 4 * (g / 2) + g % 2 + 2 * (word % 2);
          const int column = 16 * (word / 2) + 4 * t + j;
          taps |= tap(op.taps_x, column - Buffers::reach - output + Op::radius_x) << 8 * j;
        } else {
          // A lane's four row sums are rows 2t and 2t + 1 of two groups.
          const int row = 16 * (word / 2 - blocks_x) + 8 * (j / 2) + 2 * t + j % 2;
          taps |= tap(op.taps_y, row - (g + 8 * (word % 2))) << 8 * j;
        }
      }
      buffers.fragments()[i] = taps;
    }
  }

  /// Filters the band's columns below `end`.
  FUSECV_DEVICE static void run(const Op& op, Buffers buffers, int warp, int end) {
    Array<Word, fragment_words> taps;
    FUSECV_UNROLL
    for (int i = 0; i < fragment_words; ++i)
      taps[i] = buffers.fragments()[i * warp_size + lane_index()];

    FUSECV_NO_UNROLL
    for (int top = 0; top < Buffers::band; top += 16) {
      FUSECV_NO_UNROLL
      for (int left = 16 * warp; left + Buffers::reach < end; left += 16 * warps) {
        FUSECV_NO_UNROLL
        for (int first = 0; first < channels; first += channels_at_once) {
          filter_tiles(op, buffers, taps.begin(), {left, top}, first);
        }
      }
    }
  }

 private:
  template <class Taps>
  FUSECV_DEVICE static Word tap(const Taps& taps, int index) {
    return index >= 0 && index < Taps::size ? taps[index] : 0;
  }

  /// 16 rows by `Blocks` blocks of columns: word `Blocks * group + block` of the right operand.
  template <int Blocks>
  FUSECV_DEVICE static Array<Word, 2 * Blocks> load_pixels(Buffers buffers, int row, int offset) {
    const int lane = lane_index();
    if constexpr (Buffers::space == Space::shared) {
      const int matrix = lane / 8 % (2 * Blocks);
      return device::load_matrices<2 * Blocks>(
          buffers.source_row(row + 8 * (matrix / Blocks) + lane % 8) + offset +
          16 * (matrix % Blocks));
    } else {
      Array<Word, 2 * Blocks> words;
      FUSECV_UNROLL
      for (int m = 0; m < 2 * Blocks; ++m) {
        words[m] = load_vector<Word>(buffers.source_row(row + 8 * (m / Blocks) + lane / 4) +
                                     offset + 16 * (m % Blocks) + 4 * (lane % 4));
      }
      return words;
    }
  }

  template <int Blocks>
  FUSECV_DEVICE static void add_columns(Array<Sums, 2>& sums, int groups, const Word* taps,
                                        Buffers buffers, int row, int offset) {
    const auto pixels = load_pixels<Blocks>(buffers, row, offset);
    device::multiply_matrices<Blocks>(sums[0], taps, &pixels[0]);
    if (groups > 1) device::multiply_matrices<Blocks>(sums[1], taps, &pixels[Blocks]);
  }

  FUSECV_DEVICE static void add_rows(Sums& sums, const Word* taps,
                                     const Array<Word, blocks_y>& bytes) {
    FUSECV_UNROLL
    for (int k = 0; k + 1 < blocks_y; k += 2)
      device::multiply_matrices<2>(sums, taps + 2 * k, &bytes[k]);
    if constexpr (blocks_y % 2 == 1) {
      device::multiply_matrices<1>(sums, taps + 2 * (blocks_y - 1), &bytes[blocks_y - 1]);
    }
  }

  /// The stores come last, so that one channel's products can overlap the next one's loads.
  FUSECV_DEVICE static void filter_tiles(const Op& op, Buffers buffers, const Word* taps,
                                         Point corner, int first_channel) {
    Array<Array<Word, 2>, channels_at_once> outputs;
    FUSECV_UNROLL
    for (int c = 0; c < channels_at_once; ++c)
      outputs[c] = filter_tile(op, buffers, taps, corner, first_channel + c);
    FUSECV_UNROLL
    for (int i = 0; i < 2 * channels_at_once; ++i) {
      auto* row =
          buffers.output_row(corner.y + lane_index() / 4 + 8 * (i % 2), first_channel + i / 2);
      store_vector(row + corner.x + Buffers::reach + 4 * (lane_index() % 4), outputs[i / 2][i % 2]);
    }
  }

  /// Lane 4g + t gets columns 4t to 4t + 3 of rows g and g + 8.
  FUSECV_DEVICE static Array<Word, 2> filter_tile(const Op& op, Buffers buffers, const Word* taps,
                                                  Point corner, int channel) {
    // Row pass. Index h is the half of the tile's 16 (permuted) columns.
    Array<Array<Word, blocks_y>, 2> low;
    Array<Array<Word, blocks_y>, 2> high;
    const int offset = channel * Buffers::plane_stride + corner.x;
    FUSECV_UNROLL
    for (int block = 0; block < blocks_y; ++block) {
      const int row = corner.y + 16 * block;
      const int groups = groups_y - 2 * block;
      Array<Sums, 2> sums{};
      FUSECV_UNROLL
      for (int k = 0; k + 1 < blocks_x; k += 2)
        add_columns<2>(sums, groups, taps + 2 * k, buffers, row, offset + 16 * k);
      if constexpr (blocks_x % 2 == 1) {
        add_columns<1>(sums, groups, taps + 2 * (blocks_x - 1), buffers, row,
                       offset + 16 * (blocks_x - 1));
      }
      FUSECV_UNROLL
      for (int h = 0; h < 2; ++h) {
        const Word upper = sums[0][2 * h] + sums[0][2 * h + 1] * 65536;
        const Word lower = sums[1][2 * h] + sums[1][2 * h + 1] * 65536;
        low[h][block] = permute(upper, lower, 0x6420);
        high[h][block] = permute(upper, lower, 0x7531);
      }
    }

    // Column pass.
    Array<Sums, 2> totals{};
    FUSECV_UNROLL
    for (int h = 0; h < 2; ++h) {
      add_rows(totals[h], taps + 2 * blocks_x, high[h]);
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i) totals[h][i] = totals[h][i] * 256 + op.rounding.bias;
      add_rows(totals[h], taps + 2 * blocks_x, low[h]);
    }
    return {round_to_bytes(op.rounding, {totals[0][0], totals[0][1], totals[1][0], totals[1][1]}),
            round_to_bytes(op.rounding, {totals[0][2], totals[0][3], totals[1][2], totals[1][3]})};
  }
};

}  // namespace fusecv::detail::cuda
