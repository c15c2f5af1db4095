// The formats that cameras and decoders deliver. A chain can read them, but not write them.
#pragma once

#include <fusecv/core/plane.hpp>

namespace fusecv {

enum class CameraLayout { nv12, nv21, i420, yv12, yuyv, uyvy, rggb, bggr, grbg, gbrg };

template <CameraLayout Layout>
struct Camera {
  static constexpr bool semi_planar = Layout == CameraLayout::nv12 || Layout == CameraLayout::nv21;
  static constexpr bool planar = Layout == CameraLayout::i420 || Layout == CameraLayout::yv12;
  static constexpr bool packed = Layout == CameraLayout::yuyv || Layout == CameraLayout::uyvy;
  static constexpr bool bayer = !semi_planar && !planar && !packed;

  static constexpr detail::FormatShape shape =
      semi_planar ? detail::FormatShape{2, {{1}, {2, 1, 1}}, {2, 2}}
      : planar    ? detail::FormatShape{3, {{1}, {1, 1, 1}, {1, 1, 1}}, {2, 2}}
      : packed    ? detail::FormatShape{1, {{4, 1, 0}}, {2, 1}}
                  : detail::FormatShape{1, {{1}}, {2, 2}};
};

using Nv12 = Camera<CameraLayout::nv12>;  ///< Y, then U and V interleaved, 4:2:0
using Nv21 = Camera<CameraLayout::nv21>;  ///< Y, then V and U interleaved, 4:2:0
using I420 = Camera<CameraLayout::i420>;  ///< Y, U, V, 4:2:0
using Yv12 = Camera<CameraLayout::yv12>;  ///< Y, V, U, 4:2:0
using Yuyv = Camera<CameraLayout::yuyv>;  ///< One plane, 4:2:2
using Uyvy = Camera<CameraLayout::uyvy>;  ///< One plane, 4:2:2

// Named by the sensor's first two rows, like cv::COLOR_BayerRGGB2BGR.
using BayerRggb8 = Camera<CameraLayout::rggb>;
using BayerBggr8 = Camera<CameraLayout::bggr>;
using BayerGrbg8 = Camera<CameraLayout::grbg>;
using BayerGbrg8 = Camera<CameraLayout::gbrg>;

}  // namespace fusecv
