// A view without its type: what the pipeline checks, stages and crops.
#pragma once

#include <fusecv/core/error.hpp>
#include <fusecv/core/plane.hpp>
#include <fusecv/memory/allocation.hpp>

namespace fusecv::detail {

inline void check_region(Region region, Area area, std::size_t alignment) {
  if (area.bytes() == 0) return;
  require(region.data != nullptr, "an image's pointer is null");
  require(region.pitch >= area.row_bytes, "a pitch of ", region.pitch,
          " bytes is less than a row's ", area.row_bytes);
  require(region.pitch <= (std::int64_t{1} << 56) / area.rows, "a pitch of ", region.pitch,
          " bytes over ", area.rows, " rows overflows the address space");
  require(reinterpret_cast<std::uintptr_t>(region.data) % alignment == 0 &&
              region.pitch % static_cast<std::ptrdiff_t>(alignment) == 0,
          "an image's pointer and pitch must be aligned to its ", alignment, "-byte samples");
}

/// The pitch of the library's own images: whole cache lines.
inline std::ptrdiff_t padded_pitch(std::ptrdiff_t row_bytes) {
  return round_up<std::ptrdiff_t>(row_bytes, 128);
}

inline void check_roi(Rect roi, Size image) {
  require(roi.inside(image), "the region ", roi, " is not inside the ", image, " image");
}

struct Picture {
  Extent extent{};
  Array<Region, max_planes> planes{};

  Area area(const FormatShape& format, int plane) const {
    const PlaneShape shape = format.plane[plane];
    const int columns = divide_up(extent.phase.x + extent.size.width, 1 << shape.shift_x);
    return {std::ptrdiff_t{columns} * shape.bytes,
            divide_up(extent.phase.y + extent.size.height, 1 << shape.shift_y)};
  }

  /// The planes move by whole cells of the format; the rest of the offset becomes the phase.
  Picture crop(const FormatShape& format, Rect roi) const {
    check_roi(roi, extent.size);
    if (roi.empty()) return {{roi.size(), {}}, planes};  // an empty image's planes are unchecked
    const Point start{extent.phase.x + roi.x, extent.phase.y + roi.y};
    Picture part{{roi.size(), start}, planes};
    if (format.opaque) return part;
    part.extent.phase = {start.x % format.cell.width, start.y % format.cell.height};
    for (int i = 0; i < format.planes; ++i) {
      const PlaneShape shape = format.plane[i];
      part.planes[i].data +=
          ((start.y - part.extent.phase.y) >> shape.shift_y) * planes[i].pitch +
          std::ptrdiff_t{(start.x - part.extent.phase.x) >> shape.shift_x} * shape.bytes;
    }
    return part;
  }
};

}  // namespace fusecv::detail
