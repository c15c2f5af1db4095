// Compressed videos, pictures and cameras. These need OpenCV; a build without it throws.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/source.hpp"

namespace examples {

/// A video, a picture, or a camera's number.
Source<fc::Bgr8> decode(const std::string& name);

/// Draws a track over its frames, into a video or onto a picture of the last frame.
class TrackRecorder {
 public:
  virtual ~TrackRecorder() = default;

  /// `position` and `boxes` are in the frame's coordinates.
  virtual void add(const fc::ImageView<fc::Bgr8>& frame, std::optional<fc::Point2d> position,
                   const std::vector<fc::Rect>& boxes) = 0;
  virtual void finish() = 0;
};

/// The extension of `path` chooses between a video and a picture.
std::unique_ptr<TrackRecorder> record_track(const std::string& path, fc::Size size,
                                            double frames_per_second);

}  // namespace examples
