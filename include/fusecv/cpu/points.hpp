// A point step on a whole row.
#pragma once

#include <functional>
#include <fusecv/cpu/rows.hpp>
#include <fusecv/stages/arithmetic.hpp>
#include <fusecv/stages/channels.hpp>

namespace fusecv::detail::cpu {

/// Stands for a row whose pixels are all the same.
template <class P>
struct Uniform {
  P pixel;

  FUSECV_INLINE P operator[](std::ptrdiff_t /*x*/) const { return pixel; }
};

template <class Op, class Out, class AnyRow>
AnyRow narrowed(AnyRow row) {
  return row;
}

/// Bytes saturate alike for every operand beyond 511 either way. Told so, a compiler works in 16
/// bits.
template <class Op, class Out, int Count, Color Space>
auto narrowed(Uniform<Pixel<int, Count, Space>> row) {
  if constexpr (std::is_base_of_v<ops::Saturating<Op>, Op> && is_byte<typename Out::Sample>) {
    Uniform<Pixel<std::int16_t, Count, Space>> narrow;
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < Count; ++c)
      narrow.pixel[c] = static_cast<std::int16_t>(larger(smaller(row.pixel[c], 511), -511));
    return narrow;
  } else {
    return row;
  }
}

template <class Op, class Out, class... In>
void evaluate_row(const Op& op, const typename Op::Entry* table, Point first, int width, Out out,
                  In... in) {
  // A table's op is large and is not read again; any other is copied, to stay in registers.
  const std::conditional_t<(sizeof(Op) > 128), std::reference_wrapper<const Op>, Op> held = op;
  fill_row_for<Op>(out, width, [=](std::ptrdiff_t x) {
    return ops::evaluate(static_cast<const Op&>(held), table,
                         {first.x + static_cast<int>(x), first.y}, narrowed<Op, Out>(in)[x]...);
  });
}

/// Overloaded for the ops that have a faster way.
template <class Op, class Out, class... In>
void map_row(const Op& op, const typename Op::Entry* table, Point first, int width, Out out,
             In... in) {
  evaluate_row(op, table, first, width, out, in...);
}

template <class To, class P>
FUSECV_INLINE auto saturated(const P& pixel) {
  return per_channel(pixel, [](auto sample) { return saturate_cast<To>(sample); });
}

/// Unscaled, one short integer becomes another without going through a float.
template <class To, class Out, class P, Channels Order>
void map_row(const ops::Convert<To, ops::Sign::kept>& op, const int* table, Point first, int width,
             Out out, Row<P, Order> in) {
  if constexpr (std::is_integral_v<To> && sizeof(typename P::Sample) <= 2) {
    if (op.alpha == 1 && op.beta == 0)
      return fill_row(out, width, [in](std::ptrdiff_t x) { return saturated<To>(in[x]); });
  }
  evaluate_row(op, table, first, width, out, in);
}

template <Color Space, class Out, class... In>
void map_row(const ops::Merge<Space>& /*op*/, const int* /*table*/, Point /*first*/, int width,
             Out out, Row<In>... in) {
  fill_row(out, width, [=](std::ptrdiff_t x) {
    return LooseSamples<typename Out::Sample, sizeof...(In)>{{{in.samples...}}, x};
  });
}

}  // namespace fusecv::detail::cpu
