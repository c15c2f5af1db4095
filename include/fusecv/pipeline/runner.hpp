// What a pipeline keeps between calls, and the launches of one call.
#pragma once

#include <fusecv/cpu/executor.hpp>
#include <fusecv/graph/rewrite.hpp>
#include <fusecv/graph/split.hpp>
#include <fusecv/memory/result.hpp>
#include <fusecv/memory/staging.hpp>
#include <fusecv/pipeline/meter.hpp>
#include <fusecv/pipeline/signature.hpp>
#include <fusecv/trace/nvtx.hpp>

#if FUSECV_HAS_CUDA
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
  cpu::Executor cpu;
#if FUSECV_HAS_CUDA
  cuda::Executor cuda;
#endif

  /// Makes the job of a call's arguments, at their own addresses.
  void describe(const Argument* arguments, int count, int inputs) {
    job.begin(arguments, count);
    staging.begin(arguments, count, inputs);
    staging.describe(job);
  }

  /// Calls `launch` with the job's images where the back end can use them.
  template <class Launch>
  void around(const Call& call, bool pixelwise, Launch launch) {
    if (job.items() == 0) return;
    const bool on_gpu = call.backend == Backend::cuda;
    if (!on_gpu) synchronize(call.stream);
    workspace.begin(call.stream, on_gpu ? Memory::device : Memory::host);
    try {
      staging.place(call.backend, pixelwise, workspace);
      if (staging.moved()) staging.describe(job);
      if (call.dry) {
        launch();
      } else {
        staging.borrow(call.stream);
        copy(call, &Staging::copy_in, &Meter::copy_in);
        launch();
        copy(call, &Staging::copy_out, &Meter::copy_out);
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
  void copy(const Call& call, void (Staging::*copies)(Stream), double Meter::*time) {
    if (!staging.moved()) return;
    const int before = staging.copies();
    (staging.*copies)(call.stream);
    if (call.meter != nullptr && staging.copies() > before) {
      call.meter->*time = call.meter->time([&] { (staging.*copies)(call.stream); });
    }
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
    using P = PixelOf<Node>;
    const int slot = add_intermediate(sizeof(P), [&](int item_index) {
      return size_of(node,
                     [&](int input) { return resources_.job.size(slots[input], item_index); });
    });
    to_sinks(root_of(node), slots, slot - call_.inputs, 0);
    return slot;
  }

  template <class Root>
  void to_sinks(const Root& tree, const int* slots, int first_output, int first_result) {
    Binding<Root> binding{{}, call_.inputs + first_output, {{}, call_.totals_stride}};
    std::copy_n(slots, Program<Root>::inputs, binding.input_slots.begin());
    std::copy_n(call_.totals + first_result, Program<Root>::results, binding.totals.first.begin());

    const char* name = call_.staged ? stage_name<Root>() : "fused";
    const std::size_t scratch_before = resources_.workspace.position();
    const TraceRange launch(name);
    if (!call_.staged) {
      // These ranges only name the stages: inside one kernel a stage has no time of its own.
      for_each_step<Root>([](auto step) {
        if constexpr (decltype(step)::kind != ops::Kind::outputs)
          TraceRange{decltype(step)::Op::name};
      });
    }
    if (call_.meter == nullptr) return execute(tree, binding, nullptr);

    KernelProfile& profile = call_.meter->kernels.emplace_back();
    profile.name = name;
    profile.bytes = bytes_moved(binding);
    execute(tree, binding, &profile);
    profile.microseconds = call_.meter->time([&] {
      resources_.workspace.rewind(scratch_before);
      execute(tree, binding, nullptr);
    });
  }

 private:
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
    resources_.cpu.run(tree, binding, resources_.job, call_.dry);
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
        bytes += resources_.job.bytes(binding.first_output_slot + S::output,
                                      shape_of<typename S::Output>);
      }
    });
    return bytes * Program<Root>::passes;
  }

  template <class SizeOfItem>
  int add_intermediate(std::ptrdiff_t pixel_bytes, SizeOfItem size_of_item) {
    Job& job = resources_.job;
    const auto pitch = [&](Size size) { return padded_pitch(size.width * pixel_bytes); };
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

/// Hands `runner` the fewest kernels that compute the tree.
template <class Root, class AnyRunner>
void plan_fused(const Root& tree, AnyRunner& runner) {
  constexpr int inputs = Program<Root>::inputs;
  Array<int, inputs + split_count<Root>> slots{};
  for (int i = 0; i < inputs; ++i) slots[i] = i;
  runner.to_sinks(split_at_samplers<inputs>(simplify(tree), runner, slots.begin()), slots.begin(),
                  0, 0);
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
