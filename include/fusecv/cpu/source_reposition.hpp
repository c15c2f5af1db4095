// Rows of the samplers that only move pixels. Where a span comes from is asked of the op itself.
#pragma once

#include <fusecv/cpu/source.hpp>
#include <fusecv/stages/reposition.hpp>

namespace fusecv::detail::cpu {

template <class S, class Root>
Point origin_of(const Context<Root>& context, Point at) {
  return S::op(context.tree).source_of(context.template grid<S>(), at);
}

template <class S, class P>
class Source<S, ops::Crop<P>> : public Source<typename S::template Argument<0>> {
 public:
  template <class Root>
  auto fetch(const Context<Root>& context, Span span) {
    const Point first = origin_of<S>(context, {span.x, span.y});
    return Source<typename S::template Argument<0>>::fetch(context, {first.y, first.x, span.count});
  }
};

template <class S, class Op>
class Source<S, Op, std::enable_if_t<std::is_base_of_v<ops::Reorient<typename S::Output>, Op>>>
    : public RowFromRows<S, typename S::template Argument<0>, ImageRow<typename S::Output>> {
  using P = typename S::Output;
  using Argument = typename S::template Argument<0>;
  using Base = RowFromRows<S, Argument, ImageRow<P>>;
  using Base::out_;
  using Base::source_;

 public:
  template <class Root>
  ImageRow<P> fetch(const Context<Root>& context, Span span) {
    const Point first = origin_of<S>(context, {span.x, span.y});
    const Point last = origin_of<S>(context, {span.x + span.count - 1, span.y});
    if (first.y != last.y) {
      fetch_column(context, span, first, last.y < first.y ? -1 : 1);
      return out_;
    }
    const auto row = source_.fetch(context, {first.y, smaller(first.x, last.x), span.count});
    if (first.x <= last.x) {
      copy_row(row, span.count, out_);
    } else {
      reverse(row.from(span.count - 1), span.count);
    }
    return out_;
  }

 private:
  template <class AnyRow>
  void reverse(AnyRow last, int count) const {
    if constexpr (is_byte<typename P::Sample> && AnyRow::step == sizeof(Word)) {
      fill_exactly(line_at(reinterpret_cast<Word*>(out_.samples)), count, [last](std::ptrdiff_t x) {
        Word pixel;
        std::memcpy(&pixel, last.samples - x * AnyRow::step, sizeof(pixel));
        return gray(pixel);
      });
    } else {
      fill_exactly(out_, count, [last](std::ptrdiff_t x) { return last[-x]; });
    }
  }

  template <class Root>
  void fetch_column(const Context<Root>& context, [[maybe_unused]] Span span,
                    [[maybe_unused]] Point first, [[maybe_unused]] int direction) {
    if constexpr (is_plain_input<Argument>) {
      const Plane plane = context.frame.planes[Argument::plane];
      const std::uint8_t* start = plane.row(first.y) + first.x * sizeof(P);
      const std::ptrdiff_t step = direction * plane.pitch;
      fill_one_by_one(out_, span.count, [=](std::ptrdiff_t x) {
        return *reinterpret_cast<const P*>(start + x * step);
      });
    } else {
      gather_row<S>(context, span, out_);
    }
  }
};

}  // namespace fusecv::detail::cpu
