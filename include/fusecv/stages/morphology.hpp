// Erosion, dilation and structuring elements.
#pragma once

#include <fusecv/stages/axis.hpp>

namespace fusecv {

enum MorphShape : int { MORPH_RECT = 0, MORPH_CROSS = 1, MORPH_ELLIPSE = 2 };

enum MorphType : int {
  MORPH_ERODE = 0,
  MORPH_DILATE = 1,
  MORPH_OPEN = 2,
  MORPH_CLOSE = 3,
  MORPH_GRADIENT = 4,
  MORPH_TOPHAT = 5,
  MORPH_BLACKHAT = 6,
};

/// Which pixels of a window take part. The anchor is (Width / 2, Height / 2).
template <int Width, int Height = Width>
class StructuringElement {
 public:
  /// The element that cv::getStructuringElement gives.
  StructuringElement(MorphShape shape) {
    detail::require(shape >= MORPH_RECT && shape <= MORPH_ELLIPSE, "unknown structuring shape ",
                    static_cast<int>(shape));
    for (int y = 0; y < Height; ++y) {
      const int reach = half_width(shape, y - Height / 2);
      for (int x = 0; x < Width; ++x) {
        if (std::abs(x - Width / 2) <= reach) insert(x, y);
      }
    }
  }

  /// The cells that are not zero.
  StructuringElement(const std::uint8_t (&cells)[Height][Width]) {
    bool any = false;
    for (int i = 0; i < Width * Height; ++i) {
      if (cells[i / Width][i % Width] == 0) continue;
      insert(i % Width, i / Width);
      any = true;
    }
    detail::require(any, "the structuring element is all zeros");
  }

  FUSECV_INLINE bool contains(int x, int y) const {
    const int cell = y * Width + x;
    return (cells_[cell / 32] >> cell % 32 & 1) != 0;
  }

 private:
  static int half_width(MorphShape shape, int dy) {
    constexpr int radius_x = Width / 2;
    constexpr int radius_y = Height / 2;
    if (shape == MORPH_RECT) return radius_x;
    if (shape == MORPH_CROSS) return dy == 0 ? radius_x : 0;
    const double scale = radius_y == 0 ? 0 : 1.0 / (radius_y * radius_y);
    return saturate_cast<int>(radius_x * std::sqrt((radius_y * radius_y - dy * dy) * scale));
  }

  void insert(int x, int y) {
    const int cell = y * Width + x;
    cells_[cell / 32] |= 1U << cell % 32;
  }

  Array<std::uint32_t, detail::divide_up(Width* Height, 32)> cells_{};
};

namespace ops {

/// `Type` is MORPH_ERODE or MORPH_DILATE.
template <MorphType Type, class P>
struct MorphologyOp : WindowOp<P> {
  using T = typename P::Sample;
  using Output = P;
  static constexpr const char* name = Type == MORPH_ERODE ? "erode" : "dilate";
  static constexpr bool ordering = true;

  /// The sample that never wins, which is also the default border.
  static constexpr T neutral = Type == MORPH_ERODE ? detail::highest<T> : detail::lowest<T>;

  using WindowOp<P>::WindowOp;

  template <class V>
  FUSECV_INLINE static V start() {
    return lanes::Constant<T>(neutral).template as<V>();
  }

  template <class V>
  FUSECV_INLINE static V winner(V a, V b) {
    return Type == MORPH_ERODE ? lanes::min(a, b) : lanes::max(a, b);
  }
};

/// What a morphology knows of its samples, the border's included.
enum class Samples {
  any,
  masks,  ///< 0 or 255, so the minimum is their bitwise and, and the maximum their or
};

template <MorphType Type, class P, class X, class Y, Samples Known = Samples::any>
struct RectMorphology : MorphologyOp<Type, P> {
  static constexpr bool gives_mask = Known == Samples::masks;
  using Column = typename P::Sample;
  static constexpr Form form = Form::separable;
  static constexpr int radius_x = X::radius;
  static constexpr int radius_y = Y::radius;

  RectMorphology(X horizontal, Y vertical, const Border& border)
      : MorphologyOp<Type, P>(border), x(horizontal), y(vertical) {}

  template <class At>
  FUSECV_INLINE auto down(At at) const {
    return along(y, at);
  }

  template <class At>
  FUSECV_INLINE auto across(At at) const {
    return along(x, at);
  }

  template <class V>
  FUSECV_INLINE static V winner(V a, V b) {
    if constexpr (gives_mask) {
      return Type == MORPH_ERODE ? lanes::bit_and(a, b) : lanes::bit_or(a, b);
    } else {
      return MorphologyOp<Type, P>::winner(a, b);
    }
  }

  X x;
  Y y;

 private:
  template <class AnyAxis, class At>
  FUSECV_INLINE static auto along(const AnyAxis& axis, At at) {
    return axis.fold(at(0), [&](auto best, int tap) {
      const int offset = tap - AnyAxis::radius;
      return offset == 0 ? best : RectMorphology::winner(best, at(offset));
    });
  }
};

template <MorphType Type, class P, int Width, int Height>
struct ShapedMorphology : MorphologyOp<Type, P> {
  static constexpr Form form = Form::dense;
  static constexpr int radius_x = Axis<Width>::radius;
  static constexpr int radius_y = Axis<Height>::radius;

  ShapedMorphology(const StructuringElement<Width, Height>& cells, const Border& border)
      : MorphologyOp<Type, P>(border), element(cells) {}

  template <class At>
  FUSECV_INLINE auto operator()(At at) const {
    using V = decltype(at(0, 0));
    V best = ShapedMorphology::template start<V>();
    const auto add_row = [&](int y) {
      FUSECV_ALWAYS_UNROLL
      for (int x = 0; x < Width; ++x) {
        const V next = ShapedMorphology::winner(best, at(x - radius_x, y - radius_y));
        best = detail::choose(element.contains(x, y), next, best);
      }
    };
    if constexpr (Width * Height <= 15 * 15) {
      FUSECV_ALWAYS_UNROLL
      for (int y = 0; y < Height; ++y) add_row(y);
    } else {  // unrolled, a larger element would take minutes to compile
      FUSECV_NO_UNROLL
      for (int y = 0; y < Height; ++y) add_row(y);
    }
    return best;
  }

  StructuringElement<Width, Height> element;
};

}  // namespace ops
}  // namespace fusecv
