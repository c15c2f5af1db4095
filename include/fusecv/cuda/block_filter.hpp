// A window, run by a whole block on one band of a strip.
#pragma once

#include <fusecv/cuda/engine_passes.hpp>
#include <fusecv/cuda/engine_tensor.hpp>

namespace fusecv::detail::cuda {

/// For each band: warps put and extend the new input rows, the block calls locate_rows, a barrier,
/// filter, a barrier, and then any thread may get outputs.
template <class Op, class Shape, int Lead = Op::radius_y>
class BlockFilter : public LineBuffers<Op, Shape, Lead> {
  using Buffers = LineBuffers<Op, Shape, Lead>;

 public:
  FUSECV_DEVICE explicit BlockFilter(std::uint8_t* memory) : Buffers(memory) {}

  /// Called once by the whole block, before the first barrier.
  FUSECV_DEVICE void prepare(const Op& op) const {
    this->fill_constant_row(op);
    if constexpr (Buffers::engine == Engine::tensor_cores)
      TensorEngine<Buffers>::prepare(op, *this);
  }

  /// Makes the outputs from column `reach` up to `columns`, or to `reach` before the strip's end.
  /// `scratch` is `warp_bytes` of this warp's own.
  FUSECV_DEVICE void filter(const Op& op, [[maybe_unused]] std::uint8_t* scratch, int warp,
                            int columns) const {
    const int end = smaller(columns, Shape::width - Buffers::reach);
    const Buffers buffers = *this;
    if constexpr (Buffers::engine == Engine::tensor_cores) {
      TensorEngine<Buffers>::run(op, buffers, warp, end);
    } else if constexpr (Buffers::engine == Engine::dp4a) {
      run_two_passes<Dp4aPasses<Buffers>>(op, buffers, scratch, warp, end);
    } else if constexpr (Buffers::engine == Engine::separable) {
      run_two_passes<GenericPasses<Buffers>>(op, buffers, scratch, warp, end);
    } else {
      run_direct(op, buffers, warp, end);
    }
  }
};

}  // namespace fusecv::detail::cuda
