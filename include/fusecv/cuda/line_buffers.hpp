// A window's memory in a block: a planar ring of input rows, and a planar band of output rows.
#pragma once

#include <fusecv/cuda/chunks.hpp>
#include <fusecv/cuda/window_layout.hpp>

namespace fusecv::detail::cuda {

/// Four biased sums of a filter with 8-bit taps, as four samples.
template <class Rounding>
FUSECV_DEVICE Word round_to_bytes(const Rounding& rounding, const Array<Word, 4>& sums) {
  return gather_bytes(rounding.scaled(sums[0]), rounding.scaled(sums[1]), rounding.scaled(sums[2]),
                      rounding.scaled(sums[3]), rounding.result_byte);
}

/// Taps `first` to `first + 3` of 8-bit taps; zero outside the filter.
template <class Taps>
FUSECV_DEVICE Word four_taps(const Taps& taps, int first) {
  const auto word = [&](int i) {
    return is_below(i, Taps::size / 4) ? load_vector<Word>(&taps[4 * i]) : 0;
  };
  return funnel_right(word(first >> 2), word((first >> 2) + 1), 8 * (first & 3));
}

/// Sample `i` counted from `aligned`, which is aligned to four samples; `i` may be any offset.
template <class T>
FUSECV_DEVICE T sample_at(const T* aligned, int i) {
  if constexpr (is_byte<T>) {
    return byte_of(load_vector<Word>(aligned + (i & ~3)), i & 3);
  } else if constexpr (sizeof(T) == sizeof(Word)) {
    return bit_cast<T>(device::joined(load_vector<Array<Word, 4>>(aligned + (i & ~3)))[i & 3]);
  } else {
    return static_cast<const T*>(__builtin_assume_aligned(aligned, 4 * sizeof(T)))[i];
  }
}

/// The same for ops that only order samples, but bytes come as the pair of `i` and `i + 2`.
template <class T>
FUSECV_DEVICE auto ordered_at(const T* aligned, int i) {
  if constexpr (is_byte<T>) {
    return pair_at([aligned](int word) { return load_vector<Word>(aligned + 4 * word); }, i);
  } else {
    return sample_at(aligned, i);
  }
}

/// A thread's share of the border columns of its row: where each comes from and where it goes.
template <int Radius, int Lanes>
struct BorderColumns {
  static constexpr int none = -1;
  static constexpr int constant = 0xffff;

  int any;                                          ///< In the whole block
  Array<int, divide_up(2 * Radius, Lanes)> copies;  ///< target << 16 | source
};

/// `Shape` has the constants `width`, `run`, `lanes`, `spare_registers`, `tensor_cores` and
/// `space`.
template <class AnyOp, class Shape, int Lead>
class LineBuffers {
  static constexpr WindowLayout layout{window_facts<AnyOp>(), Shape::tensor_cores, Shape::width,
                                       Shape::run, Lead};
  static constexpr int ring_rows = layout.ring_rows;
  static constexpr int source_pitch = layout.source_pitch;
  static constexpr int output_pitch = layout.output_pitch;
  static constexpr int table_rows = layout.table_rows;
  static constexpr int output_start = layout.output;
  static constexpr int table_offset = layout.table;
  static constexpr int fragments_offset = layout.fragments;
  static constexpr int vectors = layout.vectors;
  static constexpr int vector_pitch = layout.vector_pitch;
  static constexpr int column_bytes = window_facts<AnyOp>().column_bytes;
  static constexpr int vector_size = Shape::run * column_bytes / vectors;

 public:
  using Op = AnyOp;
  using Source = typename Op::Source;
  using Output = typename Op::Output;
  using T = typename Source::Sample;

  static constexpr Engine engine = layout.engine;
  static constexpr Space space = Shape::space;
  static constexpr int width = Shape::width;
  static constexpr int run = Shape::run;
  static constexpr int spare_registers = Shape::spare_registers;
  static constexpr int reach = layout.reach;
  static constexpr int unused_rows = layout.unused_rows;
  static constexpr int bytes = layout.bytes;
  static constexpr bool in_two_passes = window_facts<Op>().in_two_passes(Shape::tensor_cores);
  static constexpr bool light = window_facts<Op>().light(Shape::tensor_cores, run);
  /// Samples from one channel of a source row to the next.
  static constexpr int plane_stride = (ring_rows + 1) * source_pitch / int{sizeof(T)};

  FUSECV_DEVICE explicit LineBuffers(std::uint8_t* memory) : memory_(memory) {}

  /// Called once by the whole block.
  FUSECV_DEVICE void fill_constant_row(const Op& op) const {
    if (op.border_type != BORDER_CONSTANT) return;
    FUSECV_NO_UNROLL
    for (int column = device::thread_index(); column < width; column += threads) {
      FUSECV_UNROLL
      for (int c = 0; c < Source::channels; ++c)
        ring_row(ring_rows)[c * plane_stride + column] = op.border_value[c];
    }
  }

  /// Puts a run at `column` of the strip, in image row `y`.
  template <class Run>
  FUSECV_DEVICE void put(int y, int column, const Run& pixels) const {
    const auto native = to_native(pixels);
    T* row = ring_row(slot_of(y)) + column;
    FUSECV_UNROLL
    for (int c = 0; c < Source::channels; ++c)
      store_vector(row + c * plane_stride, channel_of(native, c));
  }

  using Border = BorderColumns<Op::radius_x, Shape::lanes>;

  /// The border of a strip that starts at image column `left`. The whole warp calls it.
  FUSECV_DEVICE static Border border_of(const Op& op, int left, int image_width) {
    Border border{device::kept_uniform(left < 0 || left + width > image_width ? 1 : 0), {}};
    FUSECV_UNROLL
    for (int k = 0; border.any != 0 && k < border.copies.size; ++k) {
      const int i = k * Shape::lanes + lane_index<Shape::lanes>();
      const int x = i < Op::radius_x ? -1 - i : image_width + i - Op::radius_x;
      const int source = borderInterpolate(x, image_width, op.border_type);
      const bool needed =
          i < 2 * Op::radius_x && x >= left && x < left + width && (source < 0 || source >= left);
      border.copies[k] = needed ? (x - left) << 16 | (source < 0 ? Border::constant : source - left)
                                : Border::none;
    }
    return border;
  }

  /// Called by a whole warp, for the row `y` that each thread put: writes the border where the
  /// strip passes an edge.
  FUSECV_DEVICE void extend(const Op& op, int y, bool wanted, const Border& border) const {
    if (border.any == 0) return;
    device::sync_warp();
    T* row = ring_row(slot_of(y));
    FUSECV_UNROLL
    for (int k = 0; k < border.copies.size; ++k) {
      if (!wanted || border.copies[k] == Border::none) continue;
      const int source = border.copies[k] & 0xffff;
      Source pixel = ops::pixel_of<Source>(op.border_value);
      FUSECV_UNROLL
      for (int c = 0; source != Border::constant && c < Source::channels; ++c)
        pixel[c] = row[c * plane_stride + source];
      FUSECV_UNROLL
      for (int c = 0; c < Source::channels; ++c)
        row[c * plane_stride + (border.copies[k] >> 16)] = pixel[c];
    }
  }

  /// Called by the whole block: finds the ring rows under the band whose first output row is `top`.
  FUSECV_DEVICE void locate_rows(const Op& op, int top, int image_height, int thread) const {
    share_out<table_rows>(thread, [&](int i) {
      const int y =
          borderInterpolate(top - Op::radius_y - unused_rows + i, image_height, op.border_type);
      table()[i] = (y < 0 ? ring_rows : slot_of(y)) * source_pitch;
    });
  }

  /// Channel 0 of the row `i - radius_y` below the band's top.
  FUSECV_DEVICE const T* source_row(int i) const {
    return reinterpret_cast<const T*>(memory_ + table()[i + unused_rows]);
  }

  /// In bytes, from the first output.
  FUSECV_DEVICE static int output_offset(int row, int channel) {
    return (channel * band + row) * output_pitch;
  }

  FUSECV_DEVICE typename Output::Sample* output_row(int row, int channel) const {
    return reinterpret_cast<typename Output::Sample*>(memory_ + output_start +
                                                      output_offset(row, channel));
  }

  FUSECV_DEVICE NativeRun<Output, run> output_run(int row, int column) const {
    using Plane = NativeRun<Pixel<typename Output::Sample, 1>, run>;
    Array<Plane, Output::channels> planes;
    FUSECV_UNROLL
    for (int c = 0; c < Output::channels; ++c)
      planes[c] = load_vector<Plane>(output_row(row, c) + column);
    return join_channels<Output>(planes);
  }

  /// Between two passes: the first vector of the run that starts at `column`.
  FUSECV_DEVICE std::uint8_t* run_columns(int row, int channel, int column) const {
    return reinterpret_cast<std::uint8_t*>(output_row(row, channel)) +
           static_cast<unsigned>(column) * column_bytes / vectors;
  }

  /// Between two passes: the four columns from `x`.
  FUSECV_DEVICE std::uint8_t* columns(int row, int channel, int x) const {
    const unsigned byte = (x & (run - 1)) * column_bytes;
    return run_columns(row, channel, x & ~(run - 1)) + byte / vector_size * vector_pitch +
           byte % vector_size;
  }

  /// The columns around one run.
  struct Columns {
    const std::uint8_t* first;

    /// Value `i` counted from the run's start, which may be any offset.
    template <class Value>
    FUSECV_DEVICE Value at(int i) const {
      constexpr int values = vector_size / sizeof(Value);
      const int vector = (i & ~(values - 1)) / values;
      const int offset = (vector & (vectors - 1)) * vector_pitch +
                         (vector & ~(vectors - 1)) / vectors * vector_size;
      const auto words = device::joined(load_vector<Array<Word, vector_size / 4>>(first + offset));
      return bit_cast<Array<Value, values>>(words)[i & (values - 1)];
    }
  };

  FUSECV_DEVICE Word* fragments() const {
    return reinterpret_cast<Word*>(memory_ + fragments_offset);
  }

 private:
  FUSECV_DEVICE static int slot_of(int y) {
    return static_cast<int>(static_cast<unsigned>(y) % ring_rows);
  }
  FUSECV_DEVICE T* ring_row(int slot) const {
    return reinterpret_cast<T*>(memory_ + slot * source_pitch);
  }
  FUSECV_DEVICE int* table() const { return reinterpret_cast<int*>(memory_ + table_offset); }

  std::uint8_t* memory_;
};

}  // namespace fusecv::detail::cuda
