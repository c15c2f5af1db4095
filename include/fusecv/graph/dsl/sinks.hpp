// The stages that end a chain. Those with a `mask` parameter take one Gray8 expression, or none.
#pragma once

#include <fusecv/graph/dsl/points.hpp>
#include <fusecv/stages/bins.hpp>
#include <fusecv/stages/moments.hpp>
#include <fusecv/stages/statistics.hpp>

namespace fusecv {
namespace detail {

/// `make_op(pixel)` gives the sink for the source's pixel type.
template <class MakeOp, class... Mask>
auto sink_stage(MakeOp make_op, const Mask&... mask) {
  static_assert(sizeof...(Mask) <= 1, "fusecv: a reduction takes at most one mask.");
  return stage([=](auto source) {
    return make_node(make_op(PixelOf<decltype(source)>{}), source, as_mask(mask)...);
  });
}

template <class P>
constexpr void require_one_channel() {
  static_assert(P::channels == 1,
                "fusecv: this reduction takes one channel; use cvtColor or extractChannel first.");
}

}  // namespace detail

/// The mean position of the non-zero samples, as std::optional<Point2d>. Each non-zero colour
/// channel counts once.
template <class... Mask>
auto centroid(const Mask&... mask) {
  return detail::sink_stage([](auto /*pixel*/) { return ops::Centroid{}; }, mask...);
}

/// The centroid of the samples within k standard deviations of the centroid, on both axes.
/// The chain runs twice.
template <class... Mask>
auto trimmedCentroid(double k, const Mask&... mask) {
  const ops::TrimmedCentroid op(k);
  return detail::sink_stage([op](auto /*pixel*/) { return op; }, mask...);
}

/// Gives Moments<Order>.
template <int Order = 3>
auto moments(bool binaryImage = false) {
  return detail::sink_stage([=](auto pixel) {
    detail::require_one_channel<decltype(pixel)>();
    return ops::ImageMoments<typename decltype(pixel)::Sample, Order>(binaryImage);
  });
}

/// Gives std::uint64_t.
template <class... Mask>
auto countNonZero(const Mask&... mask) {
  return detail::sink_stage(
      [](auto pixel) {
        detail::require_one_channel<decltype(pixel)>();
        return ops::CountNonZero{};
      },
      mask...);
}

/// Gives a Scalar.
template <class... Mask>
auto sum(const Mask&... mask) {
  return detail::sink_stage([](auto pixel) { return ops::ChannelSums<decltype(pixel)>{}; },
                            mask...);
}

/// Gives MeanStdDev.
template <class... Mask>
auto meanStdDev(const Mask&... mask) {
  return detail::sink_stage([](auto pixel) { return ops::MeanAndDeviation<decltype(pixel)>{}; },
                            mask...);
}

/// Gives MinMaxLoc.
template <class... Mask>
auto minMaxLoc(const Mask&... mask) {
  return detail::sink_stage(
      [](auto pixel) {
        detail::require_one_channel<decltype(pixel)>();
        return ops::Extremes<typename decltype(pixel)::Sample>{};
      },
      mask...);
}

/// The Rect around the non-zero pixels; empty if there are none.
inline auto boundingRect() {
  return detail::sink_stage([](auto pixel) {
    detail::require_one_channel<decltype(pixel)>();
    return ops::BoundingRect{};
  });
}

/// Gives Histogram<Bins>: equal bins from `lower` up to, but not including, `upper`.
template <int Bins = 256, class... Mask>
auto calcHist(double lower = 0, double upper = 256, const Mask&... mask) {
  return detail::sink_stage(
      [=](auto pixel) {
        detail::require_one_channel<decltype(pixel)>();
        return ops::CountBins<typename decltype(pixel)::Sample, Bins>(lower, upper);
      },
      mask...);
}

/// Writes an output one pixel wide: int32_t sums of 8-bit pixels, double sums of others.
inline auto rowSums() {
  return detail::sink_stage(
      [](auto pixel) { return ops::Projection<decltype(pixel), ops::Lines::rows>{}; });
}

/// Writes an output one pixel tall, with the sample types of rowSums.
inline auto columnSums() {
  return detail::sink_stage(
      [](auto pixel) { return ops::Projection<decltype(pixel), ops::Lines::columns>{}; });
}

}  // namespace fusecv
