#include "laser_profile/scene.hpp"

#include <algorithm>
#include <cmath>

namespace examples {
namespace {

constexpr std::uint8_t ambient = 20;
constexpr int line_radius = 5;

double bell(double distance, double width) {
  return std::exp(-distance * distance / (2 * width * width));
}

}  // namespace

double laser_row(fc::Size size, int frames, Part part, int frame, int column) {
  const double across = static_cast<double>(column) / size.width;
  const double along = (frame + 0.5) / frames;
  const bool in_dent =
      part == Part::dented && std::abs(along - 0.5) < 0.1 && std::abs(across - 0.5) < 0.15;
  const double ridge = 0.4 * bell(across - 0.3 - 0.4 * along, 0.12);
  return size.height * (0.7 - ridge + (in_dent ? 0.1 : 0));
}

Source<fc::Gray8> laser_scan(fc::Size size, int frames, Part part) {
  return generate<fc::Gray8>(size, frames, [=](int number, const fc::ImageView<fc::Gray8>& frame) {
    for (int y = 0; y < size.height; ++y) std::fill_n(frame.row(y), size.width, fc::Gray8{ambient});
    for (int x = 0; x < size.width; ++x) {
      const double centre = laser_row(size, frames, part, number, x);
      const int nearest = static_cast<int>(std::lround(centre));
      const int last = std::min(nearest + line_radius, size.height - 1);
      for (int y = std::max(nearest - line_radius, 0); y <= last; ++y) {
        // Bright enough to saturate the sensor at the line's core.
        const double value = ambient + 330 * bell(y - centre, 1.6);
        frame(x, y)[0] = static_cast<std::uint8_t>(std::min(value, 255.0));
      }
    }
  });
}

}  // namespace examples
