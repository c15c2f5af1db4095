// How a window extends its input past the edges.
#pragma once

#include <fusecv/core/containers.hpp>
#include <fusecv/core/geometry.hpp>

namespace fusecv {

/// OpenCV's border types, with OpenCV's values. Windows refuse BORDER_WRAP.
enum BorderType : int {
  BORDER_CONSTANT = 0,     ///< vvv|abcd|vvv
  BORDER_REPLICATE = 1,    ///< aaa|abcd|ddd
  BORDER_REFLECT = 2,      ///< cba|abcd|dcb
  BORDER_WRAP = 3,         ///< bcd|abcd|abc
  BORDER_REFLECT_101 = 4,  ///< dcb|abcd|cba
  BORDER_REFLECT101 = BORDER_REFLECT_101,
  BORDER_DEFAULT = BORDER_REFLECT_101,
};

/// A border type and, for BORDER_CONSTANT, its value. Without one it is OpenCV's default: zero, or
/// for morphology a value that never wins.
struct Border {
  BorderType type;
  Scalar value;
  bool has_value = false;

  constexpr Border(BorderType border_type = BORDER_DEFAULT) : type(border_type) {}
  constexpr Border(BorderType border_type, Scalar border_value)
      : type(border_type), value(border_value), has_value(true) {}
};

/// The position in [0, length) that stands in for `position`, or -1 for the constant.
FUSECV_INLINE int borderInterpolate(int position, int length, BorderType type) {
  if (position >= 0 && position < length) return position;
  if (type == BORDER_CONSTANT) return -1;
  if (type == BORDER_REPLICATE || length == 1) return position < 0 ? 0 : length - 1;
  const bool wraps = type == BORDER_WRAP;
  const int repeated = type == BORDER_REFLECT_101 ? 0 : 1;  // whether the edge sample appears twice
  const int period = wraps ? length : 2 * (length - 1 + repeated);
  int phase = position < 0 ? -position - repeated : position;
  if (phase >= period) phase = static_cast<int>(static_cast<unsigned>(phase) % period);
  if (wraps) return position < 0 ? length - 1 - phase : phase;
  return phase < length ? phase : period - phase - repeated;
}

}  // namespace fusecv
