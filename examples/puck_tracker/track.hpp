// The puck tracker, without its input and output.
#pragma once

#include <fusecv/memory/runtime.hpp>
#include <optional>

#include "common/progress.hpp"
#include "common/source.hpp"

namespace examples {

struct TrackSettings {
  fc::Rect roi;
  fc::Scalar lower{0, 50, 0};
  fc::Scalar upper{20, 255, 255};
  int threshold = 70;
  std::optional<double> trim;  ///< In standard deviations
  std::optional<fc::Backend> backend;
};

/// Receives each frame in order, with the puck's position in the ROI.
using PuckHandler = std::function<void(std::int64_t number, const fc::ImageView<fc::Bgr8>& frame,
                                       std::optional<fc::Point2d> puck)>;

/// Runs until the source ends or fails.
void track(Source<fc::Bgr8>& source, const TrackSettings& settings, Progress& progress,
           const PuckHandler& handle);

}  // namespace examples
