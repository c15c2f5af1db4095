// The taps of OpenCV's Gaussian, box and derivative filters.
#pragma once

#include <fusecv/stages/linear_filter.hpp>
#include <initializer_list>

namespace fusecv::ops {

struct GaussianLabel {
  static constexpr const char* name = "GaussianBlur";
  static constexpr bool has_zero_taps = false;
};
struct BoxLabel {
  static constexpr const char* name = "boxFilter";
  static constexpr bool has_zero_taps = false;
};
struct SeparableLabel {
  static constexpr const char* name = "sepFilter2D";
  static constexpr bool has_zero_taps = true;
};
struct SobelLabel {
  static constexpr const char* name = "Sobel";
  static constexpr bool has_zero_taps = true;
};
struct ScharrLabel {
  static constexpr const char* name = "Scharr";
  static constexpr bool has_zero_taps = true;
};

using RealTaps = Array<double, max_window_taps>;

/// `count` taps that sum to 1, as cv::getGaussianKernel gives them.
inline RealTaps gaussian_taps(int count, double sigma) {
  detail::require(count % 2 == 1, "a Gaussian's size must be odd, but is ", count);
  detail::require_finite(sigma, "a Gaussian's sigma");
  const int centre = count / 2;
  RealTaps taps{};
  if (sigma <= 0 && count <= 9) {
    constexpr int from_centre[5][5] = {
        {256}, {128, 64}, {96, 64, 16}, {72, 56, 28, 8}, {60, 51, 30, 13, 4}};
    for (int i = 0; i < count; ++i) taps[i] = from_centre[centre][std::abs(i - centre)] / 256.0;
    return taps;
  }
  const double deviation = sigma > 0 ? sigma : std::fma(count, 0.15, 0.35);
  double sum = 0;
  for (int i = 0; i < count; ++i) {
    const double distance = (i - centre) / deviation;
    taps[i] = std::exp(-0.5 * distance * distance);
    sum += taps[i];
  }
  for (int i = 0; i < count; ++i) taps[i] /= sum;
  return taps;
}

/// Whole taps that sum to `one`: each passes its rounding error inward, and the centre takes the
/// rest.
inline RealTaps fixed_point(RealTaps taps, int count, double one) {
  double error = 0;
  double rest = one;
  for (int i = 0; i < count / 2; ++i) {
    const double wanted = taps[i] * one + error;
    taps[i] = taps[count - 1 - i] = std::nearbyint(wanted);
    error = wanted - taps[i];
    rest -= 2 * taps[i];
  }
  taps[count / 2] = rest;
  return taps;
}

template <class Taps, class AnyAxis, class Values>
void set_taps(Taps& taps, const AnyAxis& axis, const Values& values) {
  for (int i = 0; i < axis.count; ++i) {
    taps[axis.first + i] =
        static_cast<typename Taps::value_type>(finite_float(values[i], "a filter tap"));
  }
}

template <class P, class X, class Y>
auto gaussian_filter(X x, Y y, double sigma_x, double sigma_y, const Border& border) {
  using T = typename P::Sample;
  using Rounding = std::conditional_t<
      detail::is_byte<T>, Gaussian8Rounding,
      std::conditional_t<std::is_same_v<T, std::uint16_t>, Gaussian16Rounding, FloatRounding<T>>>;
  SeparableFilter<GaussianLabel, P, X, Y, Rounding> filter(border, x, y, {});
  const auto fill = [&](auto& taps, const auto& axis, double sigma) {
    RealTaps values = gaussian_taps(axis.count, sigma);
    if constexpr (std::is_unsigned_v<T>) {
      values = fixed_point(values, axis.count, detail::highest<T> + 1.0);
    }
    if constexpr (detail::is_byte<T>) {
      if (values[axis.count / 2] == 256) {
        values[axis.count / 2] = 1;
        filter.rounding.drop_byte();
      }
    }
    set_taps(taps, axis, values);
  };
  fill(filter.taps_x, x, sigma_x);
  fill(filter.taps_y, y, sigma_y <= 0 ? sigma_x : sigma_y);
  return filter;
}

template <class P, class X, class Y, class Rounding>
auto box_filter(X x, Y y, Rounding rounding, const Border& border) {
  SeparableFilter<BoxLabel, P, X, Y, Rounding> filter(border, x, y, rounding);
  RealTaps ones{};
  for (double& tap : ones) tap = 1;
  set_taps(filter.taps_x, x, ones);
  set_taps(filter.taps_y, y, ones);
  return filter;
}

/// The window's sum times `scale`, as samples of type `Out`.
template <class P, class Out, class X, class Y>
auto scaled_box_filter(X x, Y y, double scale, const Border& border) {
  using T = typename P::Sample;
  static_assert(sizeof(T) != 2 || X::taps * Y::taps <= 1 << 15,
                "fusecv: a box on 16-bit pixels covers at most 32768 of them.");
  using Rounding =
      std::conditional_t<std::is_integral_v<T>, IntegerBoxRounding<Out>, FloatRounding<Out>>;
  return box_filter<P>(x, y, Rounding{static_cast<float>(scale)}, border);
}

template <class P, Sizing Mode, class X, class Y>
auto mean_filter(X x, Y y, const Border& border) {
  const int area = x.count * y.count;
  if constexpr (detail::is_byte<typename P::Sample>) {
    return box_filter<P>(x, y, Box8Rounding<X::taps * Y::taps, Mode>(area), border);
  } else {
    return scaled_box_filter<P, typename P::Sample>(x, y, 1.0 / area, border);
  }
}

template <class Label, class P, int Width, int Height, class Rounding>
auto separable_filter(const RealTaps& taps_x, const RealTaps& taps_y, Rounding rounding,
                      const Border& border) {
  SeparableFilter<Label, P, Axis<Width>, Axis<Height>, Rounding> filter(border, Axis<Width>(),
                                                                        Axis<Height>(), rounding);
  set_taps(filter.taps_x, filter.x, taps_x);
  set_taps(filter.taps_y, filter.y, taps_y);
  return filter;
}

template <class Out>
FloatRounding<Out> float_rounding(double scale, double delta) {
  return {finite_float(scale, "the filter's scale"), finite_float(delta, "the filter's delta")};
}

/// For an unscaled derivative. Up to five taps, one of bytes fits 16 signed bits.
template <class T, class Out, int Taps>
using DerivativeRounding =
    std::conditional_t<detail::is_byte<T> && std::is_same_v<Out, std::int16_t> && Taps <= 5,
                       NoRounding<Out>, FloatRounding<Out>>;

/// Sobel's taps along one axis: the coefficients of (z - 1)^order (z + 1)^rest. An aperture of 1
/// means three taps with no smoothing.
inline RealTaps sobel_taps(int aperture, int order) {
  if (aperture == 1 && order == 0) return {0, 1, 0};
  const int count = aperture == 1 ? 3 : aperture;
  detail::require(order >= 0 && order < count, "a Sobel of ", count,
                  " taps has no derivative of order ", order);
  RealTaps taps{1};
  for (int degree = 1; degree < count; ++degree) {
    const double sign = degree <= order ? -1 : 1;
    for (int i = degree; i > 0; --i) taps[i] = taps[i - 1] + sign * taps[i];
    taps[0] *= sign;
  }
  return taps;
}

inline RealTaps scharr_taps(int order) {
  return order == 0 ? RealTaps{3, 10, 3} : RealTaps{-1, 0, 1};
}

}  // namespace fusecv::ops
