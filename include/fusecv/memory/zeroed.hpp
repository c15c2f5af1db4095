// Device scratch that every launch finds zero and leaves zero.
#pragma once

#include <fusecv/memory/buffer.hpp>
#include <optional>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

class Zeroed {
 public:
#if FUSECV_HAS_CUDA
  std::uint8_t* get(std::size_t size, Stream stream, bool in_capture) {
    if (buffer_.reserve(size, Memory::device, in_capture)) clean_ = false;
    if (!clean_) {
      const auto all = static_cast<std::ptrdiff_t>(bytes());
      zero_async(stream, buffer_->region(all), {all, 1});
      synchronize(stream);  // the next call may be on another stream
      clean_ = true;
    }
    return buffer_->data();
  }

  /// For scratch that nothing else orders: only the first stream to ask gets it. Other streams, and
  /// graphs, get null.
  std::uint8_t* get_if_own(std::size_t size, Stream stream) {
    if (capturing(stream)) return nullptr;
    const std::optional<std::uint64_t> id = stream_id(stream);
    if (!owner_) owner_ = id;
    return id && id == owner_ ? get(size, stream, false) : nullptr;
  }
#endif

  std::size_t bytes() const { return buffer_->bytes(); }

 private:
  GrowingBuffer buffer_;
#if FUSECV_HAS_CUDA
  bool clean_ = false;
  std::optional<std::uint64_t> owner_;
#endif
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
