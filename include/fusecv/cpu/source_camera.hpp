// Rows of a camera format, two pixels at a time: within such a pair, the pattern's phase is known.
#pragma once

#include <fusecv/cpu/source.hpp>

namespace fusecv::detail::cpu {

template <class S, CameraLayout Layout, int Index>
class Source<S, ops::Input<Camera<Layout>, Index>> {
  using Format = Camera<Layout>;
  using Reader = ops::Reader<Format>;
  using P = typename S::Output;

 public:
  template <class Root>
  void place(const Context<Root>& context, Arena& arena) {
    place_row(out_, arena, context.template size<S>().width);
  }

  template <class Root>
  void prepare(const Context<Root>& /*context*/) {}

  template <class Root>
  Row<P> fetch(const Context<Root>& context, Span span) {
    const Plane* planes = &context.frame.planes[S::plane];
    const Extent extent = context.frame.inputs[Index];
    // A Bayer image's outermost pixels are not interpolated.
    constexpr int rim = Format::bayer ? 1 : 0;
    const int first = round_up(extent.phase.x + larger(span.x, rim), 2) - extent.phase.x;
    const int end = smaller(span.x + span.count, extent.size.width - rim);
    const bool on_rim = span.y < rim || span.y >= extent.size.height - rim;
    const int pairs = !on_rim && end - first >= 2 * block ? (end - first) / 2 : 0;
    if (pairs > 0) read_pairs(planes, extent, {first, span.y}, pairs, out_.from(first - span.x));
    for (int x = span.x; x < span.x + span.count; ++x) {
      if (x == first) x += 2 * pairs;
      if (x == span.x + span.count) break;
      const P pixel = Reader::read(planes, extent, {x, span.y});
      for (int c = 0; c < P::channels; ++c) out_.plane(c)[x - span.x] = pixel[c];
    }
    return out_;
  }

 private:
  /// Loads that a vectoriser can follow: no whole structures, and no stride with gaps.
  struct InLanes {
    template <class Element>
    FUSECV_INLINE static Element fetch(Plane plane, int x, int y) {
      Element element;
      if constexpr (Format::bayer) {
        const int side = (x + 1) % 2;
        std::uint16_t two;
        memcpy(&two, plane.row(y) + x - side, sizeof(two));
        element[0] = static_cast<std::uint8_t>(two >> 8 * side);
      } else {
        FUSECV_ALWAYS_UNROLL
        for (int c = 0; c < Element::channels; ++c)
          element[c] = plane.row(y)[x * Element::channels + c];
      }
      return element;
    }
  };

  static void read_pairs(const Plane* planes, Extent extent, Point at, int pairs, Row<P> out) {
    const Point first{extent.phase.x + at.x, extent.phase.y + at.y};
    if constexpr (Format::bayer) {
      first.y % 2 == 1 ? read_pairs<1>(planes, first, pairs, out)
                       : read_pairs<2>(planes, first, pairs, out);
    } else {
      read_pairs<0>(planes, first, pairs, out);
    }
  }

  /// Each pair is read as the middle of a tiny image, whose planes start `Above` rows above it.
  template <int Above>
  static void read_pairs(const Plane* planes, Point first, int pairs, Row<P> out) {
    vectorized([=] {
      Array<Plane, max_planes> starts{};
      FUSECV_ALWAYS_UNROLL
      for (int p = 0; p < Format::shape.planes; ++p) {
        const int y = (first.y - Above) >> Format::shape.plane[p].shift_y;
        starts[p] = {planes[p].row(y), planes[p].pitch};
      }
      for_spans(pairs, [&](std::ptrdiff_t pair, std::ptrdiff_t count) {
        read_span<Above>(starts, first.x / 2 + pair, count, out.samples + 2 * pair, out.stride);
      });
    });
  }

  template <int Above>
  FUSECV_IN_LOOP static void read_span(const Array<Plane, max_planes>& planes, std::ptrdiff_t first,
                                       std::ptrdiff_t count, std::uint8_t* __restrict out,
                                       std::ptrdiff_t stride) {
    constexpr Extent tiny{{4, 3}, {-1, Above - 1}};
    FUSECV_INDEPENDENT_ITERATIONS
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      Plane moved[max_planes];
      FUSECV_ALWAYS_UNROLL
      for (int p = 0; p < Format::shape.planes; ++p) {
        const PlaneShape shape = Format::shape.plane[p];
        moved[p] = {planes[p].data + (first + i) * (2 >> shape.shift_x) * shape.bytes,
                    planes[p].pitch};
      }
      const P left = ops::Reader<Format, InLanes>::read(moved, tiny, {1, 1});
      const P right = ops::Reader<Format, InLanes>::read(moved, tiny, {2, 1});
      FUSECV_ALWAYS_UNROLL
      for (int c = 0; c < P::channels; ++c) {
        const auto both = static_cast<std::uint16_t>(left[c] | right[c] << 8);
        std::memcpy(out + c * stride + 2 * i, &both, sizeof(both));
      }
    }
  }

  Row<P> out_{};
};

}  // namespace fusecv::detail::cpu
