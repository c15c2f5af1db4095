// Masks of one bit per pixel, and the instructions that count and find bits.
#pragma once

#include <fusecv/core/bytes.hpp>
#include <fusecv/core/plane.hpp>

namespace fusecv::detail {

inline constexpr int word_bits = 32;

FUSECV_INLINE int count_bits(Word word) {
#if defined(__CUDA_ARCH__)
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

/// `word` is not zero.
FUSECV_INLINE int lowest_bit(Word word) {
#if defined(__CUDA_ARCH__)
  return __ffs(static_cast<int>(word)) - 1;
#else
  return __builtin_ctz(word);
#endif
}

/// `word` is not zero.
FUSECV_INLINE int highest_bit(Word word) {
#if defined(__CUDA_ARCH__)
  return word_bits - 1 - __clz(static_cast<int>(word));
#else
  return word_bits - 1 - __builtin_clz(word);
#endif
}

/// Calls `body(bit)` for each set bit, from the lowest.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Body>
FUSECV_INLINE void for_each_bit(Word word, Body body) {
  for (; word != 0; word &= word - 1) body(lowest_bit(word));
}

/// Bits 0 to `last`.
FUSECV_INLINE Word bits_through(int last) { return ~Word{0} >> (word_bits - 1 - last); }

/// Pixel x of a row is bit x % 32 of its word x / 32. In memory, the bits past a row's end are
/// undefined.
struct BitMask {
  static constexpr FormatShape shape{1, {{1, 3}}};

  Plane plane;
  Size size;

  FUSECV_INLINE int columns() const { return divide_up(size.width, word_bits); }

  /// Pixels outside the mask are zero.
  FUSECV_INLINE Word word(int column, int y) const {
    const int last = size.width - 1 - column * word_bits;
    if (column < 0 || last < 0 || y < 0 || y >= size.height) return 0;
    return plane.row<Word>(y)[column] & bits_through(smaller(last, word_bits - 1));
  }
};

}  // namespace fusecv::detail
