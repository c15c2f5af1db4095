// Connected components on the GPU: the launches, in order.
#pragma once

#include <fusecv/cuda/global/label_joining.hpp>
#include <fusecv/cuda/global/label_output.hpp>

namespace fusecv::detail::cuda {

/// A batch is labelled in groups whose scratch stays within this.
inline constexpr std::size_t most_label_scratch = 64 << 20;

inline namespace FUSECV_MODE {

/// `Work` is LabelWork. As a template, this compiles the kernels only where it is used.
template <class Work>
void label(Launcher& launch, const Work& work, int items) {
  const int tiles = items * work.tiles;
  const int spans = items * work.spans;
  const bool in_order = !work.rules.by_size();
  launch(label_tiles<Work>, tiles, sizeof(TileForest), work);
  launch(join_tiles<Work>, items * work.seam_blocks(), 0, work);
  launch(gather_areas<Work>, work.rules.needs_areas() ? tiles : 0, 0, work);
  launch(in_order ? number_in_order<Work> : number_largest<Work>, spans,
         in_order ? 0 : sizeof(Leaders::Memory), work);
  if (work.first.labels.data != nullptr)
    launch(write_labels<Work>, tiles, sizeof(TileLabels), work);
  if (work.rules.capacity == 0) return;
  launch(sum_blobs<Work>, tiles, sizeof(TileBlobs), work);
  launch(write_blobs<Work>, items * divide_up(work.rules.capacity, threads), 0, work);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
