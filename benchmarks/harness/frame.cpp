#include "harness/frame.hpp"

#include <cstring>
#include <new>

namespace bench {

OwnedFrame host_frame(Size size, Format format) {
  static constexpr std::align_val_t alignment{128};
  const std::ptrdiff_t pitch = pitch_for(size.width, format);
  void* data = ::operator new(pitch * size.height, alignment);
  return {{static_cast<std::uint8_t*>(data), size.width, size.height, pitch, format},
          {data, [](void* memory) { ::operator delete(memory, alignment); }}};
}

void copy_on_host(const Frame& from, const Frame& to) {
  for (int y = 0; y < from.height; ++y) std::memcpy(to.row(y), from.row(y), from.row_bytes());
}

}  // namespace bench
