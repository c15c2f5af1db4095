// The text of Pipeline::describe.
#pragma once

#include <fusecv/pipeline/runner.hpp>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

/// A Runner that writes each kernel's plan instead of launching it.
class Describer {
 public:
  Describer(Backend backend, Resources& resources) : backend_(backend), resources_(resources) {}

  template <class Node>
  int to_image(const Node& node, const int* slots) {
    to_sinks(root_of(node), slots, 0, 0);
    return 0;
  }

  template <class Node>
  int to_bits(const Node& mask, const int* slots) {
    to_sinks(root_of_bits(mask), slots, 0, 0);
    return 0;
  }

  template <class Root>
  void to_sinks(const Root& tree, [[maybe_unused]] const int* slots, int /*first_output*/,
                int /*first_result*/) {
    if constexpr (Root::has_global) {
      using Sink = typename Root::template Argument<0>;
      feed_global(item<0>(tree.arguments), *this, slots, [&](const auto& op, auto... /*sources*/) {
        ++globals_;
        out_ << "global stage: " << op.name;
        if (Sink::kind != ops::Kind::mask_sink) out_ << ", " << Sink::Op::name;
        out_ << '\n';
      });
    } else {
      describe_fused(tree);
    }
  }

  std::string text() const {
    const auto counted = [](int count, const char* noun) {
      return concatenate(", ", count, " ", noun, count == 1 ? "" : "s");
    };
    return concatenate("back end ", backend_, counted(kernels_, on_gpu() ? "kernel" : "loop"),
                       globals_ > 0 ? counted(globals_, "global stage") : "", "\n", out_.str());
  }

 private:
  bool on_gpu() const { return backend_ == Backend::cuda; }

  template <class Root>
  void describe_fused(const Root& tree) {
    const Twins<Root> twins = find_twins(tree);
    const char* separator = " ";
    out_ << (on_gpu() ? "kernel " : "loop ") << ++kernels_ << ":";
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if (S::kind != ops::Kind::outputs && !is_twin<S>(twins))
        out_ << std::exchange(separator, ", ") << S::Op::name;
    });
    out_ << (Program<Root>::passes > 1 ? " (run twice)\n" : "\n");

    [[maybe_unused]] bool tensor_cores = false;
#if FUSECV_HAS_CUDA
    if (on_gpu())
      tensor_cores = describe_kernel(resources_.cuda.info<cuda::RegularWork<Root>, Root>());
#else
    static_cast<void>(resources_);  // g++ 11 and older reject [[maybe_unused]] on a member
#endif
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if (!is_twin<S>(twins)) this->template describe_window<typename S::Op>(tensor_cores);
    });
  }

  template <class Op>
  void describe_window([[maybe_unused]] bool tensor_cores) {
    if constexpr (Op::kind == ops::Kind::window) {
      out_ << "  " << Op::name << ": reaches " << Op::radius_x << " columns and " << Op::radius_y
           << " rows";
#if FUSECV_HAS_CUDA
      if (on_gpu())
        out_ << ", " << cuda::name_of(cuda::window_facts<Op>().engine(tensor_cores)) << " engine";
#endif
      out_ << '\n';
    }
  }

#if FUSECV_HAS_CUDA
  bool describe_kernel(const cuda::KernelInfo& info) {
    const bool in_shared = info.arena_bytes == 0;
    out_ << "  tiles: up to " << info.tiler.widest << " columns, marched " << cuda::band
         << " rows at a time, with a halo of " << info.tiler.halo << " columns and "
         << info.tiler.halo_rows << " rows\n"
         << "  blocks: " << cuda::threads << " threads of " << info.registers << " registers, "
         << (in_shared ? info.shared_bytes : info.arena_bytes) << " bytes of "
         << (in_shared ? "shared" : "global") << " memory, " << info.tiler.blocks_per_sm
         << " on each of " << info.tiler.sms << " SMs, built for sm_" << info.arch / 10 << '\n';
    return info.tensor_cores;
  }
#endif

  Backend backend_;
  Resources& resources_;
  std::ostringstream out_;
  int kernels_ = 0;
  int globals_ = 0;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
