// A window on the CPU: a ring of its input's last rows, each extended by the border.
#pragma once

#include <algorithm>
#include <fusecv/cpu/rows.hpp>

namespace fusecv::detail::cpu {

/// Hands out aligned pieces of a block of memory. With a null block it only measures.
class Arena {
 public:
  explicit Arena(std::uint8_t* memory = nullptr) : memory_(memory) {}

  template <class T>
  T* take(std::size_t count) {
    const std::size_t offset =
        std::exchange(used_, used_ + round_up<std::size_t>(count * sizeof(T), 64));
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + offset);
  }

  template <class P>
  Row<P> take_row(int width) {
    const int stride = round_up(width, block);
    return {take<typename P::Sample>(std::size_t{P::channels} * stride), stride};
  }

  std::size_t used() const { return used_; }

 private:
  std::uint8_t* memory_;
  std::size_t used_ = 0;
};

template <class Op>
class Window {
  using P = typename Op::Source;
  using T = typename P::Sample;
  using Output = typename Op::Output;
  static constexpr int margin = round_up(Op::radius_x, block / 2);
  static constexpr int height = 2 * Op::radius_y + 1;

 public:
  /// The input runs `lead` rows ahead of the output.
  void place(Arena& arena, Size size, int lead) {
    size_ = size;
    stride_ = round_up(size.width, block) + 2 * margin;
    ring_rows_ = Op::radius_y + 1 + lead;
    ring_ = arena.take<T>((ring_rows_ + std::size_t{1}) * P::channels * stride_);
    if constexpr (Op::form == ops::Form::separable)
      columns_ = arena.take<typename Op::Column>(stride_);
  }

  void prepare(const Op& op) {
    for (int c = 0; c < P::channels; ++c) {
      std::fill_n(line(ring_rows_).plane(c) - margin, stride_, op.border_value[c]);
    }
  }

  void push(const Op& op, int y, Row<P> row) {
    const int width = size_.width;
    for (int c = 0; c < P::channels; ++c) {
      T* samples = line(y % ring_rows_).plane(c);
      std::memcpy(samples, row.plane(c), static_cast<unsigned>(width) * sizeof(T));
      for (int i = 0; i < Op::radius_x; ++i) {
        for (const int x : {-1 - i, width + i}) {
          const int source = borderInterpolate(x, width, op.border_type);
          samples[x] = source < 0 ? op.border_value[c] : samples[source];
        }
      }
    }
  }

  void filter(const Op& op, int y, Row<Output> out) const {
    Array<const T*, height> lines;
    for (int i = 0; i < height; ++i) {
      const int source = borderInterpolate(y + i - Op::radius_y, size_.height, op.border_type);
      lines[i] = line(source < 0 ? ring_rows_ : source % ring_rows_).samples;
    }
    if constexpr (Op::form == ops::Form::whole_pixel) {
      fill_row<tail_of<Op>>(out, size_.width, [op, lines, stride = stride_](int x) {
        return op(Neighbours{lines.begin() + Op::radius_y, stride, x});
      });
    } else {
      for (int c = 0; c < P::channels; ++c) {
        filter_plane(op, lines, {out.plane(c), 0});
        for (const T*& samples : lines) samples += stride_;
      }
    }
  }

 private:
  using OutputPlane = Pixel<typename Output::Sample, 1>;

  struct Neighbours {
    const T* const* centre;
    std::ptrdiff_t stride;
    int x;

    FUSECV_INLINE P operator()(int dx, int dy) const {
      return Row<P>{const_cast<T*>(centre[dy]), stride}[x + dx];
    }
  };

  /// The samples of one plane around column `x`.
  struct Samples {
    const T* const* centre;
    int x;

    FUSECV_INLINE T operator()(int dy) const { return centre[dy][x]; }
    FUSECV_INLINE T operator()(int dx, int dy) const { return centre[dy][x + dx]; }
  };

  template <class Column>
  struct Columns {
    const Column* centre;

    FUSECV_INLINE Column operator()(int dx) const { return centre[dx]; }
  };

  Row<P> line(int index) const { return {ring_ + index * P::channels * stride_ + margin, stride_}; }

  void filter_plane(const Op& op, const Array<const T*, height>& lines,
                    Row<OutputPlane> out) const {
    if constexpr (Op::form == ops::Form::dense) {
      fill_row<Tail::padded>(out, size_.width, [op, lines](int x) {
        return OutputPlane{op(Samples{lines.begin() + Op::radius_y, x})};
      });
    } else {
      using Column = typename Op::Column;
      auto* columns = static_cast<Column*>(columns_);
      fill_row<Tail::padded>(
          Row<Pixel<Column, 1>>{columns, 0}, static_cast<int>(stride_), [op, lines](int x) {
            return Pixel<Column, 1>{op.down(Samples{lines.begin() + Op::radius_y, x - margin})};
          });
      fill_row<Tail::padded>(out, size_.width, [op, columns](int x) {
        return OutputPlane{op.across(Columns<Column>{columns + margin + x})};
      });
    }
  }

  Size size_;
  std::ptrdiff_t stride_ = 0;
  int ring_rows_ = 0;  ///< One more row holds the constant border
  T* ring_ = nullptr;
  void* columns_ = nullptr;
};

}  // namespace fusecv::detail::cpu
