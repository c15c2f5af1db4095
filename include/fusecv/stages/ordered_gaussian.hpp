// A Gaussian in float whose every rounding is OpenCV's, for adaptiveThreshold: there the last bit
// of a mean can flip a pixel. OpenCV filters rows first, and the separable filters columns first,
// so this takes two windows.
#pragma once

#include <fusecv/stages/filter_taps.hpp>

namespace fusecv::ops {

/// With more taps than this, a Gaussian of bytes does not fit a float, so its order matters.
inline constexpr int most_exact_gaussian_taps = 9;

template <class P, int Taps>
struct OrderedGaussian : WindowOp<P> {
  static constexpr const char* name = GaussianLabel::name;
  static constexpr int radius = Axis<Taps>::radius;

  OrderedGaussian() : WindowOp<P>(BORDER_REPLICATE) {
    const RealTaps taps = gaussian_taps(Taps, 0);
    for (int i = 0; i <= radius; ++i) from_centre[i] = static_cast<float>(taps[radius + i]);
  }

  Array<float, radius + 1> from_centre{};
};

/// Sums from left to right.
template <int Taps>
struct GaussianAcross : OrderedGaussian<Gray8, Taps> {
  using Output = Gray32f;
  static constexpr Form form = Form::dense;
  static constexpr int radius_x = Taps / 2;
  static constexpr int radius_y = 0;

  template <class At>
  FUSECV_INLINE float operator()(At at) const {
    float sum = 0;
    FUSECV_ALWAYS_UNROLL
    for (int dx = -radius_x; dx <= radius_x; ++dx)
      sum = add_product(sum, this->from_centre[dx < 0 ? -dx : dx], at(dx, 0));
    return sum;
  }
};

/// Sums from the centre outward, a pair of rows at a time.
template <int Taps>
struct GaussianDown : OrderedGaussian<Gray32f, Taps> {
  using Output = Gray8;
  using Column = float;
  static constexpr Form form = Form::separable;
  static constexpr int radius_x = 0;
  static constexpr int radius_y = Taps / 2;

  template <class At>
  FUSECV_INLINE float down(At at) const {
    float sum = detail::multiply(this->from_centre[0], at(0));
    FUSECV_ALWAYS_UNROLL
    for (int dy = 1; dy <= radius_y; ++dy)
      sum = add_product(sum, this->from_centre[dy], at(dy) + at(-dy));
    return sum;
  }

  template <class At>
  FUSECV_INLINE std::uint8_t across(At at) const {
    return saturate_cast<std::uint8_t>(at(0));
  }
};

}  // namespace fusecv::ops
