// Samplers that only move pixels: crop, flip and rotate.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv {

enum RotateCode : int { ROTATE_90_CLOCKWISE = 0, ROTATE_180 = 1, ROTATE_90_COUNTERCLOCKWISE = 2 };

namespace ops {

template <class P>
struct Crop : SamplerOp<P> {
  static constexpr const char* name = "crop";
  static constexpr bool repositions = true;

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

  template <class Source>
  FUSECV_INLINE P operator()(Size size, Point at, Source source) const {
    return source(source_of(size, at));
  }

  Rect rect;
};

/// An optional transposition, then mirrors of the source's axes: every flip and quarter turn.
template <class P>
struct Reorient : SamplerOp<P> {
  static constexpr const char* name = "flip";
  static constexpr bool repositions = true;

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

  template <class Source>
  FUSECV_INLINE P operator()(Size size, Point at, Source source) const {
    return source(source_of(size, at));
  }

  bool transpose = false;
  bool mirror_x;
  bool mirror_y;
};

template <class P>
struct Rotate : Reorient<P> {
  static constexpr const char* name = "rotate";

  explicit Rotate(RotateCode code)
      : Reorient<P>(code == ROTATE_90_CLOCKWISE ? 0
                    : code == ROTATE_180        ? -1
                                                : 1) {
    detail::require(code >= ROTATE_90_CLOCKWISE && code <= ROTATE_90_COUNTERCLOCKWISE,
                    "unknown rotate code ", static_cast<int>(code));
    this->transpose = code != ROTATE_180;
  }
};

}  // namespace ops
}  // namespace fusecv
