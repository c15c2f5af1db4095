// The one kernel. A block marches down its tile a band of rows at a time. For each band it runs the
// program's levels from the inputs to the sinks: a level's windows filter the rows that the level
// before it left in their rings, then each thread takes its runs of one row through the level's
// point steps.
#pragma once

#include <fusecv/cuda/camera_runs.hpp>
#include <fusecv/cuda/row_loader.hpp>
#include <fusecv/cuda/sampler_runs.hpp>
#include <fusecv/cuda/sinks.hpp>

namespace fusecv::detail::cuda {

template <class S, int... Ks>
constexpr bool runs_packed(Ints<Ks...> /*arguments*/);

/// Whether a step's run is packed. A point step stays packed when it can and an argument is.
template <class S>
inline constexpr bool packed_step = runs_packed<S>(typename S::Arguments{});

template <class S, int... Ks>
constexpr bool runs_packed(Ints<Ks...> /*arguments*/) {
  if constexpr (S::Node::is_sink) {
    return false;
  } else if constexpr (S::gathered && S::kind == ops::Kind::input) {
    return is_mosaic<S>;
  } else if constexpr (S::kind == ops::Kind::point) {
    return S::Op::lanewise && (is_byte<typename S::template Argument<Ks>::Output::Sample> && ...) &&
           (S::Op::prefers_packed || ... || packed_step<typename S::template Argument<Ks>>);
  } else {
    return is_byte<typename S::Output::Sample>;
  }
}

template <class S, int Length, bool InLevel>
struct ValueOf {
  using type = Nothing;
};

template <class S, int Length>
struct ValueOf<S, Length, true> {
  using type = std::conditional_t<packed_step<S>, PackedRun<typename S::Output, Length>,
                                  PlainRun<typename S::Output, Length>>;
};

template <class Block>
class Strip {
  using Plan = typename Block::Plan;
  using Root = typename Block::Root;
  using Kind = ops::Kind;
  static constexpr int deepest = Program<Root>::levels - 1;
  static constexpr int lanes = Plan::lanes;
  static constexpr int run = Plan::run;

  template <int Level>
  static constexpr int lead = Program<Root>::template lead<Level>;

  /// Bands before the first output row, in which the deeper levels fill their rings.
  static constexpr int warm_up_rows = round_up(2 * lead<deepest>, band);

  /// What an input or a window works out once per tile, or keeps from band to band.
  template <class S, Kind = S::kind>
  struct CursorOf {
    using type = Nothing;
  };

  template <class S>
  struct CursorOf<S, Kind::input> {
    using type = RowLoader<typename S::Output, Plan::width, run, lanes, Plan::space>;
  };

  template <class S>
  struct CursorOf<S, Kind::window> {
    using Filter = typename Block::template Window<S>;
    struct State {
      typename Filter::Border border;
      typename Filter::Carry carry;
    };
    using type = State;
  };

  template <class S>
  using Cursor = typename CursorOf<S, S::live && S::level != pulled ? S::kind : Kind::point>::type;

  /// The part of the strip that a level computes.
  struct Needed {
    int first_row;
    int rows;
    int columns;
  };

  template <int Level>
  struct AtLevel {
    template <class S>
    using Value = typename ValueOf<S, run, S::level == Level && !S::Node::is_sink>::type;
    using Values = PerStep<Root, Value>;
  };

 public:
  FUSECV_DEVICE Strip(const Block& block, const Tile& tile, const Frame<Root>& frame)
      : block_(block),
        tile_(tile),
        frame_(frame),
        left_(tile.left - Plan::halo),
        cameras_(block.parameters.tree, frame, {block.arena}),
        samplers_(block.parameters.tree, frame, {block.arena}, block.row_scratch(), block.lane),
        sinks_(block, tile, frame) {}

  /// Reads and writes no global memory, so it may run before the previous kernel ends.
  FUSECV_DEVICE void set_up() {
    samplers_.set_up(left_ + block_.lane * run);
    for_each_level([&](auto level) {
      constexpr int Level = decltype(level)::value;
      const int y = first_top() + lead<Level> + block_.row;
      const int first = larger(tile_.y_begin - lead<Level>, 0);
      const int end = smaller(tile_.y_end + lead<Level>, frame_.size.height);
      const int right = smaller(tile_.x_end + (Level > 0 ? Plan::halo : 0), frame_.size.width);
      needed_[Level] = {device::kept_uniform(first), device::kept_uniform(end - first),
                        device::kept_uniform(right - left_)};
      this->template for_each_of<Kind::input, Level>([&](auto step) {
        using S = decltype(step);
        auto& loader = item<S::index>(cursors_);
        loader = {frame_.planes[S::plane],
                  frame_.size.width,
                  {left_, y},
                  block_.template buffer<S>() + block_.row * Cursor<S>::buffer_bytes};
        // Memory can work while the previous kernel ends. And a short tile would wait for it twice:
        // for the halo, then for its own rows.
        if (Plan::starts_early && this->template needs<Level>(y)) loader.prefetch(y);
        if ((Plan::starts_early || warm_up_rows > 0) && this->template needs<Level>(y + band))
          loader.prefetch(y + band);
      });
      if (this->template needs<Level>(y)) {
        cameras_.template prefetch<Level>({left_ + block_.lane * (Plan::width / lanes), y});
        samplers_.template prefetch<Level>(y);
      }
      this->template for_each_of<Kind::window, Level>([&](auto step) {
        using S = decltype(step);
        item<S::index>(cursors_) = {block_.template window<S>().border_of(block_.template op<S>(),
                                                                          left_, frame_.size.width),
                                    {}};
      });
    });
  }

  FUSECV_DEVICE void march() {
    for_each_level([&](auto level) {
      constexpr int Level = decltype(level)::value;
      const int y = first_top() + lead<Level> + block_.row;
      FUSECV_UNROLL
      for (int i = 0; i < Plan::depth; ++i) this->template request<Level>(y + i * band);
      this->template fetch_ends<Level>(y);
    });
    const int end = needed_[0].first_row + needed_[0].rows;
    FUSECV_NO_UNROLL
    for (int top = first_top(); top < end; top += band) {
      for_each_level([&](auto level) {
        constexpr int Level = decltype(level)::value;
        this->template advance<Level>(top + lead<Level>);
      });
    }
    device::allow_next_kernel();
    sinks_.finish();
  }

 private:
  template <class Body>
  FUSECV_DEVICE static void for_each_level(Body body) {
    for_each(FirstInts<deepest + 1>{}, [&](auto i) { body(Int<deepest - decltype(i)::value>{}); });
  }

  FUSECV_DEVICE int first_top() const { return tile_.y_begin - warm_up_rows; }

  /// Calls `body(step)` for the steps of one kind and level that are not twins.
  template <Kind Wanted, int Level, class Body>
  FUSECV_DEVICE void for_each_of(Body body) const {
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::kind == Wanted && S::level == Level && !S::gathered) {
        if (!block_.template is_twin<S>()) body(step);
      }
    });
  }

  /// Whether the tile needs any of `count` rows of a level, from `y`.
  template <int Level>
  FUSECV_DEVICE bool needs(int y, int count = 1) const {
    return is_below(y + (count - 1) - needed_[Level].first_row, needed_[Level].rows + (count - 1));
  }

  /// Which of an input's buffers row `y` waits in.
  template <class S>
  FUSECV_DEVICE static int slot_of([[maybe_unused]] int y) {
    return (y & (Plan::depth - 1) * band) * Cursor<S>::buffer_bytes;
  }

  template <int Level>
  FUSECV_DEVICE void request([[maybe_unused]] int y) const {
    if constexpr (Plan::template loads<Level>) {
      for_each_of<Kind::input, Level>([&](auto step) {
        using S = decltype(step);
        item<S::index>(cursors_).request(y, this->template needs<Level>(y), slot_of<S>(y));
      });
      device::commit_copies();
    }
  }

  template <int Level>
  FUSECV_DEVICE void fetch_ends(int y) {
    for_each_of<Kind::input, Level>([&](auto step) {
      item<decltype(step)::index>(cursors_).fetch_ends(y, this->template needs<Level>(y));
    });
  }

  /// One level's work on the band whose first row is `top`.
  template <int Level>
  FUSECV_DEVICE void advance(int top) {
    if constexpr (Level < deepest) {
      if (needs<Level>(top, band)) filter<Level>(top);
    }
    if constexpr (Plan::source_boxes) {
      if ((top - tile_.y_begin) % (boxed_bands * band) == 0) fill_source_boxes(top);
    }
    const int y = top + block_.row;
    if (needs<Level>(y + band)) samplers_.template prefetch<Level>(y + band);
    if (needs<Level>(top + block_.first_row_of_warp(), Plan::row_spacing + 1)) run_row<Level>(y);
    request<Level>(y + Plan::depth * band);
    fetch_ends<Level>(y + band);
  }

  FUSECV_DEVICE void fill_source_boxes(int top) {
    const int left = larger(left_, 0);
    if (top > tile_.y_begin) device::sync_block();
    samplers_.request_boxes({left, top, smaller(left_ + Plan::width, frame_.size.width) - left,
                             smaller(boxed_bands * band, tile_.y_end - top)},
                            block_.arena);
    device::commit_copies();
    device::wait_for_copies<0>();
    device::sync_block();
  }

  template <int Level>
  FUSECV_DEVICE void filter(int top) {
    for_each_of<Kind::window, Level>([&](auto step) {
      using S = decltype(step);
      block_.template window<S>().locate_rows(block_.template op<S>(), top, frame_.size.height,
                                              block_.thread);
    });
    device::sync_block();
    for_each_of<Kind::window, Level>([&](auto step) {
      using S = decltype(step);
      constexpr int first = Level == 0 ? Plan::halo : Block::template Window<S>::reach;
      block_.template window<S>().template filter<first>(block_.template op<S>(), block_.warp,
                                                         block_.thread, needed_[Level].columns,
                                                         item<S::index>(cursors_).carry);
    });
    device::sync_block();
  }

  /// A warp's other row may be one that the tile does not need. It is computed, from undefined
  /// pixels, and dropped.
  template <int Level>
  FUSECV_DEVICE void run_row(int y) {
    if constexpr (Plan::template loads<Level>) {
      device::wait_for_copies<Plan::copy_groups - 1>();
      for_each_of<Kind::input, Level>([&](auto step) {
        using S = decltype(step);
        item<S::index>(cursors_).deliver_ends(slot_of<S>(y));
      });
      device::sync_warp();
    }
    repeat<Plan::runs, Plan::unrolled>([&](int index) {
      if (index > 0 && index * lanes * run >= needed_[Level].columns) return false;
      this->template run_steps<Level>(y, index);
      return true;
    });
    if constexpr (Level > 0) {
      for_each_of<Kind::window, Level - 1>([&](auto step) {
        using S = decltype(step);
        block_.template window<S>().extend(block_.template op<S>(), y,
                                           this->template needs<Level>(y),
                                           item<S::index>(cursors_).border);
      });
    }
    if constexpr (Plan::template loads<Level>) device::sync_warp();  // before the row is refilled
  }

  /// Takes this thread's run number `index` through a level, in registers.
  template <int Level>
  FUSECV_DEVICE void run_steps(int y, int index) {
    typename AtLevel<Level>::Values values;
    const int column = (index * lanes + block_.lane) * run;
    const Point at{left_ + column, y};
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::level == Level && !S::Node::is_sink) {
        if (!block_.template is_twin<S>()) {
          item<S::index>(values) =
              this->template compute<S>(values, at, index, column, typename S::Arguments{});
        } else {
          this->template copy_twin<S>(values);
        }
      } else if constexpr (S::level == Level && S::kind != Kind::outputs) {
        this->template sink<S>(values, {at, index, this->template needs<0>(y)},
                               typename S::Arguments{});
      } else if constexpr (S::kind == Kind::window && S::level == Level - 1) {
        if (!block_.template is_twin<S>() && this->template needs<Level>(y))
          block_.template window<S>().put(y, column, argument<S, 0>(values));
      }
    });
  }

  template <class S, class Values>
  FUSECV_DEVICE void copy_twin([[maybe_unused]] Values& values) const {
    for_each_alike<Root, S>([&](auto earlier) {
      constexpr int index = decltype(earlier)::index;
      if (index == S::first_alike || block_.parameters.twins[S::index] == index) {
        item<S::index>(values) = item<index>(values);
      }
    });
  }

  template <class S, int K, class Values>
  FUSECV_DEVICE static const auto& argument(const Values& values) {
    return item<S::template argument<K>>(values);
  }

  template <class S, class Values, int... Ks>
  FUSECV_DEVICE void sink(const Values& values, RunPlace place, Ints<Ks...> /*arguments*/) {
    sinks_.template accept<S>(place, argument<S, Ks>(values)...);
  }

  template <class S, class Values, int... Ks>
  FUSECV_DEVICE auto compute([[maybe_unused]] const Values& values, [[maybe_unused]] Point at,
                             [[maybe_unused]] int index, [[maybe_unused]] int column,
                             Ints<Ks...> /*arguments*/) {
    if constexpr (S::kind == Kind::sampler && S::Node::arity == 2) {
      return samplers_.template sample<S>(at, argument<S, 1>(values));
    } else if constexpr (S::kind == Kind::sampler) {
      return samplers_.template sample<S>(at);
    } else if constexpr (S::gathered) {
      return cameras_.template read<S>(at);
    } else if constexpr (S::kind == Kind::point) {
      return map<S, Values>(at, to_form<packed_step<S>>(argument<S, Ks>(values))...);
    } else if constexpr (S::kind == Kind::window) {
      return block_.template window<S>().get(block_.template op<S>(), block_.row, column);
    } else {
      return item<S::index>(cursors_).read(index, slot_of<S>(at.y));
    }
  }

  template <class S, class Values, class... Runs>
  FUSECV_DEVICE auto map(Point at, const Runs&... runs) const {
    ItemType<S::index, Values> result;
    FUSECV_UNROLL
    for (int i = 0; i < result.size; ++i) {
      result[i] = ops::evaluate(block_.template op<S>(), block_.template table<S>(),
                                nearest_pixel(frame_.size, at.x + i, at.y), runs[i]...);
    }
    return result;
  }

  const Block& block_;
  const Tile& tile_;
  const Frame<Root>& frame_;
  int left_;  ///< The image column of the strip's first column
  CameraReader<Root, typename Block::Tables, run> cameras_;
  RunSampler<Root, typename Block::Tables, Plan> samplers_;
  Array<Needed, deepest + 1> needed_;
  PerStep<Root, Cursor> cursors_;
  Sinks<Block> sinks_;
};

template <bool Held, class T>
FUSECV_DEVICE const T& held_if(const T& value) {
  if constexpr (Held) {
    return device::held_by_block(value);
  } else {
    return value;
  }
}

inline namespace FUSECV_MODE {

template <class Root, class Work>
FUSECV_KERNEL(threads, Plan<Root>::blocks_per_sm)
void fused_kernel(const FUSECV_GRID_CONSTANT Parameters<Root, Work> parameters) {
  constexpr bool in_shared = Plan<Root>::space == Space::shared;
  const Block<Plan<Root>, Work> block(parameters);
  if constexpr (in_shared) block.prepare();
  // Tiles are set up before waiting, unless that reads global memory.
  if (!in_shared || Program<Root>::passes > 1 || parameters.tiles == 0)
    device::wait_for_previous_kernel();
  if constexpr (!in_shared) block.prepare();

  // A block has one tile, unless arenas in global memory limit the blocks.
  for (int index = device::block_index(); index < parameters.tiles;
       index += device::block_count()) {
    Frame<Root> frame;
    const Tile tile = parameters.work.locate(index, parameters.tile_size, frame);
    // A list's tile cannot be worked out again from the parameters. Only a kernel that gathers,
    // with no window, has the registers to keep it.
    constexpr bool held = std::is_same_v<Work, ListWork<Root>> &&
                          (Program<Root>::levels > 1 || !Program<Root>::gathers);
    Strip<Block<Plan<Root>, Work>> strip(block, held_if<held>(tile), held_if<held>(frame));
    strip.set_up();
    device::wait_for_previous_kernel();
    if (parameters.admits_next) device::allow_next_kernel();
    strip.march();
    if constexpr (in_shared) break;
  }
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
