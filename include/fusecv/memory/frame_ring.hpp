// FrameRing: several frames in flight, with results in order.
#pragma once

#include <fusecv/memory/image.hpp>
#include <vector>

namespace fusecv {
namespace detail {

template <class T, class = void>
inline constexpr bool has_result_type = false;
template <class T>
inline constexpr bool has_result_type<T, std::void_t<typename T::Result>> = true;

}  // namespace detail

inline namespace FUSECV_MODE {

/// A ring of slots, each with a frame that the CPU fills, a stream, and an `Outputs` of yours:
/// usually the pipeline's Result. An integrated GPU reads the frame where it is; a discrete one
/// gets a copy, which overlaps the other slots' work. Use a ring from one thread at a time.
template <class Format, class Outputs>
class FrameRing {
 public:
  struct Finished {
    std::int64_t number;      ///< Counted from 0, in the order of submission
    ImageView<Format> frame;  ///< As the CPU filled it
    Outputs& outputs;
  };

  /// Pass the pipeline's back end if you have set it to the CPU.
  explicit FrameRing(Size size, int depth = 2, Backend backend = detail::default_backend()) {
    detail::require(depth >= 1, "a ring needs at least one slot, not ", depth);
    const bool on_gpu = backend == Backend::cuda;
    slots_ = std::vector<Slot>(depth);
    for (Slot& slot : slots_) {
      slot.filled = Image<Format>(size, on_gpu ? Memory::pinned : Memory::host);
      if (on_gpu && !detail::gpu_is_integrated())
        slot.uploaded = Image<Format>(size, Memory::device);
      if (on_gpu) slot.stream.create();
    }
  }

  int depth() const { return static_cast<int>(slots_.size()); }
  /// Frames submitted and not yet received.
  int in_flight() const { return static_cast<int>(submitted_ - received_); }
  bool full() const { return in_flight() == depth(); }
  bool empty() const { return in_flight() == 0; }
  bool zero_copy() const { return slots_.empty() || slots_[0].uploaded.empty(); }

  /// The frame to fill next. Throws if the ring is full: it never drops or overwrites a frame.
  ImageView<Format> next() { return free_slot().filled; }

  /// Queues `work(stream, frame, outputs)` on the frame from `next`; or, given a pipeline of one
  /// input and no stored output, that pipeline. If it throws, the frame is still the next one.
  template <class Work>
  void submit(const Work& work) {
    Slot& slot = free_slot();
    const Stream stream = slot.stream.get();
    if (!zero_copy()) fusecv::copy(stream, slot.filled, slot.uploaded);
    const ImageView<Format> frame = zero_copy() ? slot.filled : slot.uploaded;
    if constexpr (detail::has_result_type<Work>) {
      work.async(stream, frame, slot.outputs);
    } else {
      work(stream, frame, slot.outputs);
    }
    ++submitted_;
  }

  /// Waits for the oldest frame. What it returns is valid until that slot is filled again.
  Finished receive() {
    Slot& slot = slot_of(received_);
    detail::require(!empty(), "the ring is empty: submit a frame before receiving one");
    detail::synchronize(slot.stream.get());
    return {received_++, slot.filled, slot.outputs};
  }

 private:
  struct Slot {
    Image<Format> filled;
    Image<Format> uploaded;
    Outputs outputs = Outputs();
    detail::OwnedStream stream;  // last, so that its work ends before the rest is freed
  };

  Slot& slot_of(std::int64_t frame) {
    detail::require(!slots_.empty(), "this ring has been moved from");
    return slots_[frame % depth()];
  }

  Slot& free_slot() {
    Slot& slot = slot_of(submitted_);
    detail::require(!full(), "the ring is full: receive one of its ", depth(),
                    " frames before filling another");
    return slot;
  }

  std::vector<Slot> slots_;
  std::int64_t submitted_ = 0;
  std::int64_t received_ = 0;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv
