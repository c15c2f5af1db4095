#include "multi_camera/scene.hpp"

namespace examples {
namespace {

void draw_stripes(const fc::ImageView<fc::Gray8>& plane, int slope, int shift) {
  const int width = plane.width();
  for (int y = 0; y < plane.height(); ++y) {
    fc::Gray8* row = plane.row(y);
    for (int x = 0; x < width; ++x) row[x][0] = static_cast<std::uint8_t>(slope * x + y + shift);
  }
}

}  // namespace

Source<fc::Nv12> test_card(fc::Size size, int frames, int camera) {
  return generate<fc::Nv12>(size, frames, [camera](int number, const auto& frame) {
    const int shift = number % 256 * (camera + 1);
    draw_stripes(frame.plane(0), camera + 1, shift);
    // Neighbouring bytes are U and V, so this slope puts them half a cycle apart.
    draw_stripes(frame.plane(1), 129, 64 * camera - shift);
  });
}

}  // namespace examples
