// Rows of resize and letterbox. What depends on the column alone is tabled.
#pragma once

#include <fusecv/cpu/pixel_pairs.hpp>
#include <fusecv/cpu/source.hpp>
#include <fusecv/stages/resize.hpp>

namespace fusecv::detail::cpu {

// A resizer has `place`, `prepare` and `resize(grid, y, row_of, out)`, where `row_of(y)` fetches a
// whole source row. It may write to the end of the last block.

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

template <class P>
class LinearResizer {
 public:
  void place(Arena& arena, int source_width, int width) {
    place_row(line_, arena, source_width + 2);
    lefts_ = arena.take<int>(width);
    fractions_ = arena.take<float>(round_up(width, block));
    for (Picked& row : picked_) row.pairs.place(arena, width);
    width_ = width;
  }

  void prepare(const ops::ResizeGrid& grid) {
    for (int x = 0; x < width_; ++x) {
      const auto between = grid.across.within(grid.across.centre(x));
      lefts_[x] = between.first + 1;
      fractions_[x] = between.fraction;
    }
  }

  template <class RowOf>
  void resize(const ops::ResizeGrid& grid, int y, RowOf row_of, Row<P> out) {
    const auto between = grid.down.centre(y);
    const auto upper = pairs_of(grid.down.clamp(between.first), grid.across.length, row_of);
    const auto lower = pairs_of(grid.down.clamp(between.first + 1), grid.across.length, row_of);
    const float* fractions = fractions_;
    const float fraction = between.fraction;
    fill_row(out, width_, [=](std::ptrdiff_t x) {
      ops::Stretch two{};
      two.length = 2;
      return ops::resize_between<P>(two, two, {0, fractions[x]}, {0, fraction},
                                    Square<P>{upper, lower, x});
    });
  }

 private:
  struct Picked {
    PixelPairs<P> pairs;
    int y = -1;
  };

  /// The last even row and the last odd one are kept.
  template <class RowOf>
  PixelPairs<P> pairs_of(int y, int length, RowOf row_of) {
    Picked& picked = picked_[y % 2];
    if (std::exchange(picked.y, y) == y) return picked.pairs;
    const auto row = row_of(y);
    copy_row(row, length, line_.from(1));
    for (int c = 0; c < P::channels; ++c) {
      line_.plane(c)[0] = row[0][c];
      line_.from(length + 1).plane(c)[0] = row[length - 1][c];
    }
    const PixelPairs<P> pairs = picked.pairs;
    const auto* pixels = reinterpret_cast<const std::uint8_t*>(line_.samples);
    const int* lefts = lefts_;
    vectorized([pairs, pixels, lefts, width = width_] {
      FUSECV_INDEPENDENT_ITERATIONS
      for (int x = 0; x < width; ++x) pairs.pick(x, pixels + lefts[x] * sizeof(P));
    });
    return pairs;
  }

  ImageRow<P> line_{};  ///< A source row, with each end pixel repeated
  int* lefts_ = nullptr;
  float* fractions_ = nullptr;
  Picked picked_[2];
  int width_ = 0;
};

template <class P>
class Halver {
 public:
  void place(Arena& arena, int width) {
    for (Row<P>& row : rows_) place_row(row, arena, 2 * round_up(width, block));
    width_ = width;
  }

  template <class RowOf>
  void resize(int y, RowOf row_of, Row<P> out) const {
    for (int i = 0; i < 2; ++i) copy_row(row_of(2 * y + i), 2 * width_, rows_[i]);
    const Row<P> upper = rows_[0];
    const Row<P> lower = rows_[1];
    fill_row(out, width_,
             [=](std::ptrdiff_t x) { return ops::halve<P>({0, 0}, Corner{upper, lower, 2 * x}); });
  }

 private:
  struct Corner {
    const Row<P>& upper;
    const Row<P>& lower;
    std::ptrdiff_t x;

    FUSECV_INLINE P operator()(Point at) const { return (at.y == 0 ? upper : lower)[x + at.x]; }
  };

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

template <class S, Interpolation Method, bool Boxed>
class ResizeSource {
  using P = typename S::Output;
  using Argument = typename S::template Argument<0>;
  static constexpr bool by_area = Method == Interpolation::area;
  static constexpr bool linear = Method == Interpolation::linear;
  /// Linear halving of bytes has weights that leave nothing to round but the mean.
  static constexpr bool may_halve =
      by_area ? P::channels != 2 : linear && is_byte<typename P::Sample>;
  using Out = std::conditional_t<by_area || linear, Row<P>, ImageRow<P>>;

 public:
  template <class Root>
  void place(const Context<Root>& context, Arena& arena) {
    source_.place(context, arena);
    width_ = context.template size<S>().width;
    place_row(out_, arena, width_);
    const auto grid = context.template grid<S>();
    if constexpr (Boxed) {
      place_row(padding_, arena, width_);
      content_ = grid.content;
      grid_ = grid.resize;
    } else {
      content_ = {0, 0, width_, context.template size<S>().height};
      grid_ = grid;
    }
    if (halves()) {
      halver_.place(arena, content_.width);
    } else if (!by_area || BlockAverager<P>::suits(grid_)) {
      resizer_.place(arena, grid_.across.length, content_.width);
    }
  }

  template <class Root>
  void prepare(const Context<Root>& context) {
    source_.prepare(context);
    if constexpr (!by_area) {
      if (!grid_.keeps_size() && !halves()) resizer_.prepare(grid_);
    }
    if constexpr (Boxed) {
      const P color = ops::pixel_of<P>(S::op(context.tree).padding);
      fill_one_by_one(padding_, width_, [color](std::ptrdiff_t /*x*/) { return color; });
    }
  }

  template <class Root>
  Out fetch(const Context<Root>& context, Span span) {
    const int y = span.y - content_.y;
    if (Boxed && (y < 0 || y >= content_.height)) return padding_;
    const auto row_of = [&](int row) {
      return source_.fetch(context, {row, 0, grid_.across.length});
    };
    const Out inside = out_.from(content_.x);
    if (grid_.keeps_size()) {
      copy_row(row_of(y), content_.width, inside);
    } else if (halves()) {
      if constexpr (may_halve) halver_.resize(y, row_of, inside);
    } else {
      if constexpr (by_area) {
        if (!BlockAverager<P>::suits(grid_)) {
          gather_row<S>(context, span, out_);
          return out_;
        }
      }
      resizer_.resize(grid_, y, row_of, inside);
    }
    if constexpr (Boxed) {
      copy_row(padding_, content_.x, out_);
      copy_row(padding_, width_ - content_.x - content_.width, inside.from(content_.width));
    }
    return out_.from(span.x);
  }

 private:
  bool halves() const { return may_halve && grid_.across.whole == 2 && grid_.down.whole == 2; }

  Source<Argument> source_;
  std::conditional_t<by_area, BlockAverager<P>,
                     std::conditional_t<linear, LinearResizer<P>, NearestResizer<P>>>
      resizer_;
  Halver<P> halver_;
  ops::ResizeGrid grid_{};
  Rect content_;
  int width_ = 0;
  Out out_{};
  Out padding_{};
};

template <class S, class P, Interpolation Method>
class Source<S, ops::Resize<P, Method>> : public ResizeSource<S, Method, false> {};

template <class S, class P, Interpolation Method>
class Source<S, ops::FitInBox<P, Method>> : public ResizeSource<S, Method, true> {};

}  // namespace fusecv::detail::cpu
