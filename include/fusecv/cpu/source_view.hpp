// Rows of a crop. A crop of an input is a view: its pixels can be read where they lie.
#pragma once

#include <fusecv/cpu/source.hpp>
#include <fusecv/stages/reposition.hpp>

namespace fusecv::detail::cpu {

template <class S, class Root>
Point origin_of(const Context<Root>& context, Point at) {
  return S::op(context.tree).source_of(context.template grid<S>(), at);
}

template <class S, class P>
class Source<S, ops::Crop<P>> : public Source<typename S::template Argument<0>> {
 public:
  template <class Root>
  auto fetch(const Context<Root>& context, Span span) {
    const Point first = origin_of<S>(context, {span.x, span.y});
    return Source<typename S::template Argument<0>>::fetch(context, {first.y, first.x, span.count});
  }
};

template <class S>
constexpr bool is_view() {
  if constexpr (std::is_same_v<typename S::Op, ops::Crop<typename S::Output>>) {
    return is_view<typename S::template Argument<0>>();
  } else {
    return is_plain_input<S>;
  }
}

template <class S, class Root>
Plane plane_of_view(const Context<Root>& context) {
  if constexpr (is_plain_input<S>) {
    return context.frame.planes[S::plane];
  } else {
    const Plane whole = plane_of_view<typename S::template Argument<0>>(context);
    const Point corner = origin_of<S>(context, {0, 0});
    return {whole.row(corner.y) + corner.x * sizeof(typename S::Output), whole.pitch};
  }
}

}  // namespace fusecv::detail::cpu
