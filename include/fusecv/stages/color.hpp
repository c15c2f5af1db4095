// Colour conversions, in OpenCV's arithmetic.
#pragma once

#include <cfloat>
#include <fusecv/stages/op.hpp>

namespace fusecv::ops {

template <class P>
inline constexpr bool is_gray = P::channels == 1;

template <class P>
inline constexpr bool is_blue_first = P::color == Color::bgr || P::color == Color::bgra ||
                                      P::color == Color::bgrx || P::color == Color::demosaiced;

template <class P>
inline constexpr bool is_rgb_family = is_blue_first<P> || P::color == Color::rgb ||
                                      P::color == Color::rgba || P::color == Color::rgbx;

template <class P>
inline constexpr bool has_alpha = P::color == Color::bgra || P::color == Color::rgba;

template <class T>
inline constexpr T full_scale = std::is_integral_v<T> ? detail::highest<T> : T{1};

template <class V>
struct Primaries {
  V b, g, r;
};

template <class V, class P>
FUSECV_INLINE Primaries<V> primaries(const P& p) {
  if constexpr (is_gray<P>) {
    return {V(p[0]), V(p[0]), V(p[0])};
  } else if constexpr (is_blue_first<P>) {
    return {V(p[0]), V(p[1]), V(p[2])};
  } else {
    return {V(p[2]), V(p[1]), V(p[0])};
  }
}

/// An opaque pixel of format `To`.
template <class To, class V>
FUSECV_INLINE auto from_primaries(V b, V g, V r) {
  using T = typename To::Sample;
  typename To::template With<V> p;
  p[0] = is_blue_first<To> ? b : r;
  p[1] = g;
  p[2] = is_blue_first<To> ? r : b;
  if constexpr (To::channels == 4) p[3] = lanes::Constant<T>(full_scale<T>).template as<V>();
  return p;
}

/// Divides by 2^Bits, rounding half up.
template <int Bits>
FUSECV_INLINE int descale(int value) {
  return (value + (1 << (Bits - 1))) >> Bits;
}

FUSECV_INLINE float luma(Primaries<float> c) {
  using detail::multiply_add;
  return multiply_add(c.r, 0.299F, multiply_add(c.g, 0.587F, detail::multiply(c.b, 0.114F)));
}

struct ColorOp : PointOp {
  static constexpr const char* name = "cvtColor";
};

/// Grey or any RGB order, to any RGB order.
template <class To>
struct Reorder : ColorOp {
  static constexpr bool lanewise = true;

  template <class P>
  FUSECV_INLINE auto operator()(const P& p) const {
    const auto c = primaries<typename P::Sample>(p);
    auto result = from_primaries<To>(c.b, c.g, c.r);
    if constexpr (has_alpha<P> && has_alpha<To>) result[3] = p[3];
    return result;
  }
};

template <class To>
struct ToGray : ColorOp {
  template <class P>
  FUSECV_INLINE To operator()(const P& p) const {
    using T = typename To::Sample;
    if constexpr (std::is_integral_v<T>) {
      const auto c = primaries<int>(p);
      return {static_cast<T>(descale<15>(9798 * c.r + 19235 * c.g + 3735 * c.b))};
    } else {
      return {luma(primaries<float>(p))};
    }
  }
};

/// Hue is 0 to 179. OpenCV multiplies by rounded 12-bit reciprocals, which the table holds.
struct ToHsv8 : ColorOp {
  static constexpr int table_size = 512;

  /// S and H in fixed point, for a whole value and for a sixth of the circle.
  static constexpr int saturation_unit = 255 << 12, hue_unit = 30 << 12;

  FUSECV_INLINE static int saturation_scale(int value) {
    return reciprocal(saturation_unit, value);
  }
  FUSECV_INLINE static int hue_scale(int range) { return reciprocal(hue_unit, range); }

  FUSECV_INLINE int entry(int i) const {
    return i < 256 ? saturation_scale(i) : hue_scale(i - 256);
  }

  template <class Table, class P>
  FUSECV_INLINE Hsv8 operator()(Table table, const P& p) const {
    return convert<int>(
        p, [table](int value) { return table[value]; },
        [table](int range) { return table[256 + range]; });
  }

  /// `Signed` has 16 bits or more. The scales for 0 may be anything, since they multiply 0.
  template <class Signed, class P, class SaturationScale, class HueScale>
  FUSECV_INLINE static Hsv8 convert(const P& p, SaturationScale of_value, HueScale of_range) {
    const auto c = primaries<Signed>(p);
    const Signed value = lanes::max(lanes::max(c.b, c.g), c.r);
    const auto range = static_cast<Signed>(value - lanes::min(lanes::min(c.b, c.g), c.r));
    const auto not_red =
        static_cast<Signed>(value == c.g ? c.b - c.r + 2 * range : c.r - c.g + 4 * range);
    const auto angle = static_cast<Signed>(value == c.r ? c.g - c.b : not_red);
    const auto hue = static_cast<Signed>(descale<12>(angle * of_range(range)));
    return {static_cast<std::uint8_t>(hue < 0 ? hue + 180 : hue),
            static_cast<std::uint8_t>(descale<12>(range * of_value(value))),
            static_cast<std::uint8_t>(value)};
  }

 private:
  FUSECV_INLINE static int reciprocal(int scale, int divisor) {
    return divisor == 0 ? 0 : detail::divide_small(2 * scale + divisor, 2 * divisor);
  }
};

/// Hue is 0 to 360, saturation 0 to 1.
struct ToHsv32f : ColorOp {
  template <class P>
  FUSECV_INLINE Hsv32f operator()(const P& p) const {
    const auto c = primaries<float>(p);
    const float value = lanes::max(lanes::max(c.b, c.g), c.r);
    const float range = value - lanes::min(lanes::min(c.b, c.g), c.r);
    const auto by_greatest = [&](float red, float green, float blue) {
      return detail::choose(value == c.r, red, detail::choose(value == c.g, green, blue));
    };
    const float hue = detail::multiply_add(by_greatest(c.g - c.b, c.b - c.r, c.r - c.g),
                                           60 / (range + FLT_EPSILON), by_greatest(0, 120, 240));
    return {detail::choose(hue < 0, hue + 360, hue), range / (fabsf(value) + FLT_EPSILON), value};
  }
};

template <class To>
struct FromHsv : ColorOp {
  template <class P>
  FUSECV_INLINE To operator()(const P& p) const {
    using T = typename To::Sample;
    using detail::multiply;
    constexpr bool bytes = detail::is_byte<T>;
    float sector = 0;
    if constexpr (bytes) {
      sector = multiply(static_cast<float>(detail::choose<int>(p[0] >= 180, p[0] - 180, p[0])),
                        1 / 30.0F);
    } else {
      const float turns = multiply(p[0], 1 / 360.0F);
      sector = multiply(turns - detail::round_down(turns), 6);
    }
    const float value = p[2];
    const float chroma = multiply(value, multiply(p[1], bytes ? 1 / 255.0F : 1));
    // A primary is at `value` within one sector of its own hue, and falls by `chroma` over the
    // next. Red's own hue is at both ends, so it is measured from the opposite one.
    const auto primary = [&](float past) {
      const float sample = detail::multiply_add(-chroma, detail::clamp_to_unit(past), value);
      if constexpr (bytes) {
        return static_cast<T>(detail::round_small(sample));
      } else {
        return sample;
      }
    };
    return from_primaries<To>(primary(fabsf(sector - 4) - 1), primary(fabsf(sector - 2) - 1),
                              primary(2 - fabsf(sector - 3)));
  }
};

template <class To>
struct ToYCrCb : ColorOp {
  template <class P>
  FUSECV_INLINE To operator()(const P& p) const {
    using T = typename To::Sample;
    if constexpr (std::is_integral_v<T>) {
      constexpr int middle = (full_scale<T> + 1) / 2;
      const auto c = primaries<int>(p);
      const int y = descale<14>(4899 * c.r + 9617 * c.g + 1868 * c.b);
      return {static_cast<T>(y), saturate_cast<T>(descale<14>((c.r - y) * 11682) + middle),
              saturate_cast<T>(descale<14>((c.b - y) * 9241) + middle)};
    } else {
      const auto c = primaries<float>(p);
      const float y = luma(c);
      return {y, detail::multiply_add(c.r - y, 0.713F, 0.5F),
              detail::multiply_add(c.b - y, 0.564F, 0.5F)};
    }
  }
};

template <class To>
struct FromYCrCb : ColorOp {
  template <class P>
  FUSECV_INLINE To operator()(const P& p) const {
    using T = typename To::Sample;
    if constexpr (std::is_integral_v<T>) {
      constexpr int middle = (full_scale<T> + 1) / 2;
      const int cr = p[1] - middle;
      const int cb = p[2] - middle;
      return from_primaries<To>(saturate_cast<T>(p[0] + descale<14>(29049 * cb)),
                                saturate_cast<T>(p[0] + descale<14>(-5636 * cb - 11698 * cr)),
                                saturate_cast<T>(p[0] + descale<14>(22987 * cr)));
    } else {
      using detail::multiply_add;
      const float cr = p[1] - 0.5F;
      const float cb = p[2] - 0.5F;
      return from_primaries<To>(multiply_add(cb, 1.773F, p[0]),
                                multiply_add(cr, -0.714F, multiply_add(cb, -0.344F, p[0])),
                                multiply_add(cr, 1.403F, p[0]));
    }
  }
};

/// The op that converts `From` to `To`.
template <class From, class To>
auto color_conversion() {
  using T = typename To::Sample;
  static_assert(std::is_same_v<typename From::Sample, T>,
                "fusecv: cvtColor keeps the sample type; change it with convertTo.");
  static_assert(!std::is_same_v<T, std::int16_t>,
                "fusecv: cvtColor takes 8-bit, unsigned 16-bit or float pixels.");
  static_assert(
      (From::color != Color::hsv && To::color != Color::hsv) || !std::is_same_v<T, std::uint16_t>,
      "fusecv: HSV pixels are 8-bit or float.");
  static_assert(From::color != Color::demosaiced || is_rgb_family<To>,
                "fusecv: a Bayer input converts to BGR or RGB first.");
  if constexpr (is_rgb_family<To> && (is_rgb_family<From> || is_gray<From>)) {
    return Reorder<To>{};
  } else if constexpr (is_rgb_family<To> && From::color == Color::hsv) {
    return FromHsv<To>{};
  } else if constexpr (is_rgb_family<To> && From::color == Color::ycrcb) {
    return FromYCrCb<To>{};
  } else if constexpr (is_rgb_family<From> && To::color == Color::hsv) {
    return std::conditional_t<detail::is_byte<T>, ToHsv8, ToHsv32f>{};
  } else if constexpr (is_rgb_family<From> && To::color == Color::ycrcb) {
    return ToYCrCb<To>{};
  } else {
    static_assert(is_rgb_family<From> && is_gray<To>,
                  "fusecv: cvtColor converts from or to BGR or RGB; go through one of those.");
    return ToGray<To>{};
  }
}

}  // namespace fusecv::ops
