// The kernel that moves masks to pinned memory, for the CPU to trace.
#pragma once

#include <fusecv/core/bit_mask.hpp>
#include <fusecv/cuda/chunks.hpp>
#include <fusecv/cuda/global/launcher.hpp>

namespace fusecv::detail::cuda {

/// Equal masks, one below the other. They keep their pitch, which is a whole number of chunks. Each
/// item's total is a `Source`, whose `mask` says where its own went.
template <class Source>
struct MaskDelivery {
  const std::uint8_t* from;
  Source first;
  Source* totals;
  std::size_t total_step;
  int items;

  FUSECV_INLINE std::ptrdiff_t item_bytes() const {
    return first.mask.plane.pitch * first.mask.size.height;
  }
};

inline namespace FUSECV_MODE {

template <class Work>
FUSECV_KERNEL(threads, 4)
void deliver_masks(const FUSECV_GRID_CONSTANT Work work) {
  follow_previous_kernel();
  const std::ptrdiff_t thread =
      std::ptrdiff_t{device::block_index()} * threads + device::thread_index();
  const std::ptrdiff_t all = std::ptrdiff_t{device::block_count()} * threads;
  const BitMask mask = work.first.mask;
  for (std::ptrdiff_t at = thread * chunk; at < work.items * work.item_bytes(); at += all * chunk) {
    // The padding of a row was never written.
    const auto rest = mask.columns() - static_cast<int>(at % mask.plane.pitch / sizeof(Word));
    Array<Word, chunk / sizeof(Word)> words;
    FUSECV_UNROLL
    for (int i = 0; i < words.size; ++i)
      words[i] = i < rest ? reinterpret_cast<const Word*>(work.from + at)[i] : 0;
    store_global_if(rest > 0, mask.plane.data + at, words);
  }
  for (std::ptrdiff_t i = thread; i < work.items; i += all) {
    auto source = work.first;
    source.mask.plane.data += i * work.item_bytes();
    *moved_by(work.totals, i * work.total_step) = source;
  }
}

template <class Source>
void deliver(Launcher& launch, const MaskDelivery<Source>& work) {
  constexpr std::ptrdiff_t most_blocks = 1 << 16;
  const auto blocks = divide_up<std::ptrdiff_t>(work.items * work.item_bytes(), threads * chunk);
  launch(deliver_masks<MaskDelivery<Source>>, static_cast<int>(smaller(blocks, most_blocks)), 0,
         work);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
