// Stages made of users' functors. A functor is marked FUSECV_HOST_DEVICE, has no side effects, and
// may also be called on pixels that are not in the image; those results are dropped.
#pragma once

#include <fusecv/graph/dsl/sinks.hpp>
#include <fusecv/stages/custom.hpp>

namespace fusecv {
namespace detail {

template <ops::Position At, class Functor, class... Sources>
auto custom_point(const Functor& functor, const Sources&... sources) {
  const ops::CustomPoint<Functor, At> op{{}, functor};
  if constexpr (sizeof...(Sources) == 0) {
    return stage_of(op);
  } else {
    require_images<Sources...>();
    return make_node(op, sources...);
  }
}

}  // namespace detail

/// `functor(pixels...)` for each pixel of the sources; with no sources, a stage.
template <class Functor, class... Sources>
auto transform(const Functor& functor, const Sources&... sources) {
  return detail::custom_point<ops::Position::unused>(functor, sources...);
}

/// As transform, with `functor(fc::Point, pixels...)`. The point is always inside the image.
template <class Functor, class... Sources>
auto transformAt(const Functor& functor, const Sources&... sources) {
  return detail::custom_point<ops::Position::first_argument>(functor, sources...);
}

/// `functor(at)` for each pixel, where `at(dx, dy)` is a neighbour within Width / 2 and Height / 2.
template <int Width, int Height = Width, class Functor>
auto window(const Functor& functor, const Border& border = {}) {
  return stage([=](auto source) {
    using Op = ops::CustomWindow<Functor, detail::PixelOf<decltype(source)>, Width, Height>;
    return detail::make_node(Op(functor, border), source);
  });
}

/// Folds `functor(fc::Point, pixel)` over the image with `combine(a, b)`, in no particular order.
template <class Total, class Functor, class Combine, class... Mask>
auto reduce(const Total& identity, const Functor& functor, const Combine& combine,
            const Mask&... mask) {
  const ops::CustomReduction<Total, Functor, Combine> op{{}, identity, functor, combine};
  return detail::sink_stage([op](auto /*pixel*/) { return op; }, mask...);
}

}  // namespace fusecv
