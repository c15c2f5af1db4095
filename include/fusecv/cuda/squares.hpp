// The squares of pixels that samplers blend. Fetching one is apart from using it, so that the loads
// of several are in flight together.
#pragma once

#include <fusecv/cuda/word_loads.hpp>
#include <fusecv/graph/frame.hpp>

namespace fusecv::detail::cuda {

template <class Root, class Tables>
class SquareReader : public Gatherer<Root, Tables> {
 public:
  using Gatherer<Root, Tables>::Gatherer;

 protected:
  using Gatherer<Root, Tables>::frame_;

  template <class S>
  FUSECV_DEVICE static constexpr bool is_read_in_words() {
    if constexpr (S::kind == ops::Kind::input) {
      return !S::gathered && packs_squares<typename S::Output>;
    } else {
      return false;
    }
  }

  template <class S>
  static constexpr bool is_unary_point = (S::kind == ops::Kind::point) && S::Node::arity == 1;

  /// The columns at each side of step `S` where `square` would read past a row.
  template <class S>
  FUSECV_DEVICE int square_margin() const {
    if constexpr (is_unary_point<S>) {
      return square_margin<typename S::template Argument<0>>();
    } else if constexpr (is_read_in_words<S>()) {
      const int row_bytes = frame_.inputs[S::Op::index].size.width * S::Output::channels;
      return rows_are_whole_words(frame_.planes[S::plane], row_bytes) ? 0 : 1;
    } else {
      return 0;
    }
  }

  /// `corner` if its square may be read, or else that of another square.
  template <class S>
  FUSECV_DEVICE Point square_inside(Point corner) const {
    const Size source = source_size<S>(this->tree_, frame_);
    const int margin = square_margin<typename S::template Argument<0>>();
    const auto within = [](int at, int last) {
      return static_cast<int>(smaller<unsigned>(at, last));
    };
    return {within(corner.x - margin, source.width - 2 - 2 * margin) + margin,
            within(corner.y, source.height - 2)};
  }

  FUSECV_DEVICE static Point in_square(Point corner, int i) {
    return {corner.x + i % 2, corner.y + i / 2};
  }

  /// Starts the loads for a square of step `S`.
  template <class S>
  FUSECV_DEVICE auto fetch_square(Point corner) const {
    using P = typename S::Output;
    if constexpr (is_unary_point<S>) {
      return fetch_square<typename S::template Argument<0>>(corner);
    } else if constexpr (is_read_in_words<S>()) {
      using Row = WordLoad<2 * sizeof(P)>;
      const Plane plane = frame_.planes[S::plane];
      std::uint8_t* top = device::summed_global(plane.data + static_cast<unsigned>(corner.x) *
                                                                 std::size_t{sizeof(P)});
      const std::uint8_t* upper = device::summed_global(Plane{top, plane.pitch}.row(corner.y));
      return Array<Row, 2>{Row(upper), Row(upper + plane.pitch)};
    } else {
      ops::Square<P> pixels;
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i)
        pixels[i] = this->template pull<S>(in_square(corner, i), typename S::Arguments{});
      return pixels;
    }
  }

  template <class S, bool MayPack, class Fetched>
  FUSECV_DEVICE auto square([[maybe_unused]] Point corner, const Fetched& fetched) const {
    using P = typename S::Output;
    if constexpr (is_unary_point<S>) {
      const auto sources = square<typename S::template Argument<0>, false>(corner, fetched);
      ops::Square<P> pixels;
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i)
        pixels[i] = this->template evaluate<S>(in_square(corner, i), sources[i]);
      return pixels;
    } else if constexpr (!is_read_in_words<S>()) {
      return fetched;
    } else if constexpr (MayPack) {
      return packed_square<P>(fetched);
    } else {
      ops::Square<P> pixels;
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i) pixels[i] = element_of<P>(fetched[i / 2].words(), i % 2);
      return pixels;
    }
  }
};

}  // namespace fusecv::detail::cuda
