// The 8-bit Gaussian, all in 16-bit lanes and with no shuffles.
//
// Two neighbouring bytes are read as one word, and the even and odd samples are summed apart. A
// column's sum fills 16 bits, so it is split into two bytes, whose sums across fit 16 bits again.
// The taps are symmetric, so opposite samples share a multiplication.
#pragma once

#include <fusecv/cpu/neighbourhood.hpp>
#include <fusecv/stages/filter_taps.hpp>

namespace fusecv::detail::cpu {

template <class Op, int Step>
class GaussianEngine : public Engine {
  using Lane = std::uint16_t;
  static constexpr int margin = margin_of<Op, Step>;

 public:
  static constexpr bool pads_output = true;

  void place(Arena& arena, int count, int /*lines*/) {
    words_ = round_up(count, block) / 2;
    columns_ = arena.take<Lane>(4 * (words_ + margin));
    carries_ = arena.take<Lane>(2 * words_);
  }

  void prepare(const Op& op) {
    down_ = half_of<Op::radius_y>(op.taps_y);
    across_ = half_of<Op::radius_x>(op.taps_x);
  }

  void filter(const Op& /*op*/, const Neighbourhood<Op>& in, std::uint8_t* out) const {
    vectorized([&] { GaussianEngine(*this).sum_down(in.lines(-margin), columns_); });
    vectorized([&] { GaussianEngine(*this).sum_across(carries_, out); });
  }

 private:
  /// From the centre outward.
  template <int Radius>
  using Taps = Array<Lane, Radius + 1>;

  /// In 256ths. The centre takes the rest, which may not fit the op's byte.
  template <int Radius, class AllTaps>
  static Taps<Radius> half_of(const AllTaps& all) {
    Taps<Radius> taps{{256}};
    for (int i = 1; i <= Radius; ++i) {
      taps[i] = all[Radius + i];
      taps[0] -= 2 * taps[i];
    }
    return taps;
  }

  /// The two weighted sums of `at(0, offset)` and `at(1, offset)`, modulo 2^16.
  template <int Count, class At>
  static Array<Lane, 2> weigh(const Array<Lane, Count>& taps, At at) {
    Array<Lane, 2> sums;
    FUSECV_ALWAYS_UNROLL
    for (int i = 0; i < 2; ++i) sums[i] = static_cast<Lane>(unsigned{taps[0]} * at(i, 0));
    FUSECV_ALWAYS_UNROLL
    for (int tap = 1; tap < Count; ++tap) {
      FUSECV_ALWAYS_UNROLL
      for (int i = 0; i < 2; ++i)
        sums[i] += unsigned{taps[tap]} * static_cast<Lane>(at(i, -tap) + at(i, tap));
    }
    return sums;
  }

  /// Four arrays follow each other: the low bytes of the even and odd columns, then the high ones.
  std::ptrdiff_t part(int byte, int parity) const {
    return std::ptrdiff_t{2 * byte + parity} * (words_ + margin);
  }

  void sum_down(const Lines<std::uint8_t, Op::radius_y>& lines, Lane* __restrict columns) const {
    const std::ptrdiff_t count = whole_blocks<block / 2>(words_ + margin);
    FUSECV_INDEPENDENT_ITERATIONS
    for (std::ptrdiff_t x = 0; x < count; ++x) {
      const auto sums = weigh(down_, [&](int odd_only, int dy) {
        Lane word;
        std::memcpy(&word, lines[dy] + 2 * x, sizeof(word));
        return static_cast<Lane>(word >> 8 * odd_only);
      });
      const auto even = static_cast<Lane>(sums[0] - (sums[1] << 8));
      columns[part(0, 0) + x] = even & 255;
      columns[part(0, 1) + x] = sums[1] & 255;
      columns[part(1, 0) + x] = even >> 8;
      columns[part(1, 1) + x] = sums[1] >> 8;
    }
  }

  Array<Lane, 2> weigh_across(int byte, std::ptrdiff_t x) const {
    return weigh(across_, [&](int parity, int dx) {
      const int sample = margin + parity + dx * Step;
      return columns_[part(byte, sample % 2) + x + sample / 2];
    });
  }

  void sum_across(Lane* __restrict carries, std::uint8_t* __restrict out) const {
    const auto half = static_cast<Lane>(ops::Gaussian8Rounding().bias >> 8);
    const std::ptrdiff_t count = whole_blocks<block / 2>(words_);
    FUSECV_INDEPENDENT_ITERATIONS
    for (std::ptrdiff_t x = 0; x < count; ++x) {
      const auto low = weigh_across(0, x);
      carries[x] = (low[0] >> 8) + half;
      carries[count + x] = (low[1] >> 8) + half;
    }
    FUSECV_INDEPENDENT_ITERATIONS
    for (std::ptrdiff_t x = 0; x < count; ++x) {
      const auto high = weigh_across(1, x);
      const auto even = static_cast<Lane>(high[0] + carries[x]);
      const auto odd = static_cast<Lane>(high[1] + carries[count + x]);
      const auto means = static_cast<Lane>(even >> 8 | (odd & 0xff00));
      std::memcpy(out + 2 * x, &means, sizeof(means));
    }
  }

  Taps<Op::radius_y> down_{};
  Taps<Op::radius_x> across_{};
  Lane* columns_ = nullptr;
  Lane* carries_ = nullptr;  ///< What the low bytes add to the even sums, then to the odd ones
  int words_ = 0;
};

}  // namespace fusecv::detail::cpu
