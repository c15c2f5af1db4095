// Runs the stages that need a whole image, on slots that earlier kernels have filled.
#pragma once

#include <fusecv/cpu/labelling.hpp>
#include <fusecv/cpu/matching.hpp>
#include <fusecv/memory/job.hpp>
#include <fusecv/memory/result.hpp>
#include <fusecv/memory/workspace.hpp>
#include <fusecv/stages/contours.hpp>

#if FUSECV_HAS_CUDA
#include <fusecv/cuda/global/labelling.hpp>
#include <fusecv/cuda/global/mask_delivery.hpp>
#include <fusecv/cuda/global/matching.hpp>
#endif

namespace fusecv::detail {
inline namespace FUSECV_MODE {

/// One global stage of one call.
struct GlobalStage {
  static constexpr int no_slot = -1;

  const Job& job;
  Workspace& workspace;
  ResultStorage* results;
  bool dry;
  int output_slot;
  int result;
  std::uint8_t* totals;  ///< Item 0's; null if the stage gives no result
  std::size_t totals_stride;
#if FUSECV_HAS_CUDA
  cuda::Launcher* gpu = nullptr;  ///< Null on the CPU
#endif

  /// Labelling.
  template <class Op>
  void run(const Op& op, int mask_slot) const {
    const auto item = [&](int i) {
      auto* total = total_of<typename Op::Total>(i);
      return LabellingItem{mask_of(mask_slot, i), plane_of(output_slot, i), total,
                           Op::items(total)};
    };
#if FUSECV_HAS_CUDA
    if (gpu != nullptr) {
      const auto work = [&](int i) { return cuda::LabelWork(op.rules, item(i), item(next(i))); };
      const std::size_t bytes = greatest([&](int i) { return work(i).item_bytes; });
      const int group = group_of(cuda::most_label_scratch / bytes);
      std::uint8_t* memory = workspace.take(group * bytes).data;
      auto* counters = reinterpret_cast<cuda::PhaseCounters*>(results->phase_counters.get(
          sizeof(cuda::PhaseCounters), results->stream, results->in_capture));
      for (int i = 0; i < job.items(); i += group) {
        cuda::LabelWork each = work(i);
        each.memory = memory;
        cuda::label(*gpu, each, smaller(group, job.items() - i), counters);
      }
      return;
    }
#endif
    const Region scratch = workspace.take(greatest(
        [&](int i) { return cpu::Labeller::scratch_bytes(job.size(mask_slot, i), op.rules); }));
    for (int i = 0; !dry && i < job.items(); ++i)
      cpu::Labeller(item(i), op.rules, scratch.data).run();
  }

  /// Leaves the masks with the result, which traces them when it is read.
  template <class Source = ops::ContourSource>
  void run(const ops::FindContours& op, int mask_slot) const {
    const auto bytes_of = [&](int i) {
      return plane_of(mask_slot, i).pitch * job.size(mask_slot, i).height;
    };
    std::size_t bytes = 0;
    for (int i = 0; i < job.items(); ++i) bytes += bytes_of(i);
    std::uint8_t* place = results->attachment(result, bytes);
    const int group = on_gpu() ? group_of(job.items()) : 1;
    for (int i = 0; i < job.items(); place += group * bytes_of(i), i += group) {
      const BitMask mask = mask_of(mask_slot, i);
      const Source source{{{place, mask.plane.pitch}, mask.size}, op.mode, op.method};
#if FUSECV_HAS_CUDA
      if (gpu != nullptr) {
        cuda::deliver(*gpu, cuda::MaskDelivery<Source>{mask.plane.data, source, total_of<Source>(i),
                                                       totals_stride, group});
        continue;
      }
#endif
      if (dry) return;
      std::copy_n(mask.plane.data, bytes_of(i), place);
      *total_of<Source>(i) = source;
    }
  }

  template <class P>
  void run(const ops::MatchTemplate<P>& op, int image_slot, int patch_slot) const {
    using Op = ops::MatchTemplate<P>;
    const auto item = [&](int i) {
      return MatchItem{plane_of(image_slot, i),  plane_of(patch_slot, i),
                       job.size(image_slot, i),  job.size(patch_slot, i),
                       plane_of(output_slot, i), total_of<ScoreExtremes::Total>(i)};
    };
#if FUSECV_HAS_CUDA
    if (gpu != nullptr) {
      const auto work = [&](int i) { return cuda::MatchWork<Op>(op, item(i), item(next(i))); };
      const std::size_t tiles = greatest([&](int i) { return work(i).tiles; });
      const int group = group_of(cuda::most_match_tiles / tiles);
      for (int i = 0; i < job.items(); i += group) {
        cuda::MatchWork<Op> each = work(i);
        if (totals != nullptr) {
          const std::size_t box_bytes =
              group * tiles * cuda::Mailboxes<ScoreExtremes::Total>::box_bytes;
          std::uint8_t* zeroed = results->zeroed.get(box_bytes + group * sizeof(std::uint32_t),
                                                     results->stream, results->in_capture);
          each.mailboxes = zeroed;
          each.arrivals = reinterpret_cast<std::uint32_t*>(zeroed + box_bytes);
        }
        cuda::match(*gpu, each, smaller(group, job.items() - i));
      }
      return;
    }
#endif
    const int threads = allowed_threads();
    const Region scratch = workspace.take(
        greatest([&](int i) { return cpu::Matcher<Op>(op, item(i), threads, nullptr).bytes(); }));
    for (int i = 0; !dry && i < job.items(); ++i)
      cpu::Matcher<Op>(op, item(i), threads, scratch.data).run();
  }

 private:
  bool on_gpu() const {
#if FUSECV_HAS_CUDA
    return gpu != nullptr;
#else
    return false;
#endif
  }

  Plane plane_of(int slot, int item_index) const {
    if (slot == no_slot) return {nullptr, 0};
    const Region region = job.picture(slot, item_index).planes[0];
    return {region.data, region.pitch};
  }

  BitMask mask_of(int slot, int item_index) const {
    return {plane_of(slot, item_index), job.size(slot, item_index)};
  }

  template <class Total>
  Total* total_of(int item_index) const {
    return totals == nullptr ? nullptr
                             : reinterpret_cast<Total*>(totals + item_index * totals_stride);
  }

  int next(int item_index) const { return smaller(item_index + 1, job.items() - 1); }

  /// How many items share a launch: only equal ones at even steps can.
  int group_of(std::size_t most) const {
    return job.regular() ? static_cast<int>(std::clamp<std::size_t>(most, 1, job.items())) : 1;
  }

  template <class Measure>
  std::size_t greatest(Measure measure) const {
    std::size_t most = 0;
    for (int i = 0; i < job.described(); ++i) most = larger<std::size_t>(most, measure(i));
    return most;
  }
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
