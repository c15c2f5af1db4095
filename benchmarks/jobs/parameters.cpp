#include "jobs/parameters.hpp"

#include <cmath>
#include <random>

namespace bench {

std::array<float, 49> dense_taps() {
  std::minstd_rand random;
  std::array<float, 49> taps{};
  for (float& tap : taps) tap = static_cast<float>(random() % 1000) * 0.00004F;
  return taps;
}

std::array<std::uint8_t, 256> gamma_table() {
  std::array<std::uint8_t, 256> table{};
  for (int i = 0; i < 256; ++i) table[i] = std::lround(255 * std::pow(i / 255.0, 1 / 2.2));
  return table;
}

std::array<double, 6> tilt(Size size) {
  const double angle = std::acos(-1.0) / 18;
  const double c = std::cos(angle), s = std::sin(angle);
  const double x = size.width / 2.0, y = size.height / 2.0;
  return {c, s, x - c * x - s * y, -s, c, y + s * x - c * y};
}

std::vector<Rect> face_boxes(Size frame) {
  constexpr int columns = 8, rows = 4;
  const Size cell{frame.width / columns, frame.height / rows};
  std::minstd_rand random;
  const auto up_to = [&](int most) { return static_cast<int>(random() % (most + 1)); };
  std::vector<Rect> boxes;
  for (int i = 0; i < columns * rows; ++i) {
    const Size box{40 + up_to(160), 40 + up_to(160)};
    boxes.push_back({i % columns * cell.width + up_to(cell.width - box.width),
                     i / columns * cell.height + up_to(cell.height - box.height), box.width,
                     box.height});
  }
  return boxes;
}

}  // namespace bench
