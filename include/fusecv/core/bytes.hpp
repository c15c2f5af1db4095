// Instructions on the bytes of a 32-bit word, with plain stand-ins where the processor has none.
#pragma once

#include <cstdint>
#include <fusecv/core/config.hpp>

namespace fusecv::detail {

using Word = std::uint32_t;

/// Byte i of the result is byte number (nibble i of `selector`) of the pair `high:low`.
FUSECV_INLINE Word permute(Word low, Word high, Word selector) {
#if defined(__CUDA_ARCH__)
  return __byte_perm(low, high, selector);
#else
  const std::uint64_t pair = std::uint64_t{high} << 32 | low;
  Word result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= static_cast<Word>(pair >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return result;
#endif
}

/// The low word of the pair `high:low`, shifted right by `bits` modulo 32.
FUSECV_INLINE Word funnel_right(Word low, Word high, Word bits) {
#if defined(__CUDA_ARCH__)
  return __funnelshift_r(low, high, bits);
#else
  return static_cast<Word>((std::uint64_t{high} << 32 | low) >> bits % 32);
#endif
}

/// A word that is below 256.
FUSECV_INLINE std::uint8_t known_byte(Word word) {
#if defined(__CUDA_ARCH__)
  __builtin_assume(word <= 0xff);
#endif
  return static_cast<std::uint8_t>(word);
}

FUSECV_INLINE std::uint8_t byte_of(Word word, int index) {
#if defined(__CUDA_ARCH__)
  return known_byte(__byte_perm(word, 0, 0x4440 + index));
#else
  return static_cast<std::uint8_t>(word >> 8 * index);
#endif
}

/// A word of byte number `index` of each argument.
FUSECV_INLINE Word gather_bytes(Word a, Word b, Word c, Word d, Word index = 0) {
  const Word selector = 0x40 + 0x11 * index;
  return permute(permute(a, b, selector), permute(c, d, selector), 0x5410);
}

/// Transposes four words as a 4x4 matrix of bytes.
FUSECV_INLINE void transpose_bytes(Word& a, Word& b, Word& c, Word& d) {
  const Word ab_low = permute(a, b, 0x5140);
  const Word cd_low = permute(c, d, 0x5140);
  const Word ab_high = permute(a, b, 0x7362);
  const Word cd_high = permute(c, d, 0x7362);
  a = permute(ab_low, cd_low, 0x5410);
  b = permute(ab_low, cd_low, 0x7632);
  c = permute(ab_high, cd_high, 0x5410);
  d = permute(ab_high, cd_high, 0x7632);
}

/// `sum` plus the dot product of the four bytes of `a` and of `b`: dp4a.
FUSECV_INLINE Word dot4(Word a, Word b, Word sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return __dp4a(a, b, sum);
#else
  for (int i = 0; i < 4; ++i) sum += Word{byte_of(a, i)} * byte_of(b, i);
  return sum;
#endif
}

/// `sum` plus the dot product of two 16-bit `halves` and the low or high two `bytes`: dp2a.
FUSECV_INLINE Word dot2(Word halves, Word bytes, bool high_bytes, Word sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return high_bytes ? __dp2a_hi(halves, bytes, sum) : __dp2a_lo(halves, bytes, sum);
#else
  const int first = high_bytes ? 2 : 0;
  return sum + (halves & 0xffff) * byte_of(bytes, first) +
         (halves >> 16) * byte_of(bytes, first + 1);
#endif
}

}  // namespace fusecv::detail
