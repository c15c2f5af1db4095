// Scaling pixels into a network's input.
#pragma once

#include <fusecv/core/half.hpp>
#include <fusecv/stages/arithmetic.hpp>

namespace fusecv::ops {

/// (sample * scale - mean) / deviation, as one multiplication and addition per channel.
template <class Element, int Channels>
struct Normalize : PointOp {
  static_assert(std::is_same_v<Element, float> || std::is_same_v<Element, Half>,
                "fusecv: a tensor's elements are float or fc::Half.");
  static constexpr const char* name = "toTensor";

  Normalize(double scale, const Scalar& mean, const Scalar& deviation) {
    for (int c = 0; c < Channels; ++c) {
      detail::require(deviation[c] != 0, "toTensor's deviation for channel ", c, " is zero");
      gain[c] = finite_float(scale / deviation[c], "toTensor's scale over its deviation");
      offset[c] = finite_float(-mean[c] / deviation[c], "toTensor's mean");
    }
  }

  template <class P>
  FUSECV_INLINE Pixel<Element, Channels> operator()(const P& p) const {
    Pixel<Element, Channels> result;
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < Channels; ++c) {
      const float value = detail::multiply_add(p[c], gain[c], offset[c]);
      if constexpr (std::is_same_v<Element, Half>) {
        result[c] = Half::from(value);
      } else {
        result[c] = value;
      }
    }
    return result;
  }

  Array<float, Channels> gain{};
  Array<float, Channels> offset{};
};

}  // namespace fusecv::ops
