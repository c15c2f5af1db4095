// Weighted sums over a window: Gaussian, box, separable and dense filters.
#pragma once

#include <fusecv/stages/arithmetic.hpp>
#include <fusecv/stages/axis.hpp>

namespace fusecv::ops {

// A rounding names the types in which a separable filter sums, and turns the sum into a sample.

template <class Out>
struct FloatRounding {
  using Tap = float;
  using Column = float;
  using Sum = float;
  using Result = Out;

  FUSECV_INLINE Out operator()(float sum) const {
    return saturate_cast<Out>(detail::multiply_add(sum, scale, delta));
  }

  float scale = 1;
  float delta = 0;
};

/// 8-bit samples and taps. The result is byte number `result_byte` of `scaled(sum + bias)`: the GPU
/// starts its sums at the bias and picks any byte for nothing.
template <class Rule>
struct ByteRounding {
  using Tap = std::uint8_t;
  using Column = std::uint16_t;
  using Sum = std::uint32_t;
  using Result = std::uint8_t;

  FUSECV_INLINE Result operator()(Sum sum) const {
    return static_cast<Result>(static_cast<const Rule&>(*this).scaled(sum + bias) >>
                               8 * result_byte);
  }

  Sum bias = 0;
  Sum result_byte = 0;
  /// As a constant it would become a shift, on the GPU's unit that the byte moves keep busy.
  Sum radix = 256;
};

/// OpenCV's 8-bit Gaussian: each axis's taps are 256ths.
struct Gaussian8Rounding : ByteRounding<Gaussian8Rounding> {
  Gaussian8Rounding() : ByteRounding{1U << 15, 2} {}

  FUSECV_INLINE Sum scaled(Sum sum) const { return sum; }

  /// A lone tap of 256 does not fit a byte. It is stored as 1, which moves the result a byte down.
  void drop_byte() { bias >>= 8, --result_byte; }
};

/// OpenCV's 16-bit Gaussian: each axis's taps are 65536ths.
struct Gaussian16Rounding {
  using Tap = std::uint32_t;
  using Column = std::uint32_t;
  using Sum = std::uint64_t;
  using Result = std::uint16_t;

  FUSECV_INLINE Result operator()(Sum sum) const {
    return static_cast<Result>((sum + (Sum{1} << 31)) >> 32);
  }
};

/// OpenCV's 8-bit mean. Up to 256 pixels it multiplies by a 23-bit reciprocal, which is not always
/// the rounded mean; above that it scales in float.
template <int MaxArea, Sizing Mode>
struct Box8Rounding : ByteRounding<Box8Rounding<MaxArea, Mode>> {
  static constexpr int integer_limit = 256;

  explicit Box8Rounding(int area) : scale(static_cast<float>(1.0 / area)), limit(256 * area - 1) {
    if (area > integer_limit) return;
    const auto divisor = static_cast<std::uint32_t>(area);
    const bool rounds_up = 2 * ((1U << 23) % divisor) >= divisor;
    reciprocal = 2 * ((1U << 23) / divisor + (rounds_up ? 1 : 0));
    this->result_byte = 3;
    if (area > 1) this->bias = divisor / 2 + (rounds_up ? 0 : 1);
  }

  FUSECV_INLINE std::uint32_t scaled(std::uint32_t sum) const {
    constexpr bool may_be_smaller = Mode == Sizing::bounded;
    if (MaxArea > integer_limit && (!may_be_smaller || reciprocal == 0)) {
      const auto real = static_cast<float>(static_cast<int>(sum));
      return static_cast<std::uint32_t>(detail::round_small(detail::multiply(real, scale)));
    }
    // A box of two pixels, or one that is not normalised, can pass 255.
    return (MaxArea == 2 || may_be_smaller ? lanes::min(sum, limit) : sum) * reciprocal;
  }

  float scale;
  std::uint32_t limit;
  std::uint32_t reciprocal = 0;  ///< Doubled, to put the mean in the top byte
};

/// Whole taps whose sums are known to fit the output.
template <class Out>
struct NoRounding {
  using Tap = std::int32_t;
  using Column = std::int32_t;
  using Sum = std::int32_t;
  using Result = Out;

  FUSECV_INLINE Out operator()(Sum sum) const { return static_cast<Out>(sum); }

  int unused = 0;  ///< An empty member would leave padding in its op
};

/// The sum or mean of integer samples.
template <class Out>
struct IntegerBoxRounding {
  using Tap = std::int32_t;
  using Column = std::int32_t;
  using Sum = std::int32_t;
  using Result = Out;

  FUSECV_INLINE Out operator()(Sum sum) const {
    return saturate_cast<Out>(detail::multiply(static_cast<float>(sum), scale));
  }

  float scale;
};

/// `SkipsZeros` keeps a NaN or an infinity under a tap of zero out of the sum.
template <bool SkipsZeros, class Sum, class Tap, class Value>
FUSECV_INLINE Sum add_tap(Sum sum, Tap tap, Value value) {
  if constexpr (SkipsZeros) {
    return detail::multiply_add_unless_zero(tap, value, sum);
  } else {
    return add_product(sum, tap, value);
  }
}

/// `Label` has the stage's `name`, and whether it `has_zero_taps`.
template <class Label, class P, class X, class Y, class Rounding>
struct SeparableFilter : WindowOp<P> {
  using Tap = typename Rounding::Tap;
  using Column = typename Rounding::Column;
  using Output = typename P::template With<typename Rounding::Result>;
  static constexpr const char* name = Label::name;
  static constexpr Form form = Form::separable;
  static constexpr bool byte_taps = detail::is_byte<Tap>;
  static constexpr bool skips_zeros =
      Label::has_zero_taps && std::is_floating_point_v<typename P::Sample>;
  static constexpr int radius_x = X::radius;
  static constexpr int radius_y = Y::radius;

  /// Every tap starts at zero.
  SeparableFilter(const Border& border, X horizontal, Y vertical, Rounding finish)
      : WindowOp<P>(border), x(horizontal), y(vertical), rounding(finish) {}

  template <class At>
  FUSECV_INLINE Column down(At at) const {
    return y.fold(Column{}, [&](Column sum, int tap) {
      return add_tap<skips_zeros>(sum, taps_y[tap], at(tap - radius_y));
    });
  }

  template <class At>
  FUSECV_INLINE auto across(At at) const {
    using Sum = typename Rounding::Sum;
    return rounding(x.fold(Sum{}, [&](Sum sum, int tap) {
      return add_tap<skips_zeros>(sum, taps_x[tap], at(tap - radius_x));
    }));
  }

  X x;
  Y y;
  Array<Tap, detail::round_up(X::taps, 4)> taps_x{};
  Array<Tap, detail::round_up(Y::taps, 4)> taps_y{};
  Rounding rounding;
};

/// A correlation with any kernel, as cv::filter2D.
template <class P, class Out, int Width, int Height>
struct DenseFilter : WindowOp<P> {
  static_assert(Width >= 1 && Height >= 1 && Width * Height <= 29 * 29,
                "fusecv: a filter2D kernel has 1 to 841 taps; use sepFilter2D for larger ones.");
  using Output = typename P::template With<Out>;
  static constexpr const char* name = "filter2D";
  static constexpr Form form = Form::dense;
  static constexpr bool skips_zeros = std::is_floating_point_v<typename P::Sample>;
  static constexpr int radius_x = Axis<Width>::radius;
  static constexpr int radius_y = Axis<Height>::radius;

  DenseFilter(const float* kernel, double offset, const Border& border)
      : WindowOp<P>(border), delta(finite_float(offset, "filter2D's delta")) {
    for (int i = 0; i < taps.size; ++i) taps[i] = finite_float(kernel[i], "a filter2D tap");
  }

  template <class At>
  FUSECV_INLINE Out operator()(At at) const {
    return weigh<skips_zeros>(at);
  }

  template <bool SkipsZeros, class At>
  FUSECV_INLINE Out weigh(At at) const {
    float sum = delta;
    FUSECV_ALWAYS_UNROLL
    for (int row = 0; row < Height; ++row) {
      FUSECV_ALWAYS_UNROLL
      for (int column = 0; column < Width; ++column) {
        sum = add_tap<SkipsZeros>(sum, taps[row * Width + column],
                                  at(column - radius_x, row - radius_y));
      }
    }
    return saturate_cast<Out>(sum);
  }

  Array<float, Width * Height> taps{};
  float delta;
};

}  // namespace fusecv::ops
