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
    const int g = lane_index() / 4;
    const int t = lane_index() % 4;
    FUSECV_NO_UNROLL
    for (int i = device::thread_index(); i < fragment_words * warp_size; i += threads) {
      const int block = i >> 6;
      const int half = i >> 5 & 1;
      if (block < blocks_x) {
        // Matrix row g + 8 * half is this output column, so that a lane ends with four neighbours.
        const int output = 4 * (g / 2) + g % 2 + 2 * half;
        buffers.fragments()[i] =
            four_taps(op.taps_x, 16 * block + 4 * t - Buffers::reach - output + Op::radius_x);
      } else {
        // A lane's four row sums are rows 2t and 2t + 1 of two groups.
        const int first = 16 * (block - blocks_x) + 2 * t - (g + 8 * half);
        buffers.fragments()[i] =
            permute(four_taps(op.taps_y, first), four_taps(op.taps_y, first + 8), 0x5410);
      }
    }
  }

  /// Filters the band's columns below `end`.
  FUSECV_DEVICE static void run(const Op& op, Buffers buffers, int warp, int lane, int end) {
    Array<Word, fragment_words> taps;
    FUSECV_UNROLL
    for (int i = 0; i < fragment_words; ++i)
      taps[i] = buffers.fragments()[i * warp_size + lane];
    const Rows rows{Reader<2>(buffers, lane), Reader<1>(buffers, lane)};
    std::uint8_t* own = buffers.output_row(lane >> 2, 0) + Buffers::reach + 4 * (lane & 3);

    FUSECV_NO_UNROLL
    for (int left = 16 * warp; left + Buffers::reach < end; left += 16 * warps) {
      FUSECV_NO_UNROLL
      for (int first = 0; first < channels; first += channels_at_once)
        filter_tiles(op, taps.begin(), rows, own, left, first);
    }
  }

 private:
  /// Where this lane reads each block of 16 rows, for `Blocks` blocks of columns at a time. They
  /// are looked up once for a band.
  template <int Blocks>
  struct Reader {
    static constexpr bool in_shared = Buffers::space == Space::shared;
    Array<const std::uint8_t*, in_shared ? blocks_y : 2 * blocks_y> starts;

    FUSECV_DEVICE Reader(Buffers buffers, unsigned lane) {
      const int matrix = lane / 8 % (2 * Blocks);
      FUSECV_UNROLL
      for (int i = 0; i < starts.size; ++i) {
        starts[i] = in_shared ? buffers.source_row(16 * i + 8 * (matrix / Blocks) + lane % 8) +
                                    16 * (matrix % Blocks)
                              : buffers.source_row(8 * i + lane / 4) + 4 * (lane % 4);
      }
    }

    /// Adds the products of `Groups` groups of 8 rows, from column `offset`.
    template <int Groups>
    FUSECV_DEVICE void add(Array<Sums, 2>& sums, const Word* taps, int block, int offset) const {
      Array<Word, Groups * Blocks> pixels;
      if constexpr (in_shared) {
        pixels = device::load_matrices<Groups * Blocks>(starts[block] + offset);
      } else {
        FUSECV_UNROLL
        for (int m = 0; m < pixels.size; ++m)
          pixels[m] = load_vector<Word>(starts[2 * block + m / Blocks] + offset + 16 * (m % Blocks));
      }
      FUSECV_UNROLL
      for (int group = 0; group < Groups; ++group)
        device::multiply_matrices<Blocks>(sums[group], taps, &pixels[group * Blocks]);
    }
  };

  struct Rows {
    Reader<2> pairs;
    Reader<1> last;

    /// The row pass of one block of rows.
    template <int Groups>
    FUSECV_DEVICE Array<Sums, 2> sums(const Word* taps, int block, int offset) const {
      Array<Sums, 2> sums{};
      FUSECV_UNROLL
      for (int k = 0; k + 1 < blocks_x; k += 2)
        pairs.template add<Groups>(sums, taps + 2 * k, block, offset + 16 * k);
      if constexpr (blocks_x % 2 == 1)
        last.template add<Groups>(sums, taps + 2 * (blocks_x - 1), block, offset + 16 * (blocks_x - 1));
      return sums;
    }
  };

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
  FUSECV_DEVICE static void filter_tiles(const Op& op, const Word* taps, const Rows& rows, std::uint8_t* own, int left, int first_channel) {
    Array<Array<Word, 2>, channels_at_once> outputs;
    FUSECV_UNROLL
    for (int c = 0; c < channels_at_once; ++c)
      outputs[c] = filter_tile(op, taps, rows, (first_channel + c) * Buffers::plane_stride + left);
    FUSECV_UNROLL
    for (int i = 0; i < 2 * channels_at_once; ++i) {
      store_vector(own + left + Buffers::output_offset(8 * (i % 2), first_channel + i / 2), outputs[i / 2][i % 2]);
    }
  }

  /// Lane 4g + t gets columns 4t to 4t + 3 of rows g and g + 8.
  FUSECV_DEVICE static Array<Word, 2> filter_tile(const Op& op, const Word* taps, const Rows& rows, int offset) {
    // Row pass. Index h is the half of the tile's 16 (permuted) columns.
    Array<Array<Word, blocks_y>, 2> low;
    Array<Array<Word, blocks_y>, 2> high;
    FUSECV_UNROLL
    for (int block = 0; block < blocks_y; ++block) {
      const auto sums = 2 * block + 1 < groups_y ? rows.template sums<2>(taps, block, offset)
                                                 : rows.template sums<1>(taps, block, offset);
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
      for (int i = 0; i < 4; ++i) totals[h][i] = totals[h][i] * op.rounding.radix + op.rounding.bias;
      add_rows(totals[h], taps + 2 * blocks_x, low[h]);
    }
    return {round_to_bytes(op.rounding, {totals[0][0], totals[0][1], totals[1][0], totals[1][1]}),
            round_to_bytes(op.rounding, {totals[0][2], totals[0][3], totals[1][2], totals[1][3]})};
  }
};

}  // namespace fusecv::detail::cuda
