// The values that every implementation of a job must agree on.
#pragma once

#include <vector>

#include "harness/frame.hpp"

namespace bench {

inline constexpr std::array<int, 3> hsv_lower{0, 50, 0};
inline constexpr std::array<int, 3> hsv_upper{20, 255, 255};
inline constexpr int level = 70;  ///< Of every threshold and comparison
inline constexpr int green = 1;
inline constexpr int brightening = 20;
inline constexpr double gain = 0.25;
inline constexpr double bias = 3;
inline constexpr double adaptive_margin = 2;
inline constexpr double trim_deviations = 1;

inline constexpr Rect camera_crop{962, 159, 726, 726};
inline constexpr Size network_size{416, 416};

inline constexpr std::array<float, 7> separable_taps{0.03F, 0.11F, 0.22F, 0.28F,
                                                     0.2F,  0.12F, 0.04F};

inline Size two_thirds(Size size) { return {size.width * 2 / 3, size.height * 2 / 3}; }
inline Size halved(Size size) { return {size.width / 2, size.height / 2}; }

/// A 7x7 kernel that is not separable, row by row.
std::array<float, 49> dense_taps();

std::array<std::uint8_t, 256> gamma_table();

/// A turn of 10 degrees about the centre: a 2x3 matrix from source to output, row by row.
std::array<double, 6> tilt(Size size);

/// 32 boxes of 40 to 200 pixels a side. They do not overlap, so their order does not matter.
std::vector<Rect> face_boxes(Size frame);

}  // namespace bench
