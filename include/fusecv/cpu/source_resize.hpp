// Rows of resize and letterbox, from the resizer that suits the method and the sizes.
#pragma once

#include <fusecv/cpu/resizers.hpp>
#include <fusecv/cpu/source_view.hpp>

namespace fusecv::detail::cpu {

template <class S, Interpolation Method, bool Boxed>
class ResizeSource {
  using P = typename S::Output;
  using Argument = typename S::template Argument<0>;
  static constexpr bool by_area = Method == Interpolation::area;
  static constexpr bool mixes = Method != Interpolation::nearest;
  using Out = std::conditional_t<mixes, Row<P>, ImageRow<P>>;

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
    with_resizer([&](auto& resizer) { resizer.place(arena, grid_.across.length, content_.width); });
  }

  template <class Root>
  void prepare(const Context<Root>& context) {
    source_.prepare(context);
    with_resizer([&](auto& resizer) { resizer.prepare(grid_); });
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
    } else if (!with_resizer([&](auto& resizer) { resizer.resize(grid_, y, row_of, inside); })) {
      if constexpr (by_area) gather_row<S>(context, span, out_);
      return out_;
    }
    if constexpr (Boxed) {
      copy_row(padding_, content_.x, out_);
      copy_row(padding_, width_ - content_.x - content_.width, inside.from(content_.width));
    }
    return out_.from(span.x);
  }

 private:
  /// Calls `use` with the resizer for the grid, or returns false if there is none.
  template <class Use>
  bool with_resizer(Use use) {
    const auto uses = [&](auto& resizer) {
      use(resizer);
      return true;
    };
    if (grid_.keeps_size()) return false;
    if constexpr (mixes) {
      if (grid_.template halves<P>()) return uses(halver_);
    }
    if constexpr (by_area) {
      if (BlockAverager<P>::suits(grid_)) return uses(blocks_);
      if (FootprintAverager<P>::suits(grid_)) return uses(footprints_);
      if (grid_.shrinks()) return false;
    }
    return uses(resizer_);
  }

  Source<Argument> source_;
  std::conditional_t<mixes, LinearResizer<P, Method>, NearestResizer<P>> resizer_;
  Halver<P, Method, is_view<Argument>()> halver_;
  BlockAverager<P> blocks_;
  FootprintAverager<P> footprints_;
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
