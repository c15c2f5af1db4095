// A block's share of template matching. The template is taken a channel and a square piece at a
// time, so that any size needs the same shared memory.
#pragma once

#include <fusecv/cuda/chunks.hpp>
#include <fusecv/cuda/collectives.hpp>
#include <fusecv/stages/match.hpp>

namespace fusecv::detail::cuda {

/// A thread ends with a run of scores: its lane is the row, and its warp says which run.
class MatchTile {
 public:
  static constexpr int run = 16;
  static constexpr int width = warps * run;
  static constexpr int height = warp_size;
  static constexpr int piece = 32;
  using Sums = Array<Word, run>;

 private:
  static constexpr int span = width + piece;
  /// A row of the template has this many words of zeros before it, and as many after.
  static constexpr int margin = 4;
  static constexpr int row_words = piece / 4 + 2 * margin;
  static_assert(warps % 4 == 0, "warps take the tile in pairs, and rows end in an odd chunk");

 public:
  /// The odd lengths keep rows on different banks.
  struct Memory {
    alignas(chunk) std::uint8_t image[height + piece - 1][span + chunk];
    /// Copy s is the piece moved right by s bytes, so that any column meets it in whole words.
    alignas(chunk) Word patch[4][piece * row_words + 8];
    Word grid[height][span + 1];
    Word patch_sums[4 + 1];  ///< Of each channel, then of the squares
  };

  FUSECV_DEVICE MatchTile(Memory& memory, const MatchItem& item, Point corner)
      : memory_(memory), item_(item), corner_(corner) {
    if (device::thread_index() <= 4) memory_.patch_sums[device::thread_index()] = 0;
  }

  /// Where this thread's run starts in the tile.
  FUSECV_DEVICE static Point place() {
    return {device::thread_index() / warp_size * run, lane_index()};
  }

  /// Brings in the piece at `from` of one channel, and the pixels that it meets.
  template <int Channels>
  FUSECV_DEVICE void load(int channel, Point from) {
    size_ = {smaller(item_.patch_size.width - from.x, +piece),
             smaller(item_.patch_size.height - from.y, +piece)};
    device::sync_block();
    load_patch<Channels>(channel, from);
    const Point first{corner_.x + from.x, corner_.y + from.y};
    for (int i = device::afresh(device::thread_index());
         i < (height + size_.height - 1) * (span / 4); i += threads) {
      const Point at{i % (span / 4) * 4, i / (span / 4)};
      const int y = smaller(first.y + at.y, item_.image_size.height - 1);
      store_vector(&memory_.image[at.y][at.x],
                   four_samples<Channels>(item_.image.row(y) + channel, first.x + at.x,
                                          item_.image_size.width));
    }
    device::sync_block();
  }

  /// Adds each sample times the piece's, on tensor cores: a row of the piece is a banded matrix. A
  /// warp takes 16 rows by 32 columns, and `sums` holds its fragments until in_runs.
  FUSECV_DEVICE void multiply_as_matrices(Array<Array<Word, 4>, 4>& sums) const {
    const int lane = lane_index();
    const Point own = fragment_corner();
    const Word* diagonals = &memory_.patch[lane / 4 % 4][margin + lane % 4 - lane / 16];
    for (int row = 0; row < size_.height; ++row, diagonals += row_words) {
      const std::uint8_t* pixels =
          &memory_.image[own.y + row + lane % 16][own.x + lane / 16 * chunk];
      FUSECV_UNROLL
      for (int half = 0; half < 2; ++half) {
        const Array<Word, 4> a = device::load_matrices<4>(pixels + half * piece);
        FUSECV_UNROLL
        for (int n = 0; n < 4; ++n) {
          const auto word = [&](int i) { return i >= -2 && i <= piece / 4 ? diagonals[i] : 0; };
          const Array<Word, 2> b{{word(8 * half - 2 * n), word(8 * half - 2 * n + 4)}};
          device::multiply_matrices<2>(sums[n], a.begin(), b.begin());
        }
      }
    }
  }

  FUSECV_DEVICE Sums in_runs(const Array<Array<Word, 4>, 4>& fragments) const {
    const Point own = fragment_corner();
    const int lane = lane_index();
    device::sync_block();
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i) {
      memory_.grid[own.y + lane / 4 + i / 2 % 2 * 8][own.x + i / 4 * 8 + lane % 4 * 2 + i % 2] =
          fragments[i / 4][i % 4];
    }
    device::sync_block();
    Sums sums;
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i) sums[i] = memory_.grid[place().y][place().x + i];
    return sums;
  }

  /// The same sums with dp4a.
  FUSECV_DEVICE void multiply_as_words(Sums& sums) const {
    for (int row = 0; row < size_.height; ++row) {
      const auto pixels =
          load_vector<Array<Word, (run + piece) / 4>>(&memory_.image[place().y + row][place().x]);
      FUSECV_UNROLL
      for (int shift = 0; shift < 4; ++shift) {
        const auto taps = load_vector<Array<Word, row_words - margin>>(
            &memory_.patch[shift][row * row_words + margin]);
        FUSECV_UNROLL
        for (int i = shift; i < run; i += 4) {
          FUSECV_UNROLL
          for (int k = 0; k < divide_up(piece + shift, 4); ++k)
            sums[i] = dot4(pixels[i / 4 + k], taps[k], sums[i]);
        }
      }
    }
  }

  /// Adds the samples under the piece, and their squares, with sums that slide down and across.
  FUSECV_DEVICE void add_windows(Sums& samples, Sums& squares) const {
    // One word holds a column's sums of v, in 13 bits, and of v (255 - v), in 19.
    constexpr int low_bits = 13;
    static_assert(piece * 255 < 1 << low_bits && piece * 127 * 128 < 1 << (32 - low_bits));
    for (int x = device::thread_index(); x < span; x += threads) {
      const auto both = [&](int y) {
        const Word v = memory_.image[y][x];
        return v * (((255 - v) << low_bits) + 1);
      };
      Word column = 0;
      for (int y = 0; y + 1 < size_.height; ++y) column += both(y);
      for (int y = 0; y < height; ++y) {
        memory_.grid[y][x] = column += both(y + size_.height - 1);
        column -= both(y);
      }
    }
    device::sync_block();

    const Word* columns = &memory_.grid[place().y][place().x];
    Word all = 0;  // wraps round, but gives the low sum once the high one is known
    Word high = 0;
    for (int x = 0; x + 1 < size_.width; ++x) all += columns[x], high += columns[x] >> low_bits;
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i) {
      const Word entering = columns[i + size_.width - 1];
      all += entering, high += entering >> low_bits;
      const Word low = all - (high << low_bits);
      samples[i] += low;
      squares[i] += 255 * low - high;
      all -= columns[i], high -= columns[i] >> low_bits;
    }
  }

  /// Once every piece has been loaded.
  template <int Channels>
  FUSECV_DEVICE ops::PatchSums<Channels> patch_sums() const {
    ops::PatchSums<Channels> sums{{}, memory_.patch_sums[4]};
    FUSECV_UNROLL
    for (int c = 0; c < Channels; ++c) sums.samples[c] = memory_.patch_sums[c];
    return sums;
  }

  /// Turns the runs into rows, for coalesced stores.
  FUSECV_DEVICE void store(const Array<Gray32f, run>& scores, Size map) const {
    device::sync_block();
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i)
      memory_.grid[place().y][place().x + i] = bit_cast<Word>(scores[i][0]);
    device::sync_block();
    for (int i = device::afresh(device::thread_index()); i < width * height; i += threads) {
      const Point at{corner_.x + i % width, corner_.y + i / width};
      if (at.x < map.width && at.y < map.height)
        item_.scores.row<Word>(at.y)[at.x] = memory_.grid[i / width][i % width];
    }
  }

 private:
  FUSECV_DEVICE static Point fragment_corner() {
    const int warp = device::thread_index() / warp_size;
    return {warp / 2 * 32, warp % 2 * 16};
  }

  /// Of one channel from pixel `x`, with zeros outside 0 to `end`.
  template <int Channels>
  FUSECV_DEVICE static Word four_samples(const std::uint8_t* row, int x, int end) {
    Word word = 0;
    FUSECV_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (static_cast<unsigned>(x + i) < static_cast<unsigned>(end))
        word |= Word{row[(x + i) * Channels]} << 8 * i;
    }
    return word;
  }

  template <int Channels>
  FUSECV_DEVICE void load_patch(int channel, Point from) const {
    Word samples = 0;
    Word squares = 0;
    FUSECV_NO_UNROLL
    for (int i = device::afresh(device::thread_index()); i < size_.height * row_words;
         i += threads) {
      const std::uint8_t* row =
          item_.patch.row(from.y + i / row_words) + from.x * Channels + channel;
      const int x = (i % row_words - margin) * 4;
      const Word before = four_samples<Channels>(row, x - 4, size_.width);
      const Word own = four_samples<Channels>(row, x, size_.width);
      FUSECV_UNROLL
      for (int shift = 0; shift < 4; ++shift)
        memory_.patch[shift][i] = permute(before, own, 0x7654 - 0x1111 * shift);
      samples = dot4(own, 0x01010101, samples);
      squares = dot4(own, own, squares);
    }
    samples = device::sum_of_lanes(samples);
    squares = device::sum_of_lanes(squares);
    if (lane_index() != 0) return;
    device::atomic_add(memory_.patch_sums + channel, samples);
    device::atomic_add(memory_.patch_sums + 4, squares);
  }

  Memory& memory_;
  const MatchItem& item_;
  Point corner_;
  Size size_;  ///< Of the current piece
};

}  // namespace fusecv::detail::cuda
