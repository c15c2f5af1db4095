// The engines for ordinary cores. A thread makes four neighbouring outputs in each of its warp's
// one or two rows; the loops are unrolled, so the compiler shares loads between those outputs.
#pragma once

#include <fusecv/cuda/line_buffers.hpp>

namespace fusecv::detail::cuda {

/// Four neighbouring samples as one value per pixel or, for ops that only order bytes, as the
/// pairs of pixels (0, 2) and (1, 3).
template <class Op, class T>
struct Four {
  static constexpr bool paired = Op::ordering && is_byte<T>;
  static constexpr int values = paired ? 2 : 4;

  /// Value `i` counted from `aligned`, which is aligned to four samples; `i` may be any offset.
  FUSECV_DEVICE static auto at(const T* aligned, int i) {
    if constexpr (paired) {
      const Word word = load_vector<Word>(aligned + (i & ~3));
      const Word next = (i & 3) < 2 ? 0 : load_vector<Word>(aligned + (i & ~3) + 4);
      const Word selector = (i & 3) == 0   ? 0x4240
                            : (i & 3) == 1 ? 0x4341
                                           : 0x0200 + 0x0101 * (i & 3);
      const Word pair = permute(word, next, selector);
      return lanes::Pair{(i & 3) < 2 ? pair : pair & 0x00ff00ff};
    } else if constexpr (is_byte<T>) {
      return byte_of(load_vector<Word>(aligned + (i & ~3)), i & 3);
    } else {
      return static_cast<const T*>(
          __builtin_assume_aligned(aligned, smaller<int>(4 * sizeof(T), 16)))[i];
    }
  }

  template <class Value>
  FUSECV_DEVICE static void store(T* aligned, const Array<Value, values>& v) {
    if constexpr (paired) {
      store_vector(aligned, v[0].bits + v[1].bits * 256);
    } else if constexpr (is_byte<T>) {
      store_vector(aligned, gather_bytes(v[0], v[1], v[2], v[3]));
    } else {
      store_vector(aligned, v);
    }
  }

  /// Stores `value(row, i)` for `Rows` rows, once all are computed: an earlier store would force
  /// the loads to be repeated.
  template <int Rows, class Target, class Value>
  FUSECV_DEVICE static void produce(Target target, Value value) {
    Array<Array<decltype(value(0, 0)), values>, Rows> results;
    FUSECV_UNROLL
    for (int i = 0; i < Rows * values; ++i)
      results[i / values][i % values] = value(i / values, i % values);
    FUSECV_UNROLL
    for (int row = 0; row < Rows; ++row) store(target(row), results[row]);
  }
};

template <class Buffers>
inline constexpr int rows_at_once = smaller(Buffers::band / warps, 2);

/// The two passes of any separable op.
template <class Buffers>
struct GenericPasses {
  using Op = typename Buffers::Op;
  using Column = typename Op::Column;
  static constexpr int rows = rows_at_once<Buffers>;

  FUSECV_DEVICE static void down(const Op& op, Buffers buffers, int top, int offset,
                                 Column* columns) {
    Four<Op, Column>::template produce<rows>(
        [&](int row) { return columns + row * Buffers::width; },
        [&](int row, int i) {
          return op.down([&](int dy) {
            return Four<Op, typename Buffers::T>::at(
                buffers.source_row(top + row + dy + Op::radius_y) + offset, i);
          });
        });
  }

  template <class Out>
  FUSECV_DEVICE static void across(const Op& op, const Column* columns, Out* output) {
    Four<Op, Out>::template produce<1>(
        [&](int /*row*/) { return output; },
        [&](int /*row*/, int i) {
          return op.across([&](int dx) { return Four<Op, Column>::at(columns, i + dx); });
        });
  }
};

/// The two passes with 8-bit taps: dp4a on transposed 4x4 blocks, then dp2a on the 16-bit sums.
template <class Buffers>
struct Dp4aPasses {
  using Op = typename Buffers::Op;
  static constexpr int rows = rows_at_once<Buffers>;

  /// Taps `first` to `first + 3`; zero outside the filter.
  template <class Taps>
  FUSECV_DEVICE static Word four_taps(const Taps& taps, int first) {
    const auto words = bit_cast<Array<Word, Taps::size / 4>>(taps);
    const auto word = [&](int i) { return i >= 0 && i < words.size ? words[i] : 0; };
    return permute(word(first >> 2), word((first >> 2) + 1), 0x3210 + 0x1111 * (first & 3));
  }

  FUSECV_DEVICE static void down(const Op& op, Buffers buffers, int top, int offset,
                                 std::uint16_t* columns) {
    Array<Array<Word, 4>, rows> sums{};
    FUSECV_UNROLL
    for (int first = 0; first < 2 * Op::radius_y + rows; first += 4) {
      Array<Word, 4> block;
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i)
        block[i] = load_vector<Word>(buffers.source_row(top + first + i) + offset);
      transpose_bytes(block[0], block[1], block[2], block[3]);
      FUSECV_UNROLL
      for (int i = 0; i < 4 * rows; ++i) {
        sums[i / 4][i % 4] =
            dot4(block[i % 4], four_taps(op.taps_y, first - i / 4), sums[i / 4][i % 4]);
      }
    }
    FUSECV_UNROLL
    for (int row = 0; row < rows; ++row) {
      const auto& s = sums[row];
      store_vector(columns + row * Buffers::width,
                   Array<Word, 2>{s[0] + s[1] * 65536, s[2] + s[3] * 65536});
    }
  }

  FUSECV_DEVICE static void across(const Op& op, const std::uint16_t* columns,
                                   std::uint8_t* output) {
    const Word bias = op.rounding.bias;
    Array<Word, 4> sums{bias, bias, bias, bias};
    FUSECV_UNROLL
    for (int x = -Buffers::reach; x < Buffers::reach + 4; x += 4) {
      const auto pairs = load_vector<Array<Word, 2>>(columns + x);
      FUSECV_UNROLL
      for (int i = 0; i < 8; ++i) {
        const int output_index = i / 2;
        const int half = i % 2;
        const int first_tap = x - output_index + Op::radius_x;
        if (first_tap + 2 * half + 1 < 0 || first_tap + 2 * half > 2 * Op::radius_x) continue;
        sums[output_index] =
            dot2(pairs[half], four_taps(op.taps_x, first_tap), half == 1, sums[output_index]);
      }
    }
    store_vector(output, round_to_bytes(op.rounding, sums));
  }
};

/// Each warp sums down its rows into its own scratch, then across. Filters the columns below `end`.
template <class Passes, class Buffers>
FUSECV_DEVICE void run_two_passes(const typename Buffers::Op& op, Buffers buffers,
                                  std::uint8_t* scratch, int warp, int end) {
  constexpr int rows = rows_at_once<Buffers>;
  auto* columns = reinterpret_cast<typename Buffers::Op::Column*>(scratch);
  FUSECV_NO_UNROLL
  for (int top = warp * rows; top < Buffers::band; top += warps * rows) {
    FUSECV_NO_UNROLL
    for (int c = 0; c < Buffers::Source::channels; ++c) {
      FUSECV_NO_UNROLL
      for (int x = 4 * lane_index(); x < end + Buffers::reach; x += 4 * warp_size) {
        Passes::down(op, buffers, top, c * Buffers::plane_stride + x, columns + x);
      }
      device::sync_warp();
      FUSECV_NO_UNROLL
      for (int x = Buffers::reach + 4 * lane_index(); x < end; x += 4 * warp_size) {
        FUSECV_UNROLL
        for (int row = 0; row < rows; ++row) {
          Passes::across(op, columns + row * Buffers::width + x,
                         buffers.output_row(top + row, c) + x);
        }
      }
      device::sync_warp();
    }
  }
}

/// The pixels around one output, for a user's window.
template <class Buffers>
struct Neighbours {
  Buffers buffers;
  int row;
  int aligned_x;
  int i;

  FUSECV_DEVICE typename Buffers::Source operator()(int dx, int dy) const {
    using Op = typename Buffers::Op;
    const auto* samples = buffers.source_row(row + dy + Op::radius_y) + aligned_x;
    typename Buffers::Source pixel;
    FUSECV_UNROLL
    for (int c = 0; c < Buffers::Source::channels; ++c) {
      pixel[c] = Four<Op, typename Buffers::T>::at(samples + c * Buffers::plane_stride, i + dx);
    }
    return pixel;
  }
};

/// Evaluates the op at every output.
template <class Buffers>
FUSECV_DEVICE void run_direct(const typename Buffers::Op& op, Buffers buffers, int warp, int end) {
  using Op = typename Buffers::Op;
  using Output = typename Op::Output;
  constexpr bool small = (2 * Op::radius_x + 1) * (2 * Op::radius_y + 1) <= 81;
  constexpr int rows = small && Op::form == ops::Form::dense ? rows_at_once<Buffers> : 1;
  FUSECV_NO_UNROLL
  for (int top = warp * rows; top < Buffers::band; top += warps * rows) {
    FUSECV_NO_UNROLL
    for (int x = Buffers::reach + 4 * lane_index(); x < end; x += 4 * warp_size) {
      if constexpr (Op::form == ops::Form::whole_pixel) {
        PlainRun<Output, 4> pixels;
        FUSECV_UNROLL
        for (int i = 0; i < 4; ++i) pixels[i] = op(Neighbours<Buffers>{buffers, top, x, i});
        FUSECV_UNROLL
        for (int c = 0; c < Output::channels; ++c) {
          store_vector(buffers.output_row(top, c) + x, channel_of(to_native(pixels), c));
        }
      } else {
        FUSECV_NO_UNROLL
        for (int c = 0; c < Output::channels; ++c) {
          Four<Op, typename Output::Sample>::template produce<rows>(
              [&](int row) { return buffers.output_row(top + row, c) + x; },
              [&](int row, int i) {
                return op([&](int dx, int dy) {
                  const auto* samples = buffers.source_row(top + row + dy + Op::radius_y);
                  return Four<Op, typename Buffers::T>::at(samples + c * Buffers::plane_stride + x,
                                                           i + dx);
                });
              });
        }
      }
    }
  }
}

}  // namespace fusecv::detail::cuda
