// erode, dilate and morphologyEx.
#pragma once

#include <fusecv/graph/dsl/points.hpp>
#include <fusecv/stages/morphology.hpp>

namespace fusecv {
namespace detail {

/// A rectangle, which is separable and so faster than an element of the same cells.
template <int Width, int Height, ops::Sizing Mode>
struct Rectangle {
  Size size;
};

/// OpenCV's default border, as a type: it never wins, so a mask stays a mask.
struct NeutralBorder : Border {
  NeutralBorder() : Border(BORDER_CONSTANT) {}
};

template <MorphType Type, class P>
Border morphology_border(const Border& border) {
  return border.has_value ? border
                          : Border(border.type, Scalar::all(ops::MorphologyOp<Type, P>::neutral));
}

template <MorphType Type, int Iterations, class E, int Width, int Height, ops::Sizing Mode,
          class AnyBorder>
auto apply_element(const E& source, Rectangle<Width, Height, Mode> rectangle,
                   const AnyBorder& border) {
  constexpr bool masks = E::Op::gives_mask && std::is_same_v<AnyBorder, NeutralBorder>;
  using X = ops::Axis<Width, Mode, Iterations>;
  using Y = ops::Axis<Height, Mode, Iterations>;
  constexpr ops::Samples known = masks ? ops::Samples::masks : ops::Samples::any;
  using Op = ops::RectMorphology<Type, PixelOf<E>, X, Y, known>;
  return make_node(Op(X(rectangle.size.width), Y(rectangle.size.height),
                      morphology_border<Type, PixelOf<E>>(border)),
                   source);
}

template <MorphType Type, int Iterations, class E, int Width, int Height>
auto apply_element(const E& source, const StructuringElement<Width, Height>& element,
                   const Border& border) {
  static_assert(Iterations >= 1, "fusecv: window sizes and iterations are at least 1.");
  const auto once = make_node(ops::ShapedMorphology<Type, PixelOf<E>, Width, Height>(
                                  element, morphology_border<Type, PixelOf<E>>(border)),
                              source);
  if constexpr (Iterations > 1) {
    return apply_element<Type, Iterations - 1>(once, element, border);
  } else {
    return once;
  }
}

template <MorphType Type, int Iterations, class E, class Element, class AnyBorder>
auto morphology(const E& source, const Element& element, const AnyBorder& border) {
  const auto erode = [&](const auto& x) {
    return apply_element<MORPH_ERODE, Iterations>(x, element, border);
  };
  const auto dilate = [&](const auto& x) {
    return apply_element<MORPH_DILATE, Iterations>(x, element, border);
  };
  if constexpr (Type == MORPH_ERODE) return erode(source);
  if constexpr (Type == MORPH_DILATE) return dilate(source);
  if constexpr (Type == MORPH_OPEN) return dilate(erode(source));
  if constexpr (Type == MORPH_CLOSE) return erode(dilate(source));
  if constexpr (Type == MORPH_GRADIENT) return subtract(dilate(source), erode(source));
  if constexpr (Type == MORPH_TOPHAT) return subtract(source, dilate(erode(source)));
  if constexpr (Type == MORPH_BLACKHAT) return subtract(erode(dilate(source)), source);
}

template <MorphType Type, int Iterations, class Element, class AnyBorder>
auto morphology_stage(const Element& element, const AnyBorder& border) {
  return stage(
      [=](const auto& source) { return morphology<Type, Iterations>(source, element, border); });
}

}  // namespace detail

/// With a Width x Height rectangle.
template <MorphType Type, int Width, int Height = Width, int Iterations = 1>
auto morphologyEx() {
  return detail::morphology_stage<Type, Iterations>(
      detail::Rectangle<Width, Height, ops::Sizing::fixed>{{Width, Height}},
      detail::NeutralBorder());
}

template <MorphType Type, int Width, int Height = Width, int Iterations = 1>
auto morphologyEx(const Border& border) {
  return detail::morphology_stage<Type, Iterations>(
      detail::Rectangle<Width, Height, ops::Sizing::fixed>{{Width, Height}}, border);
}

/// With a rectangle of at most Width x Height.
template <MorphType Type, int Width, int Height = Width, int Iterations = 1>
auto morphologyEx(Size size, const Border& border = BORDER_CONSTANT) {
  return detail::morphology_stage<Type, Iterations>(
      detail::Rectangle<Width, Height, ops::Sizing::bounded>{size}, border);
}

/// With a shape such as MORPH_ELLIPSE, or an array of cells.
template <MorphType Type, int Width, int Height = Width, int Iterations = 1>
auto morphologyEx(const std::common_type_t<StructuringElement<Width, Height>>& element,
                  const Border& border = BORDER_CONSTANT) {
  return detail::morphology_stage<Type, Iterations>(element, border);
}

/// Takes the arguments of morphologyEx.
template <int Width, int Height = Width, int Iterations = 1, class... Arguments>
auto erode(const Arguments&... arguments) {
  return morphologyEx<MORPH_ERODE, Width, Height, Iterations>(arguments...);
}

/// Takes the arguments of morphologyEx.
template <int Width, int Height = Width, int Iterations = 1, class... Arguments>
auto dilate(const Arguments&... arguments) {
  return morphologyEx<MORPH_DILATE, Width, Height, Iterations>(arguments...);
}

}  // namespace fusecv
