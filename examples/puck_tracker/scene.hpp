// A generated game of air hockey.
#pragma once

#include "common/source.hpp"

namespace examples {

/// An orange puck that bounces round a white table, between two blue mallets.
Source<fc::Bgr8> air_hockey(fc::Size size, int frames);

/// Where the puck is drawn.
fc::Point2d puck_position(fc::Size size, int frame);

}  // namespace examples
