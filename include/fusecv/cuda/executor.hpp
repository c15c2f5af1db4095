// The CUDA executor: sizes the launch from the device's properties, finds its scratch, and starts
// it.
#pragma once

#include <deque>
#include <fusecv/cuda/kernel.hpp>
#include <fusecv/cuda/tiler.hpp>
#include <fusecv/memory/job.hpp>
#include <fusecv/memory/result.hpp>
#include <fusecv/memory/workspace.hpp>

namespace fusecv::detail::cuda {
inline namespace FUSECV_MODE {

/// A kernel as one device runs it.
struct KernelInfo {
  const void* function = nullptr;
  int device = 0;
  int arch = 0;  ///< What it was compiled for, which may be older than the device
  int registers = 0;
  int shared_bytes = 0;
  int arena_bytes = 0;  ///< In global memory, per block
  bool tensor_cores = false;
  Tiler tiler;

  double occupancy() const {
    return 1.0 * tiler.blocks_per_sm * threads /
           device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device);
  }
};

struct Launch {
  const Job& job;
  Stream stream;
  Workspace& workspace;
  ResultStorage* results;
  bool dry;  ///< Load the kernel and allocate, but write nothing
  int first_item = 0;
  int items = job.items();
};

class Executor {
 public:
  /// Without `Lists`, which costs a second kernel to compile, a list is launched item by item.
  template <bool Lists, class Root>
  const KernelInfo& run(const Root& tree, Binding<Root> binding, Launch launch) {
    if constexpr (Lists) {
      if (!launch.job.regular()) return run_as<ListWork<Root>>(tree, binding, launch);
    } else if (!launch.job.regular()) {
      for (launch.items = 1; launch.first_item + 1 < launch.job.items(); ++launch.first_item) {
        run_as<RegularWork<Root>>(tree, binding, launch);
        for (std::uint8_t*& total : binding.totals.first) total += binding.totals.stride;
      }
    }
    return run_as<RegularWork<Root>>(tree, binding, launch);
  }

  template <class Work, class Root>
  KernelInfo& info() {
    return info_of<Root>(reinterpret_cast<const void*>(&fused_kernel<Root, Work>));
  }

 private:
  template <class Work, class Root>
  const KernelInfo& run_as(const Root& tree, const Binding<Root>& binding, const Launch& launch) {
    static_assert(
        sizeof(Parameters<Root, Work>) <= 4096,
        "fusecv: this chain's parameters are over a kernel's 4 KiB; make it two pipelines.");
    KernelInfo& info = this->info<Work, Root>();
    Parameters<Root, Work> parameters{tree,    find_twins(tree), {}, 0,
                                      false,   binding.totals,   {}, nullptr,
                                      nullptr, nullptr,          {}, {}};
    const std::int64_t tiles = describe(parameters, info.tiler, binding, launch);
    require(tiles <= 1 << 30, "a batch of ", launch.job.items(),
            " images this large is over the limit of one launch");
    parameters.tiles = static_cast<int>(tiles);

    int blocks = parameters.tiles;
    if (info.arena_bytes > 0) {
      blocks = smaller(blocks, info.tiler.sms);
      parameters.arenas =
          launch.workspace.take(static_cast<std::size_t>(blocks) * info.arena_bytes).data;
    }
    parameters.admits_next = info.tiler.leaves_even_room(blocks);
    TotalsAt<Program<Root>::results> between{};
    if constexpr (Program<Root>::results > 0) between = find_scratch(parameters, info, launch);
    if constexpr (Program<Root>::projects && std::is_same_v<Work, RegularWork<Root>>) {
      if (launch.items == 1) find_line_scratch(parameters, launch.stream);
    }
    if (launch.dry) parameters.tiles = 0;

    for (int pass = 0; pass < Program<Root>::passes; ++pass) {
      const bool last = pass + 1 == Program<Root>::passes;
      if (pass > 0) parameters.first_pass = between;
      parameters.totals = last ? binding.totals : between;
      if (!launch.dry) zero_projections(parameters, binding, launch);
      check_cuda(device::launch(&fused_kernel<Root, Work>, info.arch, launch.dry ? 1 : blocks,
                                threads, info.shared_bytes, launch.stream, parameters),
                 "cudaLaunchKernel");
    }
    return info;
  }

  template <class Root>
  KernelInfo& info_of(const void* function) {
    const int device = current_device();
    for (KernelInfo& known : kernels_) {
      if (known.function == function && known.device == device) return known;
    }
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, function), "cudaFuncGetAttributes");
    const int arch = 10 * attributes.ptxVersion;
    const auto layout = planner<Root>.plan(target_of(arch));
    const bool in_shared = layout.space == Space::shared;
    Tiler tiler;
    tiler.sms = device_attribute(cudaDevAttrMultiProcessorCount, device);
    tiler.widest = layout.width - 2 * layout.halo;
    tiler.stretch = lanes_per_row * layout.run;
    tiler.halo = layout.halo;
    tiler.halo_rows = Program<Root>::template lead<Program<Root>::levels - 1>;
    tiler.starts_early = starts_early(arch);
    tiler.work = planner<Root>.work(layout);
    return admit({function, device, arch, attributes.numRegs, in_shared ? layout.bytes : 0,
                  in_shared ? 0 : layout.bytes, layout.tensor_cores, tiler});
  }

  KernelInfo& admit(KernelInfo info) {
    allow_shared_memory(info.function, info.shared_bytes);
    check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                   &info.tiler.blocks_per_sm, info.function, threads, info.shared_bytes),
               "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
    if (info.arena_bytes > 0 || info.tiler.blocks_per_sm < 1) info.tiler.blocks_per_sm = 1;
    return kernels_.emplace_back(info);
  }

  /// Fills in the work and its tile size, and returns its tiles.
  template <class Root>
  std::int64_t describe(Parameters<Root, RegularWork<Root>>& parameters, Tiler& tiler,
                        const Binding<Root>& binding, const Launch& launch) {
    RegularWork<Root>& work = parameters.work;
    work.first = frame_of(parameters.tree, binding, launch.job, launch.first_item);
    if (launch.items > 1) {
      const Frame<Root> second = frame_of(parameters.tree, binding, launch.job, 1);
      for (int i = 0; i < work.steps.size; ++i)
        work.steps[i] = second.planes[i].data - work.first.planes[i].data;
    }
    constexpr auto anchor = planner<Root>.anchor();
    parameters.tile_size =
        tiler.equal_images(work.first.size, launch.items,
                           lead_in(work.first.planes[anchor.plane], anchor.pixel_bytes));
    work.strips = Divisor(parameters.tile_size.strips(work.first.size));
    work.tiles_per_item = Divisor(parameters.tile_size.tiles(work.first.size));
    return std::int64_t{launch.items} * work.tiles_per_item.value;
  }

  template <class Root>
  std::int64_t describe(Parameters<Root, ListWork<Root>>& parameters, Tiler& tiler,
                        const Binding<Root>& binding, const Launch& launch) {
    ListWork<Root>& work = parameters.work;
    const int count = work.count = launch.job.items();
    ListItem<Root>* items = work.carried.begin();
    if (count > work.capacity) {
      long_list_.resize(count * sizeof(ListItem<Root>));
      items = reinterpret_cast<ListItem<Root>*>(long_list_.data());
    }
    int tallest = 0;
    std::int64_t strip_rows = 0;
    for (int i = 0; i < count; ++i) {
      items[i] = {frame_of(parameters.tree, binding, launch.job, i), 0, 0, {}};
      const Size size = items[i].frame.size;
      tallest = larger(tallest, size.height);
      strip_rows += std::int64_t{divide_up(size.width, tiler.widest)} * size.height;
      for (int output = 0; output < Program<Root>::outputs; ++output) {
        const Rect* boxes = launch.job.boxes(binding.first_output_slot + output);
        if (boxes == nullptr) continue;
        items[i].corners[output] = {boxes[i].x, boxes[i].y};
        const auto hides = [&](Rect later) { return !(later & boxes[i]).empty(); };
        if (std::any_of(boxes + i + 1, boxes + count, hides)) items[i].covered |= 1U << output;
      }
    }
    parameters.tile_size = tiler.strips(divide_up<std::int64_t>(strip_rows, tallest), tallest);
    std::int64_t tiles = 0;
    for (int i = 0; i < count; ++i) {
      tiles += parameters.tile_size.tiles(items[i].frame.size);
      items[i].end_tile = static_cast<int>(tiles);
    }
    if (count > work.capacity) {
      work.uploaded =
          static_cast<const ListItem<Root>*>(launch.workspace.upload(items, long_list_.size()));
    }
    return tiles;
  }

  /// Returns the place for the totals between two passes.
  template <class Root, class Work>
  static auto find_scratch(Parameters<Root, Work>& parameters, const KernelInfo& info,
                           const Launch& launch) {
    ResultStorage& storage = *launch.results;
    const std::size_t items = launch.items;
    // Room for a full GPU of tiles, so that frames of other sizes rarely need more.
    const std::size_t box_bytes =
        larger(parameters.tiles, info.tiler.sms * info.tiler.blocks_per_sm) *
        std::size_t{mailbox_bytes<Root>};
    std::uint8_t* zeroed = storage.zeroed.get(box_bytes + items * sizeof(ItemCounters<Root>),
                                              launch.stream, storage.in_capture);
    parameters.mailboxes = zeroed;
    parameters.counters = reinterpret_cast<ItemCounters<Root>*>(zeroed + box_bytes);
    auto between = parameters.totals;
    if constexpr (Program<Root>::passes > 1) {
      storage.first_pass.reserve(items * between.stride, Memory::device, storage.in_capture);
      for (std::uint8_t*& first : between.first)
        first = storage.first_pass->data() + (first - parameters.totals.first[0]);
    }
    return between;
  }

  /// With it, projections need no second launch to zero their outputs.
  template <class Root>
  void find_line_scratch(Parameters<Root, RegularWork<Root>>& parameters, Stream stream) {
    Array<std::optional<int>, Program<Root>::outputs> offsets{};
    int bytes = 0;
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::kind == ops::Kind::projection) {
        using Scratch = LineScratch<typename S::Op>;
        const int lines = Scratch::lines(parameters.work.first.size);
        if (lines > most_lines_in_scratch) return;
        offsets[S::output] = bytes;
        bytes += round_up(lines * Scratch::line_bytes, chunk);
      }
    });
    std::uint8_t* scratch = bytes > 0 ? lines_.get_if_own(bytes, stream) : nullptr;
    for (int i = 0; scratch != nullptr && i < offsets.size; ++i)
      parameters.lines[i] = offsets[i] ? scratch + *offsets[i] : nullptr;
  }

  /// Zeroes the outputs that the kernel adds into.
  template <class Root, class Work>
  static void zero_projections(const Parameters<Root, Work>& parameters,
                               const Binding<Root>& binding, const Launch& launch) {
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::kind == ops::Kind::projection) {
        if (parameters.lines[S::output] != nullptr) return;
        launch.job.for_each_block(
            binding.first_output_slot + S::output, shape_of<typename S::Output>, launch.first_item,
            launch.items,
            [&](Region region, Area area) { zero_async(launch.stream, region, area); });
      }
    });
  }

  std::deque<KernelInfo> kernels_;
  Zeroed lines_;
  std::vector<std::uint8_t> long_list_;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
