// Samplers that only move pixels: crop, flip and rotate.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv {

enum RotateCode : int { ROTATE_90_CLOCKWISE = 0, ROTATE_180 = 1, ROTATE_90_COUNTERCLOCKWISE = 2 };

namespace ops {

/// `Rule` has `source_of`.
template <class P, class Rule>
struct Reposition : SamplerOp<P> {
  static constexpr bool repositions = true;

  template <class Source>
  FUSECV_INLINE P operator()(Size size, Point at, Source source) const {
    return source(static_cast<const Rule&>(*this).source_of(size, at));
  }
};

template <class P>
struct Crop : Reposition<P, Crop<P>> {
  static constexpr const char* name = "crop";

  explicit Crop(Rect area) : rect(area) {
    detail::require(!area.empty(), "cannot crop to the empty region ", area);
  }

  void check(Size source) const {
    detail::require(rect.inside(source), "the crop ", rect, " is not inside the ", source,
                    " image");
  }

  FUSECV_INLINE Size output_size(Size /*source*/) const { return rect.size(); }

  FUSECV_INLINE Point source_of(Size /*source*/, Point at) const {
    return {rect.x + at.x, rect.y + at.y};
  }

  Rect rect;
};

/// An optional transposition, then mirrors of the source's axes: every flip and quarter turn.
template <class P>
struct Reorient : Reposition<P, Reorient<P>> {
  static constexpr const char* name = "flip";

  /// 0 flips top to bottom, a positive code left to right, and a negative one both.
  explicit Reorient(int flip_code) : mirror_x(flip_code != 0), mirror_y(flip_code <= 0) {}

  FUSECV_INLINE Size output_size(Size source) const {
    return transpose ? Size{source.height, source.width} : source;
  }

  FUSECV_INLINE Point source_of(Size source, Point at) const {
    const Point from = transpose ? Point{at.y, at.x} : at;
    return {mirror_x ? source.width - 1 - from.x : from.x,
            mirror_y ? source.height - 1 - from.y : from.y};
  }

  bool transpose = false;
  bool mirror_x;
  bool mirror_y;
};

template <class P>
struct Rotate : Reorient<P> {
  static constexpr const char* name = "rotate";
  static constexpr bool slants = true;

  explicit Rotate(RotateCode code)
      : Reorient<P>(code == ROTATE_90_CLOCKWISE ? 0
                    : code == ROTATE_180        ? -1
                                                : 1) {
    detail::require(code >= ROTATE_90_CLOCKWISE && code <= ROTATE_90_COUNTERCLOCKWISE,
                    "unknown rotate code ", static_cast<int>(code));
    this->transpose = code != ROTATE_180;
  }

  template <class Source>
  FUSECV_INLINE P extended(Size /*size*/, Point at, Source source) const {
    return source(at);
  }

  FUSECV_INLINE Rect footprint(Size source, Rect outputs) const {
    if (!this->transpose) return {};
    const Point corner = this->source_of(source, {outputs.x, outputs.y});
    return {corner.x - (this->mirror_x ? outputs.height - 1 : 0),
            corner.y - (this->mirror_y ? outputs.width - 1 : 0), outputs.height, outputs.width};
  }
};

}  // namespace ops
}  // namespace fusecv
