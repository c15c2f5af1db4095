// One thread's share of an image: it marches down its rows, running each step on a whole row.
#pragma once

#include <fusecv/cpu/points_x86.hpp>
#include <fusecv/cpu/reductions.hpp>
#include <fusecv/cpu/row_plan.hpp>
#include <fusecv/cpu/sinks.hpp>
#include <fusecv/cpu/source_camera.hpp>
#include <fusecv/cpu/source_reposition.hpp>
#include <fusecv/cpu/source_resize.hpp>
#include <fusecv/cpu/source_warp.hpp>
#include <fusecv/graph/twins.hpp>
#include <fusecv/stages/bins.hpp>

namespace fusecv::detail::cpu {

template <class Root, class S, class = void>
struct StateOf {
  using type = Nothing;
};

template <class Root, class S>
struct StateOf<Root, S, std::enable_if_t<S::kind == ops::Kind::window>> {
  using type = Window<typename S::Op, order_of<Root, S>>;
};

template <class S>
inline constexpr bool has_source = (S::level != pulled) && S::gathered;

template <class Root, class S>
struct StateOf<Root, S, std::enable_if_t<has_source<S>>> {
  using type = Source<S>;
};

template <class S>
constexpr bool sums_columns() {
  if constexpr (S::kind == ops::Kind::projection) {
    return S::Op::summed == ops::Lines::columns;
  } else {
    return false;
  }
}

/// Making one only lays out `memory`, so a second over the same memory reads what the first left.
template <class Root>
class Strip {
 public:
  Strip(const Root& tree, const Twins<Root>& twins, const Frame<Root>& frame, std::uint8_t* memory)
      : tree_(tree), twins_(twins), frame_(frame) {
    Arena arena(memory);
    for_each_step<Root>([&](auto step) { this->template place<decltype(step)>(arena); });
    bytes_ = arena.used();
  }

  std::size_t bytes() const { return bytes_; }

  template <class S>
  typename S::Op::Total& total() const {
    return *static_cast<typename S::Op::Total*>(data_[S::index]);
  }

  template <class S>
  auto row() const {
    if constexpr (is_constant<S>) {
      return Uniform<typename S::Output>{S::op(tree_)()};
    } else {
      using AnyRow = std::conditional_t<S::Node::is_sink, Row<typename S::Output>, RowOf<Root, S>>;
      return AnyRow{static_cast<typename AnyRow::Sample*>(data_[owner<S>()]),
                    round_up(frame_.size.width, block)};
    }
  }

  /// The memory must be zero, and each reduction's total set to where it starts.
  void run(int first_row, int end_row) {
    for_each_step<Root>([&](auto step) { this->template prepare<decltype(step)>(); });
    reads_in_place_ = frame_.size.width >= block && !overwrites_an_input();
    constexpr int deepest = Program<Root>::levels - 1;
    for (int y = first_row - 2 * Program<Root>::template lead<deepest>; y < end_row; ++y) {
      for_each(FirstInts<deepest + 1>{}, [&](auto i) {
        constexpr int level = deepest - decltype(i)::value;
        constexpr int lead = Program<Root>::template lead<level>;
        if (y + lead >= larger(first_row - lead, 0) && y + lead < frame_.size.height) {
          this->template run_level<level>(y + lead);
        }
      });
    }
  }

 private:
  template <class S>
  using State = typename StateOf<Root, S>::type;

  Context<Root> context() const { return {tree_, frame_, {tables_.begin()}}; }

  /// The step whose row this one shares.
  template <class S>
  int owner() const {
    return S::may_be_twin ? twins_[S::index] : S::index;
  }

  /// Staging has already separated the images that overlap without coinciding.
  bool overwrites_an_input() const {
    constexpr int inputs = Program<Root>::input_planes;
    for (int i = 0; i < inputs * Program<Root>::outputs; ++i) {
      if (frame_.planes[i % inputs].data == frame_.planes[inputs + i / inputs].data) return true;
    }
    return false;
  }

  template <class S>
  void place(Arena& arena) {
    using Op = typename S::Op;
    if (is_twin<S>(twins_) || is_constant<S>) return;
    tables_[S::index] = arena.take<typename Op::Entry>(Op::table_size);
    if constexpr (S::gives_result) {
      data_[S::index] = arena.take<typename Op::Total>(1);
    } else if constexpr (sums_columns<S>() || (!S::Node::is_sink && S::level != pulled)) {
      data_[S::index] = arena.take_row<typename S::Output>(frame_.size.width).samples;
    }
    if constexpr (S::kind == ops::Kind::window) {
      constexpr int lead =
          Program<Root>::template lead<S::level + 1> - Program<Root>::template lead<S::level>;
      item<S::index>(states_).place(arena, frame_.size, lead);
    } else if constexpr (has_source<S>) {
      item<S::index>(states_).place(context(), arena);
    }
  }

  template <class S>
  void prepare() {
    if (is_twin<S>(twins_)) return;
    if constexpr (S::Op::table_size > 0) {
      for (int i = 0; i < S::Op::table_size; ++i)
        context().tables.template of<S>()[i] = S::op(tree_).entry(i);
    }
    if constexpr (S::kind == ops::Kind::window) item<S::index>(states_).prepare(S::op(tree_));
    if constexpr (has_source<S>) item<S::index>(states_).prepare(context());
  }

  template <int Level>
  void run_level(int y) {
    // Every load comes before any store, since an output may be another expression's input.
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::level == Level && S::kind == ops::Kind::input) {
        this->template run_step<S>(y, Ints<>{});
      } else if constexpr (S::level == Level && stores_pixels<S>()) {
        this->template aim_at_output<S>(y);
      }
    });
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if (is_twin<S>(twins_)) return;
      if constexpr (S::level == Level && S::kind != ops::Kind::input &&
                    S::kind != ops::Kind::outputs && !is_constant<S>) {
        this->template run_step<S>(y, typename S::Arguments{});
      } else if constexpr (S::kind == ops::Kind::window && S::level == Level - 1) {
        item<S::index>(states_).push(S::op(tree_), y, this->template argument<S, 0>());
      }
    });
  }

  /// Lets the step before a store write to the image itself.
  template <class S>
  void aim_at_output([[maybe_unused]] int y) {
    using Source = typename S::template Argument<0>;
    if constexpr (fits_image<Root, Source> && Source::kind != ops::Kind::input) {
      if (frame_.size.width >= block) data_[owner<Source>()] = image_row<S>(y);
    }
  }

  template <class S, int K>
  auto argument() const {
    return row<typename S::template Argument<K>>();
  }

  template <class S, int... Ks>
  void run_step(int y, Ints<Ks...> /*arguments*/) {
    using ops::Kind;
    [[maybe_unused]] const auto& op = S::op(tree_);
    [[maybe_unused]] const auto* table = context().tables.template of<S>();
    [[maybe_unused]] const int width = frame_.size.width;
    if constexpr (S::gathered && S::Node::arity == 2) {
      copy_row(item<S::index>(states_).fetch(context(), {y, 0, width}, argument<S, 1>()), width,
               row<S>());
    } else if constexpr (S::gathered) {
      copy_row(item<S::index>(states_).fetch(context(), {y, 0, width}), width, row<S>());
    } else if constexpr (S::kind == Kind::input) {
      if (fits_image<Root, S> && reads_in_place_) {
        data_[S::index] = image_row<S>(y);
      } else {
        copy_row(row_at(image_row<S>(y)), width, row<S>());
      }
    } else if constexpr (S::kind == Kind::point) {
      map_row(op, table, {0, y}, width, row<S>(), argument<S, Ks>()...);
    } else if constexpr (S::kind == Kind::window) {
      item<S::index>(states_).filter(op, y, row<S>());
    } else if constexpr (std::is_same_v<typename S::Op, ops::StoreBits>) {
      pack_row(argument<S, 0>(), width, image_row<S>(y));
    } else if constexpr (stores_pixels<S>()) {
      const auto out = row_at(image_row<S>(y));
      if (argument<S, 0>().samples != out.samples) copy_row(argument<S, 0>(), width, out);
    } else if constexpr (S::kind == Kind::store) {
      for (int p = 0; p < S::Op::planes; ++p) {
        copy_row(Row<typename S::Output>{argument<S, 0>().plane(p), 0}, width,
                 row_at(image_row<S>(p * frame_.size.height + y)));
      }
    } else if constexpr (S::kind == Kind::reduction) {
      reduce_row(op, total<S>(), y, width, argument<S, Ks>()...);
    } else if constexpr (S::kind == Kind::histogram) {
      count_row(op, table, total<S>(), width, argument<S, Ks>()...);
    } else if constexpr (sums_columns<S>()) {
      add_to_columns(row<S>(), width, argument<S, 0>());
    } else {
      *image_row<S>(y) = sum_row<typename S::Output>(width, argument<S, 0>());
    }
  }

  template <class S>
  typename S::Output* image_row(int y) const {
    return frame_.planes[S::plane].template row<typename S::Output>(y);
  }

  const Root& tree_;
  const Twins<Root>& twins_;
  const Frame<Root> frame_;
  Array<void*, Root::node_count> data_{};  ///< A step's row, or a sink's total
  Array<void*, Root::node_count> tables_{};
  PerStep<Root, State> states_{};
  bool reads_in_place_ = false;
  std::size_t bytes_ = 0;
};

}  // namespace fusecv::detail::cpu
