// A warp's store of its runs as one bit per pixel.
#pragma once

#include <fusecv/core/bit_mask.hpp>
#include <fusecv/cuda/collectives.hpp>
#include <fusecv/cuda/chunks.hpp>

namespace fusecv::detail::cuda {

/// Bit i says that pixel i of the run is not zero.
template <class Run>
FUSECV_DEVICE Word bits_of(const Run& run) {
  const auto quads = to_native(run);
  Word bits = 0;
  FUSECV_UNROLL
  for (int i = 0; i < quads.size; ++i) {
    // The product lines the bytes' top bits up in its top four.
    bits |= (lanes::nonzero_top_bits(quads[i][0]) & 0x80808080) * 0x00204081 >> 28 << 4 * i;
  }
  return bits;
}

/// Writes the bits of columns `begin` to `end` among `Length` from column `x`. Other threads, of
/// any block, may be writing the rest of the same byte.
template <int Length>
FUSECV_DEVICE void write_bits(Word bits, Word* row, int x, int begin, int end) {
  const int first = larger(x, begin);
  const int count = smaller(x + Length, end) - first;
  if (count <= 0) return;
  if constexpr (Length >= 8) {
    using Unit = std::conditional_t<Length == 8, std::uint8_t,
                                    std::conditional_t<Length == 16, std::uint16_t, Word>>;
    if (count == Length && (x & (Length - 1)) == 0) {
      reinterpret_cast<Unit*>(row)[static_cast<unsigned>(x) / Length] = static_cast<Unit>(bits);
      return;
    }
  }
  Word* word = row + first / word_bits;
  std::uint64_t own = std::uint64_t{bits_through(count - 1)} << first % word_bits;
  std::uint64_t set = (std::uint64_t{bits} >> (first - x) << first % word_bits) & own;
  for (; own != 0; own >>= word_bits, set >>= word_bits, ++word) {
    device::clear_bits(word, static_cast<Word>(own & ~set));
    device::set_bits(word, static_cast<Word>(set));
  }
}

/// Stores `Lanes` threads' runs, of which this thread's starts at column `x`, in a row of a BitMask; but
/// only columns `begin` to `end`.
template <int Length, int Lanes, class Run>
FUSECV_DEVICE void store_bits(const Run& run, Word* row, int x, int begin, int end) {
  static_assert(Length <= word_bits);
  const Word bits = bits_of(run);
  if constexpr (Length >= 8) {
    write_bits<Length>(bits, row, x, begin, end);
  } else {
    // Two lanes make a byte, unless the row's first or last lane has half of one.
    const int lane = lane_index<Lanes>();
    const Word next = device::value_in_lane(bits, lane_index() + 1);
    const bool starts_byte = (x & Length) == 0;
    if (starts_byte && lane + 1 < Lanes) {
      write_bits<2 * Length>(bits | next << Length, row, x, begin, end);
    } else if (starts_byte || lane == 0) {
      write_bits<Length>(bits, row, x, begin, end);
    }
  }
}

}  // namespace fusecv::detail::cuda
