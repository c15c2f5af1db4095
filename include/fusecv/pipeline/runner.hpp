// What a pipeline keeps between calls, and the launches of one call.
#pragma once

#include <fusecv/cpu/executor.hpp>
#include <fusecv/graph/rewrite.hpp>
#include <fusecv/graph/split.hpp>
#include <fusecv/memory/result.hpp>
#include <fusecv/memory/staging.hpp>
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
      staging.describe(job);
      if (!call.dry) staging.copy_in(call.stream);
      launch();
      if (!call.dry) staging.copy_out(call.stream);
      workspace.end();
    } catch (...) {
      staging.abandon();
      workspace.abandon();
      throw;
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
    to_sinks(make_node(ops::Outputs{}, make_node(ops::Store<P>{}, node)), slots,
             slot - call_.inputs, 0);
    return slot;
  }

  template <class Root>
  void to_sinks(const Root& tree, const int* slots, int first_output, int first_result) {
    Binding<Root> binding{{}, call_.inputs + first_output, {{}, call_.totals_stride}};
    std::copy_n(slots, Program<Root>::inputs, binding.input_slots.begin());
    std::copy_n(call_.totals + first_result, Program<Root>::results, binding.totals.first.begin());

    const TraceRange launch(call_.staged ? stage_name<Root>() : "fused");
    if (!call_.staged) {
      // These ranges only name the stages: inside one kernel a stage has no time of its own.
      for_each_step<Root>([](auto step) {
        if constexpr (decltype(step)::kind != ops::Kind::outputs)
          TraceRange{decltype(step)::Op::name};
      });
    }
#if FUSECV_HAS_CUDA
    if (call_.backend == Backend::cuda) {
      resources_.cuda.run<Lists>(
          tree, binding,
          {resources_.job, call_.stream, resources_.workspace, call_.results, call_.dry});
      return;
    }
#endif
    resources_.cpu.run(tree, binding, resources_.job, call_.dry);
  }

 private:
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

template <bool Lists, class Root>
void run_fused(const Root& tree, Resources& resources, const Call& call) {
  constexpr int inputs = Program<Root>::inputs;
  Array<int, inputs + split_count<Root>> slots{};
  for (int i = 0; i < inputs; ++i) slots[i] = i;
  Runner<Lists> runner(resources, call);
  runner.to_sinks(split_at_samplers<inputs>(simplify(tree), runner, slots.begin()), slots.begin(),
                  0, 0);
}

template <class Root>
void run_staged(const Root& tree, Resources& resources, const Call& call) {
  Runner<false> runner(resources, call);
  run_stage_by_stage(tree, runner);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
