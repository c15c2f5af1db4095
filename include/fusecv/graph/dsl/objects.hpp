// The stages that find objects. Each needs its whole input, so the chain before it is a kernel of
// its own.
#pragma once

#include <fusecv/graph/expression.hpp>
#include <fusecv/stages/blobs.hpp>
#include <fusecv/stages/contours.hpp>
#include <fusecv/stages/match.hpp>

namespace fusecv {
namespace detail {

template <class Op>
auto mask_sink_stage(const Op& op) {
  return stage([op](const auto& mask) {
    require_mask<std::decay_t<decltype(mask)>>();
    return make_node(op, mask);
  });
}

template <int Capacity, bool WritesLabels>
auto blobs_stage(int connectivity, int min_area, int max_area, ops::BlobRules::Order order) {
  static_assert(Capacity >= 1 && Capacity <= ops::most_blobs,
                "fusecv: make room for 1 to 65536 blobs.");
  return mask_sink_stage(
      ops::FindBlobs<Capacity, WritesLabels>({connectivity, min_area, max_area, Capacity, order}));
}

}  // namespace detail

/// Writes Gray32s labels: 0 for the background, then 1, 2, ... in the row order of each component's
/// first pixel. Gives their count, the background included. Components outside the area filter
/// become background.
template <class Op = ops::ConnectedComponents>
auto connectedComponents(int connectivity = 8, int minArea = 0, int maxArea = ops::any_area) {
  return detail::mask_sink_stage(
      Op({connectivity, minArea, maxArea, 0, ops::BlobRules::Order::first_pixel}));
}

/// Gives Blobs<Capacity>, in the order of connectedComponents, and writes no image.
template <int Capacity = 1024>
auto blobs(int connectivity = 8, int minArea = 0, int maxArea = ops::any_area) {
  return detail::blobs_stage<Capacity, false>(connectivity, minArea, maxArea,
                                              ops::BlobRules::Order::first_pixel);
}

/// As blobs, and writes the labels too. Blob i has label i + 1.
template <int Capacity = 1024>
auto connectedComponentsWithStats(int connectivity = 8, int minArea = 0,
                                  int maxArea = ops::any_area) {
  return detail::blobs_stage<Capacity, true>(connectivity, minArea, maxArea,
                                             ops::BlobRules::Order::first_pixel);
}

/// Gives Blobs<Count>: the largest first, and equal ones in the order of connectedComponents.
template <int Count>
auto largestBlobs(int connectivity = 8, int minArea = 0, int maxArea = ops::any_area) {
  static_assert(Count <= ops::most_largest_blobs,
                "fusecv: largestBlobs keeps at most 256; for more, sort the result of fc::blobs.");
  return detail::blobs_stage<Count, false>(connectivity, minArea, maxArea,
                                           ops::BlobRules::Order::largest_first);
}

/// Gives Contours, which the CPU traces when the result is read.
template <class Op = ops::FindContours>
auto findContours(RetrievalMode mode, ContourApproximation method) {
  return detail::mask_sink_stage(Op(mode, method));
}

/// The Gray32f score of each place where `templ` fits. `templ` is an expression, such as a second
/// input. Piped straight into minMaxLoc, the scores are never stored.
template <class Image, class Template>
auto matchTemplate(const Image& image, const Template& templ, TemplateMatchMode method) {
  detail::require_same_pixels<Image, Template>();
  static_assert(detail::is_byte<detail::SampleOf<Image>>,
                "fusecv: matchTemplate takes 8-bit pixels.");
  static_assert(Image::has_input && Template::has_input,
                "fusecv: the image and the template must each depend on an input.");
  using Samples = Pixel<std::uint8_t, detail::PixelOf<Image>::channels>;
  return detail::make_node(ops::MatchTemplate<Samples>(method), image, templ);
}

template <class Template>
auto matchTemplate(const Template& templ, TemplateMatchMode method) {
  return stage([=](const auto& image) { return matchTemplate(image, templ, method); });
}

}  // namespace fusecv
