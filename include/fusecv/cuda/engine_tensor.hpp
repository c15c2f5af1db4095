// A separable filter with 8-bit taps as two banded matrix products on integer tensor cores.
//
// A warp makes 16x16 outputs at a time. The row pass is taps (16 outputs x columns) times pixels
// (columns x 8 rows). Its 16-bit sums are split into high and low bytes, in registers, and become
// the right operand of the column pass: taps (16 outputs x rows) times sums (rows x 8 columns).
// The taps are permuted so that neither hand-over needs a shuffle. All of it is exact.
//
// A warp has the same tiles in every band. Where registers allow, it keeps their row sums, and then
// the row pass only takes the band's 16 new rows.
#pragma once

#include <fusecv/cuda/line_buffers.hpp>

namespace fusecv::detail::cuda {

template <class Buffers>
class TensorEngine {
  using Op = typename Buffers::Op;
  using Sums = Array<Word, 4>;
  /// Blocks of 16 columns and of 16 rows under one tile. The rows end with the band's last.
  static constexpr int blocks_x = 1 + Buffers::reach / 8;
  static constexpr int blocks_y = divide_up(16 + 2 * Op::radius_y, 16);
  static constexpr int fragment_words = 2 * (blocks_x + blocks_y);

  // Warps share a tile's channels if that comes out even. A warp's items are its channels of its
  // first tile, then those of its next.
  static constexpr int channels = Op::Source::channels;
  static constexpr int sharers = warps % channels == 0 ? channels : 1;
  static constexpr int own_channels = channels / sharers;
  static constexpr int tile_step = 16 * warps / sharers;
  static constexpr int last_left = Buffers::width - 2 * Buffers::reach - 16;
  static constexpr int items = (last_left / tile_step + 1) * own_channels;

  /// The row sums of 16 rows: the low bytes of each half of the tile's columns, then the high.
  using RowSums = Array<Word, 4>;
  using Earlier = Array<RowSums, blocks_y - 1>;
  static constexpr int carried_words = 4 * items * Earlier::size;
  static constexpr bool carries = carried_words > 0 && carried_words <= Buffers::spare_registers;

  static constexpr bool is_small = blocks_x * blocks_y <= 9;

  /// The items whose loads and products may overlap, with no store or branch between them.
  static constexpr int at_once = [] {
    if (!is_small || channels == 1) return 1;
    if (own_channels > 1) return own_channels;
    return smaller(items, matrix_items_at_once(carries ? carried_words : 0));
  }();

 public:
  /// What a thread keeps from band to band of a tile. It starts value-initialised.
  struct Carry {
    Array<Earlier, carries ? items : 0> sums;
    bool filled;
  };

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
        const int first = 16 * (block - blocks_x) + 2 * t - (g + 8 * half) - Buffers::unused_rows;
        buffers.fragments()[i] =
            permute(four_taps(op.taps_y, first), four_taps(op.taps_y, first + 8), 0x5410);
      }
    }
  }

  /// Filters the band's columns below `end`.
  FUSECV_DEVICE static void run(const Op& op, Buffers buffers, int warp, int lane, int end,
                                Carry& carry) {
    Array<Word, fragment_words> taps;
    FUSECV_UNROLL
    for (int i = 0; i < fragment_words; ++i) taps[i] = buffers.fragments()[i * warp_size + lane];
    const int left = warp / sharers * 16;
    const int channel = warp % sharers;
    const int offset = channel * Buffers::plane_stride + left;
    const Rows rows{Reader<2>(buffers, lane, offset), Reader<1>(buffers, lane, offset)};
    std::uint8_t* own =
        buffers.output_row(lane >> 2, channel) + Buffers::reach + left + 4 * (lane & 3);
    const auto locate = [left](int group, int i) {
      const int index = group * at_once + i;
      Item item = at_once == own_channels
                      ? Item{group * tile_step, i, 0}
                      : Item{index / own_channels * tile_step, index % own_channels, 0};
      // A tile past the strip is computed from the strip's last, and dropped.
      const bool may_pass =
          i >= own_channels && (!carries || item.left + tile_step - 16 > last_left);
      item.offset = item.channel * Buffers::plane_stride +
                    (may_pass ? smaller(item.left, last_left - left) : item.left);
      return item;
    };
    const int room = end - Buffers::reach - left;
    const auto is_wanted = [room](Item item) { return item.left < room; };

    constexpr int groups = divide_up(items, at_once);
    if constexpr (carries) {
      if (!carry.filled) {
        repeat<groups, true>([&](int group) {
          if (!is_wanted(locate(group, 0))) return false;
          FUSECV_UNROLL
          for (int i = 0; i < at_once; ++i) {
            if (group * at_once + i < items)
              carry.sums[group * at_once + i] = rows.earlier(taps.begin(), locate(group, i));
          }
          return true;
        });
      }
      carry.filled = true;
    }
    repeat<groups, carries || (channels == 1 && is_small)>([&](int group) {
      const int first = group * at_once;
      if (!is_wanted(locate(group, 0))) return false;
      Array<Array<Word, 2>, at_once> outputs;
      FUSECV_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const Item item = locate(group, i);
        if constexpr (carries) {
          if (first + i < items)
            outputs[i] = filter(op, taps.begin(), rows, item, carry.sums[first + i]);
        } else {
          Earlier earlier = rows.earlier(taps.begin(), item);
          outputs[i] = filter(op, taps.begin(), rows, item, earlier);
        }
      }
      FUSECV_UNROLL
      for (int i = 0; i < 2 * at_once; ++i) {
        const Item item = locate(group, i / 2);
        if (i / 2 < own_channels || ((!carries || first + i / 2 < items) && is_wanted(item)))
          store_vector(own + item.left + Buffers::output_offset(8 * (i % 2), item.channel),
                       outputs[i / 2][i % 2]);
      }
      return true;
    });
  }

 private:
  /// One channel of one tile, counted from the warp's first.
  struct Item {
    int left;
    int channel;
    int offset;  ///< Of its samples in a row
  };

  /// Whether the first block's first 8 rows lie above the window.
  static constexpr bool starts_halfway = Buffers::unused_rows >= 8;

  /// Where this lane reads each block of 16 rows, for `Blocks` blocks of columns at a time. They
  /// are looked up once for a band.
  template <int Blocks>
  struct Reader {
    static constexpr bool in_shared = Buffers::space == Space::shared;
    Array<const std::uint8_t*, in_shared ? blocks_y : 2 * blocks_y> starts;

    FUSECV_DEVICE Reader(Buffers buffers, int lane, int offset) {
      const int matrix = lane >> 3 & (2 * Blocks - 1);
      FUSECV_UNROLL
      for (int i = 0; i < starts.size; ++i) {
        const int group = i == 0 && starts_halfway ? 1 : in_shared ? 2 * i + matrix / Blocks : i;
        const int row = 8 * group - Buffers::unused_rows;
        starts[i] = in_shared ? buffers.source_row(row + (lane & 7)) + 16 * (matrix % Blocks)
                              : buffers.source_row(row + (lane >> 2)) + 4 * (lane & 3);
        starts[i] += offset;
      }
    }

    /// Adds the products of a block's last `Groups` groups of 8 rows, from column `offset`.
    template <int Groups>
    FUSECV_DEVICE void add(Array<Sums, 2>& sums, const Word* taps, int block, int offset) const {
      Array<Word, Groups * Blocks> pixels;
      if constexpr (in_shared) {
        pixels = device::load_matrices<Groups * Blocks>(starts[block] + offset);
      } else {
        FUSECV_UNROLL
        for (int m = 0; m < pixels.size; ++m)
          pixels[m] =
              load_vector<Word>(starts[2 * block + m / Blocks] + offset + 16 * (m % Blocks));
      }
      FUSECV_UNROLL
      for (int group = 0; group < Groups; ++group)
        device::multiply_matrices<Blocks>(sums[2 - Groups + group], taps, &pixels[group * Blocks]);
    }
  };

  struct Rows {
    Reader<2> pairs;
    Reader<1> last;

    /// The row pass of one block of rows.
    template <int Groups>
    FUSECV_DEVICE RowSums block_sums(const Word* taps, int block, int offset) const {
      Array<Sums, 2> sums{};
      FUSECV_UNROLL
      for (int k = 0; k + 1 < blocks_x; k += 2)
        pairs.template add<Groups>(sums, taps + 2 * k, block, offset + 16 * k);
      if constexpr (blocks_x % 2 == 1)
        last.template add<Groups>(sums, taps + 2 * (blocks_x - 1), block,
                                  offset + 16 * (blocks_x - 1));
      RowSums bytes;
      FUSECV_UNROLL
      for (int h = 0; h < 2; ++h) {
        const Word upper = sums[0][2 * h] + sums[0][2 * h + 1] * 65536;
        const Word lower = sums[1][2 * h] + sums[1][2 * h + 1] * 65536;
        bytes[h] = permute(upper, lower, 0x6420);
        bytes[2 + h] = permute(upper, lower, 0x7531);
      }
      return bytes;
    }

    /// The row pass of all blocks but the newest.
    FUSECV_DEVICE Earlier earlier(const Word* taps, Item item) const {
      Earlier blocks;
      FUSECV_UNROLL
      for (int block = 0; block < Earlier::size; ++block) {
        blocks[block] = block == 0 && starts_halfway ? block_sums<1>(taps, block, item.offset)
                                                     : block_sums<2>(taps, block, item.offset);
      }
      return blocks;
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

  /// Moves `earlier` on by a band. Lane 4g + t gets columns 4t to 4t + 3 of rows g and g + 8.
  FUSECV_DEVICE static Array<Word, 2> filter(const Op& op, const Word* taps, const Rows& rows,
                                             Item item, Earlier& earlier) {
    const RowSums newest = rows.template block_sums<2>(taps, blocks_y - 1, item.offset);
    Array<Array<Word, blocks_y>, 4> bytes;
    FUSECV_UNROLL
    for (int i = 0; i < 4 * blocks_y; ++i)
      bytes[i % 4][i / 4] = i / 4 < Earlier::size ? earlier[i / 4][i % 4] : newest[i % 4];
    FUSECV_UNROLL
    for (int i = 0; i < 4 * Earlier::size; ++i) earlier[i / 4][i % 4] = bytes[i % 4][i / 4 + 1];

    // The column pass. Index h is the half of the tile's 16 (permuted) columns.
    Array<Sums, 2> totals{};
    FUSECV_UNROLL
    for (int h = 0; h < 2; ++h) {
      add_rows(totals[h], taps + 2 * blocks_x, bytes[2 + h]);
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i)
        totals[h][i] = totals[h][i] * op.rounding.radix + op.rounding.bias;
      add_rows(totals[h], taps + 2 * blocks_x, bytes[h]);
    }
    return {round_to_bytes(op.rounding, {totals[0][0], totals[0][1], totals[1][0], totals[1][1]}),
            round_to_bytes(op.rounding, {totals[0][2], totals[0][3], totals[1][2], totals[1][3]})};
  }
};

}  // namespace fusecv::detail::cuda
