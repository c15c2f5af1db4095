// Pixel types. The colour space is part of the type, so HSV cannot reach a stage that needs BGR.
#pragma once

#include <cstdint>
#include <fusecv/core/config.hpp>
#include <type_traits>

namespace fusecv {

/// What the channels mean. `plain` is grey for one channel, and unnamed channels for more.
/// `yuv` and `demosaiced` are what camera formats give, and go to cvtColor.
enum class Color { plain, bgr, rgb, bgra, rgba, bgrx, rgbx, hsv, ycrcb, yuv, demosaiced };

template <class T, int Channels, Color Space = Color::plain>
struct Pixel {
  static_assert(Channels >= 1 && Channels <= 4, "fusecv: a pixel has 1 to 4 channels.");

  using Sample = T;
  static constexpr int channels = Channels;
  static constexpr Color color = Space;

  /// The same channels with another sample type.
  template <class Other>
  using With = Pixel<Other, Channels, Space>;

  T samples[Channels];

  FUSECV_INLINE constexpr T& operator[](int channel) { return samples[channel]; }
  FUSECV_INLINE constexpr const T& operator[](int channel) const { return samples[channel]; }

  FUSECV_INLINE friend constexpr bool operator==(const Pixel& a, const Pixel& b) {
    bool equal = true;
    for (int c = 0; c < Channels; ++c) equal = equal && a[c] == b[c];
    return equal;
  }
  FUSECV_INLINE friend constexpr bool operator!=(const Pixel& a, const Pixel& b) {
    return !(a == b);
  }
};

using Gray8 = Pixel<std::uint8_t, 1>;
using Bgr8 = Pixel<std::uint8_t, 3, Color::bgr>;
using Rgb8 = Pixel<std::uint8_t, 3, Color::rgb>;
using Bgra8 = Pixel<std::uint8_t, 4, Color::bgra>;
using Rgba8 = Pixel<std::uint8_t, 4, Color::rgba>;
using Bgrx8 = Pixel<std::uint8_t, 4, Color::bgrx>;
using Rgbx8 = Pixel<std::uint8_t, 4, Color::rgbx>;
using Hsv8 = Pixel<std::uint8_t, 3, Color::hsv>;
using YCrCb8 = Pixel<std::uint8_t, 3, Color::ycrcb>;

using Gray16 = Gray8::With<std::uint16_t>;
using Bgr16 = Bgr8::With<std::uint16_t>;
using Rgb16 = Rgb8::With<std::uint16_t>;
using Bgra16 = Bgra8::With<std::uint16_t>;
using Rgba16 = Rgba8::With<std::uint16_t>;
using YCrCb16 = YCrCb8::With<std::uint16_t>;

using Gray32f = Gray8::With<float>;
using Bgr32f = Bgr8::With<float>;
using Rgb32f = Rgb8::With<float>;
using Bgra32f = Bgra8::With<float>;
using Rgba32f = Rgba8::With<float>;
using Hsv32f = Hsv8::With<float>;
using YCrCb32f = YCrCb8::With<float>;

using Gray16s = Gray8::With<std::int16_t>;
using Gray32s = Gray8::With<std::int32_t>;
using Gray64f = Gray8::With<double>;

template <class T>
inline constexpr bool is_pixel = false;
template <class T, int Channels, Color Space>
inline constexpr bool is_pixel<Pixel<T, Channels, Space>> = true;

/// The channels that carry colour: all but alpha and padding.
template <class P>
inline constexpr int color_channels = P::color == Color::plain ? P::channels : 3;

/// Applies `function` to each sample.
template <class P, class Function>
FUSECV_INLINE auto per_channel(const P& pixel, Function function) {
  typename P::template With<decltype(function(pixel[0]))> result;
  FUSECV_ALWAYS_UNROLL
  for (int c = 0; c < P::channels; ++c) result[c] = function(pixel[c]);
  return result;
}

/// Applies `function` to each pair of samples.
template <class A, class B, class Function>
FUSECV_INLINE auto per_channel(const A& a, const B& b, Function function) {
  typename A::template With<decltype(function(a[0], b[0]))> result;
  FUSECV_ALWAYS_UNROLL
  for (int c = 0; c < A::channels; ++c) result[c] = function(a[c], b[c]);
  return result;
}

namespace detail {

template <class T>
inline constexpr bool is_byte = std::is_same_v<T, std::uint8_t>;

/// The sample types that stages compute on.
template <class T>
inline constexpr bool is_stage_sample = is_byte<T> || std::is_same_v<T, std::uint16_t> ||
                                        std::is_same_v<T, std::int16_t> || std::is_same_v<T, float>;

}  // namespace detail
}  // namespace fusecv
