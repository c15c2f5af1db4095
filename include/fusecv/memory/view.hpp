// ImageView: pixels in anyone's memory.
#pragma once

#include <fusecv/memory/picture.hpp>

namespace fusecv {

/// A pointer, a size and a pitch; it owns nothing. To a pipeline a view is a whole image: nothing
/// outside it is read, and coordinates are relative to it. `ImageView<const P>` is read-only.
template <class P>
class ImageView {
 public:
  using Format = std::remove_const_t<P>;
  using Address = std::conditional_t<std::is_const_v<P>, const void*, void*>;
  static constexpr bool writable = !std::is_const_v<P>;
  static_assert(is_pixel<Format>, "fusecv: an ImageView holds a pixel type such as fc::Bgr8.");

  ImageView() = default;

  ImageView(Address data, int width, int height, std::ptrdiff_t pitch_bytes)
      : ImageView(detail::Picture{
            {{width, height}, {}},
            {{{static_cast<std::uint8_t*>(const_cast<void*>(data)), pitch_bytes}}}}) {}

  /// Rows with no padding.
  ImageView(Address data, int width, int height)
      : ImageView(data, width, height, width * std::ptrdiff_t{sizeof(P)}) {}

  explicit ImageView(const detail::Picture& picture)
      : region_(picture.planes[0]), size_(picture.extent.size) {
    detail::check_size(size_);
    detail::check_region(region_, picture.area(detail::shape_of<Format>, 0), alignof(P));
  }

  template <
      class Mutable,
      std::enable_if_t<std::is_same_v<const Mutable, P> && !std::is_const_v<Mutable>, int> = 0>
  FUSECV_INLINE ImageView(const ImageView<Mutable>& view)
      : region_(view.region_), size_(view.size_) {}

  FUSECV_INLINE int width() const { return size_.width; }
  FUSECV_INLINE int height() const { return size_.height; }
  FUSECV_INLINE Size size() const { return size_; }
  FUSECV_INLINE bool empty() const { return size_.empty(); }
  /// Bytes from one row to the next.
  FUSECV_INLINE std::ptrdiff_t pitch() const { return region_.pitch; }

  FUSECV_INLINE P* data() const { return row(0); }
  FUSECV_INLINE P* row(int y) const { return reinterpret_cast<P*>(region_.data + y * pitch()); }
  FUSECV_INLINE P& operator()(int x, int y) const { return row(y)[x]; }

  /// Throws unless `rect` is inside the image.
  ImageView roi(Rect rect) const {
    return ImageView(picture().crop(detail::shape_of<Format>, rect));
  }

  detail::Picture picture() const { return {{size_, {}}, {{region_}}}; }

 private:
  template <class>
  friend class ImageView;

  detail::Region region_;
  Size size_;
};

}  // namespace fusecv
