// The greatest keys that a block has been offered.
#pragma once

#include <fusecv/cuda/collectives.hpp>
#include <fusecv/cuda/tuning.hpp>

namespace fusecv::detail::cuda {

/// It keeps up to a key per thread. The whole block makes each call.
class Leaders {
  static constexpr int room = 4 * threads;
  static_assert((room & (room - 1)) == 0);

 public:
  struct Memory {
    std::uint64_t keys[room];
    Word count;
  };

  FUSECV_DEVICE Leaders(Memory& memory, int wanted) : memory_(memory), wanted_(wanted) { clear(); }

  FUSECV_DEVICE void clear() {
    if (device::thread_index() == 0) memory_.count = 0;
    device::sync_block();
  }

  /// Whether a key could still be among the greatest. Zero is no key.
  FUSECV_DEVICE bool admits(std::uint64_t key) const { return key >= least_; }

  FUSECV_DEVICE void offer(std::uint64_t key) {
    Word place = 0;
    if (admits(key)) memory_.keys[place = device::fetch_and_add(&memory_.count, 1)] = key;
    if (device::sync_block_any(place >= room - threads)) settle();
  }

  /// Keeps only the greatest. Thread i gets the i-th, or zero.
  FUSECV_DEVICE std::uint64_t settle() {
    const int thread = device::thread_index();
    const auto count = static_cast<int>(memory_.count);
    sort(count);
    if (thread == 0) memory_.count = smaller(count, wanted_);
    if (count >= wanted_) least_ = memory_.keys[wanted_ - 1];
    const std::uint64_t own = thread < smaller(count, wanted_) ? memory_.keys[thread] : 0;
    device::sync_block();
    return own;
  }

 private:
  /// A bitonic network in which every exchange moves the greater key forward, so that the places
  /// from `count` on need no filling.
  FUSECV_DEVICE void sort(int count) {
    device::sync_block();
    for (int half = 1; half < count; half *= 2) {
      for (int gap = half; gap > 0; gap /= 2) {
        for (int pair = device::thread_index();; pair += threads) {
          const int first = 2 * pair - (pair & (gap - 1));
          if (first >= count) break;
          const int second = first ^ (gap == half ? 2 * gap - 1 : gap);
          if (second >= count) continue;
          const std::uint64_t a = memory_.keys[first];
          const std::uint64_t b = memory_.keys[second];
          if (a < b) memory_.keys[first] = b, memory_.keys[second] = a;
        }
        device::sync_block();
      }
    }
  }

  Memory& memory_;
  int wanted_;
  std::uint64_t least_ = 1;
};

}  // namespace fusecv::detail::cuda
