// What a window's engine reads: one line of each of the rows around an output row.
#pragma once

#include <fusecv/cpu/arena.hpp>

namespace fusecv::detail::cpu {

/// An engine is a template of the op and of the step between a channel's samples. It adds
/// `filter(op, neighbourhood, out)`, and replaces what it needs of these.
struct Engine {
  /// `filter` writes on to the end of the last block.
  static constexpr bool pads_output = false;

  /// Takes scratch, which starts at zero, for `lines` lines of `count` samples.
  void place(Arena& /*arena*/, int /*count*/, int /*lines*/) {}

  template <class Op>
  void prepare(const Op& /*op*/) {}
};

/// How many samples a line has before its first pixel, and at least as many after its last block.
template <class Op, int Step>
inline constexpr int margin_of = round_up(int{Op::radius_x} * Step, block / 2);

template <class T, int Radius>
struct Lines {
  Array<const T*, 2 * Radius + 1> starts;

  FUSECV_INLINE const T* operator[](int dy) const { return starts[Radius + dy]; }
};

template <class Op>
struct Neighbourhood {
  using T = typename Op::Source::Sample;

  /// Indexed by the distance down from the output row. Unless `first`, the row that has just left
  /// the window is still there.
  const T* const* rows;
  std::ptrdiff_t offset;  ///< Of this line in each row
  int y;                  ///< Of the output row
  int line;
  int count;   ///< The line's samples
  bool first;  ///< No row was filtered before this one

  const T* operator[](int dy) const { return rows[dy] + offset; }

  /// A local copy, which no store can alias, moved right by `x` samples.
  Lines<T, Op::radius_y> lines(std::ptrdiff_t x = 0) const {
    Lines<T, Op::radius_y> all;
    FUSECV_ALWAYS_UNROLL
    for (int i = 0; i <= 2 * Op::radius_y; ++i) all.starts[i] = (*this)[i - Op::radius_y] + x;
    return all;
  }
};

/// The samples around number `x` of a line, as ops take them.
template <class T, int Radius, int Step>
struct SamplesAround {
  const Lines<T, Radius>& lines;
  std::ptrdiff_t x;

  FUSECV_INLINE T operator()(int dy) const { return lines[dy][x]; }
  FUSECV_INLINE T operator()(int dx, int dy) const { return lines[dy][x + dx * Step]; }
};

template <class Column, int Step>
struct ColumnsAround {
  const Column* centre;

  FUSECV_INLINE Column operator()(int dx) const { return centre[dx * Step]; }
};

}  // namespace fusecv::detail::cpu
