// Rows of a linear warpAffine or remap of a view. Positions and blends run in vectors; only the
// picking of pixels, and the pixels that touch the border, go one by one.
#pragma once

#include <fusecv/cpu/pixel_pairs.hpp>
#include <fusecv/cpu/source_view.hpp>
#include <fusecv/stages/warp.hpp>

namespace fusecv::detail::cpu {

template <class S>
class WarpSource {
  using P = typename S::Output;
  using Argument = typename S::template Argument<0>;
  using Reader = ops::WarpReader<P, Interpolation::linear>;

 public:
  template <class Root>
  void place(const Context<Root>& context, Arena& arena) {
    const int width = context.template size<S>().width;
    place_row(positions_, arena, width);
    place_row(out_, arena, width);
    upper_.place(arena, width);
    lower_.place(arena, width);
    at_border_ = arena.take<int>(width);
  }

 protected:
  using Position = Pixel<int, 2>;

  /// `position_at(i)` is in the reader's fixed point.
  template <class Root, class PositionAt>
  Row<P> read(const Context<Root>& context, int count, PositionAt position_at) const {
    const Row<Position> positions = positions_;
    const auto fixed = [positions](std::ptrdiff_t i) {
      return Point{positions[i][0], positions[i][1]};
    };
    fill_row(positions, count, [position_at](std::ptrdiff_t i) {
      const Point position = position_at(i);
      return Position{{position.x, position.y}};
    });

    const Input input{plane_of_view<Argument>(context)};
    const Size size = context.template size<Argument>();
    const PixelPairs<P> upper = upper_;
    const PixelPairs<P> lower = lower_;
    int* const at_border = at_border_;
    int border_count = 0;
    for (int i = 0; i < count; ++i) {
      const Point corner = Reader::corner_of(fixed(i));
      if (Reader::inside(size, corner)) {
        const std::uint8_t* left = input.plane.row(corner.y) + corner.x * sizeof(P);
        upper.pick(i, left);
        lower.pick(i, left + input.plane.pitch);
      } else {
        at_border[border_count++] = i;
      }
    }

    fill_row(out_, count, [=](std::ptrdiff_t i) {
      return Reader::blend(fixed(i), {0, 1}, {0, 1}, Square<P>{upper, lower, i});
    });

    const Reader reader = S::op(context.tree).reader;
    const Row<P> out = out_;
    vectorized([=] {
      for (int k = 0; k < border_count; ++k) {
        const P pixel = reader(size, fixed(at_border[k]), input);
        FUSECV_ALWAYS_UNROLL
        for (int c = 0; c < P::channels; ++c) out.plane(c)[at_border[k]] = pixel[c];
      }
    });
    return out_;
  }

 private:
  struct Input {
    Plane plane;

    FUSECV_INLINE P operator()(Point at) const { return plane.row<P>(at.y)[at.x]; }
  };

  Row<Position> positions_{};
  PixelPairs<P> upper_;
  PixelPairs<P> lower_;
  int* at_border_ = nullptr;
  Row<P> out_{};
};

template <class S, class P>
class Source<S, ops::WarpAffine<P, Interpolation::linear>,
             std::enable_if_t<is_view<typename S::template Argument<0>>()>> : WarpSource<S> {
 public:
  template <class Root>
  void place(const Context<Root>& context, Arena& arena) {
    WarpSource<S>::place(context, arena);
    place_row(columns_, arena, context.template size<S>().width);
  }

  template <class Root>
  void prepare(const Context<Root>& context) {
    const auto& op = S::op(context.tree);
    fill_one_by_one(columns_, op.size.width, [&](std::ptrdiff_t x) {
      const Point part = op.from_column(static_cast<int>(x));
      return Pixel<int, 2>{{part.x, part.y}};
    });
  }

  template <class Root>
  Row<P> fetch(const Context<Root>& context, Span span) {
    const Point row = S::op(context.tree).from_row(span.y);
    const auto columns = columns_.from(span.x);
    return this->read(context, span.count, [=](std::ptrdiff_t i) {
      return S::Op::position({columns[i][0], columns[i][1]}, row);
    });
  }

 private:
  Row<Pixel<int, 2>> columns_{};
};

/// Below a sampler the map has no row.
template <class S, class P>
class Source<S, ops::Remap<P, Interpolation::linear>,
             std::enable_if_t<is_view<typename S::template Argument<0>>() && S::level != pulled>>
    : public WarpSource<S> {
 public:
  template <class Root>
  void prepare(const Context<Root>& /*context*/) {}

  template <class Root, class Map>
  Row<P> fetch(const Context<Root>& context, Span span, Map map) {
    return this->read(context, span.count,
                      [map](std::ptrdiff_t i) { return S::Op::position(map[i]); });
  }
};

}  // namespace fusecv::detail::cpu
