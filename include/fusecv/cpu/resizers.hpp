// The ways to make one row of a resize. What depends on the column alone is tabled.
//
// Each has `place`, `prepare` and `resize(grid, y, row_of, out)`, where `row_of(y)` fetches a whole
// source row. It may write to the end of the last block.
#pragma once

#include <algorithm>
#include <fusecv/cpu/pixel_pairs.hpp>
#include <fusecv/cpu/source.hpp>
#include <fusecv/stages/resize.hpp>
#include <utility>

namespace fusecv::detail::cpu {

template <class P>
class NearestResizer {
 public:
  void place(Arena& arena, int /*source_width*/, int width) {
    columns_ = arena.take<int>(width);
    width_ = width;
  }

  void prepare(const ops::ResizeGrid& grid) {
    for (int x = 0; x < width_; ++x) columns_[x] = grid.across.nearest(x);
  }

  template <class RowOf>
  void resize(const ops::ResizeGrid& grid, int y, RowOf row_of, ImageRow<P> out) const {
    const auto row = row_of(grid.down.nearest(y));
    const int* columns = columns_;
    fill_one_by_one(out, width_, [=](std::ptrdiff_t x) { return row[columns[x]]; });
  }

 private:
  int* columns_ = nullptr;
  int width_ = 0;
};

/// Mixes each source row across once, and then two of those down. INTER_AREA enlarges so too.
template <class P, Interpolation Method>
class LinearResizer {
  using Mixed = decltype(ops::mix_across(ops::Square<P>{}, 0, 0));

 public:
  void place(Arena& arena, int source_width, int width) {
    place_row(line_, arena, source_width);
    lefts_ = arena.take<int>(width);
    fractions_ = arena.take<float>(round_up(width, block));
    pairs_.place(arena, width);
    for (Kept& kept : kept_) place_row(kept.row, arena, width);
    width_ = width;
  }

  void prepare(const ops::ResizeGrid& grid) {
    for (int x = 0; x < width_; ++x) {
      const auto between = grid.across.within(place_on(grid.across, x));
      lefts_[x] = between.first;
      fractions_[x] = between.fraction;
      if (between.first < 0) first_inside_ = x + 1;
      if (between.first < grid.across.length - 1) end_inside_ = x + 1;
    }
  }

  template <class RowOf>
  void resize(const ops::ResizeGrid& grid, int y, RowOf row_of, Row<P> out) {
    const auto between = place_on(grid.down, y);
    const auto upper = mixed(grid.down.clamp(between.first), grid.across.length, row_of);
    const auto lower = mixed(grid.down.clamp(between.first + 1), grid.across.length, row_of);
    fill_row(out, width_, [upper, lower, fraction = between.fraction](std::ptrdiff_t x) {
      return ops::mix_down<typename P::Sample>(upper[x], lower[x], fraction);
    });
  }

 private:
  struct Kept {
    Row<Mixed> row{};
    int y = -1;
  };

  static ops::Stretch::Between place_on(const ops::Stretch& axis, int at) {
    return Method == Interpolation::linear ? axis.centre(at) : axis.straddle(at);
  }

  /// The last even row and the last odd one are kept.
  template <class RowOf>
  Row<Mixed> mixed(int y, int length, RowOf row_of) {
    Kept& kept = kept_[y % 2];
    if (std::exchange(kept.y, y) == y) return kept.row;
    pick(laid_out_as(line_, row_of(y), length), length);
    fill_row(kept.row, width_, [pairs = pairs_, fractions = fractions_](std::ptrdiff_t x) {
      return ops::mix_across(ops::Square<P>{pairs.pixel(x, 0), pairs.pixel(x, 1)}, 0, fractions[x]);
    });
    return kept.row;
  }

  /// Beyond the outermost centres, a pair is the end pixel twice.
  void pick(ImageRow<P> row, int length) const {
    const P ends[] = {row[0], row[0], row[length - 1], row[length - 1]};
    for (int x = 0; x < first_inside_; ++x) pairs_.pick(x, &ends[0]);
    for (int x = end_inside_; x < width_; ++x) pairs_.pick(x, &ends[2]);
    vectorized([pairs = pairs_, row, lefts = lefts_, first = first_inside_, end = end_inside_] {
      FUSECV_INDEPENDENT_ITERATIONS
      for (int x = first; x < end; ++x) pairs.pick(x, row.from(lefts[x]).samples);
    });
  }

  ImageRow<P> line_{};
  int* lefts_ = nullptr;
  float* fractions_ = nullptr;
  PixelPairs<P> pairs_;
  Kept kept_[2];
  int first_inside_ = 0, end_inside_ = 0;  ///< The outputs that lie between two centres
  int width_ = 0;
};

/// `RowsLast` if a fetch leaves the row before it as it was.
template <class P, Interpolation Method, bool RowsLast>
class Halver {
  /// Mixing samples of 32 bits rounds in another order than their mean does.
  static constexpr bool takes_means =
      Method == Interpolation::area || sizeof(typename P::Sample) < 4;

 public:
  void place(Arena& arena, int /*source_width*/, int width) {
    for (Row<P>& row : rows_) place_row(row, arena, 2 * round_up(width, block));
    width_ = width;
  }

  void prepare(const ops::ResizeGrid& /*grid*/) {}

  template <class RowOf>
  void resize(const ops::ResizeGrid& /*grid*/, int y, RowOf row_of, Row<P> out) const {
    const Row<P> upper = held(row_of(2 * y), rows_[0]);
    const Row<P> lower = held(row_of(2 * y + 1), rows_[1]);
    fill_row(out, width_, [=](std::ptrdiff_t x) {
      const ops::Square<P> square{upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]};
      return ops::ResizeGrid::blend({{}, 0.5F, 0.5F, takes_means}, square);
    });
  }

 private:
  template <class AnyRow>
  Row<P> held(AnyRow row, Row<P> spare) const {
    if constexpr (RowsLast) {
      if (width_ >= block) return laid_out_as(spare, row, 2 * width_);
    }
    copy_row(row, 2 * width_, spare);
    return spare;
  }

  Row<P> rows_[2]{};
  int width_ = 0;
};

/// Shrinks integers by whole factors: it adds the rows in vectors, and then their columns.
template <class P>
class BlockAverager {
  using Sums = typename P::template With<int>;

 public:
  static bool suits(const ops::ResizeGrid& grid) {
    const std::int64_t area = std::int64_t{grid.across.whole} * grid.down.whole;
    return std::is_integral_v<typename P::Sample> && area > 0 && area <= 1 << 15;
  }

  void place(Arena& arena, int source_width, int width) {
    place_row(line_, arena, source_width);
    place_row(columns_, arena, source_width);
    place_row(blocks_, arena, width);
    width_ = width;
  }

  void prepare(const ops::ResizeGrid& /*grid*/) {}

  template <class RowOf>
  void resize(const ops::ResizeGrid& grid, int y, RowOf row_of, Row<P> out) const {
    for (int i = 0; i < grid.down.whole; ++i) {
      copy_row(row_of(y * grid.down.whole + i), grid.across.length, line_);
      add_line(grid.across.length * P::channels, i == 0);
    }
    add_columns(grid.across.whole);
    const auto area = static_cast<float>(grid.across.whole * grid.down.whole);
    fill_row(out, width_, [area, blocks = blocks_](std::ptrdiff_t x) {
      return ops::mean_over<typename P::Sample>(blocks[x], area);
    });
  }

 private:
  void add_line(int count, bool first) const {
    fill_row(line_at(columns_.samples), round_up(count, block),
             [kept = first ? 0 : ~0, sums = columns_.samples, line = line_.samples](
                 std::ptrdiff_t x) { return gray((sums[x] & kept) + static_cast<int>(line[x])); });
  }

  void add_columns(int factor) const {
    fill_one_by_one(blocks_, width_, [factor, columns = columns_](std::ptrdiff_t x) {
      Sums sums = columns[x * factor];
      for (int i = 1; i < factor; ++i) {
        FUSECV_ALWAYS_UNROLL
        for (int c = 0; c < P::channels; ++c) sums[c] += columns[x * factor + i][c];
      }
      return sums;
    });
  }

  ImageRow<P> line_{};
  ImageRow<Sums> columns_{};
  Row<Sums> blocks_{};
  int width_ = 0;
};

/// Shrinks by factors that are not both whole. It sums each source row across once.
template <class P>
class FootprintAverager {
  using Sums = typename P::template With<float>;

 public:
  static bool suits(const ops::ResizeGrid& grid) {
    return grid.shrinks() && (grid.across.whole == 0 || grid.down.whole == 0);
  }

  void place(Arena& arena, int source_width, int width) {
    place_row(line_, arena, source_width);
    columns_ = arena.take<ops::Footprint>(width);
    sizes_ = arena.take<float>(round_up(width, block));
    place_row(across_, arena, width);
    place_row(totals_, arena, width);
    width_ = width;
  }

  void prepare(const ops::ResizeGrid& grid) {
    for (int x = 0; x < width_; ++x) {
      columns_[x] = {grid.across, x};
      sizes_[x] = columns_[x].size;
    }
  }

  template <class RowOf>
  void resize(const ops::ResizeGrid& grid, int y, RowOf row_of, Row<P> out) {
    const ops::Footprint rows(grid.down, y);
    const Row<Sums> totals = totals_;
    for (int c = 0; c < P::channels; ++c) std::fill_n(totals.plane(c), width_, 0.0F);
    for (int i = rows.first; i <= rows.last; ++i) {
      if (std::exchange(summed_y_, i) != i)
        sum_across(laid_out_as(line_, row_of(i), grid.across.length));
      fill_row(totals, round_up(width_, block),
               [totals, across = across_, part = rows.part(i)](std::ptrdiff_t x) {
                 return ops::add_part(totals[x], across[x], part);
               });
    }
    fill_row(out, width_, [totals, sizes = sizes_, height = rows.size](std::ptrdiff_t x) {
      return ops::mean_over<typename P::Sample>(totals[x], multiply(sizes[x], height));
    });
  }

 private:
  FUSECV_INLINE static Sums sum_of(ImageRow<P> row, const ops::Footprint& columns) {
    return ops::sum_under<P>(columns, [row](int x) { return row[x]; });
  }

  void sum_across(ImageRow<P> row) const {
    vectorized([row, columns = columns_, across = across_, width = width_] {
      fill_one_by_one(across, width, [&](std::ptrdiff_t x) { return sum_of(row, columns[x]); });
    });
  }

  ImageRow<P> line_{};
  ops::Footprint* columns_ = nullptr;
  float* sizes_ = nullptr;  ///< Of `columns_`, for a vector loop
  Row<Sums> across_{};      ///< Of source row `summed_y_`
  Row<Sums> totals_{};
  int summed_y_ = -1;
  int width_ = 0;
};

}  // namespace fusecv::detail::cpu
