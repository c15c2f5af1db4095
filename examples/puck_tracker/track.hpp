// The puck tracker, without its input and output.
#pragma once

#include <fusecv/memory/runtime.hpp>
#include <fusecv/stages/blobs.hpp>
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

/// Receives each frame in order, with what was found in the ROI.
template <class Found>
using Handler = std::function<void(std::int64_t number, const fc::ImageView<fc::Bgr8>& frame,
                                   const Found& found)>;

using PuckHandler = Handler<std::optional<fc::Point2d>>;

inline constexpr int most_blobs = 64;
using BlobHandler = Handler<fc::Blobs<most_blobs>>;

/// Runs until the source ends or fails.
void track(Source<fc::Bgr8>& source, const TrackSettings& settings, Progress& progress,
           const PuckHandler& handle);

/// The same for separate objects, the largest first.
void track_blobs(Source<fc::Bgr8>& source, const TrackSettings& settings, Progress& progress,
                 const BlobHandler& handle);

}  // namespace examples
