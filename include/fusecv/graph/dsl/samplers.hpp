// The stages that change an image's geometry, and the tensor sink.
#pragma once

#include <fusecv/graph/dsl/points.hpp>
#include <fusecv/stages/normalize.hpp>
#include <fusecv/stages/reposition.hpp>
#include <fusecv/stages/warp.hpp>

namespace fusecv {
namespace detail {

template <class Op, class... Sources>
auto sampler_node(const Op& op, const Sources&... sources) {
  static_assert((Sources::has_input && ...),
                "fusecv: a constant has no size, so it cannot be sampled or serve as a map.");
  return make_node(op, sources...);
}

/// `make_op(pixel)` gives the sampler for the source's pixel type.
template <class MakeOp, class... Map>
auto sampler_stage(MakeOp make_op, const Map&... map) {
  return stage([=](auto source) {
    return sampler_node(make_op(PixelOf<decltype(source)>{}), source, map...);
  });
}

}  // namespace detail

/// For a plain input, passing `image.roi(rect)` does the same and is faster.
inline auto crop(Rect rect) {
  return detail::sampler_stage([=](auto pixel) { return ops::Crop<decltype(pixel)>(rect); });
}

/// 0 flips top to bottom, a positive code left to right, and a negative one both.
inline auto flip(int flipCode) {
  return detail::sampler_stage(
      [=](auto pixel) { return ops::Reorient<decltype(pixel)>(flipCode); });
}

inline auto rotate(RotateCode code) {
  return detail::sampler_stage([=](auto pixel) { return ops::Rotate<decltype(pixel)>(code); });
}

template <Interpolation Method = Interpolation::linear>
auto resize(Size size, InterpolationFlag<Method> /*interpolation*/ = {}) {
  return detail::sampler_stage(
      [=](auto pixel) { return ops::Resize<decltype(pixel), Method>(size); });
}

/// Resizes to fit `size` without distortion, centres, and pads. fc::Letterbox maps points back.
template <Interpolation Method = Interpolation::linear>
auto letterbox(Size size, const detail::Numbers& padding = 114,
               InterpolationFlag<Method> /*interpolation*/ = {}) {
  return detail::sampler_stage(
      [=](auto pixel) { return ops::FitInBox<decltype(pixel), Method>(size, padding.values); });
}

/// `matrix` takes source positions to output positions.
template <Interpolation Method = Interpolation::linear>
auto warpAffine(const Affine& matrix, Size size, InterpolationFlag<Method> /*interpolation*/ = {},
                const Border& border = BORDER_CONSTANT) {
  return detail::sampler_stage(
      [=](auto pixel) { return ops::WarpAffine<decltype(pixel), Method>(matrix, size, border); });
}

/// `map` is an expression of two-channel float pixels: the source's x and y for each output.
template <class Map, Interpolation Method = Interpolation::linear>
auto remap(const Map& map, InterpolationFlag<Method> /*interpolation*/ = {},
           const Border& border = BORDER_CONSTANT) {
  detail::require_images<Map>();
  static_assert(std::is_same_v<detail::PixelOf<Map>, Pixel<float, 2>>,
                "fusecv: remap takes one map of fc::Pixel<float, 2>, or two of fc::Gray32f.");
  return detail::sampler_stage(
      [=](auto pixel) { return ops::Remap<decltype(pixel), Method>(border); }, map);
}

template <class X, class Y, Interpolation Method = Interpolation::linear,
          detail::IfExpressions<X, Y> = 0>
auto remap(const X& map_x, const Y& map_y, InterpolationFlag<Method> interpolation = {},
           const Border& border = BORDER_CONSTANT) {
  return remap(merge(map_x, map_y), interpolation, border);
}

/// Stores (pixel * scale - mean) / deviation as `Element`: float or Half. The output is an
/// fc::tensor.
template <class Element = float, TensorLayout Layout = NCHW>
auto toTensor(double scale = 1, const detail::Numbers& mean = 0,
              const detail::Numbers& deviation = 1) {
  return stage([=](auto source) {
    constexpr int channels = detail::PixelOf<decltype(source)>::channels;
    constexpr auto order = Layout == NCHW ? ops::Channels::planar : ops::Channels::interleaved;
    return detail::make_node(
        ops::Store<Pixel<Element, channels>, order>{},
        detail::make_node(ops::Normalize<Element, channels>(scale, mean.values, deviation.values),
                          source));
  });
}

}  // namespace fusecv
