#include "puck_tracker/scene.hpp"

#include <algorithm>
#include <cmath>

namespace examples {
namespace {

constexpr fc::Bgr8 table_color{235, 232, 228};
constexpr fc::Bgr8 line_color{190, 150, 110};
constexpr fc::Bgr8 mallet_color{170, 70, 20};
constexpr fc::Bgr8 puck_color{20, 90, 230};

double puck_radius(fc::Size size) { return std::min(size.width, size.height) / 24.0; }

/// Runs from 0 to 1 and back as `phase` grows by 2.
double bounce(double phase) { return std::abs(std::remainder(phase, 2)); }

void draw_disc(const fc::ImageView<fc::Bgr8>& frame, fc::Point2d centre, double radius,
               fc::Bgr8 color) {
  const int side = static_cast<int>(2 * radius) + 2;
  const fc::Rect box = fc::Rect{static_cast<int>(centre.x - radius),
                                static_cast<int>(centre.y - radius), side, side} &
                       fc::Rect{0, 0, frame.width(), frame.height()};
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x; x < box.x + box.width; ++x) {
      if (std::hypot(x - centre.x, y - centre.y) <= radius) frame(x, y) = color;
    }
  }
}

void draw_game(int number, const fc::ImageView<fc::Bgr8>& frame) {
  const int width = frame.width();
  std::fill_n(frame.row(0), width, table_color);
  for (const int x : {width / 4, width / 2, 3 * width / 4}) frame(x, 0) = line_color;
  for (int y = 1; y < frame.height(); ++y) std::copy_n(frame.row(0), width, frame.row(y));

  const double radius = puck_radius(frame.size());
  const double guard = puck_position(frame.size(), number - 5).y;
  draw_disc(frame, {2 * radius, guard}, 1.5 * radius, mallet_color);
  draw_disc(frame, {width - 2 * radius, guard}, 1.5 * radius, mallet_color);
  draw_disc(frame, puck_position(frame.size(), number), radius, puck_color);
}

}  // namespace

fc::Point2d puck_position(fc::Size size, int frame) {
  const double radius = puck_radius(size);
  return {4.5 * radius + (size.width - 9 * radius) * bounce(0.3 + frame / 53.0),
          1.5 * radius + (size.height - 3 * radius) * bounce(0.6 + frame / 37.0)};
}

Source<fc::Bgr8> air_hockey(fc::Size size, int frames) {
  return generate<fc::Bgr8>(size, frames, draw_game);
}

}  // namespace examples
