// The linear and median filters, under OpenCV's names. Sizes are template arguments; the overloads
// that take a Size lower them at run time.
#pragma once

#include <fusecv/graph/dsl/points.hpp>
#include <fusecv/stages/filter_taps.hpp>
#include <fusecv/stages/median.hpp>
#include <fusecv/stages/ordered_gaussian.hpp>

namespace fusecv {

enum AdaptiveMethod : int { ADAPTIVE_THRESH_MEAN_C = 0, ADAPTIVE_THRESH_GAUSSIAN_C = 1 };

namespace detail {

/// A Size that braces alone cannot make, so `{...}` always means a border or a kernel.
template <class T>
using IfSize = std::enable_if_t<std::is_same_v<T, Size>, int>;

template <int Width, int Height, ops::Sizing Mode>
auto gaussian_stage(Size size, double sigma_x, double sigma_y, const Border& border) {
  static_assert(Width % 2 == 1 && Height % 2 == 1, "fusecv: a Gaussian's size must be odd.");
  return stage([=](auto source) {
    return make_node(ops::gaussian_filter<PixelOf<decltype(source)>>(
                         ops::Axis<Width, Mode>(size.width), ops::Axis<Height, Mode>(size.height),
                         sigma_x, sigma_y, border),
                     source);
  });
}

template <int Width, int Height, ops::Sizing Mode>
auto mean_stage(Size size, const Border& border) {
  return stage([=](auto source) {
    return make_node(
        ops::mean_filter<PixelOf<decltype(source)>, Mode>(
            ops::Axis<Width, Mode>(size.width), ops::Axis<Height, Mode>(size.height), border),
        source);
  });
}

template <class Label, class To, int Width, int Height>
auto float_filter_stage(const ops::RealTaps& x, const ops::RealTaps& y, double scale, double delta,
                        const Border& border) {
  return stage([=](auto source) {
    using E = decltype(source);
    return make_node(ops::separable_filter<Label, PixelOf<E>, Width, Height>(
                         x, y, ops::float_rounding<TargetSample<To, E>>(scale, delta), border),
                     source);
  });
}

/// A derivative as it is, with the default border.
template <class Label, class To, int Taps>
auto derivative_stage(const ops::RealTaps& x, const ops::RealTaps& y) {
  return stage([=](auto source) {
    using E = decltype(source);
    using Rounding = ops::DerivativeRounding<SampleOf<E>, TargetSample<To, E>, Taps>;
    return make_node(ops::separable_filter<Label, PixelOf<E>, Taps, Taps>(x, y, Rounding{}, {}),
                     source);
  });
}

template <class Label, class To, int Taps>
auto derivative_stage(const ops::RealTaps& x, const ops::RealTaps& y, double scale,
                      double delta = 0, const Border& border = {}) {
  return float_filter_stage<Label, To, Taps, Taps>(x, y, scale, delta, border);
}

template <int Count, class Values>
Array<float, Count> read_taps(const Values& values, const char* what) {
  const auto length = std::distance(std::begin(values), std::end(values));
  require(length == Count, what, " has ", length, " taps, but the stage was declared with ", Count);
  Array<float, Count> taps{};
  int i = 0;
  for (const auto& value : values) taps[i++] = static_cast<float>(value);
  return taps;
}

template <int Width, int Height, class Values>
Array<float, Width * Height> read_kernel(const Values& values) {
  if constexpr (std::rank_v<Values> == 2) {
    static_assert(std::extent_v<Values, 0> == Height && std::extent_v<Values, 1> == Width,
                  "fusecv: a filter2D kernel in rows is an array [Height][Width].");
    Array<float, Width * Height> taps{};
    for (int i = 0; i < taps.size; ++i) taps[i] = static_cast<float>(values[i / Width][i % Width]);
    return taps;
  } else {
    return read_taps<Width * Height>(values, "the kernel");
  }
}

}  // namespace detail

/// A sigma of 0 follows from the size; a sigmaY of 0 is sigmaX.
template <int Width, int Height = Width>
auto GaussianBlur(double sigmaX = 0, double sigmaY = 0, const Border& border = {}) {
  return detail::gaussian_stage<Width, Height, ops::Sizing::fixed>({Width, Height}, sigmaX, sigmaY,
                                                                   border);
}

template <int Width, int Height = Width>
auto GaussianBlur(Size size, double sigmaX = 0, double sigmaY = 0, const Border& border = {}) {
  return detail::gaussian_stage<Width, Height, ops::Sizing::bounded>(size, sigmaX, sigmaY, border);
}

template <int Width, int Height = Width>
auto blur(const Border& border = {}) {
  return detail::mean_stage<Width, Height, ops::Sizing::fixed>({Width, Height}, border);
}

template <int Width, int Height = Width, class AnySize, detail::IfSize<AnySize> = 0>
auto blur(AnySize size, const Border& border = {}) {
  return detail::mean_stage<Width, Height, ops::Sizing::bounded>(size, border);
}

/// The window's mean, as blur.
template <int Width, int Height = Width>
auto boxFilter(const Border& border = {}) {
  return blur<Width, Height>(border);
}

/// The window's mean or sum, as samples of type `To`.
template <class To, int Width, int Height = Width>
auto boxFilter(bool normalize = true, const Border& border = {}) {
  return stage([=](auto source) {
    using E = decltype(source);
    using Out = detail::TargetSample<To, E>;
    const ops::Axis<Width> x;
    const ops::Axis<Height> y;
    if constexpr (detail::is_byte<detail::SampleOf<E>> && detail::is_byte<Out>) {
      const ops::Box8Rounding<Width * Height, ops::Sizing::bounded> rounding(
          normalize ? Width * Height : 1);
      return detail::make_node(ops::box_filter<detail::PixelOf<E>>(x, y, rounding, border), source);
    } else {
      const double scale = normalize ? 1.0 / (Width * Height) : 1;
      return detail::make_node(ops::scaled_box_filter<detail::PixelOf<E>, Out>(x, y, scale, border),
                               source);
    }
  });
}

/// The kernels are braced lists or containers of Width and Height numbers.
template <class To, int Width, int Height = Width, class X = std::initializer_list<double>,
          class Y = std::initializer_list<double>>
auto sepFilter2D(const X& kernelX, const Y& kernelY, double delta = 0, const Border& border = {}) {
  const auto widen = [](const auto& taps) {
    ops::RealTaps wide{};
    for (int i = 0; i < taps.size; ++i) wide[i] = taps[i];
    return wide;
  };
  return detail::float_filter_stage<ops::SeparableLabel, To, ops::Axis<Width>::taps,
                                    ops::Axis<Height>::taps>(
      widen(detail::read_taps<Width>(kernelX, "kernelX")),
      widen(detail::read_taps<Height>(kernelY, "kernelY")), 1, delta, border);
}

/// Keeps the sample type.
template <int Width, int Height = Width, class X = std::initializer_list<double>,
          class Y = std::initializer_list<double>>
auto sepFilter2D(const X& kernelX, const Y& kernelY, double delta = 0, const Border& border = {}) {
  return sepFilter2D<void, Width, Height>(kernelX, kernelY, delta, border);
}

/// The kernel is an array [Height][Width], or a braced list or container of its numbers, row by
/// row.
template <class To, int Width, int Height = Width, class Kernel = std::initializer_list<double>>
auto filter2D(const Kernel& kernel, double delta = 0, const Border& border = {}) {
  const auto taps = detail::read_kernel<Width, Height>(kernel);
  return stage([=](auto source) {
    using E = decltype(source);
    using Op = ops::DenseFilter<detail::PixelOf<E>, detail::TargetSample<To, E>, Width, Height>;
    return detail::make_node(Op(taps.begin(), delta, border), source);
  });
}

/// Keeps the sample type.
template <int Width, int Height = Width, class Kernel = std::initializer_list<double>>
auto filter2D(const Kernel& kernel, double delta = 0, const Border& border = {}) {
  return filter2D<void, Width, Height>(kernel, delta, border);
}

/// `To` is OpenCV's ddepth, as a sample or pixel type. The options are OpenCV's: scale, delta,
/// border.
template <class To, int Aperture = 3, class... Options>
auto Sobel(int dx, int dy, const Options&... options) {
  static_assert(Aperture % 2 == 1 && Aperture >= 1 && Aperture <= 31,
                "fusecv: a Sobel's size is odd, from 1 to 31.");
  detail::require(dx != 0 || dy != 0, "Sobel needs dx or dy above 0");
  constexpr int taps = Aperture == 1 ? 3 : Aperture;
  return detail::derivative_stage<ops::SobelLabel, To, taps>(
      ops::sobel_taps(Aperture, dx), ops::sobel_taps(Aperture, dy), options...);
}

/// As Sobel.
template <class To, class... Options>
auto Scharr(int dx, int dy, const Options&... options) {
  detail::require((dx == 1 && dy == 0) || (dx == 0 && dy == 1),
                  "Scharr takes (dx, dy) of (1,0) or (0,1), not ", Point{dx, dy});
  return detail::derivative_stage<ops::ScharrLabel, To, 3>(ops::scharr_taps(dx),
                                                           ops::scharr_taps(dy), options...);
}

template <int Side>
auto medianBlur() {
  return stage([](auto source) {
    return detail::make_node(ops::Median<detail::PixelOf<decltype(source)>, Side>(), source);
  });
}

/// The method is a template argument because it selects the filter.
template <int BlockSize, AdaptiveMethod Method = ADAPTIVE_THRESH_MEAN_C>
auto adaptiveThreshold(double maxValue, ThresholdType type, double C) {
  static_assert(BlockSize % 2 == 1 && BlockSize > 1,
                "fusecv: adaptiveThreshold's block size is odd and at least 3.");
  const ops::AboveMean op(maxValue, type, C);
  return stage([op](auto source) {
    static_assert(std::is_same_v<detail::PixelOf<decltype(source)>, Gray8>,
                  "fusecv: adaptiveThreshold takes Gray8.");
    if constexpr (Method == ADAPTIVE_THRESH_MEAN_C) {
      return detail::make_node(op, source, source | blur<BlockSize>(BORDER_REPLICATE));
    } else if constexpr (BlockSize > ops::most_exact_gaussian_taps) {
      const auto rows = detail::make_node(ops::GaussianAcross<BlockSize>{}, source);
      return detail::make_node(op, source, detail::make_node(ops::GaussianDown<BlockSize>{}, rows));
    } else {  // OpenCV blurs in float here, not with its 8-bit Gaussian
      const ops::RealTaps taps = ops::gaussian_taps(BlockSize, 0);
      const auto mean = detail::float_filter_stage<ops::GaussianLabel, void, BlockSize, BlockSize>(
          taps, taps, 1, 0, BORDER_REPLICATE);
      return detail::make_node(op, source, source | mean);
    }
  });
}

}  // namespace fusecv
