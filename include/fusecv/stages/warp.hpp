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
    const auto pair = [this](int at, int length) {
      return Array<int, 2>{borderInterpolate(at, length, type_),
                           borderInterpolate(at + 1, length, type_)};
    };
    return blend(fixed, pair(corner.x, size.width), pair(corner.y, size.height),
                 [&](Point at) { return (at.x | at.y) < 0 ? pixel_of<P>(value_) : source(at); });
  }

  template <class Source>
  FUSECV_INLINE P extended(Size size, Point at, Source source) const {
    if (!Rect{at.x, at.y, 1, 1}.inside(size)) {
      if (type_ == BORDER_CONSTANT) return pixel_of<P>(value_);
      at = {borderInterpolate(at.x, size.width, type_),
            borderInterpolate(at.y, size.height, type_)};
    }
    return source(at);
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

  template <class AnySquare>
  FUSECV_INLINE static P blend(Point fixed, const AnySquare& square) {
    using T = typename P::Sample;
    const Point at{fixed.x & 31, fixed.y & 31};
    if constexpr (detail::is_byte<T>) {
      auto sums = per_channel(P{}, [](T /*sample*/) { return 512; });
      sums = add_row<P>(sums, square, 0, 32 - at.x, at.x, 32 - at.y);
      sums = add_row<P>(sums, square, 1, 32 - at.x, at.x, at.y);
      return per_channel(sums, [](int sum) { return static_cast<T>(sum >> 10); });
    } else {
      const auto weight = [at](int i) {
        return (i % 2 == 0 ? 32 - at.x : at.x) * (i / 2 == 0 ? 32 - at.y : at.y);
      };
      typename P::template With<float> sums{};
      FUSECV_ALWAYS_UNROLL
      for (int i = 0; i < 4; ++i) {
        sums = per_channel(sums, square[i], [&](float sum, T sample) {
          return add_product(sum, static_cast<float>(weight(i)), sample);
        });
      }
      return per_channel(
          sums, [](float sum) { return saturate_cast<T>(detail::multiply(sum, 1.0F / 1024)); });
    }
  }

 private:
  BorderType type_;
  Array<typename P::Sample, 4> value_;
};

/// What warpAffine and remap share. `Sampler` is their kind of op.
template <class Sampler, Interpolation Method>
struct Warp : Sampler {
  using Reader = WarpReader<typename Sampler::Output, Method>;
  static constexpr bool warps = true;
  static constexpr bool blends_squares = Method == Interpolation::linear;
  using Sampler::Sampler;

  struct Spot {
    Point corner;
    Point fraction;  ///< In 32nds
  };

  FUSECV_INLINE static Spot spot_at(Point fixed) {
    return {Reader::corner_of(fixed), {fixed.x & 31, fixed.y & 31}};
  }

  template <class AnySquare>
  FUSECV_INLINE static auto blend(const Spot& spot, const AnySquare& square) {
    return Reader::blend(spot.fraction, square);
  }
};

template <class P, Interpolation Method>
struct WarpAffine : Warp<SizedSampler<P>, Method> {
  static constexpr const char* name = "warpAffine";
  /// With wider samples, a blend of the border's constant is not always that constant.
  static constexpr bool slants = Method == Interpolation::linear && sizeof(typename P::Sample) <= 2;

  WarpAffine(const Affine& forward, Size output, const Border& border)
      : Warp<SizedSampler<P>, Method>(output), back(forward.inverse()), reader(border) {
    for (int i = 0; i < 6; i += 3) {
      const double reach = fabs(back.m[i]) * output.width + fabs(back.m[i + 1]) * output.height +
                           fabs(back.m[i + 2]);
      detail::require(reach < 1 << 20,
                      "warpAffine's matrix must keep positions under 2^20, but reaches ", reach);
    }
    for (int i = 0; i < 6; ++i) rough[i] = static_cast<float>(back.m[i]);
  }

  template <class Source>
  FUSECV_INLINE P operator()(Size source_size, Point at, Source source) const {
    return reader(source_size, position(from_column(at.x), from_row(at.y)), source);
  }

  using Column = Point;
  FUSECV_INLINE Column column(Size /*source*/, int x) const { return from_column(x); }

  FUSECV_INLINE auto locate(Size /*source*/, Column x, int y) const {
    return this->spot_at(position(x, from_row(y)));
  }

  template <class Source>
  FUSECV_INLINE P extended(Size source_size, Point at, Source source) const {
    return reader.extended(source_size, at, source);
  }

  /// Positions are under 2^20, so floats put them less than half a pixel off.
  FUSECV_INLINE Rect footprint(Size /*source*/, Rect outputs) const {
    const auto range = [&](const float* row) {
      const float half_width = 0.5F * static_cast<float>(outputs.width - 1);
      const float half_height = 0.5F * static_cast<float>(outputs.height - 1);
      const float middle = row[0] * (static_cast<float>(outputs.x) + half_width) +
                           row[1] * (static_cast<float>(outputs.y) + half_height) + row[2];
      const float reach = fabsf(row[0]) * half_width + fabsf(row[1]) * half_height + 0.5F;
      const int first = static_cast<int>(floorf(middle - reach));
      return Array<int, 2>{first, static_cast<int>(floorf(middle + reach)) + 2 - first};
    };
    const auto across = range(&rough[0]);
    const auto down = range(&rough[3]);
    return {across[0], down[0], across[1], down[1]};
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
  Array<float, 6> rough{};  ///< The same, for GPUs that are slow with doubles
  WarpReader<P, Method> reader;
};

template <class P, Interpolation Method>
struct Remap : Warp<SamplerOp<P>, Method> {
  static constexpr const char* name = "remap";

  explicit Remap(const Border& border) : reader(border) {}

  template <class Source>
  FUSECV_INLINE P operator()(Size source_size, Point /*at*/, Source source,
                             Pixel<float, 2> mapped) const {
    return reader(source_size, position(mapped), source);
  }

  FUSECV_INLINE auto locate(Size /*source*/, detail::Nothing /*x*/, int /*y*/,
                            Pixel<float, 2> mapped) const {
    return this->spot_at(position(mapped));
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
