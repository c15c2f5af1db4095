// A window, run by a whole block on one band of a strip.
#pragma once

#include <fusecv/cuda/engine_direct.hpp>
#include <fusecv/cuda/engine_passes.hpp>
#include <fusecv/cuda/engine_tensor.hpp>

namespace fusecv::detail::cuda {

/// For each band: threads put and extend the new input rows, the block calls locate_rows, a
/// barrier, filter, a barrier, and then any thread may get outputs.
template <class Op, class Shape, int Lead = Op::radius_y>
class BlockFilter : public LineBuffers<Op, Shape, Lead> {
  using Buffers = LineBuffers<Op, Shape, Lead>;
  using Passes = std::conditional_t<
      Buffers::engine == Engine::dp4a, Dp4aPasses<Buffers>,
      std::conditional_t<Op::ordering, OrderingPasses<Buffers>, GenericPasses<Buffers>>>;

  struct NoCarry {
    using Carry = Nothing;
  };

 public:
  /// What a thread keeps between the bands of a tile, which follow each other. It starts as `{}`.
  using Carry = typename std::conditional_t<Buffers::engine == Engine::tensor_cores,
                                            TensorEngine<Buffers>, NoCarry>::Carry;

  FUSECV_DEVICE explicit BlockFilter(std::uint8_t* memory) : Buffers(memory) {}

  /// Called once by the whole block, before the first barrier.
  FUSECV_DEVICE void prepare(const Op& op) const {
    this->fill_constant_row(op);
    if constexpr (Buffers::engine == Engine::tensor_cores)
      TensorEngine<Buffers>::prepare(op, *this);
  }

  /// For the outputs from column `First` up to `columns`, or to `reach` before the strip's end.
  template <int First = Buffers::reach>
  FUSECV_DEVICE void filter(const Op& op, [[maybe_unused]] int warp, int thread, int columns,
                            [[maybe_unused]] Carry& carry) const {
    const int end = smaller(columns, Shape::width - Buffers::reach);
    const Buffers buffers = *this;
    if constexpr (Buffers::engine == Engine::tensor_cores) {
      TensorEngine<Buffers>::run(op, buffers, warp, thread & (warp_size - 1), end, carry);
    } else if constexpr (Buffers::engine == Engine::direct) {
      run_direct(op, buffers, warp, thread, First, end);
    } else {
      pass_down<Passes>(op, buffers, thread, end + Buffers::reach);
    }
  }

  /// The filtered run at `column` of the strip, in row `row` of the band.
  FUSECV_DEVICE auto get([[maybe_unused]] const Op& op, int row, int column) const {
    if constexpr (Buffers::in_two_passes) {
      return pass_across<Passes, Buffers>(op, *this, row, column);
    } else {
      return this->output_run(row, column);
    }
  }
};

}  // namespace fusecv::detail::cuda
