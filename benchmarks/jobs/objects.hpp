// The jobs that find objects, and their parameters.
#pragma once

#include <deque>

#include "jobs/jobs.hpp"

namespace bench {

inline constexpr int blob_capacity = 1 << 16;
inline constexpr int largest_count = 16;

/// The template is a square of the image itself.
inline Rect template_in(Size image, int side) {
  return {image.width / 2, image.height / 2, side, side};
}

void add_object_jobs(std::deque<Job>& jobs);

}  // namespace bench
