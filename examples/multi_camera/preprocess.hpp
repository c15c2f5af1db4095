// Several cameras to one network tensor, without the input and output.
#pragma once

#include <fusecv/memory/camera_view.hpp>
#include <optional>
#include <vector>

#include "common/progress.hpp"
#include "common/source.hpp"

namespace examples {

struct PreprocessSettings {
  fc::Rect crop;
  fc::Size network{416, 416};
  std::optional<fc::Backend> backend;
};

/// Receives each tensor in order: cameras x RGB x height x width, from 0 to 1.
using TensorHandler = std::function<void(const float* tensor, std::size_t elements)>;

/// `Format` is Nv12 or I420, and the cameras have one size. Runs until one of them ends or fails,
/// and returns how many still gave a frame in that round.
template <class Format>
int preprocess(std::vector<Source<Format>>& cameras, const PreprocessSettings& settings,
               Progress& progress, const TensorHandler& handle);

}  // namespace examples
