// Chains as users write them, which no tuning has been aimed at; and their parameters.
#pragma once

#include <algorithm>
#include <deque>

#include "jobs/jobs.hpp"

namespace bench {

inline constexpr int motion_blur = 21, motion_level = 25, motion_growth = 5;

inline constexpr int unsharp_blur = 9;
inline constexpr double unsharp_amount = 0.5;

inline constexpr int document_block = 25, document_margin = 10;

inline constexpr Size classifier_size{224, 224}, detector_size{640, 640};
inline constexpr int padding = 114;

/// A tensor holds (sample / 255 - mean) / deviation, in RGB order.
struct Statistics {
  std::array<double, 3> mean, deviation;

  double gain(int channel) const { return 1 / 255.0 / deviation[channel]; }
  double offset(int channel) const { return -mean[channel] / deviation[channel]; }

  /// 3 if one conversion serves all the channels, else 1.
  int channels_alike() const {
    const auto same = [](const auto& v) { return v[0] == v[1] && v[1] == v[2]; };
    return same(mean) && same(deviation) ? 3 : 1;
  }
};

inline constexpr Statistics imagenet{{0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
inline constexpr Statistics unit_range{{0, 0, 0}, {1, 1, 1}};

inline constexpr std::array<int, 3> key_lower{35, 60, 60}, key_upper{85, 255, 255};

inline constexpr int defect_side = 15;

/// From corrected counts to the display's 8 bits.
inline constexpr double display_gain = 0.005, display_bias = -20;

inline constexpr std::array<float, 9> laplacian{0, 1, 0, 1, -4, 1, 0, 1, 0};

inline Rect centred(Size inner, Size outer) {
  return {(outer.width - inner.width) / 2, (outer.height - inner.height) / 2, inner.width,
          inner.height};
}

/// The square that a classifier sees.
inline Rect centre_crop(Size frame) {
  const int side = std::min(frame.width, frame.height) * 7 / 8;
  return centred({side, side}, frame);
}

/// Where a landscape frame lies in the detector's input.
inline Rect letterbox_content(Size frame) {
  return centred({detector_size.width, frame.height * detector_size.width / frame.width},
                 detector_size);
}

void add_everyday_jobs(std::deque<Job>& jobs);

}  // namespace bench
