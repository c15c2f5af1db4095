// The 8-bit Gaussian, all in 16-bit lanes and with no shuffles.
//
// Both passes weigh the low and the high bytes of 16-bit words apart; each sum fits 16 bits. Going
// down, a word is two neighbouring samples, which leaves the even and the odd columns in separate
// arrays. Going across, a word is one column's sum. The taps are symmetric, so opposite words share
// a multiplication.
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
    columns_ = arena.take<Lane>(2 * (words_ + margin));
  }

  void prepare(const Op& op) {
    down_ = half_of<Op::radius_y>(op.taps_y);
    across_ = half_of<Op::radius_x>(op.taps_x);
  }

  void filter(const Op& /*op*/, const Neighbourhood<Op>& in, std::uint8_t* out) const {
    vectorized([&] { GaussianEngine(*this).sum_down(in.lines(-margin), columns_); });
    vectorized([&] { GaussianEngine(*this).sum_across(out); });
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

  struct Sums {
    Lane low, high;
  };

  /// The low bytes' sum is what the high ones leave of the whole words' sum, modulo 2^16.
  template <int Count, class WordAt>
  FUSECV_IN_LOOP static Sums weigh(const Array<Lane, Count>& taps, WordAt word_at) {
    auto whole = static_cast<Lane>(unsigned{taps[0]} * word_at(0));
    auto high = static_cast<Lane>(taps[0] * (word_at(0) >> 8));
    FUSECV_ALWAYS_UNROLL
    for (int tap = 1; tap < Count; ++tap) {
      const Lane before = word_at(-tap);
      const Lane after = word_at(tap);
      whole += unsigned{taps[tap]} * static_cast<Lane>(before + after);
      high += unsigned{taps[tap]} * static_cast<Lane>((before >> 8) + (after >> 8));
    }
    return {static_cast<Lane>(whole - (high << 8)), high};
  }

  FUSECV_IN_LOOP void sum_down(const Lines<std::uint8_t, Op::radius_y>& lines,
                               Lane* __restrict columns) const {
    const std::ptrdiff_t count = whole_blocks<block / 2>(words_ + margin);
    FUSECV_INDEPENDENT_ITERATIONS
    for (std::ptrdiff_t x = 0; x < count; ++x) {
      const Sums sums = weigh(down_, [&](int dy) {
        Lane word;
        std::memcpy(&word, lines[dy] + 2 * x, sizeof(word));
        return word;
      });
      columns[x] = sums.low;
      columns[count + x] = sums.high;
    }
  }

  /// The mean at sample `2 * x + parity` is the high byte.
  FUSECV_IN_LOOP Lane mean_across(std::ptrdiff_t x, int parity) const {
    const Sums sums = weigh(across_, [&](int dx) {
      const int sample = margin + parity + dx * Step;
      return columns_[sample % 2 * (std::ptrdiff_t{words_} + margin) + x + sample / 2];
    });
    return static_cast<Lane>(sums.high + (sums.low >> 8) + (ops::Gaussian8Rounding().bias >> 8));
  }

  /// Were `out` restricted, clang would carry loads from step to step instead of vectorising.
  FUSECV_IN_LOOP void sum_across(std::uint8_t* out) const {
    const std::ptrdiff_t count = whole_blocks<block / 2>(words_);
    FUSECV_INDEPENDENT_ITERATIONS
    for (std::ptrdiff_t x = 0; x < count; ++x) {
      const auto means = static_cast<Lane>(mean_across(x, 0) >> 8 | (mean_across(x, 1) & 0xff00));
      std::memcpy(out + 2 * x, &means, sizeof(means));
    }
  }

  Taps<Op::radius_y> down_{};
  Taps<Op::radius_x> across_{};
  Lane* columns_ = nullptr;  ///< The even ones, then the odd ones
  int words_ = 0;
};

}  // namespace fusecv::detail::cpu
