// Row and column sums. Tiles add theirs into scratch, or else into an output that was zeroed.
#pragma once

#include <fusecv/cuda/block.hpp>
#include <fusecv/stages/statistics.hpp>

namespace fusecv::detail::cuda {

/// Of projection step `S`, for one tile.
template <class Block, class S>
struct LineSums {
  using Plan = typename Block::Plan;
  using P = typename S::template Argument<0>::Output;
  using Sum = typename S::Op::Sum;
  using Output = typename S::Output;
  static constexpr bool of_rows = S::Op::summed == ops::Lines::rows;
  static constexpr int run = Plan::run;
  static constexpr int lanes = Plan::lanes;
  static constexpr int stretch = lanes * run;

  const Block& block;
  const Tile& tile;
  const Frame<typename Block::Root>& frame;

  /// Takes a run of row `y`, if that is `wanted`. The whole warp calls it.
  template <class Run, class Counts>
  FUSECV_DEVICE void add_to_row(int y, bool wanted, const Run& pixels, const Counts& counts) const {
    const auto sums = ops::sum_samples<typename P::Sample>(pixels, to_form<is_packed<Run>>(counts));
    FUSECV_UNROLL
    for (int c = 0; c < P::channels; ++c) {
      const Sum sum = device::sum_lanes<lanes>(static_cast<Sum>(sums[c]));
      if (block.lane == 0 && wanted) device::atomic_add(&(*sums_of(y))[c], sum);
    }
  }

  /// The same for this thread's run number `index`. A warp's two rows trade halves of their runs,
  /// which halves the atomics.
  template <class Run>
  FUSECV_DEVICE void add_to_columns(int index, bool wanted, const Run& pixels) const {
    const auto words = bit_cast<Array<Word, half_bytes / 2>>(to_image_order(pixels));
    const bool second = lane_index() >= lanes;
    HalfRun own, other;
    FUSECV_UNROLL
    for (int i = 0; i < HalfRun::size; ++i) {
      const int k = i + half_bytes / 4;
      const Word shifted = funnel_right(words[k], words[smaller(k + 1, words.size - 1)], 16);
      const Word front = wanted ? words[i] : 0;
      const Word back = !wanted ? 0 : half_bytes % 4 == 0 ? words[k] : shifted;
      own[i] = second ? back : front;
      other[i] = device::value_in_lane(second ? front : back, lane_index() ^ lanes);
    }
    Sum* first = bins() + index * stretch + lane_index();
    FUSECV_UNROLL
    for (int i = 0; i < run / 2 * P::channels; ++i) {
      device::atomic_add(first + column_bin(i / P::channels, i % P::channels),
                         plus(plus(0, own, i), other, i));
    }
  }

  /// Moves the tile's column sums to global memory. The whole block calls it.
  FUSECV_DEVICE void publish() const {
    if constexpr (!of_rows) {
      constexpr int channels = P::channels;
      const int skipped = tile.x_begin - (tile.left - Plan::halo);
      device::sync_block();
      for (int i = device::thread_index(); i < (tile.x_end - tile.x_begin) * channels;
           i += threads) {
        device::atomic_add(&(*sums_of(tile.x_begin + i / channels))[i % channels],
                           bins()[column_bin(skipped + i / channels, i % channels)]);
      }
    }
  }

  /// After a barrier: the last block with these rows or columns moves their sums from the scratch
  /// to the output.
  FUSECV_DEVICE void deliver() const {
    Output* sums = scratch();
    if (sums == nullptr) return;
    const int begin = of_rows ? tile.y_begin : tile.x_begin;
    auto* counters =
        reinterpret_cast<std::uint32_t*>(sums + LineScratch<typename S::Op>::lines(frame.size));
    if (!is_last_block(counters + begin, of_rows ? tile.strips : tile.tiles_of_item / tile.strips))
      return;
    FUSECV_NO_UNROLL
    for (int line = begin + device::thread_index(); line < (of_rows ? tile.y_end : tile.x_end);
         line += threads) {
      *output(line) = load_fresh(sums + line);
      sums[line] = {};
    }
  }

 private:
  static constexpr int half_bytes = run / 2 * sizeof(P);
  using HalfRun = Array<Word, divide_up(half_bytes, 4)>;

  /// Adds sample number `i`.
  FUSECV_DEVICE static Sum plus(Sum sum, const HalfRun& half, int i) {
    using T = typename P::Sample;
    if constexpr (is_byte<T>) {
      return static_cast<Sum>(dot4(half[i / 4], Word{1} << 8 * (i % 4), sum));
    } else {
      return sum + bit_cast<Array<T, sizeof(HalfRun) / sizeof(T)>>(half)[i];
    }
  }

  /// Neighbouring lanes' sums are neighbours, so their atomics go to different banks.
  FUSECV_DEVICE static int column_bin(int column, int channel) {
    constexpr int half = run / 2;
    return channel * Plan::width + column / stretch * stretch + column % half * warp_size +
           column % run / half * lanes + column / run % lanes;
  }

  FUSECV_DEVICE Sum* bins() const { return reinterpret_cast<Sum*>(block.template buffer<S>()); }

  FUSECV_DEVICE Output* scratch() const {
    return reinterpret_cast<Output*>(block.parameters.lines[S::output]);
  }

  FUSECV_DEVICE Output* output(int line) const {
    return frame.planes[S::plane].template row<Output>(of_rows ? line : 0) + (of_rows ? 0 : line);
  }

  /// Where the blocks add up a row or a column.
  FUSECV_DEVICE Output* sums_of(int line) const {
    return scratch() != nullptr ? scratch() + line : output(line);
  }
};

}  // namespace fusecv::detail::cuda
