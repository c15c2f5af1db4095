// A generated laser line, sweeping over a part with a ridge.
#pragma once

#include "common/source.hpp"

namespace examples {

enum class Part { sound, dented };

/// The dent is in the middle fifth of the frames.
Source<fc::Gray8> laser_scan(fc::Size size, int frames, Part part);

/// The row at which the centre of the line is drawn.
double laser_row(fc::Size size, int frames, Part part, int frame, int column);

}  // namespace examples
