// Reading one pixel of an input, whatever its format.
#pragma once

#include <fusecv/core/camera_format.hpp>
#include <fusecv/core/numeric.hpp>

namespace fusecv::ops {

/// Reads element (x, y) of a plane in pitched memory.
struct FromMemory {
  template <class Element>
  FUSECV_INLINE static Element fetch(detail::Plane plane, int x, int y) {
    return plane.row<Element>(y)[x];
  }
};

/// Has `Output`, and `read(planes, extent, at)` for a point inside the image.
template <class Format, class Source = FromMemory>
struct Reader;

template <class T, int Channels, Color Space, class Source>
struct Reader<Pixel<T, Channels, Space>, Source> {
  using Output = Pixel<T, Channels, Space>;

  FUSECV_INLINE static Output read(const detail::Plane* planes, detail::Extent extent, Point at) {
    const Point origin = std::is_same_v<Source, FromMemory> ? Point{} : extent.phase;
    return Source::template fetch<Output>(planes[0], origin.x + at.x, origin.y + at.y);
  }
};

/// YUV chroma is repeated and Bayer is interpolated linearly, as in OpenCV.
template <CameraLayout Layout, class Source>
struct Reader<Camera<Layout>, Source> {
  using Format = Camera<Layout>;
  using Output = Pixel<std::uint8_t, 3, Format::bayer ? Color::demosaiced : Color::yuv>;

  template <class AnyPlane>
  FUSECV_INLINE static Output read(const AnyPlane* planes, detail::Extent extent, Point at) {
    if constexpr (Format::bayer) {
      // The outermost pixels repeat their inner neighbours.
      at = {detail::larger(detail::smaller(at.x, extent.size.width - 2), 1),
            detail::larger(detail::smaller(at.y, extent.size.height - 2), 1)};
    }
    const int x = extent.phase.x + at.x;
    const int y = extent.phase.y + at.y;
    if constexpr (Format::semi_planar) {
      const auto chroma = bytes<2>(planes[1], x >> 1, y >> 1);
      constexpr int u = Layout == CameraLayout::nv12 ? 0 : 1;
      return {bytes<1>(planes[0], x, y)[0], chroma[u], chroma[1 - u]};
    } else if constexpr (Format::planar) {
      constexpr int u = Layout == CameraLayout::i420 ? 1 : 2;
      return {bytes<1>(planes[0], x, y)[0], bytes<1>(planes[u], x >> 1, y >> 1)[0],
              bytes<1>(planes[3 - u], x >> 1, y >> 1)[0]};
    } else if constexpr (Format::packed) {
      const auto pair = bytes<4>(planes[0], x >> 1, y);
      constexpr int luma = Layout == CameraLayout::yuyv ? 0 : 1;
      return {(x & 1) == 0 ? pair[luma] : pair[luma + 2], pair[1 - luma], pair[3 - luma]};
    } else {
      const auto sample = [&](int dx, int dy) {
        return int{bytes<1>(planes[0], x + dx, y + dy)[0]};
      };
      return per_channel(demosaic<1>(sample, x, y),
                         [](int s) { return static_cast<std::uint8_t>(s); });
    }
  }

  /// Blue, green and red at (x, y) of the pattern, from the samples `at(dx, dy)` around it. Those
  /// may be several pixels of one colour in lanes, of which `One` has each one's lowest bit. Only
  /// the low byte of a result's lane counts.
  template <int One, class At>
  FUSECV_INLINE static typename Output::template With<int> demosaic(At at, int x, int y) {
    constexpr int red_column = Layout == CameraLayout::rggb || Layout == CameraLayout::gbrg ? 0 : 1;
    constexpr int red_row = Layout == CameraLayout::rggb || Layout == CameraLayout::grbg ? 0 : 1;
    const bool in_red_row = (y & 1) == red_row;
    const bool on_green = ((x & 1) == red_column) != in_red_row;
    const int beside = at(-1, 0) + at(1, 0);
    const int over = at(0, -1) + at(0, 1);
    const int corners = at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1);
    const int green = on_green ? at(0, 0) : (beside + over + 2 * One) >> 2;
    const int of_this_row = on_green ? (beside + One) >> 1 : at(0, 0);
    const int of_other_rows = on_green ? (over + One) >> 1 : (corners + 2 * One) >> 2;
    return {in_red_row ? of_other_rows : of_this_row, green,
            in_red_row ? of_this_row : of_other_rows};
  }

 private:
  template <int Count, class AnyPlane>
  FUSECV_INLINE static auto bytes(const AnyPlane& plane, int x, int y) {
    return Source::template fetch<Pixel<std::uint8_t, Count>>(plane, x, y);
  }
};

}  // namespace fusecv::ops
