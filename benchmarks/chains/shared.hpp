// The expressions that more than one source uses.
#pragma once

#include "chains/adapter.hpp"

namespace bench {
inline namespace FUSECV_MODE {

inline auto in_color_range() { return fc::inRange(to_fusecv(hsv_lower), to_fusecv(hsv_upper)); }

inline auto color_mask() { return bgr | fc::cvtColor<fc::Hsv8>() | in_color_range(); }

inline auto puck() {
  return fc::bitwise_and(bgr, bgr, color_mask()) | fc::GaussianBlur<15>() |
         fc::threshold(level, 255) | fc::centroid();
}

/// Of the current frame, then the reference.
inline auto still_lit() { return (second_gray == 255) & (gray >= level); }

}  // namespace FUSECV_MODE
}  // namespace bench
