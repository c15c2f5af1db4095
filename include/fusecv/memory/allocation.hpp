// The kinds of memory, and the record of an allocation that views point back to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
struct CUstream_st;
struct CUevent_st;
// NOLINTEND(readability-identifier-naming)

namespace fusecv {

/// A cudaStream_t. Translation units without CUDA pass nullptr.
using Stream = CUstream_st*;

enum class Memory {
  unified,  ///< One pointer for CPU and GPU: managed, or pinned if FUSECV_UNIFIED=pinned
  pinned,   ///< Page-locked host memory, mapped for the GPU
  device,   ///< For the GPU alone
  host,     ///< Ordinary pageable memory
};

namespace detail {

/// The same in every build mode, since views cross between them.
struct Allocation {
  std::uint8_t* data = nullptr;
  std::size_t bytes = 0;
  Memory memory = Memory::host;  ///< What really backs it; `unified` means managed
  int device = 0;

  // Managed memory is attached as a whole, to one stream at a time.
  std::recursive_mutex mutex;
  int borrowers = 0;
  CUevent_st* returned = nullptr;
};

/// A plane in memory.
struct Region {
  std::uint8_t* data = nullptr;
  std::ptrdiff_t pitch = 0;
  Allocation* owner = nullptr;  ///< Null for memory that is not an Image's
};

/// The used part of a region.
struct Area {
  std::ptrdiff_t row_bytes = 0;
  int rows = 0;

  std::size_t bytes() const { return static_cast<std::size_t>(row_bytes) * rows; }
  std::ptrdiff_t span(std::ptrdiff_t pitch) const { return (rows - 1) * pitch + row_bytes; }
};

/// Who can read a region where it lies.
struct Reach {
  bool by_cpu = true;
  std::uint8_t* gpu_address = nullptr;  ///< Null if the GPU needs a copy
};

}  // namespace detail
}  // namespace fusecv
