// Images without a pixel type, which every implementation can take.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace bench {

struct Size {
  int width = 0;
  int height = 0;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

/// With OpenCV's values.
enum class Depth { u8 = 0, u16 = 2, s16 = 3, s32 = 4, f32 = 5 };

/// Calls `body` with a sample of the depth's type.
template <class Body>
auto with_sample(Depth depth, Body body) {
  if (depth == Depth::u8) return body(std::uint8_t{});
  if (depth == Depth::u16) return body(std::uint16_t{});
  if (depth == Depth::s16) return body(std::int16_t{});
  if (depth == Depth::s32) return body(std::int32_t{});
  return body(float{});
}

struct Format {
  Depth depth = Depth::u8;
  int channels = 0;  ///< 0 for no image

  std::ptrdiff_t bytes() const {
    return channels * with_sample(depth, [](auto sample) { return int{sizeof(sample)}; });
  }
};

inline constexpr Format u8c1{Depth::u8, 1}, u8c2{Depth::u8, 2}, u8c3{Depth::u8, 3},
    u8c4{Depth::u8, 4}, u16c1{Depth::u16, 1}, s16c1{Depth::s16, 1}, s32c1{Depth::s32, 1},
    f32c1{Depth::f32, 1};

constexpr std::ptrdiff_t round_up(std::ptrdiff_t value, std::ptrdiff_t step) {
  return (value + step - 1) / step * step;
}

/// The pitch that fusecv::Image would choose.
inline std::ptrdiff_t pitch_for(int width, Format format) {
  return round_up(width * format.bytes(), 128);
}

struct Frame {
  std::uint8_t* data = nullptr;
  int width = 0;
  int height = 0;
  std::ptrdiff_t pitch = 0;
  Format format;

  bool empty() const { return format.channels == 0; }
  Size size() const { return {width, height}; }
  std::ptrdiff_t row_bytes() const { return width * format.bytes(); }
  std::ptrdiff_t bytes() const { return row_bytes() * height; }

  template <class T = std::uint8_t>
  T* row(int y) const {
    return reinterpret_cast<T*>(data + y * pitch);
  }

  Frame roi(Rect rect) const {
    return {row(rect.y) + rect.x * format.bytes(), rect.width, rect.height, pitch, format};
  }

  /// One of `count` frames that lie one below the other.
  Frame item(int index, int count) const {
    return roi({0, height / count * index, width, height / count});
  }
};

struct OwnedFrame : Frame {
  std::shared_ptr<void> memory;
};

/// Pageable, with undefined pixels.
OwnedFrame host_frame(Size size, Format format);

/// Both are in host memory.
void copy_on_host(const Frame& from, const Frame& to);

/// What one call reads and writes. The frames that it does not need are empty.
struct Images {
  std::array<Frame, 3> in;
  Frame out;

  Images item(int index, int count) const {
    return {{in[0].item(index, count), in[1].item(index, count), in[2].item(index, count)},
            out.item(index, count)};
  }
};

}  // namespace bench
