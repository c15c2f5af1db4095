// Lesson 1: an OpenCV chain as one kernel.
#include <cstdio>
#include <fusecv/fusecv.hpp>
#include <iostream>

namespace fc = fusecv;

int main() {
  // An expression only describes the work. `frame` is used three times, and loaded once.
  // [puck]
  auto frame = fc::input<fc::Bgr8>();
  auto mask = frame | fc::cvtColor<fc::Hsv8>() | fc::inRange({0, 50, 0}, {20, 255, 255});
  fc::Pipeline track{fc::bitwise_and(frame, frame, mask) | fc::GaussianBlur<15>() |
                     fc::threshold(70, 255) | fc::centroid()};
  // [/puck]

  // An Image is in unified memory: the CPU paints it, and the GPU reads it where it is.
  // [call]
  fc::Image<fc::Bgr8> image(640, 480);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const bool on_puck = (x - 300) * (x - 300) + (y - 200) * (y - 200) < 30 * 30;
      image(x, y) = on_puck ? fc::Bgr8{30, 50, 200} : fc::Bgr8{200, 190, 180};
    }
  }
  if (auto puck = track(image.roi({40, 20, 560, 440}))) {  // empty if nothing matched
    std::printf("puck at %.1f %.1f\n", puck->x, puck->y);
  }
  // [/call]

  // [inspect]
  std::cout << track.describe() << track.profile(image);
  // [/inspect]
}
