// Views of cudaEglFrame and CUeglFrame, in which a Jetson's cameras and decoders deliver.
#pragma once

#include <cudaEGL.h>
#include <cuda_egl_interop.h>

#include <fusecv/memory/camera_view.hpp>
#include <fusecv/stages/yuv.hpp>

#if FUSECV_HAS_CUDA
#include <fusecv/cuda/array_image.hpp>
#endif

namespace fusecv {

/// What the chain's cvtColor is given. A YUV frame that says otherwise is refused, since its
/// colours would come out wrong.
struct YuvEncoding {
  YuvMatrix matrix = YuvMatrix::bt601;
  YuvRange range = YuvRange::limited;
};

namespace detail {

struct EglColor {
  int code;  ///< The driver and the runtime use the same numbers
  const char* name;
  const char* format;  ///< fusecv's name for the layout
  bool fits;           ///< Whether that is the format asked for
  YuvEncoding encoding{};
};

template <class Format, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<std::remove_const_t<Format>, Candidates> || ...);

/// CUDA names the channels of a pixel from its highest byte, so ABGR is R, G, B, A in memory.
/// Packed 4:2:2 is left out: CUDA's header describes its byte order in both directions.
template <class F>
EglColor egl_color(int code) {
  constexpr YuvEncoding full{YuvMatrix::bt601, YuvRange::full};
  constexpr YuvEncoding bt709{YuvMatrix::bt709, YuvRange::limited};
  constexpr bool nv12 = is_one_of<F, Nv12>;
  constexpr bool nv21 = is_one_of<F, Nv21>;
  constexpr bool i420 = is_one_of<F, I420>;
  constexpr bool yv12 = is_one_of<F, Yv12>;
  const EglColor known[] = {
      {cudaEglColorFormatABGR, "ABGR", "Rgba8", is_one_of<F, Rgba8, Rgbx8>},
      {cudaEglColorFormatARGB, "ARGB", "Bgra8", is_one_of<F, Bgra8, Bgrx8>},
      {cudaEglColorFormatL, "L", "Gray8", is_one_of<F, Gray8>},
      {cudaEglColorFormatR, "R", "Gray8", is_one_of<F, Gray8>},
      {cudaEglColorFormatY, "Y", "Gray8", is_one_of<F, Gray8>},
      {cudaEglColorFormatYUV420SemiPlanar, "YUV420SemiPlanar", "Nv12", nv12},
      {cudaEglColorFormatYUV420SemiPlanar_ER, "YUV420SemiPlanar_ER", "Nv12", nv12, full},
      {cudaEglColorFormatYUV420SemiPlanar_709, "YUV420SemiPlanar_709", "Nv12", nv12, bt709},
      {cudaEglColorFormatYVU420SemiPlanar, "YVU420SemiPlanar", "Nv21", nv21},
      {cudaEglColorFormatYVU420SemiPlanar_ER, "YVU420SemiPlanar_ER", "Nv21", nv21, full},
      {cudaEglColorFormatYVU420SemiPlanar_709, "YVU420SemiPlanar_709", "Nv21", nv21, bt709},
      {cudaEglColorFormatYUV420Planar, "YUV420Planar", "I420", i420},
      {cudaEglColorFormatYUV420Planar_ER, "YUV420Planar_ER", "I420", i420, full},
      {cudaEglColorFormatYUV420Planar_709, "YUV420Planar_709", "I420", i420, bt709},
      {cudaEglColorFormatYVU420Planar, "YVU420Planar", "Yv12", yv12},
      {cudaEglColorFormatYVU420Planar_ER, "YVU420Planar_ER", "Yv12", yv12, full},
      {cudaEglColorFormatYVU420Planar_709, "YVU420Planar_709", "Yv12", yv12, bt709},
      {cudaEglColorFormatBayerRGGB, "BayerRGGB", "BayerRggb8", is_one_of<F, BayerRggb8>},
      {cudaEglColorFormatBayerBGGR, "BayerBGGR", "BayerBggr8", is_one_of<F, BayerBggr8>},
      {cudaEglColorFormatBayerGRBG, "BayerGRBG", "BayerGrbg8", is_one_of<F, BayerGrbg8>},
      {cudaEglColorFormatBayerGBRG, "BayerGBRG", "BayerGbrg8", is_one_of<F, BayerGbrg8>}};
  for (const EglColor& color : known) {
    if (color.code == code) return color;
  }
  fail("the EGL frame's eglColorFormat is ", code,
       ", which is not supported; convert it to RGBA or NV12");
}

/// What both APIs say about a frame.
struct EglFrame {
  int color;
  unsigned plane_count;
  Size size;
  bool byte_samples;
  bool pitched;
  Array<Region, max_planes> regions{};
  cudaArray_t arrays[max_planes]{};

  explicit EglFrame(const cudaEglFrame& frame)
      : color(frame.eglColorFormat),
        plane_count(frame.planeCount),
        size{static_cast<int>(frame.planeDesc[0].width),
             static_cast<int>(frame.planeDesc[0].height)},
        byte_samples(frame.planeDesc[0].channelDesc.x == 8),
        pitched(frame.frameType == cudaEglFrameTypePitch) {
    for (unsigned i = 0; i < plane_count && i < max_planes; ++i) {
      if (pitched) {
        regions[i] = {static_cast<std::uint8_t*>(frame.frame.pPitch[i].ptr),
                      static_cast<std::ptrdiff_t>(frame.frame.pPitch[i].pitch)};
      } else {
        arrays[i] = frame.frame.pArray[i];
      }
    }
  }

  /// It has only the first plane's pitch. Interleaved chroma, whose rows are as long, shares it.
  explicit EglFrame(const CUeglFrame& frame)
      : color(frame.eglColorFormat),
        plane_count(frame.planeCount),
        size{static_cast<int>(frame.width), static_cast<int>(frame.height)},
        byte_samples(frame.cuFormat == CU_AD_FORMAT_UNSIGNED_INT8),
        pitched(frame.frameType == CU_EGL_FRAME_TYPE_PITCH) {
    require(!pitched || plane_count < 3,
            "a CUeglFrame does not give the pitch of separate U and V planes; use a cudaEglFrame");
    for (unsigned i = 0; i < plane_count && i < max_planes; ++i) {
      if (pitched) {
        regions[i] = {static_cast<std::uint8_t*>(frame.frame.pPitch[i]), frame.pitch};
      } else {
        arrays[i] = reinterpret_cast<cudaArray_t>(frame.frame.pArray[i]);
      }
    }
  }

  template <class Format>
  void require_format(YuvEncoding encoding) const {
    constexpr unsigned planes = shape_of<std::remove_const_t<Format>>.planes;
    const EglColor found = egl_color<Format>(color);
    require(found.fits, "the EGL frame's colour format is ", found.name,
            "; view it as fc::", found.format);
    require(planes == 1 || (found.encoding.matrix == encoding.matrix &&
                            found.encoding.range == encoding.range),
            "the EGL frame's colour format is ", found.name,
            "; pass YuvMatrix::", found.encoding.matrix == YuvMatrix::bt709 ? "bt709" : "bt601",
            " and YuvRange::", found.encoding.range == YuvRange::full ? "full" : "limited",
            " here and to cvtColor");
    require(byte_samples, "the EGL frame's samples are not 8-bit");
    require(plane_count == planes, "the EGL frame has ", plane_count, " planes, but ", found.name,
            " has ", planes);
  }
};

template <class Frame>
using IfEglFrame = std::enable_if_t<is_one_of<Frame, cudaEglFrame, CUeglFrame>, int>;

}  // namespace detail

/// A pitch-linear cudaEglFrame or CUeglFrame, with no copy. Throws for any other layout or format.
template <class Format, class Frame, detail::IfEglFrame<Frame> = 0>
ImageView<Format> view(const Frame& frame, YuvEncoding encoding = {}) {
  const detail::EglFrame egl(frame);
  detail::require(egl.pitched,
                  "the EGL frame's layout is array (block-linear); use fc::array_image");
  egl.require_format<Format>(encoding);
  return ImageView<Format>(detail::Picture{{egl.size, {}}, egl.regions});
}

#if FUSECV_HAS_CUDA
/// A block-linear frame, for an `fc::input<fc::Texture<Format>>()`. Make one per buffer, not per
/// frame.
template <class Format, class Frame, detail::IfEglFrame<Frame> = 0>
ArrayImage<Format> array_image(const Frame& frame, YuvEncoding encoding = {}) {
  const detail::EglFrame egl(frame);
  detail::require(!egl.pitched, "the EGL frame's layout is pitch-linear; use fc::view");
  egl.require_format<Format>(encoding);
  return {egl.arrays, static_cast<int>(egl.plane_count), egl.size};
}
#endif

}  // namespace fusecv
