// Morphology with a large rectangle, and sums of floats in one. Going down, three operations a
// sample serve any height, after van Herk. Going across, each pass doubles the columns that a value
// covers.
#pragma once

#include <fusecv/cpu/neighbourhood.hpp>
#include <utility>

namespace fusecv::detail::cpu {

/// Where the width and the height add up to less, taking every tap is faster.
inline constexpr int least_rectangle_taps = 18;
inline constexpr int least_float_box_taps = 40;

/// What the two engines share. `Join::winner(a, b)` makes one sample of two.
template <class Op, int Step, class Join>
class JoiningEngine : public Engine {
  static constexpr int taps_y = decltype(Op::y)::taps;
  static constexpr int margin = margin_of<Op, Step>;

 public:
  void place(Arena& arena, int count, int lines) {
    length_ = round_up(count, block) + 2 * margin;
    kept_ = arena.take<T>(std::size_t{1} * lines * taps_y * length_ + block);
    for (T*& line : columns_) line = arena.take<T>(length_ + block);
  }

 protected:
  using T = typename Op::Source::Sample;

  /// Joins each column of the window, from the first that it uses. The image's rows are taken in
  /// groups as tall as the window, wherever a thread starts. A window at phase i has a group's rows
  /// from i on, whose result is line i of `kept`, and the next group's first i rows, whose result
  /// takes line 0.
  const T* down(const Op& op, const Neighbourhood<Op>& in) const {
    const int count = static_cast<int>(length_);
    const int left = margin + (op.x.first - Op::radius_x) * Step;
    const int last = op.y.count - 1;
    const int phase = in.y % op.y.count;
    const auto row = [&](int i) { return in[op.y.first - Op::radius_y + i - phase] - margin; };
    const auto kept = [&](int i) { return kept_ + (in.line * taps_y + i) * length_; };
    for (int i = last; i >= phase && (in.first || phase == 0); --i)
      extend(i == last ? nullptr : kept(i + 1), row(i), kept(i), count);
    if (phase == 0) return kept(0) + left;
    for (int i = in.first ? 1 : phase; i <= phase; ++i)
      extend(i == 1 ? nullptr : kept(0), row(last + i), kept(0), count);
    join(kept(phase), kept(0), columns_[0], count);
    return columns_[0] + left;
  }

  /// Joins `more` to `so_far`, which is null at first and may be `to`, in whole blocks.
  static void extend(const T* so_far, const T* more, T* to, int count) {
    if (so_far == nullptr) return copy_row(line_at(const_cast<T*>(more)), count, line_at(to));
    join(so_far, more, to, count);
  }

  static void join(const T* a, const T* b, T* to, int count) {
    fill_row(line_at(to), count,
             [a, b](std::ptrdiff_t x) { return gray(Join::winner(a[x], b[x])); });
  }

  /// Of the columns from each one on, `from` has `covered` joined. This gives twice as many.
  const T* doubled(const Op& op, const Neighbourhood<Op>& in, const T* from, int covered) const {
    T* to = columns_[__builtin_ctz(covered) % 2 == 0 ? 1 : 0];
    join(from, from + covered * Step, to, in.count + (op.x.count - 2 * covered) * Step);
    return to;
  }

 private:
  std::ptrdiff_t length_ = 0;
  T* kept_ = nullptr;
  Array<T*, 2> columns_{};
};

template <class Op, int Step>
class RectangleEngine : public JoiningEngine<Op, Step, Op> {
 public:
  void filter(const Op& op, const Neighbourhood<Op>& in, typename Op::Source::Sample* out) const {
    const auto* from = this->down(op, in);
    int covered = 1;
    for (; 2 * covered < op.x.count; covered *= 2) from = this->doubled(op, in, from, covered);
    this->join(from, from + (op.x.count - covered) * Step, out, in.count);
  }
};

struct Addition {
  FUSECV_INLINE static float winner(float a, float b) { return a + b; }
};

/// It never subtracts, so a sample affects only the windows that hold it.
template <class Op, int Step>
class FloatBoxEngine : public JoiningEngine<Op, Step, Addition> {
 public:
  void place(Arena& arena, int count, int lines) {
    JoiningEngine<Op, Step, Addition>::place(arena, count, lines);
    sums_ = arena.take<float>(round_up(count, block));
  }

  /// The width is a sum of powers of two, and each pass has the sums of one of those.
  void filter(const Op& op, const Neighbourhood<Op>& in, typename Op::Output::Sample* out) const {
    const float* from = this->down(op, in);
    for (int covered = 1;; covered *= 2) {
      const int done = op.x.count & (covered - 1);
      if ((op.x.count & covered) != 0) {
        this->extend(done == 0 ? nullptr : sums_, from + done * Step, sums_,
                     round_up(in.count, block));
      }
      if (2 * covered > op.x.count) break;
      from = this->doubled(op, in, from, covered);
    }
    fill_row(line_at(out), in.count, [sums = sums_, rounding = op.rounding](std::ptrdiff_t x) {
      return gray(rounding(sums[x]));
    });
  }

 private:
  float* sums_ = nullptr;
};

}  // namespace fusecv::detail::cpu
