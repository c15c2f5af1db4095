// Sizes, points, rectangles and scalars, shaped like OpenCV's.
#pragma once

#include <cstdint>
#include <fusecv/core/config.hpp>
#include <fusecv/core/error.hpp>
#include <ostream>
#include <type_traits>

namespace fusecv {

/// The largest image. No sum of any reduction can overflow within these limits.
inline constexpr int max_image_side = 1 << 23;
inline constexpr std::int64_t max_image_area = std::int64_t{1} << 32;

struct Size {
  int width = 0;
  int height = 0;

  FUSECV_INLINE constexpr std::int64_t area() const { return std::int64_t{width} * height; }
  FUSECV_INLINE constexpr bool empty() const { return width <= 0 || height <= 0; }
};

struct Point {
  int x = 0;
  int y = 0;
};

struct Point2d {
  double x = 0;
  double y = 0;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  FUSECV_INLINE constexpr Size size() const { return {width, height}; }
  FUSECV_INLINE constexpr bool empty() const { return size().empty(); }

  FUSECV_INLINE constexpr bool inside(Size image) const {
    return x >= 0 && y >= 0 && width >= 0 && height >= 0 && x <= image.width - width &&
           y <= image.height - height;
  }
};

/// The part that two rectangles share. `box & frame` clips a box to a frame.
FUSECV_INLINE constexpr Rect operator&(Rect a, Rect b) {
  const int left = a.x > b.x ? a.x : b.x;
  const int top = a.y > b.y ? a.y : b.y;
  const auto end = [](std::int64_t first, std::int64_t second) {
    return first < second ? first : second;
  };
  const std::int64_t right = end(std::int64_t{a.x} + a.width, std::int64_t{b.x} + b.width);
  const std::int64_t bottom = end(std::int64_t{a.y} + a.height, std::int64_t{b.y} + b.height);
  if (right <= left || bottom <= top) return {};
  return {left, top, static_cast<int>(right - left), static_cast<int>(bottom - top)};
}

/// Up to four numbers, one per channel. Missing ones are zero, as in cv::Scalar.
struct Scalar {
  double values[4] = {};

  Scalar() = default;

  template <class... Numbers,
            std::enable_if_t<(sizeof...(Numbers) <= 4) && (std::is_arithmetic_v<Numbers> && ...),
                             int> = 0>
  FUSECV_INLINE constexpr Scalar(Numbers... numbers) : values{static_cast<double>(numbers)...} {}

  FUSECV_INLINE static constexpr Scalar all(double value) { return {value, value, value, value}; }
  FUSECV_INLINE constexpr double& operator[](int channel) { return values[channel]; }
  FUSECV_INLINE constexpr double operator[](int channel) const { return values[channel]; }
};

FUSECV_INLINE constexpr bool operator==(Size a, Size b) {
  return a.width == b.width && a.height == b.height;
}
FUSECV_INLINE constexpr bool operator==(Point a, Point b) { return a.x == b.x && a.y == b.y; }
FUSECV_INLINE constexpr bool operator==(Point2d a, Point2d b) { return a.x == b.x && a.y == b.y; }
FUSECV_INLINE constexpr bool operator==(Rect a, Rect b) {
  return a.x == b.x && a.y == b.y && a.size() == b.size();
}
FUSECV_INLINE constexpr bool operator!=(Size a, Size b) { return !(a == b); }
FUSECV_INLINE constexpr bool operator!=(Point a, Point b) { return !(a == b); }
FUSECV_INLINE constexpr bool operator!=(Point2d a, Point2d b) { return !(a == b); }
FUSECV_INLINE constexpr bool operator!=(Rect a, Rect b) { return !(a == b); }

inline std::ostream& operator<<(std::ostream& out, Size size) {
  return out << size.width << 'x' << size.height;
}
inline std::ostream& operator<<(std::ostream& out, Point point) {
  return out << '(' << point.x << ',' << point.y << ')';
}
inline std::ostream& operator<<(std::ostream& out, Point2d point) {
  return out << '(' << point.x << ',' << point.y << ')';
}
inline std::ostream& operator<<(std::ostream& out, Rect rect) {
  return out << rect.size() << " at " << Point{rect.x, rect.y};
}

namespace detail {

inline void check_size(Size size) {
  require(size.width >= 0 && size.height >= 0, "an image's size cannot be negative, but is ", size);
  require(size.width <= max_image_side && size.height <= max_image_side &&
              size.area() <= max_image_area,
          "an image of ", size, " is over the limit of ", max_image_side, " pixels a side and ",
          max_image_area, " in all");
}

}  // namespace detail
}  // namespace fusecv
