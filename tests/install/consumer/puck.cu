// A user's first program: it draws a puck, and finds it.
#include <fusecv/fusecv.hpp>
#include <iostream>

namespace fc = fusecv;

int main() {
  auto frame = fc::input<fc::Bgr8>();
  auto mask = frame | fc::cvtColor<fc::Hsv8>() | fc::inRange({0, 50, 0}, {20, 255, 255});
  fc::Pipeline track{fc::bitwise_and(frame, frame, mask) | fc::GaussianBlur<15>() |
                     fc::threshold(70, 255) | fc::centroid()};

  fc::Image<fc::Bgr8> image(640, 480);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const bool on_puck = (x - 300) * (x - 300) + (y - 200) * (y - 200) <= 20 * 20;
      image(x, y) = on_puck ? fc::Bgr8{20, 90, 230} : fc::Bgr8{230, 230, 230};
    }
  }
  if (auto puck = track(image.roi({40, 20, 560, 440}))) std::cout << *puck << '\n';
}
