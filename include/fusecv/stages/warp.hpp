// warpAffine and remap. As in OpenCV 4, positions are rounded to a 32nd of a pixel.
#pragma once

#include <fusecv/stages/resize.hpp>

namespace fusecv {

/// A 2x3 matrix, row by row.
struct Affine {
  double m[6];

  Affine inverse() const {
    using detail::multiply_double;
    for (const double entry : m) detail::require_finite(entry, "an entry of the affine matrix");
    const double determinant = multiply_double(m[0], m[4]) - multiply_double(m[1], m[3]);
    detail::require(determinant != 0, "the affine matrix has no inverse");
    const double scale = 1 / determinant;
    const double a = m[4] * scale, b = m[1] * -scale, c = m[3] * -scale, d = m[0] * scale;
    return {a, b, multiply_double(-a, m[2]) - multiply_double(b, m[5]),
            c, d, multiply_double(-c, m[2]) - multiply_double(d, m[5])};
  }
};

namespace ops {

/// Reads a source at fixed-point positions, with a border.
template <class P, Interpolation Method>
class WarpReader {
  static_assert(Method != Interpolation::area,
                "fusecv: warpAffine and remap take INTER_NEAREST or INTER_LINEAR.");

 public:
  static constexpr int fraction_bits = Method == Interpolation::linear ? 5 : 0;

  explicit WarpReader(const Border& border)
      : type_(known_border(border.type)), value_(samples_of<P>(border.value, "the border value")) {}

  template <class Source>
  FUSECV_INLINE P operator()(Size size, Point fixed, Source source) const {
    const Point corner = corner_of(fixed);
    if (inside(size, corner))
      return blend(fixed, {corner.x, corner.x + 1}, {corner.y, corner.y + 1}, source);
    const bool far =
        corner.x < -1 || corner.x >= size.width || corner.y < -1 || corner.y >= size.height;
    if (far && type_ == BORDER_CONSTANT) return pixel_of<P>(value_);
    const auto extended = [this](int at, int length) {
      return Array<int, 2>{borderInterpolate(at, length, type_),
                           borderInterpolate(at + 1, length, type_)};
    };
    return blend(fixed, extended(corner.x, size.width), extended(corner.y, size.height),
                 [&](Point at) { return (at.x | at.y) < 0 ? pixel_of<P>(value_) : source(at); });
  }

  /// The top left of the four pixels around a position.
  FUSECV_INLINE static Point corner_of(Point fixed) {
    return {fixed.x >> fraction_bits, fixed.y >> fraction_bits};
  }

  FUSECV_INLINE static bool inside(Size size, Point corner) {
    return static_cast<unsigned>(corner.x) < size.width - 1U &&
           static_cast<unsigned>(corner.y) < size.height - 1U;
  }

  template <class Source>
  FUSECV_INLINE static P blend([[maybe_unused]] Point fixed, Array<int, 2> xs, Array<int, 2> ys,
                               Source source) {
    if constexpr (Method == Interpolation::nearest) {
      return source(Point{xs[0], ys[0]});
    } else {
      return blend(fixed, square_of<P>(source, {xs[0], ys[0]}, {xs[1], ys[1]}));
    }
  }

  template <class SquareAt>
  FUSECV_INLINE static P blend_square(Point fixed, SquareAt square) {
    return blend(fixed, square(corner_of(fixed)));
  }

  FUSECV_INLINE static P blend(Point fixed, const Square<P>& square) {
    using T = typename P::Sample;
    using Sum = std::conditional_t<detail::is_byte<T>, int, float>;
    typename P::template With<Sum> sums{};
    FUSECV_ALWAYS_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int weight = (i % 2 == 0 ? 32 - (fixed.x & 31) : fixed.x & 31) *
                         (i / 2 == 0 ? 32 - (fixed.y & 31) : fixed.y & 31);
      sums = per_channel(sums, square[i], [weight](Sum sum, T sample) {
        return add_product(sum, static_cast<Sum>(weight), sample);
      });
    }
    return per_channel(sums, [](Sum sum) {
      if constexpr (detail::is_byte<T>) {
        return static_cast<T>((sum + 512) >> 10);
      } else {
        return saturate_cast<T>(detail::multiply(sum, 1.0F / 1024));
      }
    });
  }

 private:
  BorderType type_;
  Array<typename P::Sample, 4> value_;
};

template <class P, Interpolation Method>
struct WarpAffine : SizedSampler<P> {
  static constexpr const char* name = "warpAffine";
  static constexpr bool warps = true;
  static constexpr bool blends_squares = Method == Interpolation::linear;

  WarpAffine(const Affine& forward, Size output, const Border& border)
      : SizedSampler<P>(output), back(forward.inverse()), reader(border) {
    for (int i = 0; i < 6; i += 3) {
      const double reach = fabs(back.m[i]) * output.width + fabs(back.m[i + 1]) * output.height +
                           fabs(back.m[i + 2]);
      detail::require(reach < 1 << 20,
                      "warpAffine's matrix must keep positions under 2^20, but reaches ", reach);
    }
  }

  template <class Source>
  FUSECV_INLINE P operator()(Size source_size, Point at, Source source) const {
    return reader(source_size, position(from_column(at.x), from_row(at.y)), source);
  }

  using Column = Point;
  FUSECV_INLINE Column column(Size /*source*/, int x) const { return from_column(x); }

  template <class SquareAt>
  FUSECV_INLINE P blend_square(Size /*source*/, Column x, int y, SquareAt square) const {
    return reader.blend_square(position(x, from_row(y)), square);
  }

  // A position's parts from x and from y are each rounded to 10 fractional bits first.
  FUSECV_INLINE Point from_column(int x) const {
    return {part(detail::multiply_double(back.m[0], x)),
            part(detail::multiply_double(back.m[3], x))};
  }

  FUSECV_INLINE Point from_row(int y) const {
    return {part(detail::multiply_double(back.m[1], y) + back.m[2]),
            part(detail::multiply_double(back.m[4], y) + back.m[5])};
  }

  FUSECV_INLINE static int part(double pixels) { return static_cast<int>(rint(pixels * 1024)); }

  FUSECV_INLINE static Point position(Point column, Point row) {
    constexpr int dropped = 10 - WarpReader<P, Method>::fraction_bits;
    constexpr int half = (1 << dropped) / 2;
    return {(column.x + row.x + half) >> dropped, (column.y + row.y + half) >> dropped};
  }

  Affine back;
  WarpReader<P, Method> reader;
};

template <class P, Interpolation Method>
struct Remap : SamplerOp<P> {
  static constexpr const char* name = "remap";
  static constexpr bool warps = true;
  static constexpr bool blends_squares = Method == Interpolation::linear;

  explicit Remap(const Border& border) : reader(border) {}

  template <class Source>
  FUSECV_INLINE P operator()(Size source_size, Point /*at*/, Source source,
                             Pixel<float, 2> mapped) const {
    return reader(source_size, position(mapped), source);
  }

  template <class SquareAt>
  FUSECV_INLINE P blend_square(Size /*source*/, detail::Nothing /*x*/, int /*y*/, SquareAt square,
                               Pixel<float, 2> mapped) const {
    return reader.blend_square(position(mapped), square);
  }

  /// A NaN position lies far outside the image.
  FUSECV_INLINE static Point position(Pixel<float, 2> mapped) {
    constexpr int scale = 1 << WarpReader<P, Method>::fraction_bits;
    constexpr float limit = 1 << 30;
    return {detail::round_within(mapped[0] * scale, limit),
            detail::round_within(mapped[1] * scale, limit)};
  }

  WarpReader<P, Method> reader;
};

}  // namespace ops
}  // namespace fusecv
