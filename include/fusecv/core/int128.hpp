// The wide integer behind exact higher moments. CUDA 11.4 has no __int128 in device code.
#pragma once

#include <cstdint>
#include <fusecv/core/config.hpp>

namespace fusecv::detail {

/// A two's complement integer. Zero when value-initialised.
class Int128 {
 public:
  Int128() = default;
  FUSECV_INLINE Int128(std::int64_t value)
      : low_(static_cast<std::uint64_t>(value)), high_(value < 0 ? ~std::uint64_t{0} : 0) {}

  FUSECV_INLINE Int128& operator+=(Int128 other) {
#if defined(__CUDA_ARCH__)
    asm("{ .reg .u64 low; add.cc.u64 low, %0, %2; addc.u64 %1, %1, %3; mov.u64 %0, low; }"
        : "+l"(low_), "+l"(high_)
        : "l"(other.low_), "l"(other.high_));
#else
    low_ += other.low_;
    high_ += other.high_ + (low_ < other.low_ ? 1 : 0);
#endif
    return *this;
  }

  FUSECV_INLINE Int128 operator-() const { return Int128(~low_, ~high_) += 1; }

  FUSECV_INLINE friend Int128 operator-(Int128 a, Int128 b) { return a += -b; }

  FUSECV_INLINE friend Int128 operator*(Int128 a, Int128 b) {
    return {a.low_ * b.low_, multiply_high(a.low_, b.low_) + a.low_ * b.high_ + a.high_ * b.low_};
  }

  /// Cheaper than widening both first.
  FUSECV_INLINE static Int128 product(std::int64_t a, std::int32_t b) {
    const std::int64_t low = (a & 0xffffffff) * b;
    const std::int64_t high = (a >> 32) * b + (low >> 32);
    return {static_cast<std::uint64_t>(high) << 32 | static_cast<std::uint32_t>(low),
            static_cast<std::uint64_t>(high >> 32)};
  }

  FUSECV_INLINE explicit operator double() const {
    const bool negative = high_ >> 63 != 0;
    const Int128 size = negative ? -*this : *this;
    const double value = static_cast<double>(size.high_) * 0x1p64 + static_cast<double>(size.low_);
    return negative ? -value : value;
  }

 private:
  FUSECV_INLINE Int128(std::uint64_t low, std::uint64_t high) : low_(low), high_(high) {}

  FUSECV_INLINE static std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
#if defined(__CUDA_ARCH__)
    return __umul64hi(a, b);
#else
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
#endif
  }

  std::uint64_t low_;
  std::uint64_t high_;
};

}  // namespace fusecv::detail
