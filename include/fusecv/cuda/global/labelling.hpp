// Connected components on the GPU: the phases, in order.
#pragma once

#include <fusecv/cuda/global/label_joining.hpp>
#include <fusecv/cuda/global/label_output.hpp>

namespace fusecv::detail::cuda {

/// A batch is labelled in groups whose scratch stays within this.
inline constexpr std::size_t most_label_scratch = 64 << 20;

/// Phases share a launch while they have up to this many blocks per SM. Beyond that, waiting blocks
/// cost more than launches.
inline constexpr int most_shared_blocks_per_sm = 3;

/// With registers for more, the kernel of the phases spills.
template <int Arch>
inline constexpr int phase_blocks_per_sm = smaller(+label_blocks_per_sm<Arch>, 5);

template <class Work>
struct LabelLaunch {
  Work work;
  PhaseRange<LabelPhase::count> phases;
};

inline namespace FUSECV_MODE {

template <class Launch>
FUSECV_KERNEL(threads, phase_blocks_per_sm<FUSECV_ARCH>)
void label_phases(const FUSECV_GRID_CONSTANT Launch launch) {
  const LabelWork& work = launch.work;
  LabelTask task(launch.phases);
  const int phase = task.phase();
  const int block = task.block();
  if (phase == LabelPhase::seams) {
    join_tiles({work, block, work.seam_blocks()}, task);
  } else if (phase == LabelPhase::areas) {
    gather_areas({work, block}, task);
  } else if (phase == LabelPhase::numbers) {
    const LabelSpan span(work, block);
    follow_previous_kernel();
    task.await(LabelPhase::areas);
    work.rules.by_size() ? number_largest(span) : number_in_order(span);
  } else if (phase == LabelPhase::labels) {
    write_labels({work, block}, task);
  } else if (phase == LabelPhase::sums) {
    sum_blobs({work, block}, task);
  } else {
    write_blobs({work, block, work.blob_blocks()}, task);
  }
  task.finish();
}

/// `Work` is LabelWork. As a template, this compiles the kernels only where it is used.
template <class Work>
void label(Launcher& launch, const Work& work, int items, PhaseCounters* counters) {
  using Launch = LabelLaunch<Work>;
  const int tiles = items * work.tiles;
  Array<Phase, LabelPhase::count> phases{};
  phases[LabelPhase::seams] = {items * work.seam_blocks(), 0};
  phases[LabelPhase::areas] = {work.rules.needs_areas() ? tiles : 0, 0};
  phases[LabelPhase::numbers] = {items * work.spans, sizeof(Leaders::Memory)};
  phases[LabelPhase::labels] = {work.first.labels.data != nullptr ? tiles : 0, sizeof(TileKeys)};
  phases[LabelPhase::sums] = {work.rules.capacity > 0 ? tiles : 0, sizeof(TileBlobs)};
  phases[LabelPhase::blobs] = {items * work.blob_blocks(), 0};

  launch(label_tiles<Work>, tiles, sizeof(TileForest), work);
  const int room = launch.sms() * most_shared_blocks_per_sm;
  launch_phases(phases, room, counters, [&](const auto& range, int blocks, int shared_bytes) {
    launch(label_phases<Launch>, blocks, shared_bytes, Launch{work, range});
  });
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
