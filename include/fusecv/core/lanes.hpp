// Operations that mean the same on one sample and on several 8-bit samples packed in a register.
// A stage written with them is written once, and the GPU runs it on two or four pixels at a time.
#pragma once

#include <fusecv/core/bytes.hpp>
#include <fusecv/core/numeric.hpp>
#include <fusecv/core/pixel.hpp>

namespace fusecv::lanes {

using detail::Word;

/// One channel of four neighbouring pixels, the leftmost in the low byte.
struct Quad {
  Word bits;
};

/// Two 8-bit samples in 16-bit halves, where the GPU has a minimum and a maximum.
struct Pair {
  Word bits;
};

/// The first (0) or last (1) two pixels of a quad.
FUSECV_INLINE Pair pair_of(Quad quad, int half) {
  return {detail::permute(quad.bits, 0, 0x4140 + 0x0202 * half)};
}

template <class V>
inline constexpr bool is_quad = std::is_same_v<V, Quad>;

/// Pixels per value.
template <class V>
inline constexpr int width = is_quad<V> ? 4 : 1;

/// The outcome of a test: 255 or 0 for each pixel.
template <class V>
using Mask = std::conditional_t<is_quad<V>, Quad, std::uint8_t>;

/// A parameter of sample type T, stored ready for any lane width.
template <class T>
class Constant {
 public:
  Constant() = default;
  FUSECV_INLINE Constant(T value) : stored_(value) {
    if constexpr (detail::is_byte<T>) stored_ *= 0x01010101;
  }

  template <class V>
  FUSECV_INLINE V as() const {
    if constexpr (is_quad<V>) {
      return {stored_};
    } else if constexpr (std::is_same_v<V, Pair>) {
      return {stored_ & 0x00ff00ff};
    } else {
      return static_cast<V>(stored_);
    }
  }

 private:
  std::conditional_t<detail::is_byte<T>, Word, decltype(+T{})> stored_;
};

/// Each pixel's offset in its run, for value number `index` of the run.
template <class V>
FUSECV_INLINE V offsets(int index) {
  if constexpr (is_quad<V>) {
    return {0x03020100 + 0x04040404U * index};
  } else {
    return static_cast<V>(index);
  }
}

/// A run-time choice, stored as a mask.
class Flag : public Constant<std::uint8_t> {
 public:
  Flag() = default;
  FUSECV_INLINE Flag(bool set) : Constant(set ? 255 : 0) {}
};

template <class V, class Function>
FUSECV_INLINE V on_bits(V a, V b, Function function) {
  if constexpr (std::is_integral_v<V>) {
    return static_cast<V>(function(a, b));
  } else {
    return detail::bit_cast<V>(function(detail::bit_cast<Word>(a), detail::bit_cast<Word>(b)));
  }
}

template <class V>
FUSECV_INLINE V bit_and(V a, V b) {
  return on_bits(a, b, [](auto x, auto y) { return x & y; });
}
template <class V>
FUSECV_INLINE V bit_or(V a, V b) {
  return on_bits(a, b, [](auto x, auto y) { return x | y; });
}
template <class V>
FUSECV_INLINE V bit_xor(V a, V b) {
  return on_bits(a, b, [](auto x, auto y) { return x ^ y; });
}
template <class V>
FUSECV_INLINE V bit_not(V a) {
  return on_bits(a, a, [](auto x, auto /*same*/) { return static_cast<decltype(x)>(~x); });
}

/// `a` where the mask is set, `b` elsewhere.
template <class T>
FUSECV_INLINE T blend(std::uint8_t mask, T a, T b) {
  return detail::choose(mask != 0, a, b);
}
FUSECV_INLINE Quad blend(Quad mask, Quad a, Quad b) {
  return {(a.bits & mask.bits) | (b.bits & ~mask.bits)};
}

/// Widens the top bit of each byte to the whole byte.
FUSECV_INLINE Quad spread_top_bits(Word word) {
#if defined(__CUDA_ARCH__)
  Word mask;
  asm("prmt.b32 %0, %1, 0, 0xba98;" : "=r"(mask) : "r"(word));
  return {mask};
#else
  return {(word >> 7 & 0x01010101) * 0xff};
#endif
}

inline constexpr Word low_seven_bits = 0x7f7f7f7f;

template <class T>
FUSECV_INLINE std::uint8_t greater(T a, T b) {
  return a > b ? 255 : 0;
}
/// a > b exactly when a + ~b carries out of the byte, and a >= b when it does with 1 more. That
/// carry is a majority of three bits.
FUSECV_INLINE Word carries(Quad a, Quad b, Word more) {
  const Word flipped = ~b.bits;
  const Word carry = (a.bits & low_seven_bits) + ((flipped & low_seven_bits) + more * 0x01010101);
  return (a.bits & flipped) | (carry & (a.bits | flipped));
}
FUSECV_INLINE Quad greater(Quad a, Quad b) { return spread_top_bits(carries(a, b, 0)); }

/// 128 where low <= a <= high, and 0 elsewhere.
FUSECV_INLINE std::uint8_t top_bit_if_within(std::uint8_t a, std::uint8_t low, std::uint8_t high) {
  return ((a >= low) & (a <= high)) != 0 ? 128 : 0;
}
FUSECV_INLINE Quad top_bit_if_within(Quad a, Quad low, Quad high) {
  return {carries(a, low, 1) & ~carries(a, high, 0) & ~low_seven_bits};
}

template <class T>
FUSECV_INLINE std::uint8_t greater_equal(T a, T b) {
  return a >= b ? 255 : 0;
}
FUSECV_INLINE Quad greater_equal(Quad a, Quad b) { return bit_not(greater(b, a)); }

template <class T>
FUSECV_INLINE std::uint8_t nonzero(T a) {
  return a != 0 ? 255 : 0;
}
FUSECV_INLINE Word nonzero_top_bits(Quad a) {
  return ((a.bits & low_seven_bits) + low_seven_bits) | a.bits;
}
FUSECV_INLINE Quad nonzero(Quad a) { return spread_top_bits(nonzero_top_bits(a)); }

/// `total` plus 1 where the sample is not zero. A lane must stay below 256.
template <class T>
FUSECV_INLINE std::uint8_t tally(std::uint8_t total, T sample) {
  return static_cast<std::uint8_t>(total + (sample != 0 ? 1 : 0));
}
FUSECV_INLINE Quad tally(Quad total, Quad samples) {
  return {total.bits + ((nonzero_top_bits(samples) & ~low_seven_bits) >> 7)};
}

/// `sum` plus each pixel's value times `weight(pixel)`, where the leftmost pixel is number `first`.
/// For quads a weight must fit 16 bits.
template <class Sum, class V, class Weight>
FUSECV_INLINE Sum add_weighted(Sum sum, V value, int first, Weight weight) {
  if constexpr (is_quad<V>) {
    Word low = 0;
    Word high = 0;
    FUSECV_UNROLL
    for (int i = 0; i < 4; ++i) {
      low |= static_cast<Word>(weight(first + i) & 0xff) << 8 * i;
      high |= static_cast<Word>(weight(first + i) >> 8) << 8 * i;
    }
    const Word upper = high == 0 ? 0 : detail::dot4(value.bits, high, 0) * 256;
    return static_cast<Sum>(detail::dot4(value.bits, low, static_cast<Word>(sum) + upper));
  } else {
    return sum + static_cast<Sum>(value) * static_cast<Sum>(weight(first));
  }
}

/// `sum` plus each pixel's value.
template <class Sum, class V>
FUSECV_INLINE Sum add_all(Sum sum, V value) {
  return add_weighted(sum, value, 0, [](int /*pixel*/) { return 1; });
}

/// `sum` plus each pixel's square.
template <class Sum, class V>
FUSECV_INLINE Sum add_squares(Sum sum, V value) {
  if constexpr (is_quad<V>) {
    return static_cast<Sum>(detail::dot4(value.bits, value.bits, static_cast<Word>(sum)));
  } else {
    return sum + static_cast<Sum>(value) * static_cast<Sum>(value);
  }
}

template <class T>
FUSECV_INLINE T min(T a, T b) {
  return detail::smaller(a, b);
}
template <class T>
FUSECV_INLINE T max(T a, T b) {
  return detail::larger(a, b);
}

FUSECV_INLINE Quad min(Quad a, Quad b) { return blend(greater(a, b), b, a); }
FUSECV_INLINE Quad max(Quad a, Quad b) { return blend(greater(a, b), a, b); }

// Sums and differences of quads and of unsigned samples saturate. Those of signed numbers are for
// the caller to saturate.
template <class T>
FUSECV_INLINE T subtract(T a, T b) {
  return static_cast<T>((std::is_unsigned_v<T> ? max(a, b) : a) - b);
}
FUSECV_INLINE Quad subtract(Quad a, Quad b) { return {max(a, b).bits - b.bits}; }

template <class T>
FUSECV_INLINE T add(T a, T b) {
  return static_cast<T>((std::is_unsigned_v<T> ? min(a, bit_not(b)) : a) + b);
}
FUSECV_INLINE Quad add(Quad a, Quad b) { return {min(a, bit_not(b)).bits + b.bits}; }

FUSECV_INLINE int distance(int a, int b) { return abs(a - b); }
FUSECV_INLINE float distance(float a, float b) { return fabsf(a - b); }
template <class T, std::enable_if_t<std::is_unsigned_v<T>, int> = 0>
FUSECV_INLINE T distance(T a, T b) {
  return static_cast<T>(max(a, b) - min(a, b));
}
FUSECV_INLINE Quad distance(Quad a, Quad b) {
#if defined(__CUDA_ARCH__)
  return {__vabsdiffu4(a.bits, b.bits)};
#else
  return {max(a, b).bits - min(a, b).bits};
#endif
}

/// All the bits of a sample, or of a pair's half, set where a < b.
FUSECV_INLINE Word less_bits(Word a, Word b) { return a < b ? 0xffff : 0; }
FUSECV_INLINE Word less_bits(Pair a, Pair b) {
  const Word top_bits = b.bits - a.bits + 0x7fff7fff;
#if defined(__CUDA_ARCH__)
  Word mask;
  asm("prmt.b32 %0, %1, 0, 0xbb99;" : "=r"(mask) : "r"(top_bits));
  return mask;
#else
  return (top_bits >> 15 & 0x10001) * 0xffff;
#endif
}

/// The entry that the low (0) or high (1) half of a pair names. One dp2a makes its offset.
template <class Entry>
FUSECV_INLINE Entry look_up(const Entry* table, Pair index, int half) {
  const Word offset = detail::dot2(index.bits, Word{sizeof(Entry)} << 8 * half, false, 0);
  return *reinterpret_cast<const Entry*>(reinterpret_cast<const char*>(table) + offset);
}

// Bytes order as subnormal halves do, so sm_80 to sm_89 use their half2 instructions.
FUSECV_INLINE Pair min(Pair a, Pair b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
  asm("min.f16x2 %0, %0, %1;" : "+r"(a.bits) : "r"(b.bits));
  return a;
#elif defined(__CUDA_ARCH__)
  return {__vminu2(a.bits, b.bits)};
#else
  return {min(a.bits & 0xffff, b.bits & 0xffff) | min(a.bits >> 16, b.bits >> 16) << 16};
#endif
}
FUSECV_INLINE Pair max(Pair a, Pair b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
  asm("max.f16x2 %0, %0, %1;" : "+r"(a.bits) : "r"(b.bits));
  return a;
#elif defined(__CUDA_ARCH__)
  return {__vmaxu2(a.bits, b.bits)};
#else
  return {a.bits + b.bits - min(a, b).bits};
#endif
}

}  // namespace fusecv::lanes
