// Windows that are not separable. A thread makes four neighbouring outputs in each of a few
// rows; the loops are unrolled, so the compiler shares loads between those outputs.
#pragma once

#include <fusecv/cuda/line_buffers.hpp>

namespace fusecv::detail::cuda {

/// The pixels around one output, for a user's window.
template <class Buffers>
struct Neighbours {
  Buffers buffers;
  int row;
  int aligned_x;
  int i;

  FUSECV_DEVICE typename Buffers::Source operator()(int dx, int dy) const {
    const auto* samples = buffers.source_row(row + dy + Buffers::Op::radius_y) + aligned_x;
    typename Buffers::Source pixel;
    FUSECV_UNROLL
    for (int c = 0; c < Buffers::Source::channels; ++c)
      pixel[c] = sample_at(samples + c * Buffers::plane_stride, i + dx);
    return pixel;
  }
};

/// Four outputs of one channel in each of `Rows` rows. They are stored once all are computed: an
/// earlier store would force the loads to be repeated.
template <int Rows, class Buffers>
FUSECV_DEVICE void filter_fours(const typename Buffers::Op& op, Buffers buffers, int top, int x,
                                int channel, bool wanted) {
  using Op = typename Buffers::Op;
  constexpr bool paired = Op::ordering && is_byte<typename Buffers::T>;
  Array<NativeRun<Pixel<typename Op::Output::Sample, 1>, 4>, Rows> results;
  FUSECV_UNROLL
  for (int row = 0; row < Rows; ++row) {
    const auto output = [&](int i) {
      return op([&](int dx, int dy) {
        const auto* samples =
            buffers.source_row(top + row + dy + Op::radius_y) + channel * Buffers::plane_stride + x;
        if constexpr (paired) {
          return ordered_at(samples, i + dx);
        } else {
          return sample_at(samples, i + dx);
        }
      });
    };
    if constexpr (paired) {
      Array<Word, 2> pairs;
      FUSECV_UNROLL
      for (int i = 0; i < 2; ++i) pairs[i] = output(i).bits;
      results[row][0][0] = {pairs[0] + pairs[1] * 256};
    } else {
      PlainRun<Pixel<typename Op::Output::Sample, 1>, 4> samples;
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i) samples[i][0] = output(i);
      results[row] = to_native(samples);
    }
  }
  FUSECV_UNROLL
  for (int row = 0; wanted && row < Rows; ++row)
    store_vector(buffers.output_row(top + row, channel) + x, results[row]);
}

/// Evaluates the op at every output from column `begin`, a multiple of 4, up to `end`. A half-warp
/// stays with its rows, and the teams of warps that cover the band take passes in turn.
template <class Buffers>
FUSECV_DEVICE void run_direct(const typename Buffers::Op& op, Buffers buffers, int warp, int thread,
                              int begin, int end) {
  using Op = typename Buffers::Op;
  using Output = typename Op::Output;
  constexpr bool dense = Op::form == ops::Form::dense;
  constexpr int rows = dense ? direct_rows((2 * Op::radius_x + 1) * (2 * Op::radius_y + 1)) : 1;
  constexpr int team = warps / rows;
  constexpr int channels = dense ? Output::channels : 1;
  FUSECV_NO_UNROLL
  for (unsigned pass = static_cast<unsigned>(warp) / team;; pass += rows) {
    const int left = begin + static_cast<int>(pass / channels) * direct_pass;
    if (left >= end) return;
    const int own = device::afresh(thread);
    // Lanes past the end repeat the last outputs, and drop them.
    const int column = left + 4 * (own & (lanes_per_row - 1));
    const int x = smaller(column, (end - 1) & ~3);
    const int first =
        (static_cast<int>(static_cast<unsigned>(own) / warp_size) & (team - 1)) * rows;
    // A warp's halves are four rows apart, in different banks.
    const int top = first + (first & ~3) + ((own & lanes_per_row) != 0 ? 4 : 0);
    if constexpr (dense) {
      filter_fours<rows>(op, buffers, top, x, static_cast<int>(pass % channels), column < end);
    } else if (column < end) {
      PlainRun<Output, 4> pixels;
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i) pixels[i] = op(Neighbours<Buffers>{buffers, top, x, i});
      FUSECV_UNROLL
      for (int c = 0; c < Output::channels; ++c)
        store_vector(buffers.output_row(top, c) + x, channel_of(to_native(pixels), c));
    }
  }
}

}  // namespace fusecv::detail::cuda
