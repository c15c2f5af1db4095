// The steps that read global memory themselves, a run at a time: samplers and camera formats. Each
// has a way without branches, so that all the loads of a run are in flight together, and falls back
// on the pixel-by-pixel Gatherer at the source's edges.
#pragma once

#include <fusecv/cuda/word_loads.hpp>
#include <fusecv/graph/frame.hpp>

namespace fusecv::detail::cuda {

/// The part of a camera's plane under one run, in registers; a Source for ops::Reader.
template <int Rows, int Words>
struct PlanePatch {
  Array<Array<Word, Words>, Rows> rows;
  int top;

  template <class Element>
  FUSECV_DEVICE static Element fetch(const PlanePatch& patch, int x, int y) {
    return element_of<Element>(patch.rows[Rows == 1 ? 0 : y - patch.top], x);
  }
};

/// `Shape` has the constants `run`, `runs` and `lanes`.
template <class Root, class Tables, class Shape>
class RunGatherer : Gatherer<Root, Tables> {
  using Pixels = Gatherer<Root, Tables>;
  using Pixels::frame_;
  static constexpr int run = Shape::run;
  static constexpr int lanes = Shape::lanes;

  template <class S>
  using Run = PlainRun<typename S::Output, run>;

 public:
  FUSECV_DEVICE RunGatherer(const Root& tree, const Frame<Root>& frame, Tables tables,
                            std::uint8_t* row_scratch, int lane)
      : Pixels(tree, frame, tables), scratch_(row_scratch), lane_(lane) {}

  /// The nearest pixel of the image.
  FUSECV_DEVICE Point inside(int x, int y) const {
    return {smaller(larger(x, 0), frame_.size.width - 1),
            smaller(larger(y, 0), frame_.size.height - 1)};
  }

  /// This thread's run of an input in a camera format.
  template <class S>
  FUSECV_DEVICE Run<S> read(Point at) const {
    if constexpr (shape_of<typename S::Op::Format>.opaque) {
      return read_by_pixel<S>(at);
    } else {
      // As bytes, the samples from either of two branches would each be masked again.
      const auto convert = [](const auto& pixels, auto sample) {
        Array<decltype(per_channel(pixels[0], sample)), run> result;
        FUSECV_UNROLL
        for (int i = 0; i < run; ++i) result[i] = per_channel(pixels[i], sample);
        return result;
      };
      const auto widen = [](Word sample) { return device::joined<1>({sample})[0]; };
      const auto wide = in_whole_words<S>(at.x) ? convert(read_in_words<S>(at), widen)
                                                : convert(read_by_pixel<S>(at), widen);
      return convert(wide, [](Word sample) { return known_byte(sample); });
    }
  }

  /// Works out what the samplers need of this thread's columns, if it has the same ones in every
  /// row. Its run starts at `x`. The whole warp calls it.
  FUSECV_DEVICE void set_up(int x) {
    for_each_step<Root>([&](auto step) { this->template keep_columns<decltype(step)>(x); });
  }

  /// This thread's run of a sampler, as it would lie in an image. Neighbouring lanes sample
  /// neighbouring pixels, whose sources share cache lines; the row's scratch turns those into runs.
  /// The whole warp calls it.
  template <class S, class... Maps>
  FUSECV_DEVICE auto sample(Point at, const Maps&... maps) const {
    sample_spread<S>(at, spread(to_plain(maps))...);
    device::sync_warp();
    using P = typename S::Output;
    const auto bytes = load_vector<NativeRun<P, run>>(reinterpret_cast<P*>(scratch_) + lane_ * run);
    device::sync_warp();
    return from_image_order(bytes);
  }

 private:
  template <class S>
  FUSECV_DEVICE const typename S::Op& op() const {
    return S::op(this->tree_);
  }

  template <class S>
  FUSECV_INLINE static constexpr bool keeps_columns() {
    if constexpr (S::kind == ops::Kind::sampler && S::level != pulled) {
      return S::Op::blends_squares && Shape::runs == 1 && !std::is_empty_v<typename S::Op::Column>;
    } else {
      return false;
    }
  }

  template <class S, bool Kept = keeps_columns<S>()>
  struct ColumnsOf {
    using type = Nothing;
  };

  template <class S>
  struct ColumnsOf<S, true> {
    using type = Array<typename S::Op::Column, run>;
  };

  template <class S>
  using Columns = typename ColumnsOf<S>::type;

  template <class S>
  FUSECV_DEVICE Run<S> read_by_pixel(Point at) const {
    Run<S> pixels;
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i) pixels[i] = this->template gather<S>(inside(at.x + i, at.y));
    return pixels;
  }

  /// Bayer pixels read their neighbours, which words of this many bytes at each side cover.
  template <class S>
  static constexpr int apron = S::Output::color == Color::demosaiced ? 4 : 0;

  template <class S>
  FUSECV_DEVICE bool in_whole_words(int x) const {
    const Extent extent = frame_.inputs[S::Op::index];
    constexpr int planes = shape_of<typename S::Op::Format>.planes;
    bool aligned = ((extent.phase.x | x) & 7) == 0 && run % 8 == 0;
    FUSECV_UNROLL
    for (int i = 0; i < planes; ++i)
      aligned &= rows_are_whole_words(frame_.planes[S::plane + i], 0);
    const int margin = aligned ? apron<S> : 8;
    return ((extent.phase.x + x) & 1) == 0 && x >= margin && x + run + margin <= extent.size.width;
  }

  template <class S>
  FUSECV_DEVICE Run<S> read_in_words(Point at) const {
    using Format = typename S::Op::Format;
    constexpr FormatShape shape = shape_of<Format>;
    constexpr int reach = apron<S> != 0 ? 1 : 0;
    using Patch = PlanePatch<2 * reach + 1, (2 * run + 2 * apron<S>) / 4>;
    const Extent extent = frame_.inputs[S::Op::index];
    const int y = extent.phase.y + smaller(larger(at.y, reach), extent.size.height - 1 - reach);
    Array<Patch, shape.planes> patches;
    for_each(FirstInts<shape.planes>{}, [&](auto index) {
      constexpr int i = decltype(index)::value;
      constexpr PlaneShape plane = shape_of<Format>.plane[i];
      patches[i].top = (y & 1) + 2 - reach;
      FUSECV_UNROLL
      for (int row = 0; row <= 2 * reach; ++row) {
        const auto words = load_words<(run >> plane.shift_x) * plane.bytes + 2 * apron<S>>(
            frame_.planes[S::plane + i].row((y >> plane.shift_y) + row - reach) +
            ((extent.phase.x + at.x) >> plane.shift_x) * plane.bytes - apron<S>);
        FUSECV_UNROLL
        for (int k = 0; k < words.size; ++k) patches[i].rows[row][k] = words[k];
      }
    });
    // The patch is read as the middle of a small image with the same pattern.
    const Extent patch_extent{{run + 2 * apron<S>, 5}, {0, y & 1}};
    Run<S> pixels;
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i)
      pixels[i] =
          ops::Reader<Format, Patch>::read(patches.begin(), patch_extent, {apron<S> + i, 2});
    return pixels;
  }

  /// From a run per lane to the order in which samplers take pixels.
  template <class Values>
  FUSECV_DEVICE Values spread(Values pixels) const {
    auto* row = reinterpret_cast<typename Values::value_type*>(scratch_);
    store_vector(row + lane_ * run, pixels);
    device::sync_warp();
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i) pixels[i] = row[i * lanes + lane_];
    device::sync_warp();
    return pixels;
  }

  template <class S>
  FUSECV_DEVICE void keep_columns([[maybe_unused]] int x) {
    if constexpr (keeps_columns<S>()) {
      FUSECV_UNROLL
      for (int i = 0; i < run; ++i) {
        auto words = bit_cast<Array<int, sizeof(typename S::Op::Column) / 4>>(
            op<S>().column(this->template grid<S>(), inside(spread_x(x, i), 0).x));
        FUSECV_UNROLL
        for (int& word : words) word = device::kept(word);
        item<S::index>(columns_)[i] = bit_cast<typename S::Op::Column>(words);
      }
    }
  }

  /// Column `i` of those that this thread samples, when its run starts at `x`.
  FUSECV_DEVICE int spread_x(int x, int i) const { return x - lane_ * (run - 1) + i * lanes; }

  template <class S>
  FUSECV_DEVICE auto column([[maybe_unused]] int x, [[maybe_unused]] int i) const {
    if constexpr (keeps_columns<S>()) {
      return item<S::index>(columns_)[i];
    } else {
      return op<S>().column(this->template grid<S>(), x);
    }
  }

  /// Leaves this thread's samples in the scratch.
  template <class S, class... Maps>
  FUSECV_DEVICE void sample_spread(Point at, const Maps&... maps) const {
    auto* own = reinterpret_cast<typename S::Output*>(scratch_) + lane_;
    const auto place = [&](int i) { return inside(spread_x(at.x, i), at.y); };
    Run<S> pixels;
    if constexpr (S::Op::blends_squares) {
      Word missed = ~Word{0};
      if (has_squares<S>()) {
        missed = 0;
        FUSECV_UNROLL
        for (int i = 0; i < run; ++i) {
          pixels[i] = op<S>().blend_square(
              this->template grid<S>(), column<S>(place(i).x, i), place(i).y,
              [&](Point corner) {
                const Point near = nearest_square<S>(corner);
                missed |= Word{near != corner} << i;
                return square<typename S::template Argument<0>>(near);
              },
              maps[i]...);
        }
        FUSECV_UNROLL
        for (int i = 0; i < run; ++i) own[i * lanes] = pixels[i];
      }
      FUSECV_NO_UNROLL
      for (int i = 0; i < run && missed >> i != 0; ++i) {
        if ((missed >> i & 1) != 0)
          own[i * lanes] = this->template gather<S>(place(i), pick(maps, i)...);
      }
    } else {
      FUSECV_UNROLL
      for (int i = 0; i < run; ++i) pixels[i] = this->template gather<S>(place(i), maps[i]...);
      FUSECV_UNROLL
      for (int i = 0; i < run; ++i) own[i * lanes] = pixels[i];
    }
  }

  /// `values[index]`, without moving them out of registers.
  template <class Values>
  FUSECV_DEVICE static auto pick(const Values& values, int index) {
    auto value = values[0];
    FUSECV_UNROLL
    for (int i = 1; i < Values::size; ++i) value = i == index ? values[i] : value;
    return value;
  }

  /// Pixels of three or four bytes are worth reading in words.
  template <class S>
  FUSECV_DEVICE static constexpr bool is_read_in_words() {
    if constexpr (S::kind == ops::Kind::input) {
      return !S::gathered && is_byte<typename S::Output::Sample> && S::Output::channels >= 3;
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

  template <class S>
  FUSECV_DEVICE bool has_squares() const {
    const Size source = source_size<S>(this->tree_, frame_);
    return source.width >= 4 && source.height >= 2 && op<S>().has_squares(this->template grid<S>());
  }

  template <class S>
  FUSECV_DEVICE Point nearest_square(Point corner) const {
    const Size source = source_size<S>(this->tree_, frame_);
    const int margin = square_margin<typename S::template Argument<0>>();
    return {smaller(larger(corner.x, margin), source.width - 2 - margin),
            smaller(larger(corner.y, 0), source.height - 2)};
  }

  template <class S>
  FUSECV_DEVICE ops::Square<typename S::Output> square(Point corner) const {
    using P = typename S::Output;
    ops::Square<P> pixels;
    const auto place = [corner](int i) { return Point{corner.x + i % 2, corner.y + i / 2}; };
    if constexpr (is_unary_point<S>) {
      const auto sources = square<typename S::template Argument<0>>(corner);
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i) pixels[i] = this->template evaluate<S>(place(i), sources[i]);
    } else if constexpr (is_read_in_words<S>()) {
      FUSECV_UNROLL
      for (int row = 0; row < 2; ++row) {
        const auto words = load_words<2 * sizeof(P)>(
            device::summed_global(frame_.planes[S::plane].row(corner.y + row)) +
            static_cast<unsigned>(corner.x * P::channels));
        pixels[2 * row] = element_of<P>(words, 0);
        pixels[2 * row + 1] = element_of<P>(words, 1);
      }
    } else {
      FUSECV_UNROLL
      for (int i = 0; i < 4; ++i)
        pixels[i] = this->template pull<S>(place(i), typename S::Arguments{});
    }
    return pixels;
  }

  std::uint8_t* scratch_;
  int lane_;
  PerStep<Root, Columns> columns_;
};

}  // namespace fusecv::detail::cuda
