// A window on the CPU: a ring of its input's last rows, each extended by the border, and the engine
// that filters them.
#pragma once

#include <algorithm>
#include <fusecv/cpu/engine_box.hpp>
#include <fusecv/cpu/engine_direct.hpp>
#include <fusecv/cpu/engine_element.hpp>
#include <fusecv/cpu/engine_float.hpp>
#include <fusecv/cpu/engine_gaussian.hpp>
#include <fusecv/cpu/engine_rectangle.hpp>
#include <fusecv/stages/morphology.hpp>

namespace fusecv::detail::cpu {

template <class Op, int Step, class = void>
struct EngineOf {
  using type = std::conditional_t<
      Op::form == ops::Form::separable, SeparableEngine<Op, Step>,
      std::conditional_t<Op::form == ops::Form::dense, DenseEngine<Op, Step>, Engine>>;
};

template <class P, class X, class Y, int Step>
struct EngineOf<ops::SeparableFilter<ops::GaussianLabel, P, X, Y, ops::Gaussian8Rounding>, Step> {
  using Op = ops::SeparableFilter<ops::GaussianLabel, P, X, Y, ops::Gaussian8Rounding>;
  using type = GaussianEngine<Op, Step>;
};

/// A running sum of floats would keep a NaN, or the rounding of a huge value, after it had left.
template <class P, class X, class Y, class Rounding, int Step>
struct EngineOf<ops::SeparableFilter<ops::BoxLabel, P, X, Y, Rounding>, Step,
                std::enable_if_t<std::is_integral_v<typename Rounding::Sum>>> {
  using type = BoxEngine<ops::SeparableFilter<ops::BoxLabel, P, X, Y, Rounding>, Step>;
};

template <class Label, class P, class X, class Y, class Out, int Step>
struct EngineOf<ops::SeparableFilter<Label, P, X, Y, ops::FloatRounding<Out>>, Step,
                std::enable_if_t<(X::taps + Y::taps >= 2 * least_blocked_taps)>> {
  using Op = ops::SeparableFilter<Label, P, X, Y, ops::FloatRounding<Out>>;
  static constexpr bool large_box = std::is_same_v<Label, ops::BoxLabel> &&
                                    std::is_same_v<typename P::Sample, float> &&
                                    X::taps + Y::taps >= least_float_box_taps;
  using type =
      std::conditional_t<large_box, FloatBoxEngine<Op, Step>, FloatSeparableEngine<Op, Step>>;
};

template <class P, class Out, int Width, int Height, int Step>
struct EngineOf<ops::DenseFilter<P, Out, Width, Height>, Step,
                std::enable_if_t<(Width >= least_blocked_taps)>> {
  using type = FloatDenseEngine<ops::DenseFilter<P, Out, Width, Height>, Step, Width, Height>;
};

template <MorphType Type, class P, class X, class Y, ops::Samples Known, int Step>
struct EngineOf<ops::RectMorphology<Type, P, X, Y, Known>, Step,
                std::enable_if_t<(X::taps + Y::taps >= least_rectangle_taps)>> {
  using type = RectangleEngine<ops::RectMorphology<Type, P, X, Y, Known>, Step>;
};

template <MorphType Type, class P, int Width, int Height, int Step>
struct EngineOf<ops::ShapedMorphology<Type, P, Width, Height>, Step> {
  using type = ElementEngine<ops::ShapedMorphology<Type, P, Width, Height>, Step, Width, Height>;
};

template <class Op>
inline constexpr bool pads_output = EngineOf<Op, 1>::type::pads_output;

/// `Order` is that of the output.
template <class Op, Channels Order>
class Window {
  using P = typename Op::Source;
  using T = typename P::Sample;
  static constexpr bool whole_pixel = Op::form == ops::Form::whole_pixel;
  using RingRow = Row<P, whole_pixel ? Channels::planar : Order>;
  static constexpr int step = RingRow::step;
  static constexpr int margin = margin_of<Op, step>;
  static constexpr int kept = 2 * Op::radius_y + 2;

 public:
  /// The input runs `lead` rows ahead of the output.
  void place(Arena& arena, Size size, int lead) {
    size_ = size;
    stride_ = round_up(size.width * step, block) + 2 * margin;
    ring_rows_ = Op::radius_y + 2 + lead;
    ring_ = arena.take<T>((ring_rows_ + std::size_t{1}) * RingRow::lines * stride_);
    engine_.place(arena, size.width * step, RingRow::lines);
  }

  void prepare(const Op& op) {
    for (int i = 0; i < 2 * Op::radius_x; ++i) {
      border_sources_[i] = borderInterpolate(beside(i), size_.width, op.border_type);
    }
    // A constant border is written once: it fills one more row, and the margins of the others.
    for (int row = 0; op.border_type == BORDER_CONSTANT && row <= ring_rows_; ++row) {
      const int count = row < ring_rows_ ? 2 * Op::radius_x : size_.width + 2 * Op::radius_x;
      for (int c = 0; c < P::channels; ++c) {
        T* samples = ring_row(row).plane(c);
        for (int i = 0; i < count; ++i)
          samples[(row < ring_rows_ ? beside(i) : i - Op::radius_x) * step] = op.border_value[c];
      }
    }
    engine_.prepare(op);
  }

  template <class AnyRow>
  void push(const Op& op, int y, AnyRow row) {
    const RingRow slot = ring_row(y % ring_rows_);
    copy_row(row, size_.width, slot);
    if (op.border_type == BORDER_CONSTANT) return;
    for (int i = 0; i < 2 * Op::radius_x; ++i) {
      const std::ptrdiff_t to = beside(i) * step;
      const std::ptrdiff_t from = border_sources_[i] * step;
      FUSECV_ALWAYS_UNROLL
      for (int c = 0; c < P::channels; ++c) slot.plane(c)[to] = slot.plane(c)[from];
    }
  }

  /// Takes consecutive rows.
  void filter(const Op& op, int y, Row<typename Op::Output, Order> out) {
    const bool first = !std::exchange(started_, true);
    for (int dy = first ? -Op::radius_y : Op::radius_y; dy <= Op::radius_y; ++dy) enter(op, y + dy);
    Neighbourhood<Op> in{&rows_[oldest_ + 1 + Op::radius_y], 0, y, 0, size_.width * step, first};
    if constexpr (whole_pixel) {
      const auto lines = in.lines();
      const std::ptrdiff_t stride = stride_;
      fill_row_for<Op>(out, size_.width, [op, lines, stride](std::ptrdiff_t x) {
        return op(PixelsAround{lines, stride, x});
      });
    } else {
      for (; in.line < RingRow::lines; ++in.line, in.offset += stride_)
        engine_.filter(op, in, out.plane(in.line));
    }
  }

 private:
  struct PixelsAround {
    const Lines<T, Op::radius_y>& lines;
    std::ptrdiff_t stride;
    std::ptrdiff_t x;

    FUSECV_INLINE P operator()(int dx, int dy) const {
      return Row<P>{const_cast<T*>(lines[dy]), stride}[x + dx];
    }
  };

  /// The border's columns: those on the left, then those on the right.
  int beside(int i) const { return i - Op::radius_x + (i < Op::radius_x ? 0 : size_.width); }

  RingRow ring_row(int index) const {
    return {ring_ + index * RingRow::lines * stride_ + margin, stride_};
  }

  void enter(const Op& op, int y) {
    const int source = borderInterpolate(y, size_.height, op.border_type);
    rows_[oldest_] = rows_[oldest_ + kept] =
        ring_row(source < 0 ? ring_rows_ : source % ring_rows_).samples;
    oldest_ = oldest_ + 1 == kept ? 0 : oldest_ + 1;
  }

  typename EngineOf<Op, step>::type engine_;
  Size size_;
  std::ptrdiff_t stride_ = 0;
  int ring_rows_ = 0;
  T* ring_ = nullptr;
  Array<int, 2 * Op::radius_x> border_sources_{};
  /// The window's rows and the one above, from `oldest_` on. They are held twice, so never wrap.
  Array<const T*, 2 * kept> rows_{};
  int oldest_ = 0;
  bool started_ = false;
};

}  // namespace fusecv::detail::cpu
