// Tests of samples: inRange, compare and threshold.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv {

enum CmpType : int { CMP_EQ = 0, CMP_GT = 1, CMP_GE = 2, CMP_LT = 3, CMP_LE = 4, CMP_NE = 5 };

enum ThresholdType : int {
  THRESH_BINARY = 0,
  THRESH_BINARY_INV = 1,
  THRESH_TRUNC = 2,
  THRESH_TOZERO = 3,
  THRESH_TOZERO_INV = 4,
};

namespace ops {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The samples from `low` to `high`, both included.
template <class T>
struct Interval {
  lanes::Constant<T> low = T{1};
  lanes::Constant<T> high = T{0};

  Interval() = default;

  /// For an integer T the bounds are whole numbers, perhaps outside T's range.
  Interval(double from, double to) {
    const bool outside = from > detail::highest<T> || to < detail::lowest<T>;
    if (from > to || (std::is_integral_v<T> && outside)) return;
    low = saturate_cast<T>(from);
    high = saturate_cast<T>(to);
  }

  template <class V>
  FUSECV_INLINE lanes::Mask<V> contains(V value) const {
    return lanes::bit_and(lanes::greater_equal(value, low.template as<V>()),
                          lanes::greater_equal(high.template as<V>(), value));
  }

  /// The nearest sample value, ignoring T's range, as OpenCV converts a bound.
  static double nearest(double bound) {
    return std::is_integral_v<T> ? std::nearbyint(bound) : static_cast<float>(bound);
  }

  /// The sample value after `sample` in the direction of `sign`.
  static double next(double sample, float sign) {
    if constexpr (std::is_integral_v<T>) {
      return sample + sign;
    } else {
      return std::nextafter(static_cast<float>(sample), sign * static_cast<float>(infinity));
    }
  }
};

template <class P>
struct InRange : LanewiseOp {
  static constexpr const char* name = "inRange";
  static constexpr bool gives_mask = true;
  using Bounds = Interval<typename P::Sample>;

  InRange(const Scalar& lower, const Scalar& upper) {
    for (int c = 0; c < P::channels; ++c) {
      const double from = Bounds::nearest(detail::require_number(lower[c], "a lower bound"));
      const double to = Bounds::nearest(detail::require_number(upper[c], "an upper bound"));
      const bool wraps = P::color == Color::hsv && c == 0 && from > to;
      bounds[c] = wraps ? Bounds(Bounds::next(to, 1), Bounds::next(from, -1)) : Bounds(from, to);
      if (wraps) hue_wraps = true;
    }
  }

  template <class Lanes>
  FUSECV_INLINE auto operator()(const Lanes& p) const {
    using Mask = lanes::Mask<typename Lanes::Sample>;
    Mask inside = bounds[0].contains(p[0]);
    if constexpr (P::color == Color::hsv) inside = lanes::bit_xor(inside, hue_wraps.as<Mask>());
    FUSECV_ALWAYS_UNROLL
    for (int c = 1; c < P::channels; ++c) inside = lanes::bit_and(inside, bounds[c].contains(p[c]));
    return Pixel<Mask, 1>{inside};
  }

  Array<Bounds, P::channels> bounds;
  lanes::Flag hue_wraps = false;  ///< If set, bounds[0] holds the hues to reject.
};

inline void require_known(CmpType type) {
  detail::require(type >= CMP_EQ && type <= CMP_NE, "unknown comparison ", static_cast<int>(type));
}

/// Compares each channel with a number.
template <class P>
struct CompareToScalar : LanewiseOp {
  static constexpr const char* name = "compare";
  static constexpr bool gives_mask = true;
  using Bounds = Interval<typename P::Sample>;

  CompareToScalar(const Scalar& numbers, CmpType type) : invert(type == CMP_NE) {
    require_known(type);
    for (int c = 0; c < P::channels; ++c) {
      const double number = detail::require_number(numbers[c], "the number to compare with");
      constexpr bool whole = std::is_integral_v<typename P::Sample>;
      const double below = whole ? std::floor(number) : Bounds::nearest(number);
      const double above = whole ? std::ceil(number) : below;
      if (type == CMP_EQ || type == CMP_NE) bounds[c] = {above, below};
      if (type == CMP_GE) bounds[c] = {above, infinity};
      if (type == CMP_LE) bounds[c] = {-infinity, below};
      if (type == CMP_GT && number < infinity) bounds[c] = {Bounds::next(below, 1), infinity};
      if (type == CMP_LT && number > -infinity) bounds[c] = {-infinity, Bounds::next(above, -1)};
    }
  }

  template <class Lanes>
  FUSECV_INLINE auto operator()(const Lanes& p) const {
    using Mask = lanes::Mask<typename Lanes::Sample>;
    typename Lanes::template With<Mask> result;
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < P::channels; ++c) {
      result[c] = lanes::bit_xor(bounds[c].contains(p[c]), invert.as<Mask>());
    }
    return result;
  }

  Array<Bounds, P::channels> bounds;
  lanes::Flag invert;
};

/// Every comparison is made of a >= b and a <= b. With a NaN, both are false.
struct Compare : LanewiseOp {
  static constexpr const char* name = "compare";
  static constexpr bool gives_mask = true;

  /// What a comparison asks of one of those two.
  struct Demand {
    lanes::Flag is_false, is_anything;

    template <class Mask>
    FUSECV_INLINE Mask met_by(Mask truth) const {
      return lanes::bit_or(lanes::bit_xor(truth, is_false.as<Mask>()), is_anything.as<Mask>());
    }
  };

  explicit Compare(CmpType type)
      : at_least{type == CMP_LT, type == CMP_LE},
        at_most{type == CMP_GT, type == CMP_GE},
        invert(type == CMP_NE) {
    require_known(type);
  }

  template <class P>
  FUSECV_INLINE auto operator()(const P& first, const P& second) const {
    return per_channel(first, second, [this](auto a, auto b) {
      return lanes::bit_xor(lanes::bit_and(at_least.met_by(lanes::greater_equal(a, b)),
                                           at_most.met_by(lanes::greater_equal(b, a))),
                            invert.as<lanes::Mask<decltype(a)>>());
    });
  }

  Demand at_least, at_most;
  lanes::Flag invert;
};

/// Each side of the threshold gives `(sample & keep) | fill`, which covers all five types.
template <class T>
struct Threshold : LanewiseOp {
  static constexpr const char* name = "threshold";

  Threshold(double thresh, double maxval, ThresholdType type) {
    detail::require(type >= THRESH_BINARY && type <= THRESH_TOZERO_INV, "unknown threshold type ",
                    static_cast<int>(type));
    detail::require_number(thresh, "the threshold");
    const T fill = saturate_cast<T>(detail::require_number(maxval, "the threshold's maxval"));
    const T cut = saturate_cast<T>(std::is_integral_v<T> ? std::floor(thresh) : thresh);
    const T all = lanes::bit_not(T{});
    limit = cut;
    keep_above = type == THRESH_TOZERO ? all : T{};
    fill_above = type == THRESH_BINARY ? fill : type == THRESH_TRUNC ? cut : T{};
    keep_below = type == THRESH_TRUNC || type == THRESH_TOZERO_INV ? all : T{};
    fill_below = type == THRESH_BINARY_INV ? fill : T{};
    nan_is_above = type == THRESH_BINARY_INV || type == THRESH_TOZERO_INV;
    if (std::is_integral_v<T> && thresh < detail::lowest<T>) {
      if (type == THRESH_TRUNC) fill_above = T{};  // as OpenCV, even for signed samples
      keep_below = keep_above;
      fill_below = fill_above;
    }
  }

  template <class P>
  FUSECV_INLINE P operator()(const P& p) const {
    using V = typename P::Sample;
    return per_channel(p, [this](V sample) {
      const auto side = [sample](lanes::Constant<T> keep, lanes::Constant<T> fill) {
        return lanes::bit_or(lanes::bit_and(sample, keep.template as<V>()), fill.template as<V>());
      };
      const V cut = limit.template as<V>();
      const V if_above = side(keep_above, fill_above);
      const V if_below = side(keep_below, fill_below);
      if constexpr (std::is_floating_point_v<V>) {
        const unsigned unordered = detail::nan_bit(sample) & nan_is_above.as<unsigned>();
        return detail::choose(((sample > cut ? 1U : 0U) | unordered) != 0, if_above, if_below);
      } else {
        return lanes::blend(lanes::greater(sample, cut), if_above, if_below);
      }
    });
  }

  lanes::Constant<T> limit{}, keep_above{}, fill_above{}, keep_below{}, fill_below{};
  lanes::Flag nan_is_above{};
};

/// An 8-bit threshold for a sink that only asks which samples are not zero. With every type of
/// threshold, those are one interval of the input.
struct SurvivesThreshold : LanewiseOp {
  static constexpr const char* name = "threshold";

  explicit SurvivesThreshold(const Threshold<std::uint8_t>& op) {
    const auto is_set = [](lanes::Constant<std::uint8_t> bits) {
      return bits.as<std::uint8_t>() != 0;
    };
    const int limit = op.limit.as<std::uint8_t>();
    const int first = is_set(op.fill_below) ? 0 : is_set(op.keep_below) ? 1 : limit + 1;
    const int last = is_set(op.fill_above) || is_set(op.keep_above) ? 255 : limit;
    if (first > last) return;
    low = static_cast<std::uint8_t>(first);
    high = static_cast<std::uint8_t>(last);
  }

  template <class P>
  FUSECV_INLINE P operator()(const P& p) const {
    using V = typename P::Sample;
    return per_channel(p, [this](V sample) {
      return lanes::top_bit_if_within(sample, low.as<V>(), high.as<V>());
    });
  }

  lanes::Constant<std::uint8_t> low{1}, high{0};
};

/// The last step of adaptiveThreshold: a sample against its neighbourhood's mean.
struct AboveMean : PointOp {
  static constexpr const char* name = "adaptiveThreshold";

  AboveMean(double max_value, ThresholdType type, double offset) {
    detail::require(type == THRESH_BINARY || type == THRESH_BINARY_INV,
                    "adaptiveThreshold takes THRESH_BINARY or THRESH_BINARY_INV, not type ",
                    static_cast<int>(type));
    detail::require_number(offset, "adaptiveThreshold's C");
    const bool binary = type == THRESH_BINARY;
    margin = saturate_cast<std::int16_t>(binary ? -std::ceil(offset) : -std::floor(offset));
    (binary ? above : below) =
        saturate_cast<std::uint8_t>(detail::require_number(max_value, "maxValue"));
  }

  FUSECV_INLINE Gray8 operator()(Gray8 sample, Gray8 mean) const {
    return {static_cast<std::uint8_t>(sample[0] - mean[0] > margin ? above : below)};
  }

  int margin = 0, above = 0, below = 0;
};

}  // namespace ops
}  // namespace fusecv
