// Runs of samplers, which read global memory themselves, or a box of their source. Each has a way
// without branches, and falls back on the pixel-by-pixel Gatherer at its source's edges.
#pragma once

#include <fusecv/cuda/collectives.hpp>
#include <fusecv/cuda/layout.hpp>
#include <fusecv/cuda/prefetch.hpp>
#include <fusecv/cuda/squares.hpp>

namespace fusecv::detail::cuda {

/// `Shape` is a Plan.
template <class Root, class Tables, class Shape>
class RunSampler : SquareReader<Root, Tables> {
  using Squares = SquareReader<Root, Tables>;
  using Squares::frame_;
  static constexpr int run = Shape::run;
  static constexpr int lanes = Shape::lanes;

  template <class S>
  using Run = PlainRun<typename S::Output, run>;

 public:
  FUSECV_DEVICE RunSampler(const Root& tree, const Frame<Root>& frame, Tables tables,
                           std::uint8_t* row_scratch, int lane)
      : Squares(tree, frame, tables), scratch_(row_scratch), lane_(lane) {}

  /// Works out what the samplers need of this thread's columns, if it has the same ones in every
  /// row. Its run starts at `x`. The whole warp calls it.
  FUSECV_DEVICE void set_up(int x) {
    for_each_step<Root>([&](auto step) {
      this->template keep_columns<decltype(step)>(x);
      item<decltype(step)::index>(last_corners_) = {-1, -1};
    });
  }

  /// Starts moving the squares under a level's row toward the cache, for the samplers that have no
  /// map and no box.
  template <int Level>
  FUSECV_DEVICE void prefetch([[maybe_unused]] int y) const {
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::level == Level && keeps_columns<S>() && !has_box<S>) {
        const auto own = pick(item<S::index>(columns_), lane_ & (run - 1));
        if (this->template has_squares<S>()) {
          this->template prefetch_square<S>(
              this->template op<S>().locate(this->template grid<S>(), own, y).corner);
        }
      }
    });
  }

  /// Starts loading the sources under some outputs into their boxes. The whole block calls it.
  FUSECV_DEVICE void request_boxes(Rect outputs, std::uint8_t* arena) {
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (has_box<S>)
        this->template request_box<S>(outputs, arena + Shape::template buffer<S::index>);
    });
  }

  /// This thread's run of a sampler, as it would lie in an image. Neighbouring lanes sample
  /// neighbouring pixels, whose sources share cache lines; the row's scratch turns those into runs.
  /// The whole warp calls it.
  template <class S, class... Maps>
  FUSECV_DEVICE auto sample(Point at, const Maps&... maps) {
    if constexpr (has_box<S>) {
      if (item<S::index>(boxes_).is_loaded()) {
        sample_box<S>(at);
        return sampled_run<S>();
      }
    }
    if constexpr (copies_runs<S>()) {
      const Size source = this->template grid<S>();
      const Point first = op<S>().source_of(source, at);
      const Point last = op<S>().source_of(source, {at.x + run - 1, at.y});
      const int left = smaller(first.x, last.x);
      // Words reach up to three bytes past each end of the run.
      const bool whole = first.y == last.y && is_below(first.y, source.height) && left >= 3 &&
                         left + run + 3 <= source.width;
      if (device::lanes_where(!whole) == 0) return copy_run<S>({left, first.y}, last.x < first.x);
    }
    sample_spread<S>(at, spread(to_plain(maps))...);
    return sampled_run<S>();
  }

 private:
  template <class S>
  FUSECV_DEVICE auto sampled_run() const {
    device::sync_warp();
    using P = typename S::Output;
    const auto bytes = load_vector<NativeRun<P, run>>(reinterpret_cast<P*>(scratch_) + lane_ * run);
    device::sync_warp();
    return from_image_order(bytes);
  }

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
  using Corner = Point;

  template <class S>
  static constexpr bool has_box = Shape::source_boxes && needs_of<S>().box_bytes > 0;

  template <class S>
  struct BoxOf {
    using type = std::conditional_t<has_box<S>, SourceBox<typename S::Output>, Nothing>;
  };

  template <class S>
  using Box = typename BoxOf<S>::type;

  template <class S>
  FUSECV_DEVICE void request_box(Rect outputs, std::uint8_t* buffer) {
    using Source = typename S::template Argument<0>;
    const Size size = this->template grid<S>();
    const Rect area = op<S>().footprint(size, outputs);
    const auto pixel_at = [&](Point at) {
      return op<S>().extended(size, at, [&](Point inside) {
        return this->template pull<Source>(inside, typename Source::Arguments{});
      });
    };
    Plane image{};
    if constexpr (is_image<Source>) image = frame_.planes[Source::plane];
    item<S::index>(boxes_).template load<S::Op::repositions>(area, buffer, image, size, pixel_at);
  }

  template <class S>
  FUSECV_DEVICE void sample_box(Point at) const {
    const Box<S>& box = item<S::index>(boxes_);
    take_all<S>([&](int i) {
      if constexpr (S::Op::repositions) {
        const Size size = this->template grid<S>();
        const Point start = place(at, 0);
        return box.along(op<S>().source_of(size, start),
                         op<S>().source_of(size, {start.x + 1, start.y}), place(at, i).x - start.x);
      } else {
        const auto spot = locate<S>(at, i);
        return op<S>().blend(spot, box.square(spot.corner));
      }
    });
  }

  /// Whether a sampler's run may be a run of an input's bytes, forward or backward.
  template <class S>
  FUSECV_DEVICE static constexpr bool copies_runs() {
    using Source = typename S::template Argument<0>;
    return S::Op::repositions && is_image<Source> && is_byte<typename S::Output::Sample>;
  }

  template <class S>
  FUSECV_DEVICE auto copy_run(Point from, bool backward) const {
    using P = typename S::Output;
    const WordLoad<run * sizeof(P)> load(frame_.planes[S::template Argument<0>::plane].row(from.y) +
                                         from.x * int{sizeof(P)});
    const auto forward = from_image_order(bit_cast<PackedRun<P, run>>(load.words()));
    PackedRun<P, run> quads;
    FUSECV_UNROLL
    for (int i = 0; i < quads.size; ++i) {
      quads[i] =
          per_channel(forward[i], forward[quads.size - 1 - i], [backward](Quad own, Quad opposite) {
            return Quad{permute(own.bits, opposite.bits, backward ? 0x4567 : 0x3210)};
          });
    }
    return quads;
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
        auto words = bit_cast<Array<int, sizeof(typename S::Op::Column) / 4>>(op<S>().column(
            this->template grid<S>(), nearest_pixel(frame_.size, spread_x(x, i), 0).x));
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

  /// Of this thread's sample number `i`, when its run starts `at`.
  FUSECV_DEVICE Point place(Point at, int i) const {
    return nearest_pixel(frame_.size, spread_x(at.x, i), at.y);
  }

  template <class S, class... Mapped>
  FUSECV_DEVICE auto locate(Point at, int i, const Mapped&... mapped) const {
    return op<S>().locate(this->template grid<S>(), column<S>(place(at, i).x, i), place(at, i).y,
                          mapped...);
  }

  template <class S>
  FUSECV_DEVICE typename S::Output& own_sample(int i) const {
    return reinterpret_cast<typename S::Output*>(scratch_)[i * lanes + lane_];
  }

  template <class S, class Sample>
  FUSECV_DEVICE void take_all(Sample sample) const {
    Run<S> pixels;
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i) pixels[i] = sample(i);
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i) own_sample<S>(i) = pixels[i];
  }

  /// Leaves this thread's samples in the scratch.
  template <class S, class... Maps>
  FUSECV_DEVICE void sample_spread(Point at, const Maps&... maps) {
    if constexpr (S::Op::blends_squares) {
      Word missed = ~Word{0};
      if (has_squares<S>()) {
        using Source = typename S::template Argument<0>;
        Array<decltype(locate<S>(at, 0, maps[0]...)), run> spots;
        Array<Point, run> corners;
        Array<decltype(this->template fetch_square<Source>(at)), run> fetched;
        missed = 0;
        FUSECV_UNROLL
        for (int i = 0; i < run; ++i) {
          spots[i] = locate<S>(at, i, maps[i]...);
          corners[i] = this->template square_inside<S>(spots[i].corner);
          missed |= Word{corners[i] != spots[i].corner} << i;
          fetched[i] = this->template fetch_square<Source>(corners[i]);
        }
        prefetch_below<S>(pick(corners, device::afresh(lane_) & (run - 1)));
        FUSECV_UNROLL
        for (int i = 0; i < run; ++i)
          own_sample<S>(i) =
              op<S>().blend(spots[i], this->template square<Source, true>(corners[i], fetched[i]));
      }
      FUSECV_NO_UNROLL
      for (int i = 0; i < run && missed >> i != 0; ++i) {
        if ((missed >> i & 1) != 0)
          own_sample<S>(i) = this->template gather<S>(place(at, i), pick(maps, i)...);
      }
    } else {
      take_all<S>([&](int i) { return this->template gather<S>(place(at, i), maps[i]...); });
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

  template <class S>
  FUSECV_DEVICE bool has_squares() const {
    const Size source = source_size<S>(this->tree_, frame_);
    return source.width >= 4 && source.height >= 2 && op<S>().has_squares(this->template grid<S>());
  }

  /// Half of the lanes take each of the square's rows.
  template <class S>
  FUSECV_DEVICE void prefetch_square(Point corner) const {
    const Point inside = this->template square_inside<S>(corner);
    prefetch_pixel<typename S::template Argument<0>>(
        this->tree_, frame_, {inside.x, inside.y + ((lane_ & run) != 0 ? 1 : 0)});
  }

  /// For the samplers that `prefetch` leaves out: starts moving the next band's square toward the
  /// cache, guessing that it lies as far from `corner` as that does from the last band's.
  template <class S>
  FUSECV_DEVICE void prefetch_below([[maybe_unused]] Point corner) {
    if constexpr (Shape::runs == 1 && (S::Node::arity > 1 || has_box<S>)) {
      Point& last = item<S::index>(last_corners_);
      const Point step = last.y < 0 ? Point{0, band} : Point{corner.x - last.x, corner.y - last.y};
      prefetch_square<S>({corner.x + step.x, corner.y + step.y});
      last = corner;
    }
  }

  std::uint8_t* scratch_;
  int lane_;
  PerStep<Root, Columns> columns_;
  PerStep<Root, Corner> last_corners_;
  PerStep<Root, Box> boxes_;
};

}  // namespace fusecv::detail::cuda
