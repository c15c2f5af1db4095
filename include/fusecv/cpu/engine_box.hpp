// Boxes of integers, from running sums: the time does not grow with the window.
#pragma once

#include <fusecv/cpu/neighbourhood.hpp>

namespace fusecv::detail::cpu {

template <class Op, int Step>
class BoxEngine : public Engine {
  using T = typename Op::Source::Sample;
  using Sum = typename decltype(Op::rounding)::Sum;
  using Column = std::conditional_t<is_byte<T>, std::uint16_t, Sum>;
  static constexpr int taps_x = decltype(Op::x)::taps;
  static constexpr int margin = margin_of<Op, Step>;
  /// Up to here, adding every column in vectors is faster than a running sum in scalars.
  static constexpr bool narrow = taps_x <= 16;

 public:
  void place(Arena& arena, int count, int lines) {
    length_ = round_up(count, block) + 2 * margin;
    columns_ = arena.take<Column>(std::size_t{1} * lines * length_);
    zeros_ = arena.take<T>(length_);
    if constexpr (!narrow) sums_ = arena.take<Sum>(length_);
  }

  void filter(const Op& op, const Neighbourhood<Op>& in, typename Op::Output::Sample* out) const {
    Column* columns = columns_ + std::ptrdiff_t{in.line} * length_;
    const int top = op.y.first - Op::radius_y;
    const int bottom = top + op.y.count - 1;
    if (in.first) {
      for (int dy = top; dy <= bottom; ++dy) slide(columns, in[dy], zeros_ + margin);
    } else {
      slide(columns, in[bottom], in[top - 1]);
    }
    sum_across(op, columns + margin, in.count, out);
  }

 private:
  void slide(Column* columns, const T* entering, const T* leaving) const {
    fill_row(line_at(columns), length_, [=](std::ptrdiff_t x) {
      return gray(static_cast<Column>(columns[x] + entering[x - margin] - leaving[x - margin]));
    });
  }

  template <class Out>
  void sum_across(const Op& op, const Column* columns, int count, Out* out) const {
    if constexpr (narrow) {
      constexpr bool fits = taps_x * decltype(Op::y)::taps <= 257;
      using Lane = std::conditional_t<fits, Column, Sum>;
      fill_row(line_at(out), count, [op, columns](std::ptrdiff_t x) {
        return gray(op.rounding(op.x.fold(Lane{}, AddColumn<Lane>{{columns + x}})));
      });
    } else {
      run_across(columns + (op.x.first - Op::radius_x) * Step, op.x.count * Step, count);
      const Sum* sums = sums_;
      const auto rounding = op.rounding;
      fill_row(line_at(out), count, [=](std::ptrdiff_t x) { return gray(rounding(sums[x])); });
    }
  }

  template <class Lane>
  struct AddColumn {
    ColumnsAround<Column, Step> at;

    FUSECV_INLINE Lane operator()(Lane sum, int tap) const {
      return static_cast<Lane>(sum + at(tap - Op::radius_x));
    }
  };

  /// `left` is the first pixel's first column, and a window is `span` samples long.
  void run_across(const Column* left, int span, int count) const {
    Array<Sum, Step> sums{};
    for (int x = 0; x < span - Step; ++x) sums[x % Step] += left[x];
    const Column* right = left + span - Step;
    Sum* out = sums_;
    for (int x = 0; x < count; x += Step) {
      FUSECV_ALWAYS_UNROLL
      for (int c = 0; c < Step; ++c) {
        out[x + c] = sums[c] + right[x + c];
        sums[c] += static_cast<Sum>(right[x + c] - left[x + c]);
      }
    }
  }

  Column* columns_ = nullptr;  ///< Each line's sums down, which start at zero
  const T* zeros_ = nullptr;
  Sum* sums_ = nullptr;
  int length_ = 0;
};

}  // namespace fusecv::detail::cpu
