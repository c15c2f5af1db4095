// Where the pixels of gathered steps lie in global memory.
#pragma once

#include <fusecv/cuda/device.hpp>
#include <fusecv/graph/frame.hpp>

namespace fusecv::detail::cuda {

/// Of the element that covers a pixel, in plane `Index` of input step `S`.
template <class S, int Index, class Root>
FUSECV_DEVICE const std::uint8_t* element_address(const Frame<Root>& frame, Point at) {
  constexpr PlaneShape plane = shape_of<typename S::Op::Format>.plane[Index];
  const Point phase = S::gathered ? frame.inputs[S::Op::index].phase : Point{};
  return frame.planes[S::plane + Index].row((phase.y + at.y) >> plane.shift_y) +
         ((phase.x + at.x) >> plane.shift_x) * plane.bytes;
}

/// Starts moving toward the cache what a pixel of step `S` comes from, if that is one input pixel.
template <class S, class Root>
FUSECV_DEVICE void prefetch_pixel([[maybe_unused]] const Root& tree,
                                  [[maybe_unused]] const Frame<Root>& frame,
                                  [[maybe_unused]] Point at) {
  if constexpr (S::kind == ops::Kind::input) {
    constexpr FormatShape shape = shape_of<typename S::Op::Format>;
    for_each(FirstInts<shape.opaque ? 0 : shape.planes>{}, [&](auto plane) {
      device::prefetch(element_address<S, decltype(plane)::value>(frame, at));
    });
  } else if constexpr (S::kind == ops::Kind::point) {
    if constexpr (S::Node::arity == 1)
      prefetch_pixel<typename S::template Argument<0>>(tree, frame, at);
  } else if constexpr (S::Op::repositions) {
    prefetch_pixel<typename S::template Argument<0>>(
        tree, frame, S::op(tree).source_of(item<S::index>(frame.grids), at));
  }
}

}  // namespace fusecv::detail::cuda
