// Image moments and centroids, from exact integer sums.
#pragma once

#include <fusecv/core/int128.hpp>
#include <fusecv/stages/op.hpp>
#include <optional>

namespace fusecv {

/// The fields of cv::Moments, up to the given order.
template <int Order>
struct Moments;

template <>
struct Moments<1> {
  double m00, m10, m01;
};

template <>
struct Moments<2> : Moments<1> {
  double m20, m11, m02;
  double mu20, mu11, mu02;
  double nu20, nu11, nu02;
};

template <>
struct Moments<3> : Moments<2> {
  double m30, m21, m12, m03;
  double mu30, mu21, mu12, mu03;
  double nu30, nu21, nu12, nu03;
};

/// The sums of weight * x^p * y^q for p + q <= Order. Zero when value-initialised.
template <class Sum, int Order>
struct MomentSums {
  Array<Sum, (Order + 1) * (Order + 2) / 2> sums;

  FUSECV_INLINE const Sum& exact(int p, int q) const { return sums[index(p, q)]; }
  FUSECV_INLINE double m(int p, int q) const { return static_cast<double>(exact(p, q)); }

  /// Adds `Count` weights of one row, from `origin` rightward. `RunSum` must hold a weight times
  /// the sum of the run's offsets to the power Order.
  template <class RunSum, int Count, class WeightAt>
  FUSECV_INLINE void add(Point origin, WeightAt weight_at) {
    Array<RunSum, Order + 1> local{};
    FUSECV_UNROLL
    for (int i = 0; i < Count; ++i) {
      const auto weight = weight_at(i);
      FUSECV_ALWAYS_UNROLL
      for (int p = 0; p <= Order; ++p) {
        local[p] = lanes::add_weighted(local[p], weight, i * lanes::width<decltype(weight_at(i))>,
                                       [p](int offset) { return power(offset, p); });
      }
    }
    add_run<sizeof(weight_at(0)) == lanes::width<decltype(weight_at(0))>>(origin, local);
  }

  /// Adds a run's sums of weight * offset^p.
  template <bool ByteWeights, class RunSum>
  FUSECV_INLINE void add_run(Point origin, const Array<RunSum, Order + 1>& local) {
    // Move the origin of x from the run to the image, by a Taylor shift; then multiply by powers of
    // y. With byte weights, every term below third order fits 64 bits.
    using Term = std::conditional_t<ByteWeights, std::int64_t, Sum>;
    constexpr int low_order = detail::smaller(Order, 2);
    Array<Term, low_order + 1> row;
    const auto times = [&](int p, int factor, bool is_count) -> Term {
      if constexpr (std::is_same_v<Term, std::int64_t>) {
        if (is_count) return detail::multiply_wide(local[0], factor);
      }
      return row[p] * Term(factor);
    };
    FUSECV_UNROLL
    for (int p = 0; p <= low_order; ++p) row[p] = local[p];
    FUSECV_ALWAYS_UNROLL
    for (int first = 1; first <= Order; ++first) {
      if constexpr (Order == 3) sums[index(3, 0)] += product(row[2], origin.x);
      FUSECV_ALWAYS_UNROLL
      for (int p = low_order; p >= 1; --p) {
        if (p >= first) row[p] += times(p - 1, origin.x, p == 1);
      }
    }
    if constexpr (Order == 3) sums[index(3, 0)] += local[3];
    FUSECV_ALWAYS_UNROLL
    for (int p = 0; p <= low_order; ++p) {
      FUSECV_ALWAYS_UNROLL
      for (int q = 0; p + q <= low_order; ++q) {
        if (q > 0) row[p] = times(p, origin.y, p + q == 1);
        sums[index(p, q)] += row[p];
      }
      if constexpr (Order == 3) sums[index(p, 3 - p)] += product(row[p], origin.y);
    }
  }

  FUSECV_INLINE friend MomentSums operator+(MomentSums a, const MomentSums& b) {
    FUSECV_UNROLL
    for (int i = 0; i < decltype(sums)::size; ++i) a.sums[i] += b.sums[i];
    return a;
  }

 private:
  FUSECV_INLINE static int index(int p, int q) { return (p + q) * (p + q + 1) / 2 + q; }

  template <class Term>
  FUSECV_INLINE static Sum product(Term term, int factor) {
    if constexpr (std::is_same_v<Term, std::int64_t>) {
      return Sum::product(term, factor);
    } else {
      return term * Sum(factor);
    }
  }

  FUSECV_INLINE static int power(int base, int exponent) {
    return (exponent > 0 ? base : 1) * (exponent > 1 ? base : 1) * (exponent > 2 ? base : 1);
  }
};

namespace ops {

template <class T, int Order>
struct ImageMoments : ReductionOp {
  static_assert(Order >= 1 && Order <= 3, "fusecv: moments are of order 1, 2 or 3.");
  static constexpr const char* name = "moments";
  static constexpr bool adds_sums = true;
  static constexpr bool lanewise = true;
  static constexpr bool bytes = detail::is_byte<T>;

  using Exact = std::conditional_t<bytes && Order == 1, std::int64_t, detail::Int128>;
  using Total = MomentSums<std::conditional_t<std::is_integral_v<T>, Exact, double>, Order>;
  using RunSum =
      std::conditional_t<std::is_integral_v<T>,
                         std::conditional_t<bytes || Order == 1, std::int32_t, std::int64_t>,
                         double>;

  explicit ImageMoments(bool binary_image) : binary(binary_image) {}

  FUSECV_INLINE Total identity() const { return {}; }
  FUSECV_INLINE Total merge(const Total& a, const Total& b) const { return a + b; }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point origin, const Run& run, const Mask& mask) const {
    using V = SampleOfRun<Run>;
    total.template add<RunSum, Run::size>(origin, [&](int i) {
      const V sample = run[i][0];
      const V bit =
          lanes::blend(lanes::nonzero(sample), lanes::Constant<T>(1).template as<V>(), V{});
      return lanes::blend(mask[i][0], lanes::blend(binary.as<lanes::Mask<V>>(), bit, sample), V{});
    });
  }

  FUSECV_INLINE static Moments<Order> value(const Total& t) {
    Moments<Order> m{};
    m.m00 = t.m(0, 0), m.m10 = t.m(1, 0), m.m01 = t.m(0, 1);
    [[maybe_unused]] const double inverse = m.m00 == 0 ? 0 : 1 / m.m00;
    [[maybe_unused]] const Point2d c{m.m10 * inverse, m.m01 * inverse};
    if constexpr (Order >= 2) {
      const double scale = inverse * inverse;
      m.m20 = t.m(2, 0), m.m11 = t.m(1, 1), m.m02 = t.m(0, 2);
      m.mu20 = m.m20 - m.m10 * c.x, m.mu11 = m.m11 - m.m10 * c.y, m.mu02 = m.m02 - m.m01 * c.y;
      m.nu20 = m.mu20 * scale, m.nu11 = m.mu11 * scale, m.nu02 = m.mu02 * scale;
    }
    if constexpr (Order >= 3) {
      const double scale = inverse * inverse * sqrt(fabs(inverse));
      m.m30 = t.m(3, 0), m.m21 = t.m(2, 1), m.m12 = t.m(1, 2), m.m03 = t.m(0, 3);
      m.mu30 = m.m30 - c.x * (3 * m.mu20 + c.x * m.m10);
      m.mu21 = m.m21 - c.x * (2 * m.mu11 + c.x * m.m01) - c.y * m.mu20;
      m.mu12 = m.m12 - c.y * (2 * m.mu11 + c.y * m.m10) - c.x * m.mu02;
      m.mu03 = m.m03 - c.y * (3 * m.mu02 + c.y * m.m01);
      m.nu30 = m.mu30 * scale, m.nu21 = m.mu21 * scale;
      m.nu12 = m.mu12 * scale, m.nu03 = m.mu03 * scale;
    }
    return m;
  }

  lanes::Flag binary;
};

/// How many colour channels of a pixel are not zero; none where the mask is clear.
template <class P, class Mask>
FUSECV_INLINE Mask nonzero_channels(const P& pixel, Mask mask) {
  Mask count{};
  FUSECV_ALWAYS_UNROLL
  for (int c = 0; c < color_channels<P>; ++c) count = lanes::tally(count, pixel[c]);
  return lanes::bit_and(count, mask);
}

template <class Sums>
std::optional<Point2d> mean_position(const Sums& sums) {
  if (sums.m(0, 0) == 0) return std::nullopt;
  return Point2d{sums.m(1, 0) / sums.m(0, 0), sums.m(0, 1) / sums.m(0, 0)};
}

struct Centroid : ReductionOp {
  static constexpr const char* name = "centroid";
  static constexpr bool adds_sums = true;
  static constexpr bool tests_zero = true;
  static constexpr bool lanewise = true;
  using Total = MomentSums<std::int64_t, 1>;

  FUSECV_INLINE Total identity() const { return {}; }
  FUSECV_INLINE Total merge(const Total& a, const Total& b) const { return a + b; }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point origin, const Run& run, const Mask& mask) const {
    total.add<std::int32_t, Run::size>(origin,
                                       [&](int i) { return nonzero_channels(run[i], mask[i][0]); });
  }

  static std::optional<Point2d> value(const Total& total) { return mean_position(total); }
};

/// The first pass finds the mean and deviation; the second sums the samples near enough.
struct TrimmedCentroid : ReductionOp {
  static constexpr const char* name = "trimmedCentroid";
  static constexpr bool tests_zero = true;
  static constexpr int passes = 2;
  static constexpr bool lanewise = true;

  struct Total {
    MomentSums<detail::Int128, 2> sums;
    Point first, last;  ///< The corners of the samples that count
  };

  explicit TrimmedCentroid(double k)
      : deviations(detail::require_finite(k, "trimmedCentroid's k")) {
    detail::require(k >= 0, "trimmedCentroid's k must not be negative, but is ", k);
  }

  FUSECV_INLINE Total identity() const { return {{}, {0, 0}, {max_image_side, max_image_side}}; }

  FUSECV_INLINE Total merge(const Total& a, const Total& b) const {
    return {a.sums + b.sums, a.first, a.last};
  }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point origin, const Run& run, const Mask& mask) const {
    if (origin.y < total.first.y || origin.y > total.last.y) return;
    using Lanes = lanes::Mask<SampleOfRun<Run>>;
    const auto offset = [&](int x) {
      return lanes::Constant<std::uint8_t>(saturate_cast<std::uint8_t>(x - origin.x)).as<Lanes>();
    };
    const Lanes first = offset(total.first.x);
    const Lanes end = offset(total.last.x + 1);
    total.sums.add<std::int32_t, Run::size>(origin, [&](int i) {
      const auto at = lanes::offsets<Lanes>(i);
      const Lanes kept = lanes::bit_and(lanes::greater_equal(at, first), lanes::greater(end, at));
      return nonzero_channels(run[i], lanes::bit_and(mask[i][0], kept));
    });
  }

  FUSECV_INLINE Total refine(const Total& total) const {
    Total next = identity();
    const auto& sums = total.sums;
    if (sums.m(0, 0) == 0) return next;
    bounds(sums.exact(0, 0), sums.exact(1, 0), sums.exact(2, 0), next.first.x, next.last.x);
    bounds(sums.exact(0, 0), sums.exact(0, 1), sums.exact(0, 2), next.first.y, next.last.y);
    return next;
  }

  static std::optional<Point2d> value(const Total& total) { return mean_position(total.sums); }

  double deviations;

 private:
  /// Works on count * position, where the variance is an exact integer, so that a sample exactly
  /// k deviations away is kept.
  FUSECV_INLINE void bounds(detail::Int128 count, detail::Int128 sum, detail::Int128 squares,
                            int& first, int& last) const {
    const double spread = sqrt(static_cast<double>(count * squares - sum * sum));
    const auto edge = [&](double k) {
      return fma(k, spread, static_cast<double>(sum)) / static_cast<double>(count);
    };
    first = static_cast<int>(ceil(fmax(edge(-deviations), 0.0)));
    last = static_cast<int>(floor(fmin(edge(deviations), double{max_image_side})));
  }
};

}  // namespace ops
}  // namespace fusecv
