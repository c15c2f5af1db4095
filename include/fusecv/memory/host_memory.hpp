// Pageable memory, in any build mode.
#pragma once

#include <cstring>
#include <fusecv/core/error.hpp>
#include <fusecv/memory/allocation.hpp>
#include <new>

namespace fusecv::detail {

inline constexpr std::align_val_t host_alignment{256};

inline void allocate_host(Allocation& allocation) {
  allocation.data =
      static_cast<std::uint8_t*>(::operator new(allocation.bytes, host_alignment, std::nothrow));
  require(allocation.data != nullptr, "cannot allocate ", allocation.bytes,
          " bytes of host memory");
  allocation.memory = Memory::host;
}

inline void free_host(const Allocation& allocation) noexcept {
  ::operator delete(allocation.data, host_alignment);
}

inline void copy_on_cpu(Region from, Region to, Area area) {
  for (int y = 0; y < area.rows; ++y) {
    std::memcpy(to.data + y * to.pitch, from.data + y * from.pitch, area.row_bytes);
  }
}

}  // namespace fusecv::detail
