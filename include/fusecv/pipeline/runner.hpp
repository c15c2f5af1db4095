// What a pipeline keeps between calls, and the launches of one call.
#pragma once

#include <fusecv/cpu/executor.hpp>
#include <fusecv/graph/rewrite.hpp>
#include <fusecv/graph/split.hpp>
#include <fusecv/memory/result.hpp>
#include <fusecv/memory/staging.hpp>
#include <fusecv/pipeline/global_stages.hpp>
#include <fusecv/pipeline/meter.hpp>
#include <fusecv/pipeline/signature.hpp>
#include <fusecv/trace/nvtx.hpp>

#if FUSECV_HAS_CUDA
#include <fusecv/cuda/box_copy.hpp>
#include <fusecv/cuda/executor.hpp>
#endif

namespace fusecv::detail {
inline namespace FUSECV_MODE {

struct Call {
  Backend backend;
  Stream stream;
  bool dry = false;
  bool staged = false;
  Meter* meter = nullptr;  ///< If set, each kernel and copy is run many times, and timed
  int inputs = 0;
  ResultStorage* results = nullptr;
  std::uint8_t* const* totals = nullptr;  ///< Of each result, for item 0
  std::size_t totals_stride = 0;
};

/// Its containers only grow, so a repeated call allocates nothing.
struct Resources {
  Job job;
  Staging staging;
  Workspace workspace;
  cpu::Team team;
#if FUSECV_HAS_CUDA
  cuda::Executor cuda;
  cuda::Launcher launcher;
#endif

  /// Makes the job of a call's arguments, at their own addresses.
  void describe(const Argument* arguments, int count, int inputs) {
    job.begin(arguments, count);
    staging.begin(arguments, count, inputs);
    staging.describe(job);
  }

  /// Calls `launch` with the job's images where the back end can use them.
  template <bool Lists, class Launch>
  void around(const Call& call, bool pixelwise, Launch launch) {
    if (job.items() == 0) return;
    const bool on_gpu = call.backend == Backend::cuda;
    if (!on_gpu) synchronize(call.stream);
    workspace.begin(call.stream, on_gpu ? Memory::device : Memory::host);
    try {
      staging.place(call.backend, pixelwise, workspace);
      if (staging.moved()) staging.describe(job);
      const auto copy_boxes = [&] {
        if constexpr (Lists) copy_boxes_in(call);
      };
      if (call.dry || !staging.has_work()) {
        if (call.dry) copy_boxes();  // which only loads the kernel
        launch();
      } else {
        staging.borrow(call.stream);
        copy(call, &Meter::copy_in, [&] { staging.copy_in(call.stream), copy_boxes(); });
        launch();
        copy(call, &Meter::copy_out, [&] { staging.copy_out(call.stream); });
        staging.give_back();
      }
      workspace.end();
    } catch (...) {
      staging.abandon();
      workspace.abandon();
      throw;
    }
  }

 private:
  template <class Copies>
  void copy(const Call& call, double Meter::* time, Copies copies) {
    if (!staging.moved()) return;
    const int before = staging.copies();
    copies();
    if (call.meter != nullptr && staging.copies() > before)
      call.meter->*time = call.meter->time(copies);
  }

  template <class AnyCall>
  void copy_boxes_in([[maybe_unused]] const AnyCall& call) {
#if FUSECV_HAS_CUDA
    staging.copy_boxes_in([&](const auto& boxes) {
      launcher.begin(call.stream, call.dry);
      cuda::copy_boxes(launcher, boxes);
    });
#endif
  }
};

/// The stage that a kernel of the staged mode runs: its last, leaving out the store.
template <class Root>
constexpr const char* stage_name() {
  using Sink = typename Root::template Argument<0>;
  using Source = typename Sink::template Argument<0>;
  return Sink::kind == ops::Kind::store && Source::kind != ops::Kind::input ? Source::Op::name
                                                                            : Sink::Op::name;
}

/// Launches the kernels of one call. See graph/split.hpp.
template <bool Lists>
class Runner {
 public:
  Runner(Resources& resources, const Call& call) : resources_(resources), call_(call) {}

  template <class Node>
  int to_image(const Node& node, const int* slots) {
    return to_intermediate(root_of(node), 8 * sizeof(PixelOf<Node>), slots);
  }

  template <class Node>
  int to_bits(const Node& mask, const int* slots) {
    return to_intermediate(root_of_bits(mask), 1, slots);
  }

  template <class Root>
  void to_sinks(const Root& tree, const int* slots, int first_output, int first_result) {
    if constexpr (Root::has_global) {
      feed_global(item<0>(tree.arguments), *this, slots, [&](const auto& op, auto... sources) {
        this->template run_global<Root>(op, first_output, first_result, sources...);
      });
    } else {
      run_kernel(tree, slots, first_output, first_result);
    }
  }

 private:
  template <class Root>
  int to_intermediate(const Root& tree, int pixel_bits, const int* slots) {
    const int slot = add_intermediate(pixel_bits, [&](int item_index) {
      return size_of(tree,
                     [&](int input) { return resources_.job.size(slots[input], item_index); });
    });
    to_sinks(tree, slots, slot - call_.inputs, 0);
    return slot;
  }

  /// Calls `launch(profile)`, with null unless the call is metered; then it is timed too.
  template <class Bytes, class Launch>
  void metered(const char* name, Bytes bytes, Launch launch) {
    if (call_.meter == nullptr) return launch(nullptr);
    const std::size_t scratch_before = resources_.workspace.position();
    KernelProfile& profile = call_.meter->kernels.emplace_back();
    profile.name = name;
    profile.bytes = bytes();
    launch(&profile);
    profile.microseconds = call_.meter->time([&] {
      resources_.workspace.rewind(scratch_before);
      launch(nullptr);
    });
  }

  template <class Root>
  void run_kernel(const Root& tree, const int* slots, int first_output, int first_result) {
    Binding<Root> binding{{}, call_.inputs + first_output, {{}, call_.totals_stride}};
    std::copy_n(slots, Program<Root>::inputs, binding.input_slots.begin());
    std::copy_n(call_.totals + first_result, Program<Root>::results, binding.totals.first.begin());

    const char* name = call_.staged ? stage_name<Root>() : "fused";
    const TraceRange launch(name);
    if (!call_.staged) {
      // These ranges only name the stages: inside one kernel a stage has no time of its own.
      for_each_step<Root>([](auto step) {
        if constexpr (decltype(step)::kind != ops::Kind::outputs)
          TraceRange{decltype(step)::Op::name};
      });
    }
    metered(
        name, [&] { return bytes_moved(binding); },
        [&](KernelProfile* profile) { execute(tree, binding, profile); });
  }

  template <class Root, class Op, class... Slots>
  void run_global(const Op& op, int output, int result, Slots... sources) {
    const Job& job = resources_.job;
    GlobalStage stage{job,
                      resources_.workspace,
                      call_.results,
                      call_.dry,
                      Program<Root>::outputs > 0 ? call_.inputs + output : GlobalStage::no_slot,
                      result,
                      Program<Root>::results > 0 ? call_.totals[result] : nullptr,
                      call_.totals_stride};
#if FUSECV_HAS_CUDA
    if (call_.backend == Backend::cuda) {
      stage.gpu = &resources_.launcher;
      stage.gpu->begin(call_.stream, call_.dry);
    }
#endif
    const auto bytes = [&] {
      std::size_t moved = (job.bytes(sources, Op::source_shape) + ...);
      if constexpr (Program<Root>::outputs > 0)
        moved += job.bytes(stage.output_slot, shape_of<typename Op::Output>);
      return moved;
    };
    const TraceRange launch(Op::name);
    metered(Op::name, bytes, [&](KernelProfile* /*profile*/) { stage.run(op, sources...); });
  }

  template <class Root>
  void execute(const Root& tree, const Binding<Root>& binding,
               [[maybe_unused]] KernelProfile* profile) {
#if FUSECV_HAS_CUDA
    if (call_.backend == Backend::cuda) {
      const cuda::KernelInfo& info = resources_.cuda.run<Lists>(
          tree, binding,
          {resources_.job, call_.stream, resources_.workspace, call_.results, call_.dry});
      if (profile == nullptr) return;
      profile->registers = info.registers;
      profile->shared_bytes = info.shared_bytes;
      profile->occupancy = info.occupancy();
      return;
    }
#endif
    cpu::run(resources_.team, tree, binding, resources_.job, call_.dry);
  }

  template <class Root>
  std::size_t bytes_moved(const Binding<Root>& binding) const {
    std::size_t bytes = 0;
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::kind == ops::Kind::input) {
        constexpr bool first_reader = InputStep<Root, S::Op::index>::index == S::index;
        if (first_reader)
          bytes += resources_.job.bytes(binding.input_slots[S::Op::index],
                                        shape_of<typename S::Op::Format>);
      } else if constexpr (S::writes_image) {
        constexpr bool bits = std::is_same_v<typename S::Op, ops::StoreBits>;
        bytes += resources_.job.bytes(binding.first_output_slot + S::output,
                                      bits ? shape_of<BitMask> : shape_of<typename S::Output>);
      }
    });
    return bytes * Program<Root>::passes;
  }

  template <class SizeOfItem>
  int add_intermediate(std::ptrdiff_t pixel_bits, SizeOfItem size_of_item) {
    Job& job = resources_.job;
    const auto pitch = [&](Size size) {
      return padded_pitch(divide_up<std::ptrdiff_t>(size.width * pixel_bits, 8));
    };
    std::size_t bytes = 0;
    for (int i = 0; i < job.items(); ++i) {
      const Size size = size_of_item(i);
      check_size(size);
      bytes += pitch(size) * size.height;
    }
    Region next = resources_.workspace.take(bytes);
    return job.add([&](int i) {
      const Size size = size_of_item(i);
      next.pitch = pitch(size);
      const Picture picture{{size, {}}, {{next}}};
      next.data += next.pitch * size.height;
      return picture;
    });
  }

  Resources& resources_;
  const Call& call_;
};

template <class Root, class AnyRunner>
void plan_fused(const Root& tree, AnyRunner& runner) {
  run_in_fewest_kernels(simplify(tree), runner);
}

template <bool Lists, class Root>
void run_fused(const Root& tree, Resources& resources, const Call& call) {
  Runner<Lists> runner(resources, call);
  plan_fused(tree, runner);
}

template <class Root>
void run_staged(const Root& tree, Resources& resources, const Call& call) {
  Runner<false> runner(resources, call);
  run_stage_by_stage(tree, runner);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
