// Counts, sums, extremes and bounds of an image.
#pragma once

#include <fusecv/core/int128.hpp>
#include <fusecv/stages/op.hpp>

namespace fusecv {

struct MeanStdDev {
  Scalar mean;
  Scalar stddev;
};

/// Ties go to the first pixel in row order. If no pixel counts, the locations are (-1, -1).
struct MinMaxLoc {
  double minVal = 0;
  double maxVal = 0;
  Point minLoc{-1, -1};
  Point maxLoc{-1, -1};
};

namespace ops {

/// Each channel's sum over the pixels of a run that count.
template <class RunSum, class Run, class Mask, class Accumulate>
FUSECV_INLINE auto sum_run(const Run& run, const Mask& mask, Accumulate accumulate) {
  Array<RunSum, Run::value_type::channels> sums{};
  FUSECV_UNROLL
  for (int i = 0; i < Run::size; ++i) {
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < Run::value_type::channels; ++c) {
      sums[c] = accumulate(sums[c], lanes::blend(mask[i][0], run[i][c], SampleOfRun<Run>{}));
    }
  }
  return sums;
}

template <class T, class Run, class Mask>
FUSECV_INLINE auto sum_samples(const Run& run, const Mask& mask) {
  using RunSum = std::conditional_t<std::is_integral_v<T>, std::int32_t, double>;
  return sum_run<RunSum>(run, mask, [](RunSum sum, auto v) { return lanes::add_all(sum, v); });
}

template <class Run, class Mask>
FUSECV_INLINE std::uint32_t count_nonzero(const Run& run, const Mask& mask) {
  return sum_run<std::uint32_t>(run, mask, [](std::uint32_t sum, auto v) {
    return lanes::add_all(sum, lanes::tally(lanes::Mask<decltype(v)>{}, v));
  })[0];
}

template <class Sum, class Part, int Channels>
FUSECV_INLINE void add_each(Array<Sum, Channels>& sums, const Array<Part, Channels>& parts) {
  FUSECV_UNROLL
  for (int c = 0; c < Channels; ++c) sums[c] += static_cast<Sum>(parts[c]);
}

struct CountNonZero : ReductionOp {
  static constexpr const char* name = "countNonZero";
  static constexpr bool tests_zero = true;
  static constexpr bool lanewise = true;
  using Total = std::uint64_t;

  FUSECV_INLINE Total identity() const { return 0; }
  FUSECV_INLINE Total merge(Total a, Total b) const { return a + b; }
  FUSECV_INLINE static std::uint64_t value(Total total) { return total; }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point /*origin*/, const Run& run, const Mask& mask) const {
    total += count_nonzero(run, mask);
  }
};

template <class P>
struct ChannelSums : ReductionOp {
  static constexpr const char* name = "sum";
  static constexpr bool lanewise = true;
  using T = typename P::Sample;
  using Total = Array<std::conditional_t<std::is_integral_v<T>, std::int64_t, double>, P::channels>;

  FUSECV_INLINE Total identity() const { return {}; }

  FUSECV_INLINE Total merge(Total a, const Total& b) const {
    add_each(a, b);
    return a;
  }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point /*origin*/, const Run& run, const Mask& mask) const {
    add_each(total, sum_samples<T>(run, mask));
  }

  FUSECV_INLINE static Scalar value(const Total& total) {
    Scalar sums;
    for (int c = 0; c < P::channels; ++c) sums[c] = static_cast<double>(total[c]);
    return sums;
  }
};

template <class P>
struct MeanAndDeviation : ReductionOp {
  static constexpr const char* name = "meanStdDev";
  static constexpr bool lanewise = true;
  using T = typename P::Sample;
  using Squares = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;

  struct Total {
    std::uint64_t count;
    typename ChannelSums<P>::Total sums;
    Array<Squares, P::channels> squares;
  };

  FUSECV_INLINE Total identity() const { return {}; }

  FUSECV_INLINE Total merge(Total a, const Total& b) const {
    a.count += b.count;
    add_each(a.sums, b.sums);
    add_each(a.squares, b.squares);
    return a;
  }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point /*origin*/, const Run& run, const Mask& mask) const {
    using RunSum = std::conditional_t<detail::is_byte<T>, std::uint32_t, Squares>;
    total.count += count_nonzero(mask, mask);
    add_each(total.sums, sum_samples<T>(run, mask));
    add_each(total.squares, sum_run<RunSum>(run, mask, [](RunSum sum, auto v) {
               return lanes::add_squares(sum, v);
             }));
  }

  FUSECV_INLINE static MeanStdDev value(const Total& total) {
    const double scale = total.count == 0 ? 0 : 1 / static_cast<double>(total.count);
    MeanStdDev result;
    for (int c = 0; c < P::channels; ++c) {
      const double mean = static_cast<double>(total.sums[c]) * scale;
      result.mean[c] = mean;
      const double variance = static_cast<double>(total.squares[c]) * scale - mean * mean;
      result.stddev[c] = sqrt(variance < 0 ? 0 : variance);  // NaN stays NaN
    }
    return result;
  }
};

/// NaN samples are skipped.
template <class T>
struct Extremes : ReductionOp {
  static constexpr const char* name = "minMaxLoc";
  static constexpr bool lanewise = true;
  using Value = decltype(+T{});

  /// A minimum. The maximum is kept as the minimum of the negated samples.
  struct Least {
    Value value;
    int y, x;  ///< y is `nowhere` until a sample counts
  };
  struct Total {
    Least low, negated_high;
  };
  static constexpr int nowhere = detail::highest<int>;

  FUSECV_INLINE Total identity() const {
    const Least none{std::is_integral_v<T> ? detail::highest<Value> : unbounded, nowhere, 0};
    return {none, none};
  }

  FUSECV_INLINE Total merge(const Total& a, const Total& b) const {
    return {better(a.low, b.low), better(a.negated_high, b.negated_high)};
  }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point origin, const Run& run, const Mask& mask) const {
    total = merge(total, {least<1>(origin, run, mask), least<-1>(origin, run, mask)});
  }

  FUSECV_INLINE static MinMaxLoc value(const Total& total) {
    if (total.low.y == nowhere) return {};
    const Least& high = total.negated_high;
    return {static_cast<double>(total.low.value),
            0.0 - high.value,
            {total.low.x, total.low.y},
            {high.x, high.y}};
  }

 private:
  static constexpr Value unbounded = std::numeric_limits<Value>::infinity();

  FUSECV_INLINE static Least better(const Least& a, const Least& b) {
    const bool earlier = b.y < a.y || (b.y == a.y && b.x < a.x);
    return b.value < a.value || (b.value == a.value && earlier) ? b : a;
  }

  template <int Sign, class Run, class Mask>
  FUSECV_INLINE Least least(Point origin, const Run& run, const Mask& mask) const {
    Least best = identity().low;
    int offset = -1;
    // The offset rides in the low bits of an integer, so one minimum finds the value and its first
    // position.
    if constexpr (lanes::is_quad<SampleOfRun<Run>>) {
      static_assert(Run::size <= 8);
      constexpr int skipped = 1 << 13;
      constexpr int base = Sign > 0 ? 0 : 255 * 32;
      lanes::Pair keys{};
      FUSECV_UNROLL
      for (int i = 0; i < 2 * Run::size; ++i) {
        const detail::Word skips = ~mask[i / 2][0].bits & (skipped >> 8) * 0x01010101;
        const detail::Word tags = detail::permute(lanes::offsets<lanes::Quad>(i / 2).bits, skips,
                                                  0x5140 + 0x2222 * (i % 2));
        const lanes::Pair next{lanes::pair_of(run[i / 2][0], i % 2).bits *
                                   static_cast<detail::Word>(Sign * 32) +
                               (tags + base * 0x10001)};
        keys = i == 0 ? next : lanes::min(keys, next);
      }
      const int key = static_cast<int>(lanes::min(keys.bits & 0xffff, keys.bits >> 16));
      if (key < skipped) best.value = (key - base) >> 5, offset = key & 31;
    } else if constexpr (std::is_integral_v<T>) {
      constexpr int skipped = 1 << 30;
      int key = skipped;
      FUSECV_UNROLL
      for (int i = 0; i < Run::size; ++i) {
        key = lanes::min(key, run[i][0] * (Sign * 64) + (mask[i][0] != 0 ? i : skipped));
      }
      if (key < skipped / 2) best.value = key >> 6, offset = key & 63;
    } else {
      FUSECV_UNROLL
      for (int i = Run::size - 1; i >= 0; --i) {
        const Value value = Sign * run[i][0];
        if (mask[i][0] != 0 && value <= best.value) best.value = value, offset = i;
      }
    }
    if (offset >= 0) best.y = origin.y, best.x = origin.x + offset;
    return best;
  }
};

struct BoundingRect : ReductionOp {
  static constexpr const char* name = "boundingRect";
  static constexpr bool tests_zero = true;

  struct Total {
    Point first, last;
  };

  FUSECV_INLINE Total identity() const { return {{max_image_side, max_image_side}, {-1, -1}}; }

  FUSECV_INLINE Total merge(const Total& a, const Total& b) const {
    return {{lanes::min(a.first.x, b.first.x), lanes::min(a.first.y, b.first.y)},
            {lanes::max(a.last.x, b.last.x), lanes::max(a.last.y, b.last.y)}};
  }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point origin, const Run& run, const Mask& mask) const {
    int first = Run::size;
    int last = -1;
    FUSECV_UNROLL
    for (int i = 0; i < Run::size; ++i) {
      const bool set = lanes::bit_and(lanes::nonzero(run[i][0]), mask[i][0]) != 0;
      first = lanes::min(first, detail::choose(set, i, +Run::size));
      last = lanes::max(last, detail::choose(set, i, -1));
    }
    if (last >= 0)
      total = merge(total, {{origin.x + first, origin.y}, {origin.x + last, origin.y}});
  }

  FUSECV_INLINE static Rect value(const Total& total) {
    if (total.last.x < 0) return {};
    return {total.first.x, total.first.y, total.last.x - total.first.x + 1,
            total.last.y - total.first.y + 1};
  }
};

}  // namespace ops
}  // namespace fusecv
