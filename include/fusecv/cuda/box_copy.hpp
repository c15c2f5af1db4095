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

/// A warp copies a row of the box, from `first_row` in steps of `row_step`.
template <class Unit>
FUSECV_DEVICE void copy_rows(const BoxCopy& work, Rect box, int first_row, int row_step) {
  constexpr int at_once = 8;
  const int units = box.width / int{sizeof(Unit)};
  for (int y = box.y + first_row; y < box.y + box.height; y += row_step) {
    const auto* from = reinterpret_cast<const Unit*>(work.from.row(y) + box.x);
    auto* to = reinterpret_cast<Unit*>(work.to.row(y) + box.x);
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
}

inline namespace FUSECV_MODE {

template <class Work>
FUSECV_KERNEL(threads, 4)
void box_copy_kernel(const FUSECV_GRID_CONSTANT Work work) {
  const Rect box = work.boxes[device::block_index() / work.blocks_per_box];
  const int first_row =
      device::block_index() % work.blocks_per_box * warps + device::thread_index() / warp_size;
  follow_previous_kernel();
  if (rows_are_whole_words(work.from, box.x | box.width) && rows_are_whole_words(work.to, 0)) {
    copy_rows<Word>(work, box, first_row, work.blocks_per_box * warps);
  } else {
    copy_rows<std::uint8_t>(work, box, first_row, work.blocks_per_box * warps);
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
