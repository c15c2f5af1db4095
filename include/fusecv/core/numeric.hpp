// Rounding, saturation and float arithmetic that give the same bits on both processors.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <fusecv/core/bytes.hpp>
#include <fusecv/core/containers.hpp>
#include <limits>

namespace fusecv {
namespace detail {

template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();

template <class To, class From>
FUSECV_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

/// `condition ? a : b`. With GCC it works on bits: a branch, which it may make of a choice
/// between floats or by a parameter, would keep the loop around it from being vectorised.
template <class T>
FUSECV_INLINE T choose(bool condition, T a, T b) {
#if !defined(__CUDA_ARCH__) && !defined(__clang__)
  if constexpr (std::is_integral_v<T>) {
    const auto mask = static_cast<T>(-static_cast<T>(condition));
    return static_cast<T>((a & mask) | (b & ~mask));
  } else if constexpr (std::is_same_v<T, float>) {
    return bit_cast<float>(
        choose(condition, bit_cast<std::uint32_t>(a), bit_cast<std::uint32_t>(b)));
  } else
#endif
  {
    return condition ? a : b;
  }
}

/// 1 for a NaN, else 0. Given a comparison, GCC would branch on it rather than vectorise.
FUSECV_INLINE unsigned nan_bit(float value) {
  constexpr unsigned infinity = 0x7f800000;
  return (infinity - (bit_cast<unsigned>(value) & 0x7fffffff)) >> 31;
}

/// a * b + c with one rounding.
FUSECV_INLINE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }

/// The same, but an `a` of zero adds nothing even if `b` is NaN or infinite. Given a condition,
/// compilers would put the load of `b` behind a branch.
FUSECV_INLINE float multiply_add_unless_zero(float a, float b, float c) {
#if defined(__CUDA_ARCH__)
  asm("{ .reg .pred p; setp.neu.f32 p, %1, 0f00000000; @p fma.rn.f32 %0, %1, %2, %0; }"
      : "+f"(c)
      : "f"(a), "f"(b));
  return c;
#else
  const int unless_zero = -(bit_cast<int>(a) & 0x7fffffff) >> 31;
  return multiply_add(a, bit_cast<float>(bit_cast<int>(b) & unless_zero), c);
#endif
}

/// a * b, rounded: never contracted into a later addition.
FUSECV_INLINE float multiply(float a, float b) {
#if defined(__CUDA_ARCH__)
  return __fmul_rn(a, b);
#else
  return fmaf(a, b, -0.0F);
#endif
}

FUSECV_INLINE double multiply_double(double a, double b) {
#if defined(__CUDA_ARCH__)
  return __dmul_rn(a, b);
#else
  return fma(a, b, -0.0);
#endif
}

/// The smaller of a number and a positive limit. Their bits order alike, and compilers vectorise a
/// minimum of integers in one instruction.
template <class Real>
FUSECV_INLINE Real at_most(Real value, Real limit) {
  using Bits = std::conditional_t<sizeof(Real) == sizeof(int), int, std::int64_t>;
  return bit_cast<Real>(smaller(bit_cast<Bits>(value), bit_cast<Bits>(limit)));
}

/// Clamps to 0 to 1, which the GPU does for nothing. NaN gives 0.
FUSECV_INLINE float clamp_to_unit(float value) {
#if defined(__CUDA_ARCH__)
  return __saturatef(value);
#else
  return choose(value > 0, at_most(value, 1.0F), 0.0F);
#endif
}

/// One instruction on the GPU, where the compiler would make three of it inside a loop.
FUSECV_INLINE std::int64_t multiply_wide(int a, int b) {
#if defined(__CUDA_ARCH__)
  std::int64_t product;
  asm("mul.wide.s32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return std::int64_t{a} * b;
#endif
}

/// The quotient, rounded down, of 0 <= `number` < 2^21 and a positive divisor. Half a unit more
/// keeps the GPU's approximate reciprocal, a quarter of the work, on the right side of every
/// integer.
FUSECV_INLINE int divide_small(int number, int divisor) {
#if defined(__CUDA_ARCH__)
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(static_cast<float>(divisor)));
  return static_cast<int>((static_cast<float>(number) + 0.5F) * reciprocal);
#else
  return number / divisor;
#endif
}

/// Rounds half to even, for |value| < 2^22. Unlike lrintf it vectorises on every CPU, and avoids
/// the GPU's quarter-rate conversion unit.
FUSECV_INLINE int round_small(float value) {
  constexpr float unit_spacing = 12582912.0F;  // 1.5 * 2^23: floats here are one apart
  return bit_cast<int>(value + unit_spacing) - bit_cast<int>(unit_spacing);
}

/// Clamps to `limit` either way, and rounds half to even. NaN gives the lower limit.
FUSECV_INLINE int round_within(float value, float limit) {
#if defined(__CUDA_ARCH__)
  return static_cast<int>(rintf(fminf(fmaxf(value, -limit), limit)));
#else
  const float raised = choose(value > -limit, value, -limit);
  const float clamped = at_most(raised, limit);
  // What is left beside an even number rounds as the whole does.
  const int even = static_cast<int>(clamped) & ~1;
  return even + round_small(clamped - static_cast<float>(even));
#endif
}

/// floorf, which compilers do not vectorise by default.
FUSECV_INLINE float round_down(float value) {
#if defined(__CUDA_ARCH__)
  return floorf(value);
#else
  const bool has_fraction = fabsf(value) < 1 << 23;
  const auto cut = static_cast<float>(static_cast<int>(choose(has_fraction, value, 0.0F)));
  return choose(has_fraction, cut - choose(cut > value, 1.0F, 0.0F), value);
#endif
}

}  // namespace detail

/// Converts as cv::saturate_cast does: rounds half to even, then clamps. NaN gives T's minimum.
template <class T, class From>
FUSECV_INLINE T saturate_cast(From value) {
  if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, From>) {
    return static_cast<T>(value);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 860
  } else if constexpr (std::is_same_v<T, std::uint8_t> && std::is_same_v<From, float>) {
    // Before sm_86 this takes the quarter-rate conversion unit.
    detail::Word byte;
    asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(value));
    return detail::known_byte(byte);
#endif
  } else if constexpr (std::is_floating_point_v<From>) {
    using Real = std::conditional_t<sizeof(T) <= 2, From, double>;
    constexpr auto low = static_cast<Real>(detail::lowest<T>);
    constexpr auto high = static_cast<Real>(detail::highest<T>);
#if defined(__CUDA_ARCH__)
    const Real clamped = fmin(fmax(static_cast<Real>(value), low), high);
#else
    const Real raised = detail::choose<Real>(value > low, value, low);
    const Real clamped = detail::at_most(raised, high);
#endif
    if constexpr (std::is_same_v<Real, float>) {
      return static_cast<T>(detail::round_small(clamped));
    } else {
      return static_cast<T>(rint(clamped));
    }
  } else if constexpr (std::is_unsigned_v<From> && sizeof(From) >= sizeof(int)) {
    return static_cast<T>(detail::smaller<From>(value, detail::highest<T>));
  } else {
    using Wide = decltype(value + 0);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ >= 12
    if constexpr (std::is_same_v<Wide, int> && std::is_unsigned_v<T> && sizeof(T) <= 2) {
      const int clamped = __vimin_s32_relu(value, detail::highest<T>);
      __builtin_assume(static_cast<unsigned>(clamped) <= detail::highest<T>);
      return static_cast<T>(clamped);
    } else
#endif
      return static_cast<T>(detail::smaller<Wide>(detail::larger<Wide>(value, detail::lowest<T>),
                                                  detail::highest<T>));
  }
}

}  // namespace fusecv
