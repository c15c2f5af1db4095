// cvtColor to 8-bit HSV followed by inRange, as one test that never computes H or S.
//
// With v the greatest primary and d = v - least, S rises with d for each v; so the S and V bounds
// are an interval of d, looked up by v. The hue's distance from red is u = g + b - r + v - 2 least,
// clockwise if g >= b. Counting the other side down from 2047 gives an angle with which H rises for
// each d; so the H bounds are an arc of that angle, looked up by d. All values fit 12 bits, so the
// GPU tests two pixels per instruction. The tests check it against OpenCV on all 2^24 colours.
#pragma once

#include <fusecv/stages/color.hpp>
#include <fusecv/stages/compare.hpp>

namespace fusecv::ops {

class InHsvRange : public LanewiseOp {
  using Word = detail::Word;
  /// Past every value. Adding `beyond - t` to a value sets this bit exactly when it is t or more.
  static constexpr int beyond = 2048;

 public:
  static constexpr const char* name = "cvtColor+inRange";
  static constexpr int table_size = 512;
  static constexpr bool prefers_packed = true;
  static constexpr bool gives_mask = true;
  using Entry = Word;

  explicit InHsvRange(const InRange<Hsv8>& range) : range_(range) {}

  const InRange<Hsv8>& range() const { return range_; }

  FUSECV_INLINE Entry entry(int i) const { return i < 256 ? range_entry(i) : angle_entry(i - 256); }

  template <class P>
  FUSECV_INLINE auto operator()(const Entry* table, const P& p) const {
    using V = typename P::Sample;
    const auto c = primaries<V>(p);
    if constexpr (lanes::is_quad<V>) {
      const auto test_pair = [&](int half) {
        const auto pair = [half](V quad) { return lanes::pair_of(quad, half); };
        return test(table, pair(c.b), pair(c.g), pair(c.r)) * (0x8000 / beyond);
      };
      return Pixel<V, 1>{
          lanes::spread_top_bits(detail::permute(test_pair(0), test_pair(1), 0x7531))};
    } else {
      return Gray8{lanes::nonzero(test<Word>(table, c.b, c.g, c.r) & beyond)};
    }
  }

 private:
  FUSECV_INLINE static Word bits(Word sample) { return sample; }
  FUSECV_INLINE static Word bits(lanes::Pair pair) { return pair.bits; }

  /// Bit `beyond` tells whether `value` is between the two edges of entry `index`.
  FUSECV_INLINE static Word between(const Entry* table, Word index, Word value) {
    return (value + (table[static_cast<int>(index)] & 0xffff)) ^
           (value + (table[static_cast<int>(index)] >> 16));
  }

  FUSECV_INLINE static Word between(const Entry* table, lanes::Pair index, Word value) {
    const Entry low = lanes::look_up(table, index, 0);
    const Entry high = lanes::look_up(table, index, 1);
    return (value + detail::permute(low, high, 0x5410)) ^
           (value + detail::permute(low, high, 0x7632));
  }

  /// Bit `beyond` of each half is the answer. No half of a sum is negative, so none borrows.
  template <class V>
  FUSECV_INLINE static Word test(const Entry* table, V b, V g, V r) {
    const V greatest = lanes::max(lanes::max(b, g), r);
    const Word least = bits(lanes::min(lanes::min(b, g), r));
    const Word range = bits(greatest) - least;
    const Word from_red = bits(g) + bits(b) - bits(r) + range - least;
    const Word angle = from_red ^ (lanes::less_bits(g, b) & (beyond - 1) * 0x10001U);
    return between(table, greatest, range) & between(table + 256, V{range}, angle);
  }

  FUSECV_INLINE static Entry edges(int first, int end, bool outside) {
    const auto offset = [](int edge) {
      return static_cast<Word>(beyond - lanes::min(edge, +beyond));
    };
    return (offset(first) + (outside ? beyond : 0)) | offset(lanes::max(end, first)) << 16;
  }

  /// The least x >= 0 for which descale<12>(x * scale) >= level.
  FUSECV_INLINE static int first_reaching(int level, int scale) {
    if (level <= 0) return 0;
    return scale == 0 ? beyond : detail::divide_small(level * 4096 - 2048 - 1, scale) + 1;
  }

  FUSECV_INLINE int low(int channel) const { return range_.bounds[channel].low.as<std::uint8_t>(); }
  FUSECV_INLINE int end(int channel) const {
    return range_.bounds[channel].high.as<std::uint8_t>() + 1;
  }

  FUSECV_INLINE Entry range_entry(int value) const {
    const int scale = ToHsv8::saturation_scale(value);
    const bool value_passes = value >= low(2) && value < end(2);
    return edges(first_reaching(low(1), scale), value_passes ? first_reaching(end(1), scale) : 0,
                 false);
  }

  /// The least angle with a hue of `hue` or more, where the last half step below red counts as 180.
  FUSECV_INLINE static int first_angle(int hue, int range, int scale) {
    const int forward = first_reaching(hue, scale);
    if (forward <= 3 * range || range == 0) return forward;
    if (forward < 5 * range) return beyond - 1 - (6 * range - forward);
    // In the sixth of the circle before red, OpenCV scales a negative angle and then adds 180.
    const int backward = detail::divide_small((180 - hue) * 4096 + 2048, scale);
    return beyond - 1 - lanes::min(backward, range);
  }

  FUSECV_INLINE Entry angle_entry(int range) const {
    const int scale = ToHsv8::hue_scale(range);
    // A range from hue 0 includes 180 as well, so it is the outside of the rest of the circle.
    const bool from_zero = low(0) == 0;
    const int first = lanes::min(from_zero ? end(0) : low(0), 180);
    const int last = lanes::min(from_zero ? 180 : end(0), 180);
    return edges(first_angle(first, range, scale), first_angle(last, range, scale),
                 from_zero != (range_.hue_wraps.as<std::uint8_t>() != 0));
  }

  InRange<Hsv8> range_;
};

}  // namespace fusecv::ops
