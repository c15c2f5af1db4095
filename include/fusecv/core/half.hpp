// A 16-bit float, as the element of a network's tensor.
#pragma once

#include <fusecv/core/numeric.hpp>

namespace fusecv {

/// IEEE binary16: the bits of CUDA's __half.
struct Half {
  std::uint16_t bits;

  /// Rounds half to even.
  FUSECV_INLINE static Half from(float value) {
#if defined(__CUDA_ARCH__)
    Half half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(value));
    return half;
#else
    const auto word = detail::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = word & 0x7fffffff;
    // Adding 0.5 leaves a small value's multiple of 2^-24 in the low bits, rounded by the hardware.
    const std::uint32_t subnormal =
        detail::bit_cast<std::uint32_t>(fabsf(value) + 0.5F) - 0x3f000000;
    const std::uint32_t normal = (size - (112U << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const std::uint32_t finite = size < 113U << 23 ? subnormal : detail::smaller(normal, 0x7c00U);
    return {
        static_cast<std::uint16_t>(size > 0x7f800000 ? 0x7fff : (word >> 16 & 0x8000) | finite)};
#endif
  }

  FUSECV_INLINE explicit operator float() const {
    const std::uint32_t size = (bits & 0x7fffU) << 13;
    const float value = size >= 31U << 23 ? detail::bit_cast<float>(size | 0x7f800000)
                                          : detail::bit_cast<float>(size) * 0x1p112F;
    return (bits & 0x8000) != 0 ? -value : value;
  }
};

/// The order of a tensor's axes: batch, channels, height, width.
enum TensorLayout : int { NCHW, NHWC };

}  // namespace fusecv
