// Where a format's bytes lie, without their type.
#pragma once

#include <cstddef>
#include <fusecv/core/containers.hpp>
#include <fusecv/core/geometry.hpp>
#include <fusecv/core/pixel.hpp>

namespace fusecv::detail {

inline constexpr int max_planes = 3;

struct Plane {
  std::uint8_t* data;
  std::ptrdiff_t pitch;

  template <class T = std::uint8_t>
  FUSECV_INLINE T* row(int y) const {
    return reinterpret_cast<T*>(data + static_cast<unsigned>(y) * pitch);
  }
};

struct Extent {
  Size size;
  /// Pixel (0, 0) counted from the start of the planes. Not zero only where a view begins in the
  /// middle of a block of shared chroma or of a Bayer cell, or inside a texture.
  Point phase;
};

/// A plane is a grid of elements of `bytes`, each covering 2^shift pixels.
struct PlaneShape {
  int bytes = 0;
  int shift_x = 0;
  int shift_y = 0;
};

struct FormatShape {
  int planes = 0;
  PlaneShape plane[max_planes] = {};
  /// The pattern of the format repeats after this many pixels.
  Size cell{1, 1};
  /// The planes are handles of CUDA objects, not memory.
  bool opaque = false;
};

template <class Format>
inline constexpr FormatShape shape_of = Format::shape;

template <class T, int Channels, Color Space>
inline constexpr FormatShape shape_of<Pixel<T, Channels, Space>> = {1, {{sizeof(T) * Channels}}};

}  // namespace fusecv::detail
