// The generated inputs.
#pragma once

#include "harness/frame.hpp"

namespace bench {

struct Scene {
  using Color = std::array<float, 4>;

  Format format;
  /// `y` runs on through the items of a stack, so that they differ.
  Color (*paint)(int x, int y, Size item);
  double rows_per_line = 1;                ///< Above 1 where chroma planes follow the luma
  void (*verify)(const Frame&) = nullptr;  ///< Throws if the scene would make its job too easy
};

/// `items` frames, one below the other, in host memory. They are painted once and then kept.
Frame render(const Scene& scene, Size size, int items);

namespace scenes {

// Textured, noisy patches. The `other` ones are second operands.
extern const Scene bgr, other_bgr, rgba, other_rgba, gray, other_gray, gray16, other_gray16,
    gradient16s, gray32f, other_gray32f, nv12, yuyv, mask;

/// As bgr, with at least 30% of the pixels in the tracker's colour range.
extern const Scene crowded;
/// One puck on a noisy table.
extern const Scene table;
extern const Scene laser, laser_reference;
/// The maps of a lens with barrel distortion.
extern const Scene lens_x, lens_y;
/// The gains that make up for a lens's dark corners.
extern const Scene flat_field;

}  // namespace scenes
}  // namespace bench
