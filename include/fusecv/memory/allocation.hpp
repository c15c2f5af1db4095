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

  /// Managed memory that the CPU cannot touch while a kernel could. It rests attached to the host,
  /// and is lent to streams as a whole. The members below serve only such memory.
  bool must_be_lent = false;
  std::mutex mutex{};
  int accesses = 0;                ///< Live DeviceAccess objects, which keep it on the GPU
  CUevent_st* returned = nullptr;  ///< The end of the last loan
};

/// The owner of views that are known to be in someone else's device memory. Only with it can a
/// build without CUDA tell.
inline Allocation* foreign_device_memory() {
  static Allocation marker{nullptr, 0, Memory::device};
  return &marker;
}

enum class Borrower { one_stream, every_stream };

/// A plane in memory.
struct Region {
  std::uint8_t* data = nullptr;
  std::ptrdiff_t pitch = 0;
  Allocation* owner = nullptr;  ///< Null for memory of which nothing is known

  Region from_row(int y) const { return {data + y * pitch, pitch, owner}; }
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
