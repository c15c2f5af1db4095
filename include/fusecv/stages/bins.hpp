// Sinks that add into many bins: histograms and projections.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv {

/// Pixels per bin.
template <int Bins>
using Histogram = Array<std::uint64_t, Bins>;

namespace ops {

/// Equal bins over [lower, upper), as cv::calcHist lays them out.
template <class T, int Bins>
struct CountBins : Op {
  static_assert(Bins >= 1 && Bins <= 65536, "fusecv: a histogram has 1 to 65536 bins.");
  static constexpr Kind kind = Kind::histogram;
  static constexpr const char* name = "calcHist";
  static constexpr int bins = Bins;
  static constexpr int table_size = detail::is_byte<T> ? 256 : 0;
  using Total = Histogram<Bins>;

  CountBins(double from, double to)
      : lower(static_cast<float>(from)), upper(static_cast<float>(to)) {
    detail::require(std::isfinite(lower) && std::isfinite(upper) && lower < upper,
                    "calcHist needs a finite range with lower < upper, not ", from, " to ", to);
    scale = Bins / (double{upper} - lower);
    shift = -scale * lower;
  }

  FUSECV_INLINE int entry(int sample) const { return locate(static_cast<float>(sample)); }

  /// The sample's bin, or -1 outside the range.
  FUSECV_INLINE int bin([[maybe_unused]] const int* table, T sample) const {
    if constexpr (table_size > 0) {
      return table[sample];
    } else {
      return locate(sample);
    }
  }

  FUSECV_INLINE static const Total& value(const Total& total) { return total; }

  float lower, upper;
  double scale = 0, shift = 0;

 private:
  FUSECV_INLINE int locate(float sample) const {
    if (!(sample >= lower && sample < upper)) return -1;
    // Two roundings, as in OpenCV: one would move samples that lie on a bin's edge.
    const double position = detail::multiply_double(sample, scale) + shift;
    return lanes::min(static_cast<int>(position), Bins - 1);
  }
};

enum class Lines { rows, columns };

/// The sum of each row, or of each column, as cv::reduce with REDUCE_SUM.
template <class P, Lines Summed>
struct Projection : Op {
  static constexpr Kind kind = Kind::projection;
  static constexpr const char* name = Summed == Lines::rows ? "rowSums" : "columnSums";
  static constexpr Lines summed = Summed;
  using Sum = std::conditional_t<detail::is_byte<typename P::Sample>, std::int32_t, double>;
  using Output = typename P::template With<Sum>;

  static Size output_size(Size image) {
    return Summed == Lines::rows ? Size{1, image.height} : Size{image.width, 1};
  }
};

}  // namespace ops
}  // namespace fusecv
