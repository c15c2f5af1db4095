// The taps of a window along one axis.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv::ops {

/// Whether a window's size is its template argument, or may be lowered at run time.
enum class Sizing { fixed, bounded };

inline constexpr int max_window_taps = 255;

/// Tap i reads the sample at offset `i - radius`. An even window reaches one further back than
/// forward, as with OpenCV's default anchor. `Repeats` applications of a rectangle are one larger
/// rectangle.
template <int Taps, Sizing Mode = Sizing::fixed, int Repeats = 1>
struct Axis {
  static_assert(Taps >= 1 && Repeats >= 1, "fusecv: window sizes and iterations are at least 1.");
  static constexpr int taps = (Taps - 1) * Repeats + 1;
  static constexpr int radius = Taps / 2 * Repeats;
  static constexpr bool fixed = Mode == Sizing::fixed;
  static_assert(taps <= max_window_taps, "fusecv: a window is at most 255 pixels wide or tall.");

  explicit Axis(int size = Taps) {
    detail::require(size >= 1 && size <= Taps, "a window size of ", size, " is outside 1 to ", Taps,
                    ", the stage's template argument");
    first = radius - size / 2 * Repeats;
    count = (size - 1) * Repeats + 1;
  }

  FUSECV_INLINE bool uses(int tap) const {
    return fixed || static_cast<unsigned>(tap - first) < static_cast<unsigned>(count);
  }

  /// Folds `step(value, tap)` over the taps in use.
  template <class Value, class Step>
  FUSECV_INLINE Value fold(Value value, Step step) const {
    FUSECV_ALWAYS_UNROLL
    for (int tap = 0; tap < taps; ++tap) {
      const Value next = step(value, tap);
      value = detail::choose(uses(tap), next, value);
    }
    return value;
  }

  int first;  ///< The first tap in use
  int count;  ///< How many are in use
};

}  // namespace fusecv::ops
