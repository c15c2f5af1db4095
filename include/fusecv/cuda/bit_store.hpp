// A warp's store of its runs as one bit per pixel.
#pragma once

#include <fusecv/core/bit_mask.hpp>
#include <fusecv/cuda/chunks.hpp>
#include <fusecv/cuda/collectives.hpp>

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

/// Stores a run that starts at column `x` in a row of a BitMask of `width` pixels, if it lies
/// within columns `begin` to `end`. Strips meet between runs and between bytes, so every byte has
/// one writer. The whole warp calls it.
template <int Length, class Run>
FUSECV_DEVICE void store_bits(const Run& run, std::uint8_t* row, int x, int begin, int end,
                              int width) {
  static_assert(Length == 4 || Length == 8 || Length == 16);
  using Unit = std::conditional_t<Length == 16, std::uint16_t, std::uint8_t>;
  constexpr int unit_bits = 8 * sizeof(Unit);
  Word bits = bits_of(run);
  if constexpr (Length < unit_bits) bits |= device::value_in_lane(bits, lane_index() + 1) << Length;
  if (x < begin || x >= end || (Length < unit_bits && (x & Length) != 0)) return;

  Unit* unit = reinterpret_cast<Unit*>(row) + static_cast<unsigned>(x) / unit_bits;
  *unit = static_cast<Unit>(bits);
  // A mask is read in whole words.
  if (x + unit_bits < width) return;
  while (misalignment<sizeof(Word)>(++unit) != 0) *unit = 0;
}

}  // namespace fusecv::detail::cuda
