// What executors need to know about an operation. An op holds a stage's parameters, converted for
// its pixel type, and its arithmetic. Ops have no padding bytes: equal bytes mean equal stages.
#pragma once

#include <fusecv/core/bit_mask.hpp>
#include <fusecv/core/border.hpp>
#include <fusecv/core/error.hpp>
#include <fusecv/core/lanes.hpp>
#include <fusecv/stages/formats.hpp>

namespace fusecv::ops {

enum class Kind {
  input,       ///< Pixels of one of the call's images
  point,       ///< Pixels in, pixel out
  sampler,     ///< Pulls pixels from other coordinates
  window,      ///< A neighbourhood in, pixel out
  global,      ///< Whole images in, an image out
  store,       ///< Writes an output image
  reduction,   ///< Folds the image into a small total
  histogram,   ///< Counts pixels per bin
  projection,  ///< Sums each row or column into an output image
  mask_sink,   ///< Takes a whole mask, and gives a result
  outputs,     ///< The root: all the sinks of a pipeline
};

struct Op {
  /// The op also takes pixels of lanes::Quad, if all its inputs are 8-bit.
  static constexpr bool lanewise = false;
  /// Packing the inputs of this lanewise op is worth it even if none arrives packed.
  static constexpr bool prefers_packed = false;
  /// Every output sample is 0 or 255.
  static constexpr bool gives_mask = false;
  /// The op's first argument is the pixel's position.
  static constexpr bool positional = false;
  /// The op's first argument points to a table of `entry(0)` to `entry(table_size - 1)`, which the
  /// executor keeps in fast memory.
  static constexpr int table_size = 0;
  using Entry = int;
  /// The op only asks which samples of its first argument are zero.
  static constexpr bool tests_zero = false;
  /// The op wraps a user's functor.
  static constexpr bool custom = false;
};

template <class AnyFormat, int Index>
struct Input : Op {
  static constexpr Kind kind = Kind::input;
  static constexpr const char* name = "load";
  static constexpr int index = Index;
  using Format = AnyFormat;
  using Output = typename Reader<Format>::Output;
};

/// Has `Output operator()(Pixels...) const`.
struct PointOp : Op {
  static constexpr Kind kind = Kind::point;
};

struct LanewiseOp : PointOp {
  static constexpr bool lanewise = true;
};

/// Calls a point op with the arguments that it asks for.
template <class Operation, class Table, class... Pixels>
FUSECV_INLINE auto evaluate(const Operation& op, [[maybe_unused]] Table table,
                            [[maybe_unused]] Point at, const Pixels&... pixels) {
  if constexpr (Operation::table_size > 0) {
    return op(table, pixels...);
  } else if constexpr (Operation::positional) {
    return op(at, pixels...);
  } else {
    return op(pixels...);
  }
}

inline BorderType known_border(BorderType type) {
  detail::require(type >= BORDER_CONSTANT && type <= BORDER_REFLECT_101, "unknown border type ",
                  static_cast<int>(type));
  return type;
}

/// A colour as a parameter: always four samples, which leaves no padding.
template <class P>
Array<typename P::Sample, 4> samples_of(const Scalar& color, const char* name) {
  Array<typename P::Sample, 4> samples{};
  for (int c = 0; c < P::channels; ++c) {
    samples[c] = saturate_cast<typename P::Sample>(detail::require_number(color[c], name));
  }
  return samples;
}

template <class P>
FUSECV_INLINE P pixel_of(const Array<typename P::Sample, 4>& samples) {
  P pixel;
  FUSECV_ALWAYS_UNROLL
  for (int c = 0; c < P::channels; ++c) pixel[c] = samples[c];
  return pixel;
}

template <class Sum, class Tap, class Value>
FUSECV_INLINE Sum add_product(Sum sum, Tap tap, Value value) {
  if constexpr (std::is_floating_point_v<Sum>) {
    return detail::multiply_add(tap, value, sum);
  } else {
    // Unsigned, so that the undefined samples beside a strip may overflow.
    using Bits = std::make_unsigned_t<Sum>;
    return static_cast<Sum>(static_cast<Bits>(sum) +
                            static_cast<Bits>(tap) * static_cast<Bits>(value));
  }
}

/// Has `Size output_size(Size source)`, a `Grid grid(Size source)` of whatever depends on the
/// source's size, and `Output operator()(grid, at, source, others...)`, where `source(Point)` is a
/// pixel inside the source and `others` are the further arguments' pixels at `at`.
template <class P>
struct SamplerOp : Op {
  static constexpr Kind kind = Kind::sampler;
  using Output = P;
  using Grid = Size;
  /// The op also has a way that does not branch: `Column column(grid, x)` for what depends on x
  /// alone, `locate(grid, column, y, others...)` for a spot with a `corner`, and `blend(spot,
  /// square)`. It gives the same pixel if `has_squares(grid)` and the square is inside the source.
  static constexpr bool blends_squares = false;
  /// Any part of the output may fall outside the source, and take the slower way.
  static constexpr bool warps = false;
  /// The output at `at` is the pixel at `source_of(source_size, at)`, and neighbours stay
  /// neighbours.
  static constexpr bool repositions = false;
  /// A row of output may cross many rows of the source. `footprint(size, outputs)` is an empty
  /// Rect, or one with all the pixels that those outputs read, inside the source or not; and
  /// `extended(size, at, source)` gives any of them. The op repositions, or blends their squares.
  static constexpr bool slants = false;
  using Column = detail::Nothing;

  template <class AnyGrid>
  FUSECV_INLINE Column column(const AnyGrid& /*grid*/, int /*x*/) const {
    return {};
  }

  template <class AnyGrid>
  FUSECV_INLINE bool has_squares(const AnyGrid& /*grid*/) const {
    return true;
  }

  FUSECV_INLINE Size grid(Size source) const { return source; }
  /// Throws if the op cannot sample a source of this size.
  void check(Size /*source*/) const {}
};

enum class Form {
  /// `Sample operator()(at)` per channel, where `at(dx, dy)` is a sample.
  dense,
  /// `Column down(at)` per channel, where `at(dy)` is a sample, then `Sample across(at)`, where
  /// `at(dx)` is a Column.
  separable,
  /// `Output operator()(at)`, where `at(dx, dy)` is a pixel.
  whole_pixel,
};

/// Has `Output`, `form`, `radius_x` and `radius_y`.
template <class P>
struct WindowOp : Op {
  static constexpr Kind kind = Kind::window;
  /// The op only takes minima and maxima, so it also runs on lanes::Pair.
  static constexpr bool ordering = false;
  /// The op is an exact weighted sum with 8-bit `taps_x` and `taps_y`, followed by `rounding`.
  static constexpr bool byte_taps = false;
  /// The op takes care to ignore the samples under its zero taps. A dense one has `taps`, and
  /// `weigh<false>(at)` for when none is zero.
  static constexpr bool skips_zeros = false;
  using Source = P;

  explicit WindowOp(const Border& border)
      : border_type(known_border(border.type)),
        border_value(samples_of<P>(border.value, "the border value")) {
    detail::require(border.type != BORDER_WRAP, "windows do not take BORDER_WRAP");
  }

  BorderType border_type;
  Array<typename P::Sample, 4> border_value{};
};

/// Has `Output`, `source_shape`, `output_size` of its two arguments' sizes, and a `check` of them.
/// The fused kernel never sees it: its arguments and its output are images in memory.
struct GlobalOp : Op {
  static constexpr Kind kind = Kind::global;
};

enum class Channels { interleaved, planar };

/// Planar channels go one below the other, in a one-channel image.
template <class P, Channels Order = Channels::interleaved>
struct Store : Op {
  static constexpr Kind kind = Kind::store;
  static constexpr const char* name = "store";
  static constexpr bool packs_bits = false;
  static constexpr int planes = Order == Channels::planar ? P::channels : 1;
  using Output = std::conditional_t<Order == Channels::planar, Pixel<typename P::Sample, 1>, P>;

  static Size output_size(Size image) { return {image.width, image.height * planes}; }
};

/// Writes a BitMask of the pixels that are not zero.
struct StoreBits : Store<Gray8> {
  static constexpr const char* name = "store bits";
  static constexpr bool tests_zero = true;
  static constexpr bool packs_bits = true;
};

/// Has a trivially copyable `Total`, with `identity()`, `merge(a, b)` and `value(total)`, and
/// `add(total, origin, run, mask)` for a run of at most 64 pixels of one row. `run[i]` is a pixel,
/// `mask[i][0]` is 255 where it counts and 0 elsewhere, and `Run::size` is a constant.
struct ReductionOp : Op {
  static constexpr Kind kind = Kind::reduction;
  /// A total is only an Array `sums`, and merging adds those one by one.
  static constexpr bool adds_sums = false;
  /// With 2, the image is reduced again, starting from `refine(total)`.
  static constexpr int passes = 1;
};

/// `previous` is the total of the first pass, or null during it.
template <class Reduction>
FUSECV_INLINE auto starting_total(const Reduction& op,
                                  [[maybe_unused]] const typename Reduction::Total* previous) {
  if constexpr (Reduction::passes > 1) {
    if (previous != nullptr) return op.refine(*previous);
  }
  return op.identity();
}

/// Has `Output`, `Total` and `value(total)`. The fused kernel only writes its argument as a
/// BitMask.
struct MaskSinkOp : Op {
  static constexpr Kind kind = Kind::mask_sink;
  static constexpr bool writes_image = false;
  static constexpr detail::FormatShape source_shape = detail::shape_of<detail::BitMask>;

  static Size output_size(Size mask) { return mask; }
  /// Throws if the op cannot take a mask of this size.
  static void check(Size /*mask*/) {}
};

struct Outputs : Op {
  static constexpr Kind kind = Kind::outputs;
  static constexpr const char* name = "outputs";
};

/// The sample type, or lane type, of a run.
template <class Run>
using SampleOfRun = typename Run::value_type::Sample;

}  // namespace fusecv::ops
