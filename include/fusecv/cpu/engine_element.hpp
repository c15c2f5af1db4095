// Morphology with any structuring element: only the element's own cells are visited, several in
// each pass over the line.
#pragma once

#include <algorithm>
#include <fusecv/cpu/neighbourhood.hpp>

namespace fusecv::detail::cpu {

template <class Op, int Step, int Width, int Height>
class ElementEngine : public Engine {
  using T = typename Op::Source::Sample;
  static constexpr int group = 8;

  struct Cell {
    int dx, dy;
  };

 public:
  void place(Arena& arena, int count, int /*lines*/) {
    cells_ = arena.take<Cell>(Width * Height);
    neutral_ = arena.take<T>(round_up(count, block));
    count_ = count;
  }

  void prepare(const Op& op) {
    for (int i = 0; i < Width * Height; ++i) {
      if (op.element.contains(i % Width, i / Width))
        cells_[used_++] = {i % Width - Op::radius_x, i / Width - Op::radius_y};
    }
    std::fill_n(neutral_, count_, Op::template start<T>());
  }

  /// A cell may be visited twice: the winner stays.
  void filter(const Op& /*op*/, const Neighbourhood<Op>& in, T* out) const {
    for (int first = 0; first < used_; first += group) {
      Array<const T*, group> lines;
      for (int i = 0; i < group; ++i) {
        const Cell cell = cells_[smaller(first + i, used_ - 1)];
        lines[i] = in[cell.dy] + cell.dx * Step;
      }
      add_cells(first == 0 ? neutral_ : out, lines, count_, out);
    }
  }

 private:
  static void add_cells(const T* so_far, const Array<const T*, group>& lines, int count, T* out) {
    fill_row(line_at(out), count, [=](std::ptrdiff_t x) {
      T best = so_far[x];
      FUSECV_ALWAYS_UNROLL
      for (int i = 0; i < group; ++i) best = Op::winner(best, lines[i][x]);
      return gray(best);
    });
  }

  Cell* cells_ = nullptr;
  T* neutral_ = nullptr;
  int used_ = 0;
  int count_ = 0;
};

}  // namespace fusecv::detail::cpu
