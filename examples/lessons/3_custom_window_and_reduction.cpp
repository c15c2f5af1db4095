// Lesson 3: your own window and your own reduction. Together they find the sharpest pixel.
#include <cstdio>
#include <fusecv/fusecv.hpp>

namespace fc = fusecv;

// [window]
/// How far a pixel stands out from its four neighbours. The library supplies the border.
struct Sharpness {
  template <class At>
  FUSECV_HOST_DEVICE std::int16_t operator()(At at) const {
    const int around = at(-1, 0)[0] + at(1, 0)[0] + at(0, -1)[0] + at(0, 1)[0];
    return static_cast<std::int16_t>(4 * at(0, 0)[0] - around);
  }
};
// [/window]

// [reduction]
struct Peak {
  int value;
  fc::Point at;
};

struct PeakOfPixel {
  FUSECV_HOST_DEVICE Peak operator()(fc::Point at, fc::Gray16s pixel) const {
    return {pixel[0], at};
  }
};

/// Totals meet in no particular order, so ties need a rule of their own.
struct Higher {
  FUSECV_HOST_DEVICE Peak operator()(Peak a, Peak b) const {
    if (a.value != b.value) return a.value > b.value ? a : b;
    return a.at.y < b.at.y || (a.at.y == b.at.y && a.at.x < b.at.x) ? a : b;
  }
};
// [/reduction]

int main() {
  fc::Image<fc::Gray8> sky(300, 200);
  for (int y = 0; y < sky.height(); ++y) {
    for (int x = 0; x < sky.width(); ++x) sky(x, y) = {static_cast<std::uint8_t>(y)};
  }
  sky(123, 45) = {145};

  // [chain]
  fc::Pipeline find_star{fc::input<fc::Gray8>() | fc::window<3>(Sharpness{}) |
                         fc::reduce(Peak{-1024, {}}, PeakOfPixel{}, Higher{})};
  const Peak star = find_star(sky);
  // [/chain]
  std::printf("star of %d at %d %d\n", star.value, star.at.x, star.at.y);
}
