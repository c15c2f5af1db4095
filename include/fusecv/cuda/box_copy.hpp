// Copies only the boxes of a frame, so that working on them in place costs no more than their area.
#pragma once

#include <fusecv/cuda/global/launcher.hpp>
#include <fusecv/cuda/word_loads.hpp>
#include <fusecv/memory/staging.hpp>

namespace fusecv::detail::cuda {

struct BoxCopy {
  Plane from, to;
  int blocks_per_box;
  Array<Rect, most_copied_boxes> boxes;  ///< In bytes
};

/// A warp copies row `y` of the box.
template <class Unit>
FUSECV_DEVICE void copy_row(const BoxCopy& work, Rect box, int y) {
  constexpr int at_once = 8;
  const int units = box.width / int{sizeof(Unit)};
  const auto* from = reinterpret_cast<const Unit*>(work.from.row(box.y + y) + box.x);
  auto* to = reinterpret_cast<Unit*>(work.to.row(box.y + y) + box.x);
  for (int x = lane_index(); x < units; x += at_once * warp_size) {
    Array<Unit, at_once> values{};
    FUSECV_UNROLL
    for (int i = 0; i < at_once; ++i) {
      if (x + i * warp_size < units) values[i] = from[x + i * warp_size];
    }
    FUSECV_UNROLL
    for (int i = 0; i < at_once; ++i) {
      if (x + i * warp_size < units) to[x + i * warp_size] = values[i];
    }
  }
}

inline namespace FUSECV_MODE {

template <class Work>
FUSECV_KERNEL(threads, 4)
void box_copy_kernel(const FUSECV_GRID_CONSTANT Work work) {
  const Rect box = work.boxes[device::block_index() / work.blocks_per_box];
  const int y =
      device::block_index() % work.blocks_per_box * warps + device::thread_index() / warp_size;
  follow_previous_kernel();
  if (y >= box.height) return;
  if (rows_are_whole_words(work.from, box.x | box.width) && rows_are_whole_words(work.to, 0)) {
    copy_row<Word>(work, box, y);
  } else {
    copy_row<std::uint8_t>(work, box, y);
  }
}

/// A template, so that only its users compile the kernel.
template <class Work = BoxCopy>
void copy_boxes(Launcher& launch, const StagedBoxes& staged) {
  Work work{staged.from, staged.to, 0, {}};
  int tallest = 0;
  for (int i = 0; i < staged.count; ++i) {
    const Rect box = staged.boxes[i];
    work.boxes[i] = {box.x * staged.pixel_bytes, box.y, box.width * staged.pixel_bytes, box.height};
    tallest = larger(tallest, box.height);
  }
  work.blocks_per_box = divide_up(tallest, warps);
  launch(box_copy_kernel<Work>, staged.count * work.blocks_per_box, 0, work);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
