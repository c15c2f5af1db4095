// A window's memory in a block: a planar ring of input rows, and a planar band of output rows.
#pragma once

#include <fusecv/cuda/warp_io.hpp>
#include <fusecv/cuda/window_layout.hpp>

namespace fusecv::detail::cuda {

/// Four biased sums of a filter with 8-bit taps, as four samples.
template <class Rounding>
FUSECV_DEVICE Word round_to_bytes(const Rounding& rounding, const Array<Word, 4>& sums) {
  return gather_bytes(rounding.scaled(sums[0]), rounding.scaled(sums[1]), rounding.scaled(sums[2]),
                      rounding.scaled(sums[3]), rounding.result_byte);
}

/// A lane's share of the border columns of one strip: where each comes from and where it goes.
template <int Radius>
struct BorderColumns {
  static constexpr int none = -1;
  static constexpr int constant = 0xffff;

  bool any;                                             ///< In the whole warp
  Array<int, divide_up(2 * Radius, warp_size)> copies;  ///< target << 16 | source
};

/// `Shape` has the constants `width`, `band`, `run`, `tensor_cores` and `space`.
template <class AnyOp, class Shape, int Lead>
class LineBuffers {
  static constexpr WindowLayout layout{window_facts<AnyOp>(), Shape::tensor_cores, Shape::width,
                                       Shape::band, Lead};
  static constexpr int ring_rows = layout.ring_rows;
  static constexpr int source_pitch = layout.source_pitch;
  static constexpr int output_pitch = layout.output_pitch;
  static constexpr int table_rows = layout.table_rows;
  static constexpr int output_offset = layout.output;
  static constexpr int table_offset = layout.table;
  static constexpr int fragments_offset = layout.fragments;

 public:
  using Op = AnyOp;
  using Source = typename Op::Source;
  using Output = typename Op::Output;
  using T = typename Source::Sample;

  static constexpr Engine engine = layout.engine;
  static constexpr Space space = Shape::space;
  static constexpr int width = Shape::width;
  static constexpr int band = Shape::band;
  static constexpr int reach = layout.reach;
  static constexpr int bytes = layout.bytes;
  static constexpr int warp_bytes = layout.warp_bytes;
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
  FUSECV_DEVICE void put(int y, int column, const Run& run) const {
    const auto native = to_native(run);
    T* row = ring_row(slot_of(y)) + column;
    FUSECV_UNROLL
    for (int c = 0; c < Source::channels; ++c)
      store_vector(row + c * plane_stride, channel_of(native, c));
  }

  using Border = BorderColumns<Op::radius_x>;

  /// The border of a strip that starts at image column `left`.
  FUSECV_DEVICE static Border border_of(const Op& op, int left, int image_width) {
    Border border{left < 0 || left + width > image_width, {}};
    FUSECV_UNROLL
    for (int k = 0; border.any && k < border.copies.size; ++k) {
      const int i = k * warp_size + lane_index();
      const int x = i < Op::radius_x ? -1 - i : image_width + i - Op::radius_x;
      const int source = borderInterpolate(x, image_width, op.border_type);
      const bool needed =
          i < 2 * Op::radius_x && x >= left && x < left + width && (source < 0 || source >= left);
      border.copies[k] = needed ? (x - left) << 16 | (source < 0 ? Border::constant : source - left)
                                : Border::none;
    }
    return border;
  }

  /// Called by the warp that put row `y`: writes the border where the strip passes an edge.
  FUSECV_DEVICE void extend(const Op& op, int y, const Border& border) const {
    if (!border.any) return;
    device::sync_warp();
    T* row = ring_row(slot_of(y));
    FUSECV_UNROLL
    for (int k = 0; k < border.copies.size; ++k) {
      if (border.copies[k] == Border::none) continue;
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
  FUSECV_DEVICE void locate_rows(const Op& op, int top, int image_height) const {
    FUSECV_NO_UNROLL
    for (int i = device::thread_index(); i < table_rows; i += threads) {
      const int y = borderInterpolate(top - Op::radius_y + i, image_height, op.border_type);
      table()[i] = (y < 0 ? ring_rows : slot_of(y)) * source_pitch;
    }
  }

  /// Channel 0 of the row `i - radius_y` below the band's top.
  FUSECV_DEVICE const T* source_row(int i) const {
    return reinterpret_cast<const T*>(memory_ + table()[i]);
  }

  FUSECV_DEVICE typename Output::Sample* output_row(int row, int channel) const {
    return reinterpret_cast<typename Output::Sample*>(memory_ + output_offset +
                                                      (channel * band + row) * output_pitch);
  }

  /// The filtered run at `column` of the strip, in row `row` of the band.
  FUSECV_DEVICE NativeRun<Output, Shape::run> get(int row, int column) const {
    using Plane = NativeRun<Pixel<typename Output::Sample, 1>, Shape::run>;
    NativeRun<Output, Shape::run> run;
    FUSECV_UNROLL
    for (int c = 0; c < Output::channels; ++c) {
      const Plane plane = load_vector<Plane>(output_row(row, c) + column);
      FUSECV_UNROLL
      for (int i = 0; i < Plane::size; ++i) run[i][c] = plane[i][0];
    }
    return run;
  }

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
