// Image: an owning, pitched image; and copies between views.
#pragma once

#include <fusecv/memory/buffer.hpp>
#include <fusecv/memory/camera_view.hpp>
#include <fusecv/memory/device_access.hpp>
#include <fusecv/memory/overlap.hpp>
#include <utility>

namespace fusecv {
inline namespace FUSECV_MODE {

/// Rows start on 128-byte boundaries, and pixels start undefined. An Image is its own view, and
/// must outlive the views taken from it.
template <class P>
class Image : public ImageView<P> {
 public:
  Image() = default;

  explicit Image(Size size, Memory memory = Memory::unified) {
    detail::check_size(size);
    constexpr detail::FormatShape format = detail::shape_of<P>;
    detail::Picture picture{{size, {}}, {}};
    Array<std::size_t, detail::max_planes + 1> offsets{};
    for (int i = 0; i < format.planes; ++i) {
      const detail::Area area = picture.area(format, i);
      picture.planes[i].pitch = detail::padded_pitch(area.row_bytes);
      offsets[i + 1] = offsets[i] + picture.planes[i].pitch * area.rows;
    }
    buffer_ = detail::Buffer(offsets[format.planes], memory);
    for (int i = 0; i < format.planes; ++i) {
      picture.planes[i] = buffer_.region(picture.planes[i].pitch);
      picture.planes[i].data += offsets[i];
    }
    as_view() = ImageView<P>(picture);
  }

  Image(int width, int height, Memory memory = Memory::unified) : Image({width, height}, memory) {}

  Image(Image&& other) noexcept { *this = std::move(other); }

  Image& operator=(Image&& other) noexcept {
    as_view() = std::exchange(other.as_view(), {});
    buffer_ = std::move(other.buffer_);
    return *this;
  }

  ImageView<P> view() const { return *this; }

 private:
  ImageView<P>& as_view() { return *this; }

  detail::Buffer buffer_;
};

/// Queues a copy between views of one size and format, in any memory. They must not overlap.
template <class From, class To>
void copy(Stream stream, const From& from, const To& to) {
  static_assert(std::is_same_v<typename From::Format, typename To::Format>,
                "fusecv: copy needs two views of the same pixel type.");
  static_assert(To::writable, "fusecv: an output cannot be a view of const pixels.");
  constexpr detail::FormatShape format = detail::shape_of<typename To::Format>;
  const detail::Picture source = from.picture();
  const detail::Picture target = to.picture();
  detail::require(from.size() == to.size(), "cannot copy a ", from.size(), " image to a ",
                  to.size(), " one");
  detail::require(source.extent.phase == target.extent.phase,
                  "cannot copy between views that start at different places in a chroma block");
  if (from.size().empty()) return;
  for (int i = 0; i < format.planes; ++i) {
    for (int j = 0; j < format.planes; ++j) {
      detail::require(
          !detail::overlap(source.planes[i], source.area(format, i), target.planes[j],
                           target.area(format, j)),
          "copy's views overlap; a pipeline of fc::input alone can move pixels in place");
    }
  }
  detail::Loans loans;
  loans.add(source.planes[0]);
  loans.add(target.planes[0]);
  try {
    loans.begin(stream);
    for (int i = 0; i < format.planes; ++i) {
      detail::copy_async(stream, source.planes[i], target.planes[i], source.area(format, i));
    }
    loans.end();
  } catch (...) {
    loans.abandon();
    detail::drain_after_error(stream);
    throw;
  }
}

/// Copies, and waits.
template <class From, class To>
void copy(const From& from, const To& to,
          std::void_t<typename To::Format>* /*views only*/ = nullptr) {
  fusecv::copy(detail::blocking_stream(), from, to);
  detail::synchronize(detail::blocking_stream());
}

}  // namespace FUSECV_MODE
}  // namespace fusecv
