// One item of a call as both executors see it, and the pixel-by-pixel reading of gathered steps.
#pragma once

#include <fusecv/graph/program.hpp>
#include <fusecv/graph/sizes.hpp>

namespace fusecv::detail {

template <class S, class = void>
struct GridOf {
  using type = Nothing;
};

template <class S>
struct GridOf<S, std::enable_if_t<S::kind == ops::Kind::sampler>> {
  using type = typename S::Op::Grid;
};

template <class S>
using Grid = typename GridOf<S>::type;

template <class Root>
struct Frame {
  Size size;  ///< Of every step that has a level
  Array<Plane, Program<Root>::input_planes + Program<Root>::outputs> planes;
  // These matter only to gathered steps.
  Array<Extent, Program<Root>::gathers ? Program<Root>::inputs : 0> inputs;
  std::conditional_t<Program<Root>::gathers, PerStep<Root, Grid>, Nothing> grids;
};

/// The size of the image that sampler `S` reads.
template <class S, class Root>
FUSECV_INLINE Size source_size(const Root& tree, const Frame<Root>& frame) {
  return size_of(item<0>(node_at<S::index>(tree).arguments),
                 [&](int input) { return frame.inputs[input].size; });
}

/// Where the totals of a launch go: result r of item i is at `first[r] + i * stride`.
template <int Results>
struct TotalsAt {
  Array<std::uint8_t*, Results> first;
  std::size_t stride;

  template <class S>
  FUSECV_INLINE typename S::Op::Total& of(int item_index) const {
    return *reinterpret_cast<typename S::Op::Total*>(first[S::result] + item_index * stride);
  }
};

/// Connects a tree to the slots of a job. Its outputs take consecutive slots.
template <class Root>
struct Binding {
  Array<int, Program<Root>::inputs> input_slots;
  int first_output_slot;
  TotalsAt<Program<Root>::results> totals;
};

template <class Root, class AnyJob>
Frame<Root> frame_of(const Root& tree, const Binding<Root>& binding, const AnyJob& job,
                     int item_index) {
  Frame<Root> frame{};
  frame.size =
      size_of(tree, [&](int input) { return job.size(binding.input_slots[input], item_index); });
  for_each_step<Root>([&](auto step) {
    using S = decltype(step);
    if constexpr (S::kind == ops::Kind::input) {
      const auto picture = job.picture(binding.input_slots[S::Op::index], item_index);
      for (int i = 0; i < shape_of<typename S::Op::Format>.planes; ++i) {
        frame.planes[S::plane + i] = {picture.planes[i].data, picture.planes[i].pitch};
      }
      if constexpr (Program<Root>::gathers) frame.inputs[S::Op::index] = picture.extent;
    } else if constexpr (S::kind == ops::Kind::sampler) {
      item<S::index>(frame.grids) = S::op(tree).grid(source_size<S>(tree, frame));
    } else if constexpr (S::writes_image) {
      const auto region = job.picture(binding.first_output_slot + S::output, item_index).planes[0];
      frame.planes[S::plane] = {region.data, region.pitch};
    }
  });
  return frame;
}

/// Computes single pixels of inputs, point steps and samplers. `Tables` has `of<Step>()`.
template <class Root, class Tables>
class Gatherer {
 public:
  FUSECV_INLINE Gatherer(const Root& tree, const Frame<Root>& frame, Tables tables)
      : tree_(tree), frame_(frame), tables_(tables) {}

  /// `others` are a sampler's further arguments at `at`.
  template <class S, class... Others>
  FUSECV_INLINE typename S::Output gather(Point at, const Others&... others) const {
    using Op = typename S::Op;
    if constexpr (S::kind == ops::Kind::input) {
      return ops::Reader<typename Op::Format>::read(&frame_.planes[S::plane],
                                                    frame_.inputs[Op::index], at);
    } else {
      const auto source = [this](Point from) {
        using Source = typename S::template Argument<0>;
        return this->template pull<Source>(from, typename Source::Arguments{});
      };
      return S::op(tree_)(grid<S>(), at, source, others...);
    }
  }

  /// The same for any step, with every argument pulled too.
  template <class S, int... Ks>
  FUSECV_INLINE typename S::Output pull(Point at, Ints<Ks...> /*arguments*/) const {
    if constexpr (S::kind == ops::Kind::point) {
      return evaluate<S>(at, pull_argument<S, Ks>(at)...);
    } else if constexpr (S::Node::arity == 2) {
      return gather<S>(at, pull_argument<S, 1>(at));
    } else {
      return gather<S>(at);
    }
  }

 protected:
  template <class S>
  FUSECV_INLINE const Grid<S>& grid() const {
    return item<S::index>(frame_.grids);
  }

  template <class S, class... Pixels>
  FUSECV_INLINE auto evaluate(Point at, const Pixels&... pixels) const {
    return ops::evaluate(S::op(tree_), tables_.template of<S>(), at, pixels...);
  }

  template <class S, int K>
  FUSECV_INLINE auto pull_argument(Point at) const {
    using Source = typename S::template Argument<K>;
    return pull<Source>(at, typename Source::Arguments{});
  }

  const Root& tree_;
  const Frame<Root>& frame_;
  Tables tables_;
};

}  // namespace fusecv::detail
