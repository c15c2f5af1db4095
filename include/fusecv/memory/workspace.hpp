// A pipeline's scratch images, reused from call to call.
#pragma once

#include <fusecv/memory/buffer.hpp>
#include <fusecv/memory/turns.hpp>
#include <utility>

#if FUSECV_HAS_CUDA
#include <fusecv/memory/graph_scratch_cuda.hpp>
#endif

namespace fusecv::detail {
inline namespace FUSECV_MODE {

/// The n-th request of a call gets the n-th buffer. Calls that use any take turns, so one pipeline
/// is right on two streams; calls that use none pay nothing.
class Workspace {
 public:
  void begin(Stream stream, Memory memory) {
    stream_ = stream;
    memory_ = memory;
    next_ = 0;
    used_ = false;
  }

  Stream stream() const { return stream_; }

  Region take(std::size_t bytes, std::ptrdiff_t pitch = 0) {
    if (!std::exchange(used_, true)) {
      in_capture_ = memory_ == Memory::device && capturing(stream_);
      if (memory_ == Memory::device) turns_.begin(stream_, in_capture_);
    }
    if (next_ == buffers_.size()) buffers_.emplace_back();
    GrowingBuffer& buffer = buffers_[next_++];
#if FUSECV_HAS_CUDA
    if (in_capture_) {
      require(bytes <= buffer->bytes(),
              "this call has not run at this size, so it cannot be captured; call warm_up first");
      return for_graphs_.take(stream_, next_, bytes).region(pitch);
    }
#endif
    buffer.reserve(bytes, memory_, false);
    return buffer->region(pitch);
  }

  /// The requests so far; after `rewind`, the same ones get the same buffers again.
  std::size_t position() const { return next_; }
  void rewind(std::size_t position) { next_ = position; }

  /// Copies host bytes that are about to change into scratch.
  const void* upload(const void* data, std::size_t bytes) {
    const Area area{static_cast<std::ptrdiff_t>(bytes), 1};
    const Region target = take(bytes, area.row_bytes);
    Region source{static_cast<std::uint8_t*>(const_cast<void*>(data)), area.row_bytes};
#if FUSECV_HAS_CUDA
    if (in_capture_) source.data = for_graphs_.keep(source.data, bytes);
#endif
    copy_async(stream_, source, target, area);
    return target.data;
  }

  void end() { turns_.end(); }

  /// For when an exception is already on its way: what was queued may still use the scratch.
  void abandon() noexcept {
    ignore_errors([this] { end(); });
    drain_after_error(stream_);
  }

  std::size_t bytes() const {
    std::size_t total = 0;
    for (const GrowingBuffer& buffer : buffers_) total += buffer->bytes();
#if FUSECV_HAS_CUDA
    total += for_graphs_.bytes();
#endif
    return total;
  }

 private:
  std::vector<GrowingBuffer> buffers_;
#if FUSECV_HAS_CUDA
  GraphScratch for_graphs_;
#endif
  Turns turns_{Turns::Events::from_the_start};
  Stream stream_ = nullptr;
  Memory memory_ = Memory::host;
  std::size_t next_ = 0;
  bool used_ = false;
  bool in_capture_ = false;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
