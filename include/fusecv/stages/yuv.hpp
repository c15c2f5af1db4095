// From a camera's YUV to RGB and grey.
#pragma once

#include <fusecv/stages/color.hpp>

namespace fusecv {

enum class YuvMatrix { bt601, bt709 };

enum class YuvRange {
  limited,  ///< Y from 16 to 235
  full,     ///< Y from 0 to 255
};

namespace ops {

/// 20-bit fixed point. BT.601 in limited range has OpenCV's constants.
template <class To>
struct FromYuv : ColorOp {
  FromYuv(YuvMatrix matrix, YuvRange range) {
    if (matrix != YuvMatrix::bt601 || range != YuvRange::limited) derive_gains(matrix, range);
    // The levels of black and of no colour, and the rounding, all go into three constants.
    const int green_at_zero = -128 * (green_from_u + green_from_v);
    start = (1 << 19) - black * luma_gain + green_at_zero;
    blue_start = -128 * blue_from_u - green_at_zero;
    red_start = -128 * red_from_v - green_at_zero;
  }

  template <class P>
  FUSECV_INLINE To operator()(const P& p) const {
    const int y = lanes::max<int>(p[0], black) * luma_gain + start;
    const auto sample = [y](int chroma) { return saturate_cast<std::uint8_t>((y + chroma) >> 20); };
    return from_primaries<To>(sample(blue_from_u * p[1] + blue_start),
                              sample(green_from_u * p[1] + green_from_v * p[2]),
                              sample(red_from_v * p[2] + red_start));
  }

 private:
  void derive_gains(YuvMatrix matrix, YuvRange range) {
    const double red = matrix == YuvMatrix::bt601 ? 0.299 : 0.2126;
    const double blue = matrix == YuvMatrix::bt601 ? 0.114 : 0.0722;
    const bool full = range == YuvRange::full;
    const auto fixed = [](double value) { return saturate_cast<int>(value * (1 << 20)); };
    const double chroma = full ? 2 : 2 * 255.0 / 224;
    black = full ? 0 : 16;
    luma_gain = fixed(full ? 1 : 255.0 / 219);
    blue_from_u = fixed(chroma * (1 - blue));
    green_from_u = fixed(-chroma * (1 - blue) * blue / (1 - red - blue));
    green_from_v = fixed(-chroma * (1 - red) * red / (1 - red - blue));
    red_from_v = fixed(chroma * (1 - red));
  }

  int black = 16;
  int luma_gain = 1220542;
  int blue_from_u = 2116026;
  int green_from_u = -409993;
  int green_from_v = -852492;
  int red_from_v = 1673527;
  int start = 0, blue_start = 0, red_start = 0;
};

/// Y as it is, like cv::COLOR_YUV2GRAY_NV12.
struct YuvToGray : ColorOp {
  template <class P>
  FUSECV_INLINE Gray8 operator()(const P& p) const {
    return Gray8{{p[0]}};
  }
};

}  // namespace ops
}  // namespace fusecv
