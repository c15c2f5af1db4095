// resize and letterbox, on OpenCV's grid of half-pixel centres.
#pragma once

#include <cfloat>
#include <fusecv/stages/op.hpp>
#include <fusecv/stages/square.hpp>

namespace fusecv {

enum class Interpolation { nearest, linear, area };

/// Each flag has its own type, because it selects the code.
template <Interpolation Method>
struct InterpolationFlag {};

inline constexpr InterpolationFlag<Interpolation::nearest> INTER_NEAREST;
inline constexpr InterpolationFlag<Interpolation::linear> INTER_LINEAR;
inline constexpr InterpolationFlag<Interpolation::area> INTER_AREA;

/// Where a letterbox puts its source, and the way back.
struct Letterbox {
  Size source;
  Rect content;  ///< The largest centred rectangle of the source's shape

  Letterbox() = default;

  Letterbox(Size source_size, Size target) : source(source_size) {
    detail::require(!source.empty() && !target.empty(), "a letterbox cannot fit ", source, " into ",
                    target);
    const auto scaled = [](std::int64_t length, std::int64_t by, std::int64_t over) {
      return detail::larger(static_cast<int>((2 * length * by + over) / (2 * over)), 1);
    };
    const bool wide =
        std::int64_t{source.width} * target.height >= std::int64_t{source.height} * target.width;
    const int width = wide ? target.width : scaled(source.width, target.height, source.height);
    const int height = wide ? scaled(source.height, target.width, source.width) : target.height;
    content = {(target.width - width) / 2, (target.height - height) / 2, width, height};
  }

  /// From the letterboxed image to the source. Pixel (0, 0) covers 0 to 1, as for boxes' corners.
  FUSECV_INLINE Point2d to_source(Point2d point) const {
    return {(point.x - content.x) * source.width / content.width,
            (point.y - content.y) * source.height / content.height};
  }
};

namespace ops {

/// One axis of a resize.
struct Stretch {
  int length;   ///< Of the source
  double gain;  ///< Output pixels per source pixel
  double step;  ///< Its inverse
  int whole;    ///< The step if it is a whole number, else 0

  Stretch() = default;
  FUSECV_INLINE Stretch(int source, int output)
      : length(source),
        gain(static_cast<double>(output) / source),
        step(1 / gain),
        whole(fabs(step - rint(step)) < DBL_EPSILON ? static_cast<int>(rint(step)) : 0) {}

  FUSECV_INLINE int nearest(int at) const {
    return lanes::min(static_cast<int>(detail::multiply_double(at, step)), length - 1);
  }

  /// Between `first` and the next pixel.
  struct Between {
    int first;
    float fraction;
  };

  FUSECV_INLINE Between centre(int at) const {
    const auto position = static_cast<float>(detail::multiply_double(at + 0.5, step) - 0.5);
    const float first = floorf(position);
    return {static_cast<int>(first), position - first};
  }

  /// Where the square under an output starts, for a linear resize or a halving.
  template <Interpolation Method>
  FUSECV_INLINE Between start(int at) const {
    return Method == Interpolation::linear ? centre(at) : Between{2 * at, 0};
  }

  /// How INTER_AREA enlarges: only an output that straddles two pixels mixes them.
  FUSECV_INLINE Between straddle(int at) const {
    const int first = static_cast<int>(detail::multiply_double(at, step));
    const auto past = static_cast<float>(at + 1 - detail::multiply_double(first + 1, gain));
    return {first, past <= 0 ? 0 : past - floorf(past)};
  }

  /// Beyond the outermost centres, OpenCV does not mix columns.
  FUSECV_INLINE Between within(Between at) const {
    return {at.first, at.first < 0 || at.first >= length - 1 ? 0 : at.fraction};
  }

  FUSECV_INLINE int clamp(int at) const { return lanes::min(lanes::max(at, 0), length - 1); }
};

/// In OpenCV's fixed point for bytes.
FUSECV_INLINE int mixing_weight(float share) { return detail::round_small(share * 2048); }

FUSECV_INLINE float mix_floats(float first, float second, float fraction) {
  return detail::multiply_add(second, fraction, detail::multiply(first, 1 - fraction));
}

/// Mixes one row of a square, `x` past its first pixel. Bytes gain seven bits of fraction.
template <class AnySquare, class P = typename AnySquare::value_type>
FUSECV_INLINE auto mix_across(const AnySquare& square, int row, float x) {
  using T = typename P::Sample;
  if constexpr (detail::is_byte<T>) {
    return per_channel(add_row<P>({}, square, row, mixing_weight(1 - x), mixing_weight(x)),
                       [](int sum) { return sum >> 4; });
  } else {
    return per_channel(square[2 * row], square[2 * row + 1],
                       [x](T left, T right) { return mix_floats(left, right, x); });
  }
}

/// Mixes two results of mix_across into samples of type `T`, `y` past the upper.
template <class T, class Mixed>
FUSECV_INLINE auto mix_down(const Mixed& upper, const Mixed& lower, float y) {
  if constexpr (detail::is_byte<T>) {
    return per_channel(upper, lower, [y](int above, int below) {
      const int upper_part = (mixing_weight(1 - y) * above + (2 << 16)) >> 16;
      const int lower_part = mixing_weight(y) * below >> 16;
      return static_cast<T>((upper_part + lower_part) >> 2);
    });
  } else {
    return per_channel(upper, lower, [y](float above, float below) {
      return saturate_cast<T>(mix_floats(above, below, y));
    });
  }
}

/// `x` and `y` are the fractions past the square's first pixel.
template <class AnySquare, class P = typename AnySquare::value_type>
FUSECV_INLINE P mix(const AnySquare& square, float x, float y) {
  return mix_down<typename P::Sample>(mix_across(square, 0, x), mix_across(square, 1, x), y);
}

template <class P, class Source>
FUSECV_INLINE P resize_between(const Stretch& across, const Stretch& down, Stretch::Between x,
                               Stretch::Between y, Source source) {
  const Point first{across.clamp(x.first), down.clamp(y.first)};
  const Point last{across.clamp(x.first + 1), down.clamp(y.first + 1)};
  return mix(square_of<P>(source, first, last), across.within(x).fraction, y.fraction);
}

/// The source pixels under one output pixel. Like OpenCV it drops slivers under a thousandth.
class Footprint {
 public:
  FUSECV_INLINE Footprint(const Stretch& axis, int at) {
    const double from = detail::multiply_double(at, axis.step);
    const double to = lanes::min(from + axis.step, static_cast<double>(axis.length));
    first = static_cast<int>(from + 1e-3);
    last = lanes::max(static_cast<int>(ceil(to - 1e-3)) - 1, first);
    size = static_cast<float>(to - from);
    first_part_ = static_cast<float>(lanes::min(first + 1 - from, 1.0));
    last_part_ = static_cast<float>(lanes::min(to - last, 1.0));
  }

  FUSECV_INLINE float part(int at) const {
    return at == first ? first_part_ : at == last ? last_part_ : 1;
  }

  int first, last;
  float size;

 private:
  float first_part_, last_part_;
};

template <class Sums, class P>
FUSECV_INLINE Sums add_part(const Sums& sums, const P& pixel, float part) {
  return per_channel(sums, pixel, [part](float sum, float value) {
    return detail::multiply_add(value, part, sum);
  });
}

/// The sum of each `pixel_at(i)` under the footprint, times its part.
template <class P, class PixelAt>
FUSECV_INLINE auto sum_under(const Footprint& footprint, PixelAt pixel_at) {
  typename P::template With<float> sums{};
  FUSECV_NO_UNROLL
  for (int i = footprint.first; i <= footprint.last; ++i)
    sums = add_part(sums, pixel_at(i), footprint.part(i));
  return sums;
}

template <class T, class Sums>
FUSECV_INLINE auto mean_over(const Sums& total, float area) {
  const float scale = 1 / area;
  return per_channel(total, [scale](auto sum) {
    return saturate_cast<T>(detail::multiply(static_cast<float>(sum), scale));
  });
}

template <class P, class Source>
FUSECV_INLINE P resize_by_area(const Stretch& across, const Stretch& down, Point at,
                               Source source) {
  using T = typename P::Sample;
  typename P::template With<float> total{};
  float area = 0;
  if (across.whole > 0 && down.whole > 0) {
    // A float would stop counting whole levels at 2^24.
    using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, float>;
    const auto plus = [](Wide sum, auto value) { return sum + value; };
    typename P::template With<Wide> block{};
    FUSECV_NO_UNROLL
    for (int y = at.y * down.whole; y < (at.y + 1) * down.whole; ++y) {
      decltype(block) row{};
      FUSECV_NO_UNROLL
      for (int x = at.x * across.whole; x < (at.x + 1) * across.whole; ++x)
        row = per_channel(row, source(Point{x, y}), plus);
      block = per_channel(block, row, plus);
    }
    total = per_channel(block, [](Wide sum) { return static_cast<float>(sum); });
    area = static_cast<float>(across.whole) * static_cast<float>(down.whole);
  } else {
    const Footprint columns(across, at.x);
    const Footprint rows(down, at.y);
    total = sum_under<P>(rows, [&](int y) {
      return sum_under<P>(columns, [&](int x) { return source(Point{x, y}); });
    });
    area = detail::multiply(columns.size, rows.size);
  }
  return mean_over<T>(total, area);
}

/// OpenCV's halving rounds ties up, where its other paths round them to even.
template <class AnySquare, class P = typename AnySquare::value_type>
FUSECV_INLINE P mean_of(const AnySquare& square) {
  using T = typename P::Sample;
  if constexpr (std::is_integral_v<T>) {
    return per_channel(add_row<P>(add_row<P>({}, square, 0, 1, 1), square, 1, 1, 1),
                       [](int sum) { return static_cast<T>((sum + 2) >> 2); });
  } else {
    const auto row = [&](int i) {
      return per_channel(square[2 * i], square[2 * i + 1], [](T a, T b) { return a + b; });
    };
    return per_channel(row(0), row(1),
                       [](T upper, T lower) { return detail::multiply(upper + lower, 0.25F); });
  }
}

template <class P, class Source>
FUSECV_INLINE P halve(Point at, Source source) {
  return mean_of(square_of<P>(source, {2 * at.x, 2 * at.y}, {2 * at.x + 1, 2 * at.y + 1}));
}

struct ResizeGrid {
  Stretch across, down;

  ResizeGrid() = default;
  FUSECV_INLINE ResizeGrid(Size source, Size output)
      : across(source.width, output.width), down(source.height, output.height) {}

  FUSECV_INLINE bool keeps_size() const { return across.whole == 1 && down.whole == 1; }

  FUSECV_INLINE bool shrinks() const { return across.step >= 1 && down.step >= 1; }

  /// Mixing would spread a NaN or an infinity even with a weight of zero. OpenCV copies.
  template <class P, Interpolation Method>
  FUSECV_INLINE bool must_copy() const {
    return std::is_floating_point_v<typename P::Sample> && Method == Interpolation::linear &&
           keeps_size();
  }

  /// Then OpenCV takes the mean of each square, for a linear resize too.
  template <class P>
  FUSECV_INLINE bool halves() const {
    return across.whole == 2 && down.whole == 2 && P::channels != 2;
  }

  /// Mixing bytes gives that mean as it is, but mixing 16-bit samples would round ties to even.
  template <class P, Interpolation Method>
  FUSECV_INLINE bool must_take_means() const {
    return Method != Interpolation::linear || (sizeof(typename P::Sample) == 2 && halves<P>());
  }

  template <class P, Interpolation Method>
  FUSECV_INLINE bool has_squares() const {
    if (must_copy<P, Method>()) return false;
    return Method == Interpolation::linear || halves<P>();
  }

  struct Spot {
    Point corner;
    float x, y;  ///< The fractions past it
    bool takes_mean;
  };

  template <class P, Interpolation Method>
  FUSECV_INLINE Spot locate(Stretch::Between x, int row) const {
    const Stretch::Between y = down.start<Method>(row);
    return {{x.first, y.first}, x.fraction, y.fraction, must_take_means<P, Method>()};
  }

  template <class AnySquare>
  FUSECV_INLINE static auto blend(const Spot& spot, const AnySquare& square) {
    return spot.takes_mean ? mean_of(square) : mix(square, spot.x, spot.y);
  }

  template <class P, Interpolation Method, class Source>
  FUSECV_INLINE P sample(Point at, Source source) const {
    if constexpr (Method == Interpolation::nearest) {
      return source(Point{across.nearest(at.x), down.nearest(at.y)});
    } else if constexpr (Method == Interpolation::linear) {
      if (must_copy<P, Method>()) return source(at);
      if (must_take_means<P, Method>()) return halve<P>(at, source);
      return resize_between<P>(across, down, across.centre(at.x), down.centre(at.y), source);
    } else {
      if (halves<P>()) return halve<P>(at, source);
      if (shrinks()) return resize_by_area<P>(across, down, at, source);
      return resize_between<P>(across, down, across.straddle(at.x), down.straddle(at.y), source);
    }
  }
};

/// A sampler whose output size is a parameter.
template <class P>
struct SizedSampler : SamplerOp<P> {
  explicit SizedSampler(Size output) : size(output) {
    detail::require(!output.empty(), "an output size must be positive, but is ", output);
    detail::check_size(output);
  }

  FUSECV_INLINE Size output_size(Size /*source*/) const { return size; }

  Size size;
};

template <class P, Interpolation Method>
struct Resize : SizedSampler<P> {
  static constexpr const char* name = "resize";
  static constexpr bool blends_squares = Method != Interpolation::nearest;
  using Grid = ResizeGrid;
  using Column = Stretch::Between;
  using SizedSampler<P>::SizedSampler;

  FUSECV_INLINE Grid grid(Size source) const { return {source, this->size}; }

  template <class Source>
  FUSECV_INLINE P operator()(const Grid& grid, Point at, Source source) const {
    return grid.sample<P, Method>(at, source);
  }

  FUSECV_INLINE bool has_squares(const Grid& grid) const { return grid.has_squares<P, Method>(); }

  FUSECV_INLINE Column column(const Grid& grid, int x) const {
    return grid.across.start<Method>(x);
  }

  FUSECV_INLINE Grid::Spot locate(const Grid& grid, Column x, int y) const {
    return grid.locate<P, Method>(x, y);
  }

  template <class AnySquare>
  FUSECV_INLINE P blend(const Grid::Spot& spot, const AnySquare& square) const {
    return Grid::blend(spot, square);
  }
};

template <class P, Interpolation Method>
struct FitInBox : SizedSampler<P> {
  static constexpr const char* name = "letterbox";
  static constexpr bool blends_squares = Method == Interpolation::linear;

  struct Grid {
    Rect content;
    ResizeGrid resize;
  };

  FitInBox(Size output, const Scalar& color)
      : SizedSampler<P>(output), padding(samples_of<P>(color, "the padding")) {}

  Grid grid(Size source) const {
    const Rect content = Letterbox(source, this->size).content;
    return {content, {source, content.size()}};
  }

  template <class Source>
  FUSECV_INLINE P operator()(const Grid& grid, Point at, Source source) const {
    const Point inside{at.x - grid.content.x, at.y - grid.content.y};
    if (!Rect{inside.x, inside.y, 1, 1}.inside(grid.content.size())) return pixel_of<P>(padding);
    return grid.resize.template sample<P, Method>(inside, source);
  }

  FUSECV_INLINE bool has_squares(const Grid& grid) const {
    return grid.resize.template has_squares<P, Method>();
  }

  // The padding blends the middle of the source, and drops the result.
  struct Column {
    Stretch::Between between;
    int padded;
  };

  FUSECV_INLINE Column column(const Grid& grid, int x) const {
    const bool padded = x < grid.content.x || x >= grid.content.x + grid.content.width;
    return {grid.resize.across.template start<Method>(padded ? grid.content.width / 2
                                                             : x - grid.content.x),
            padded};
  }

  struct Spot : ResizeGrid::Spot {
    bool padded;
  };

  FUSECV_INLINE Spot locate(const Grid& grid, Column x, int y) const {
    const bool padded = y < grid.content.y || y >= grid.content.y + grid.content.height;
    const int row = padded ? grid.content.height / 2 : y - grid.content.y;
    return {grid.resize.template locate<P, Method>(x.between, row), padded || x.padded != 0};
  }

  template <class AnySquare>
  FUSECV_INLINE P blend(const Spot& spot, const AnySquare& square) const {
    const P pixel = ResizeGrid::blend(spot, square);
    return spot.padded ? pixel_of<P>(padding) : pixel;
  }

  Array<typename P::Sample, 4> padding;
};

}  // namespace ops
}  // namespace fusecv
