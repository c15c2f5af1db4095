// A generated camera.
#pragma once

#include <fusecv/memory/camera_view.hpp>

#include "common/source.hpp"

namespace examples {

/// Diagonal stripes of brightness and colour, whose width and speed depend on `camera`.
Source<fc::Nv12> test_card(fc::Size size, int frames, int camera);

}  // namespace examples
