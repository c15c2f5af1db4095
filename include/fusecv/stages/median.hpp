// The median of a 3x3 or 5x5 window, as a network of minima and maxima.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv::ops {

template <class V>
FUSECV_INLINE void order(V& low, V& high) {
  const V least = lanes::min(low, high);
  high = lanes::max(high, low);
  low = least;
}

template <class V>
FUSECV_INLINE void sort(V& a, V& b, V& c) {
#if defined(__CUDA_ARCH__)
  // From sm_90, the least or greatest of three is one instruction.
  const V least = lanes::min(lanes::min(a, b), c);
  const V greatest = lanes::max(lanes::max(a, b), c);
  b = lanes::bit_xor(lanes::bit_xor(lanes::bit_xor(a, b), c), lanes::bit_xor(least, greatest));
  a = least;
  c = greatest;
#else
  order(a, b), order(b, c), order(a, b);
#endif
}

template <class V>
FUSECV_INLINE void sort(V& a, V& b, V& c, V& d) {
  order(a, b), order(c, d), order(a, c), order(b, d), order(b, c);
}

template <class V>
FUSECV_INLINE void sort(V& a, V& b, V& c, V& d, V& e) {
  order(a, b), order(d, e), order(c, e), order(c, d), order(a, d);
  order(a, c), order(b, e), order(b, d), order(b, c);
}

/// Sorting the columns and the rows, then the rising diagonals, leaves the median among three
/// samples. Neighbouring pixels share the first sorts, and the compiler drops unused comparisons.
template <class P, int Side>
struct Median : WindowOp<P> {
  static_assert(Side == 3 || Side == 5, "fusecv: medianBlur takes a size of 3 or 5.");
  using Output = P;
  static constexpr const char* name = "medianBlur";
  static constexpr Form form = Form::dense;
  static constexpr bool ordering = true;
  static constexpr int radius_x = Side / 2;
  static constexpr int radius_y = Side / 2;

  Median() : WindowOp<P>(BORDER_REPLICATE) {}

  template <class At>
  FUSECV_INLINE auto operator()(At at) const {
    if constexpr (std::is_floating_point_v<typename P::Sample>) {
      // Floats order as their bits do, once those of the negative ones are turned round.
      const auto turned = [](int bits) { return bits ^ (bits >> 31 & detail::highest<int>); };
      return detail::bit_cast<float>(turned(
          middle([&](int dx, int dy) { return turned(detail::bit_cast<int>(at(dx, dy))); })));
    } else {
      return middle(at);
    }
  }

 private:
  template <class At>
  FUSECV_INLINE static auto middle(At at) {
    decltype(at(0, 0)) v[Side][Side];
    FUSECV_ALWAYS_UNROLL
    for (int i = 0; i < Side * Side; ++i) {
      v[i / Side][i % Side] = at(i % Side - radius_x, i / Side - radius_y);
    }
    if constexpr (Side == 3) {
      FUSECV_ALWAYS_UNROLL
      for (int y = 0; y < 3; ++y) sort(v[y][0], v[y][1], v[y][2]);
      FUSECV_ALWAYS_UNROLL
      for (int x = 0; x < 3; ++x) sort(v[0][x], v[1][x], v[2][x]);
      sort(v[0][2], v[1][1], v[2][0]);
      return v[1][1];
    } else {
      FUSECV_ALWAYS_UNROLL
      for (int x = 0; x < 5; ++x) sort(v[0][x], v[1][x], v[2][x], v[3][x], v[4][x]);
      FUSECV_ALWAYS_UNROLL
      for (int y = 0; y < 5; ++y) sort(v[y][0], v[y][1], v[y][2], v[y][3], v[y][4]);
      sort(v[0][3], v[1][2], v[2][1], v[3][0]);
      sort(v[0][4], v[1][3], v[2][2], v[3][1], v[4][0]);
      sort(v[1][4], v[2][3], v[3][2], v[4][1]);
      sort(v[3][0], v[2][2], v[1][4]);
      return v[2][2];
    }
  }
};

}  // namespace fusecv::ops
