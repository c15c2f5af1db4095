// Bitwise operations and masks. Float samples are treated as their bits, as in OpenCV.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv::ops {

/// An op on two images, or on an image and a number converted to `Number<Sample>`.
struct BitwiseOp : LanewiseOp {
  template <class T>
  using Number = T;
};

struct BitwiseAnd : BitwiseOp {
  static constexpr const char* name = "bitwise_and";

  template <class P>
  FUSECV_INLINE P operator()(const P& first, const P& second) const {
    return per_channel(first, second, [](auto a, auto b) { return lanes::bit_and(a, b); });
  }
};

struct BitwiseOr : BitwiseOp {
  static constexpr const char* name = "bitwise_or";

  template <class P>
  FUSECV_INLINE P operator()(const P& first, const P& second) const {
    return per_channel(first, second, [](auto a, auto b) { return lanes::bit_or(a, b); });
  }
};

struct BitwiseXor : BitwiseOp {
  static constexpr const char* name = "bitwise_xor";

  template <class P>
  FUSECV_INLINE P operator()(const P& first, const P& second) const {
    return per_channel(first, second, [](auto a, auto b) { return lanes::bit_xor(a, b); });
  }
};

struct BitwiseNot : LanewiseOp {
  static constexpr const char* name = "bitwise_not";

  template <class P>
  FUSECV_INLINE P operator()(const P& p) const {
    return per_channel(p, [](auto sample) { return lanes::bit_not(sample); });
  }
};

/// The first pixel where the mask is 255; where it is 0, the second pixel, or zero without one.
struct Select : LanewiseOp {
  static constexpr const char* name = "select";

  template <class Mask, class P>
  FUSECV_INLINE P operator()(const Mask& mask, const P& set, const P& clear = {}) const {
    const auto chosen = mask[0];
    return per_channel(set, clear, [chosen](auto a, auto b) { return lanes::blend(chosen, a, b); });
  }
};

/// Makes any mask one of 0 and 255.
struct Nonzero : LanewiseOp {
  static constexpr const char* name = "mask";

  template <class P>
  FUSECV_INLINE auto operator()(const P& p) const {
    return per_channel(p, [](auto sample) { return lanes::nonzero(sample); });
  }
};

}  // namespace fusecv::ops
