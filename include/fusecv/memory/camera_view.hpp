// Views of camera frames: ImageView<Nv12> and the like.
#pragma once

#include <fusecv/core/camera_format.hpp>
#include <fusecv/memory/view.hpp>
#include <initializer_list>

namespace fusecv {

struct PlaneAt {
  const void* data;
  std::ptrdiff_t pitch_bytes;
};

template <CameraLayout Layout>
class ImageView<Camera<Layout>> {
 public:
  using Format = Camera<Layout>;
  static constexpr bool writable = true;  // by fc::copy; no chain makes these formats

  ImageView() = default;

  /// Each plane where it lies, in the format's order. With an odd size, the last chroma sample
  /// serves one pixel.
  ImageView(int width, int height, std::initializer_list<PlaneAt> planes) {
    detail::require(planes.size() == Format::shape.planes, "this format has ", Format::shape.planes,
                    " planes, not ", planes.size());
    picture_.extent.size = {width, height};
    detail::Region* region = picture_.planes.begin();
    for (const PlaneAt& plane : planes) *region++ = {bytes(plane.data), plane.pitch_bytes};
    check();
  }

  /// The planes one after the other, as OpenCV and V4L2 keep them. `pitch_bytes` is the first
  /// plane's; I420 and YV12 have half of it for chroma. Libraries disagree on where the planes of
  /// an odd size start, so that is refused.
  ImageView(const void* data, int width, int height, std::ptrdiff_t pitch_bytes) {
    constexpr Size cell = Format::bayer ? Size{1, 1} : Format::shape.cell;
    detail::require(width % cell.width == 0 && height % cell.height == 0 &&
                        (!Format::planar || pitch_bytes % 2 == 0),
                    "a subsampled frame in one block needs an even size and pitch, not ",
                    Size{width, height}, " with pitch ", pitch_bytes,
                    "; pass each plane's pointer instead");
    detail::check_size({width, height});
    picture_.extent.size = {width, height};
    std::uint8_t* next = bytes(data);
    for (int i = 0; i < Format::shape.planes && !empty(); ++i) {
      picture_.planes[i] = {next, i > 0 && Format::planar ? pitch_bytes / 2 : pitch_bytes};
      detail::check_region(picture_.planes[i], picture_.area(Format::shape, i), 1);
      next += picture_.planes[i].pitch * picture_.area(Format::shape, i).rows;
    }
    check();
  }

  /// Rows with no padding.
  ImageView(const void* data, int width, int height)
      : ImageView(data, width, height, std::ptrdiff_t{width} * (Format::packed ? 2 : 1)) {}

  explicit ImageView(const detail::Picture& picture) : picture_(picture) { check(); }

  int width() const { return size().width; }
  int height() const { return size().height; }
  Size size() const { return picture_.extent.size; }
  bool empty() const { return size().empty(); }

  /// One plane's bytes.
  ImageView<Gray8> plane(int index) const {
    detail::require(index >= 0 && index < Format::shape.planes, "this format has no plane ", index);
    const detail::Area area = picture_.area(Format::shape, index);
    return ImageView<Gray8>(
        {{{static_cast<int>(area.row_bytes), area.rows}, {}}, {{picture_.planes[index]}}});
  }

  /// Any rectangle, also at an odd offset.
  ImageView roi(Rect rect) const { return ImageView(picture_.crop(Format::shape, rect)); }

  const detail::Picture& picture() const { return picture_; }

 private:
  static std::uint8_t* bytes(const void* data) {
    return static_cast<std::uint8_t*>(const_cast<void*>(data));
  }

  void check() const {
    detail::check_size(size());
    for (int i = 0; i < Format::shape.planes; ++i) {
      detail::check_region(picture_.planes[i], picture_.area(Format::shape, i), 1);
    }
  }

  detail::Picture picture_;
};

}  // namespace fusecv
