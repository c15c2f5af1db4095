#include "jobs/scenes.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <tuple>

#include "jobs/parameters.hpp"

namespace bench {
namespace {

using Color = Scene::Color;

std::uint32_t noise(int x, int y) {
  std::uint32_t bits = x * 0x9E3779B1U + y * 0x85EBCA77U;
  bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
  bits = (bits ^ bits >> 12) * 0x297A2D39U;
  return bits ^ bits >> 15;
}

/// A triangle from 0 to 255, with a period of 512.
int wave(int phase) { return std::abs((phase & 511) * 2 - 511) / 2; }

/// Adds 0 to 15 to each channel.
Color grainy(int x, int y, const std::array<int, 4>& base) {
  const std::uint32_t bits = noise(x, y);
  Color color{};
  for (int c = 0; c < 4; ++c) color[c] = static_cast<float>(base[c] + (bits >> 8 * c & 15));
  return color;
}

/// Reddish patches among others of every hue. Their shapes scale with the frame.
Color photo(int x, int y, Size size) {
  const int u = x * 1024 / size.width, v = y * 1024 / size.height;
  const int a = wave(2 * u + wave(v + v / 9)), b = wave(v + v / 2 + wave(3 * u) / 2);
  const int texture = wave(37 * x + 11 * y) / 16;
  const int alpha = wave(u + v) * 15 / 16;
  if (a + b < 235) {
    const int red = 110 + a / 2 + texture / 2;
    return grainy(x, y, {red / 5, red / 4 + b / 6, red, alpha});
  }
  return grainy(x, y, {a * 7 / 8 + texture, b * 7 / 8 + texture, wave(u - v) * 15 / 16, alpha});
}

/// The photo after the camera has panned.
Color panned(int x, int y, Size size) { return photo(x + size.width / 50, y, size); }

/// One channel of the photo, scaled.
template <int Channel, int Scale = 1, int Offset = 0>
Color plane(int x, int y, Size size) {
  return {photo(x, y, size)[Channel] * Scale + Offset};
}

Color bright_parts(int x, int y, Size size) { return {photo(x, y, size)[0] > 128 ? 255.0F : 0.0F}; }

Color puck_on_table(int x, int y, Size size) {
  const int dx = x - size.width / 3, dy = y - size.height / 2, radius = size.height / 12;
  return dx * dx + dy * dy <= radius * radius ? grainy(x, y, {30, 50, 200, 0})
                                              : grainy(x, y, {200, 190, 180, 0});
}

template <int Least>
Color speckle(int x, int y, Size /*size*/) {
  return {static_cast<float>(Least + noise(x + Least, y) % (256 - Least))};
}

template <int Axis>
Color barrel(int x, int y, Size size) {
  const std::array<double, 2> centre{size.width / 2.0, size.height / 2.0};
  const std::array<double, 2> offset{x - centre[0], y - centre[1]};
  const double radius2 = (offset[0] * offset[0] + offset[1] * offset[1]) / (centre[0] * centre[0]);
  return {static_cast<float>(centre[Axis] + offset[Axis] * (1 - 0.05 * radius2))};
}

Color corner_gain(int x, int y, Size size) {
  const double u = 1.0 * x / size.width - 0.5, v = 1.0 * y / size.height - 0.5;
  return {static_cast<float>(1 + (u * u + v * v) / 2)};
}

void require_crowded(const Frame& frame) {
  constexpr int row_step = 7;
  std::int64_t passed = 0, seen = 0;
  for (int y = 0; y < frame.height; y += row_step) {
    for (int x = 0; x < frame.width; ++x, ++seen) {
      const std::uint8_t* pixel = frame.row(y) + 3 * x;
      const int b = pixel[0], g = pixel[1], r = pixel[2];
      // Between red and yellow, the hue is 30 (g - b) / (r - b).
      passed += r > g && g >= b && 30 * (g - b) <= hsv_upper[0] * (r - b) &&
                255 * (r - b) >= hsv_lower[1] * r;
    }
  }
  if (passed * 10 < seen * 3)
    throw std::logic_error("under 30% of the scene passes the colour test");
}

template <class Sample>
void paint(const Scene& scene, Size item, const Frame& frame) {
#if defined(_OPENMP)
#pragma omp parallel for
#endif
  for (int y = 0; y < frame.height; ++y) {
    Sample* sample = frame.row<Sample>(y);
    for (int x = 0; x < frame.width; ++x) {
      const Color color = scene.paint(x, y, item);
      for (int c = 0; c < frame.format.channels; ++c) *sample++ = static_cast<Sample>(color[c]);
    }
  }
}

}  // namespace

Frame render(const Scene& scene, Size size, int items) {
  static std::map<std::tuple<const Scene*, int, int, int>, OwnedFrame> painted;
  OwnedFrame& kept = painted[{&scene, size.width, size.height, items}];
  if (kept.empty()) {
    const int rows = static_cast<int>(size.height * scene.rows_per_line) * items;
    const OwnedFrame frame = host_frame({size.width, rows}, scene.format);
    with_sample(scene.format.depth,
                [&](auto sample) { paint<decltype(sample)>(scene, size, frame); });
    if (scene.verify != nullptr) scene.verify(frame);
    kept = frame;
  }
  return kept;
}

namespace scenes {

const Scene bgr{u8c3, photo};
const Scene rgba{u8c4, photo};
const Scene other_bgr{u8c3, panned};
const Scene other_rgba{u8c4, panned};
const Scene gray{u8c1, plane<1>};
const Scene other_gray{u8c1, plane<2>};
const Scene gray16{u16c1, plane<1, 251>};
const Scene other_gray16{u16c1, plane<2, 251>};
const Scene gradient16s{s16c1, plane<1, 9, -1100>};
const Scene gray32f{f32c1, plane<1>};
const Scene other_gray32f{f32c1, plane<2>};
const Scene nv12{u8c1, plane<1>, 1.5};
const Scene yuyv{u8c2, photo};
const Scene mask{u8c1, bright_parts};
const Scene crowded{u8c3, photo, 1, require_crowded};
const Scene table{u8c3, puck_on_table};
const Scene laser{u8c1, speckle<0>};
const Scene laser_reference{u8c1, speckle<250>};
const Scene lens_x{f32c1, barrel<0>};
const Scene lens_y{f32c1, barrel<1>};
const Scene flat_field{f32c1, corner_gain};

}  // namespace scenes
}  // namespace bench
