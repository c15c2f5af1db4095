// Morphology with a large rectangle. Going down, three operations a sample serve any height, after
// van Herk. Going across, each pass doubles the columns that a value covers.
#pragma once

#include <fusecv/cpu/neighbourhood.hpp>
#include <utility>

namespace fusecv::detail::cpu {

/// Where the width and the height add up to less, one pass over every tap is faster.
inline constexpr int least_rectangle_taps = 18;

template <class Op, int Step>
class RectangleEngine : public Engine {
  using T = typename Op::Source::Sample;
  static constexpr int reach = Step * Op::radius_x;
  static constexpr int taps_y = decltype(Op::y)::taps;

 public:
  void place(Arena& arena, int count, int lines) {
    length_ = round_up(count + 2 * reach, block) + block;
    kept_ = arena.take<T>(std::size_t{1} * lines * taps_y * length_);
    for (T*& line : columns_) line = arena.take<T>(length_);
  }

  void filter(const Op& op, const Neighbourhood<Op>& in, T* out) {
    if (in.line == 0) phase_ = in.first ? 0 : (phase_ + 1) % op.y.count;
    across(op, down(op, in), in.count, out);
  }

 private:
  /// At phase 0, line i of `kept` becomes the winner of the window's rows from i on. At phase i the
  /// window is those and the rows that have entered since, whose winner takes line 0.
  const T* down(const Op& op, const Neighbourhood<Op>& in) const {
    const int count = in.count + 2 * reach;
    const int last = op.y.count - 1;
    const auto row = [&](int i) { return in[op.y.first - Op::radius_y + i] - reach; };
    const auto kept = [&](int i) { return kept_ + (in.line * taps_y + i) * length_; };
    if (phase_ == 0) {
      for (int i = last; i >= 0; --i)
        join(row(i), i == last ? row(i) : kept(i + 1), kept(i), count);
      return kept(0);
    }
    join(phase_ == 1 ? row(last) : kept(0), row(last), kept(0), count);
    join(kept(phase_), kept(0), columns_[0], count);
    return columns_[0];
  }

  void across(const Op& op, const T* columns, int count, T* out) const {
    const T* from = columns + op.x.first * Step;
    int covered = 1;
    for (int spare = 1; 2 * covered < op.x.count; covered *= 2, spare ^= 1) {
      join(from, from + covered * Step, columns_[spare], count + (op.x.count - 2 * covered) * Step);
      from = columns_[spare];
    }
    join(from, from + (op.x.count - covered) * Step, out, count);
  }

  static void join(const T* a, const T* b, T* to, int count) {
    fill_row(line_at(to), count, [a, b](std::ptrdiff_t x) { return gray(Op::winner(a[x], b[x])); });
  }

  std::ptrdiff_t length_ = 0;
  T* kept_ = nullptr;
  Array<T*, 2> columns_{};
  int phase_ = 0;
};

}  // namespace fusecv::detail::cpu
