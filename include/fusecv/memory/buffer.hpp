// Owned bytes in any kind of memory.
#pragma once

#include <algorithm>
#include <fusecv/memory/runtime.hpp>
#include <memory>
#include <vector>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

class Buffer {
 public:
  Buffer() = default;

  Buffer(std::size_t bytes, Memory memory) {
    auto allocation = std::make_unique<Allocation>();
    allocation->bytes = std::max<std::size_t>(bytes, 1);
    allocate(*allocation, memory);
    allocation_.reset(allocation.release());
  }

  std::uint8_t* data() const { return allocation_ ? allocation_->data : nullptr; }
  std::size_t bytes() const { return allocation_ ? allocation_->bytes : 0; }
  Region region(std::ptrdiff_t pitch) const { return {data(), pitch, allocation_.get()}; }

 private:
  struct Release {
    void operator()(Allocation* allocation) const noexcept {
      release(*allocation);
      delete allocation;
    }
  };

  std::unique_ptr<Allocation, Release> allocation_;
};

/// A buffer that is allocated on first use and replaced when a larger one is needed. One that a
/// graph has captured is kept instead of freed, so the graph stays valid.
class GrowingBuffer {
 public:
  /// Returns whether the buffer is a new one. Its contents are then undefined.
  bool reserve(std::size_t bytes, Memory memory, bool in_capture) {
    const bool grows = bytes > buffer_.bytes() || (memory != memory_ && bytes > 0);
    if (grows) {
      require(!in_capture, "scratch memory cannot grow during graph capture; call warm_up first");
      if (captured_) kept_.push_back(std::move(buffer_));
      buffer_ = {};
      captured_ = false;
      buffer_ = Buffer(bytes, memory);
      memory_ = memory;
    }
    captured_ = captured_ || in_capture;
    return grows;
  }

  const Buffer& operator*() const { return buffer_; }
  const Buffer* operator->() const { return &buffer_; }

 private:
  Buffer buffer_;
  Memory memory_ = Memory::host;
  bool captured_ = false;
  std::vector<Buffer> kept_;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
