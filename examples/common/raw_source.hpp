// Raw frames of any format, from a file or a pipe.
#pragma once

#include <fusecv/memory/camera_view.hpp>

#include "common/file.hpp"
#include "common/source.hpp"

namespace examples {

template <class Format>
std::vector<Bytes> planes_of(const fc::ImageView<Format>& frame) {
  if constexpr (fc::is_pixel<Format>) {
    return {{frame.data(), frame.width() * int{sizeof(Format)}, frame.height(), frame.pitch()}};
  } else {
    std::vector<Bytes> planes(Format::shape.planes);
    for (int i = 0; i < Format::shape.planes; ++i) planes[i] = frame.plane(i);
    return planes;
  }
}

/// "-" is standard input.
template <class Format>
Source<Format> read_raw(const std::string& path, fc::Size size) {
  const auto file = std::make_shared<RawReader>(path);
  return {size, [file](const fc::ImageView<Format>& frame) { return file->read(planes_of(frame)); },
          file->live()};
}

}  // namespace examples
