// Pairs of neighbouring pixels, picked from anywhere by whole words. A vector loop then takes their
// samples apart with shifts, which is far cheaper than picking sample by sample.
#pragma once

#include <fusecv/cpu/arena.hpp>

namespace fusecv::detail::cpu {

template <class P>
class PixelPairs {
  using T = typename P::Sample;
  using Lane = std::conditional_t<sizeof(P) == 1, std::uint16_t, std::uint32_t>;
  static constexpr int lane_bytes = sizeof(Lane);
  static constexpr int pair_bytes = 2 * sizeof(P);
  static constexpr int lanes = divide_up(pair_bytes, lane_bytes);

 public:
  void place(Arena& arena, int count) {
    stride_ = round_up(count, block);
    lanes_ = arena.take<Lane>(lanes * stride_);
  }

  void pick(std::ptrdiff_t index, const void* left) const {
    FUSECV_ALWAYS_UNROLL
    for (int k = 0; k < lanes; ++k) {
      Lane lane;
      std::memcpy(&lane, static_cast<const std::uint8_t*>(left) + start(k), lane_bytes);
      lanes_[k * stride_ + index] = lane;
    }
  }

  /// `side` is 0 for the left pixel and 1 for the right.
  FUSECV_INLINE P pixel(std::ptrdiff_t index, int side) const {
    P result;
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < P::channels; ++c) {
      const int byte = (side * P::channels + c) * static_cast<int>(sizeof(T));
      const int k = byte / lane_bytes;
      const Lane bits = lanes_[k * stride_ + index] >> 8 * (byte - start(k));
      if constexpr (std::is_integral_v<T>) {
        result[c] = static_cast<T>(bits);
      } else {
        result[c] = bit_cast<T>(bits);
      }
    }
    return result;
  }

 private:
  /// The last lane moves back, to end with the pair.
  FUSECV_INLINE static int start(int lane) {
    return smaller(lane * lane_bytes, pair_bytes - lane_bytes);
  }

  Lane* lanes_ = nullptr;
  std::ptrdiff_t stride_ = 0;
};

/// One pair above another, as the 2x2 source of an interpolation.
template <class P>
struct Square {
  const PixelPairs<P>& upper;
  const PixelPairs<P>& lower;
  std::ptrdiff_t index;

  FUSECV_INLINE P operator()(Point at) const {
    return at.y == 0 ? upper.pixel(index, at.x) : lower.pixel(index, at.x);
  }
};

}  // namespace fusecv::detail::cpu
