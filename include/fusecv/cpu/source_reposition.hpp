// Rows of flips and quarter turns. Where a span comes from is asked of the op itself.
#pragma once

#include <cstdlib>
#include <fusecv/cpu/source_view.hpp>

namespace fusecv::detail::cpu {

/// Columns of an image, as rows. It reads a band of them at once, since they share cache lines.
template <class P>
class ColumnReader {
  static constexpr int band = 8;

 public:
  void place(Arena& arena, Size image) {
    for (ImageRow<P>& column : columns_) place_row(column, arena, image.height);
    width_ = image.width;
  }

  /// From `first` up or down to row `last`.
  ImageRow<P> fetch(const Plane& plane, Point first, int last) {
    const Point corner{first.x / band * band, first.y};
    if (corner.x != corner_.x || corner.y != corner_.y || last != last_) {
      corner_ = corner;
      last_ = last;
      if (corner.x + band <= width_) {
        read(plane, std::integral_constant<int, band>{});
      } else {
        read(plane, width_ - corner.x);
      }
    }
    return columns_[first.x % band];
  }

 private:
  template <class Count>
  void read(const Plane& plane, Count count) const {
    const std::uint8_t* start = plane.row(corner_.y) + corner_.x * sizeof(P);
    const std::ptrdiff_t step = last_ < corner_.y ? -plane.pitch : plane.pitch;
    const auto columns = columns_;
    for (int i = 0, length = std::abs(last_ - corner_.y) + 1; i < length; ++i) {
      FUSECV_ALWAYS_UNROLL
      for (int k = 0; k < band; ++k) {
        if (k < count)
          std::memcpy(columns[k].from(i).samples, start + i * step + k * sizeof(P), sizeof(P));
      }
    }
  }

  Array<ImageRow<P>, band> columns_{};
  int width_ = 0;
  Point corner_{-1, -1};  ///< Where the band that it holds starts
  int last_ = 0;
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
  void place(const Context<Root>& context, Arena& arena) {
    Base::place(context, arena);
    if (is_view<Argument>() && S::op(context.tree).transpose)
      columns_.place(arena, context.template size<Argument>());
  }

  template <class Root>
  ImageRow<P> fetch(const Context<Root>& context, Span span) {
    const Point first = origin_of<S>(context, {span.x, span.y});
    const Point last = origin_of<S>(context, {span.x + span.count - 1, span.y});
    if (first.y != last.y) {
      if constexpr (is_view<Argument>()) {
        return columns_.fetch(plane_of_view<Argument>(context), first, last.y);
      } else {
        gather_row<S>(context, span, out_);
        return out_;
      }
    }
    const auto row = source_.fetch(context, {first.y, smaller(first.x, last.x), span.count});
    if (first.x <= last.x) return laid_out_as(out_, row, span.count);
    reverse(row.from(span.count - 1), span.count);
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

  ColumnReader<P> columns_;
};

}  // namespace fusecv::detail::cpu
