// Saturating arithmetic and conversions between sample types.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv::ops {

/// The same pixel everywhere.
template <class P>
struct Fill : PointOp {
  static constexpr const char* name = "constant";

  explicit Fill(const Scalar& numbers) {
    using T = typename P::Sample;
    // An int operand is held well inside its range, where adding a sample cannot overflow.
    constexpr double bound = std::is_same_v<T, int> ? 1e9 : std::numeric_limits<double>::infinity();
    for (int c = 0; c < P::channels; ++c) {
      const double number = detail::require_number(numbers[c], "a constant");
      value[c] = saturate_cast<T>(detail::smaller(detail::larger(number, -bound), bound));
    }
  }

  FUSECV_INLINE P operator()() const { return value; }

  P value{};
};

/// Applies `Rule::apply` to samples promoted to int or float, and saturates.
template <class Rule>
struct Saturating : LanewiseOp {
  /// What a number becomes when it is the other operand.
  template <class T>
  using Number = decltype(+T{});

  template <class A, class B>
  FUSECV_INLINE auto operator()(const A& first, const B& second) const {
    using T = std::conditional_t<sizeof(A) <= sizeof(B), typename A::Sample, typename B::Sample>;
    return per_channel(first, second, [](auto a, auto b) { return saturated<T>(a, b); });
  }

 private:
  template <class T, class A, class B>
  FUSECV_INLINE static auto saturated(A a, B b) {
#if defined(__CUDA_ARCH__)
    constexpr bool as_they_are = lanes::is_quad<A>;
#else  // promoting would halve the samples in a CPU's vector
    constexpr bool as_they_are =
        lanes::is_quad<A> || (std::is_unsigned_v<A> && std::is_same_v<A, B>);
#endif
    if constexpr (as_they_are) {
      return Rule::apply(a, b);
    } else {
      return saturate_cast<T>(Rule::apply(+a, +b));
    }
  }
};

struct Add : Saturating<Add> {
  static constexpr const char* name = "add";

  template <class Wide>
  FUSECV_INLINE static Wide apply(Wide a, Wide b) {
    return lanes::add(a, b);
  }
};

struct Subtract : Saturating<Subtract> {
  static constexpr const char* name = "subtract";

  template <class Wide>
  FUSECV_INLINE static Wide apply(Wide a, Wide b) {
    return lanes::subtract(a, b);
  }
};

struct AbsDiff : Saturating<AbsDiff> {
  static constexpr const char* name = "absdiff";

  template <class Wide>
  FUSECV_INLINE static Wide apply(Wide a, Wide b) {
    return lanes::distance(a, b);
  }
};

struct Min : Saturating<Min> {
  static constexpr const char* name = "min";

  template <class Wide>
  FUSECV_INLINE static Wide apply(Wide a, Wide b) {
    return lanes::min(a, b);
  }
};

struct Max : Saturating<Max> {
  static constexpr const char* name = "max";

  template <class Wide>
  FUSECV_INLINE static Wide apply(Wide a, Wide b) {
    return lanes::max(a, b);
  }
};

/// A float parameter, checked.
inline float finite_float(double value, const char* name) {
  return static_cast<float>(detail::require_finite(static_cast<float>(value), name));
}

/// Two images, with no scale.
struct Product : PointOp {
  static constexpr const char* name = "multiply";

  template <class P>
  FUSECV_INLINE P operator()(const P& first, const P& second) const {
    using T = typename P::Sample;
    return per_channel(first, second, [](T a, T b) {
      if constexpr (std::is_integral_v<T>) {
        return saturate_cast<T>(std::conditional_t<std::is_signed_v<T>, int, unsigned>{a} * b);
      } else {
        return detail::multiply(a, b);
      }
    });
  }
};

template <class T>
struct Multiply : PointOp {
  static constexpr const char* name = "multiply";
  template <class>
  using Number = float;

  explicit Multiply(double factor) : scale(finite_float(factor, "multiply's scale")) {}

  template <class A, class B>
  FUSECV_INLINE auto operator()(const A& first, const B& second) const {
    return per_channel(first, second, [this](float a, float b) {
      return saturate_cast<T>(detail::multiply(detail::multiply(scale, a), b));
    });
  }

  float scale;
};

struct AddWeighted : PointOp {
  static constexpr const char* name = "addWeighted";

  AddWeighted(double first_weight, double second_weight, double offset)
      : alpha(finite_float(first_weight, "addWeighted's alpha")),
        beta(finite_float(second_weight, "addWeighted's beta")),
        gamma(finite_float(offset, "addWeighted's gamma")) {}

  template <class P>
  FUSECV_INLINE P operator()(const P& first, const P& second) const {
    return per_channel(first, second, [this](float a, float b) {
      return saturate_cast<typename P::Sample>(
          detail::multiply_add(a, alpha, detail::multiply_add(b, beta, gamma)));
    });
  }

  float alpha, beta, gamma;
};

struct Magnitude : PointOp {
  static constexpr const char* name = "magnitude";

  template <class P>
  FUSECV_INLINE auto operator()(const P& first, const P& second) const {
    return per_channel(squared(first, second), [](float square) { return sqrtf(square); });
  }

  template <class P>
  FUSECV_INLINE static auto squared(const P& first, const P& second) {
    return per_channel(first, second, [](float x, float y) {
      return detail::multiply_add(x, x, detail::multiply(y, y));
    });
  }
};

enum class Sign { kept, dropped };

template <class To, Sign Signs>
struct Convert : PointOp {
  static constexpr const char* name = Signs == Sign::kept ? "convertTo" : "convertScaleAbs";

  Convert(double scale, double offset)
      : alpha(finite_float(scale, "alpha")), beta(finite_float(offset, "beta")) {}

  template <class P>
  FUSECV_INLINE auto operator()(const P& p) const {
    return per_channel(p, [this](float sample) {
      const float scaled = detail::multiply_add(sample, alpha, beta);
      return saturate_cast<To>(Signs == Sign::kept ? scaled : fabsf(scaled));
    });
  }

  float alpha, beta;
};

}  // namespace fusecv::ops
