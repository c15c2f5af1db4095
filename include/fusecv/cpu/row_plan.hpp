// Decides at compile time how each step's row is laid out, and whether it can be an image's own.
#pragma once

#include <fusecv/cpu/points_x86.hpp>
#include <fusecv/cpu/reductions.hpp>
#include <fusecv/cpu/window.hpp>
#include <fusecv/graph/program.hpp>

namespace fusecv::detail::cpu {

template <class S>
inline constexpr bool is_constant =
    S::kind == ops::Kind::point && !S::Node::has_input && S::Node::arity == 0 && !S::Op::custom;

/// Whether the step writes its argument's pixels to an image as they are.
template <class S>
constexpr bool stores_pixels() {
  if constexpr (S::kind == ops::Kind::store) {
    return std::is_same_v<typename S::Op, ops::Store<typename S::Output>>;
  } else {
    return false;
  }
}

/// Steps of one type and level may share a row at run time, so they share a plan.
struct RowFacts {
  /// Splitting channels costs more than most stages. They stay together on the way back from a
  /// store or a sum of words, as far as the steps treat them alike.
  bool interleaved;
  /// Some loop runs on to the end of the last block, so the row must be scratch.
  bool padded;
};

template <class Op>
inline constexpr bool is_merge = false;
template <Color Space>
inline constexpr bool is_merge<ops::Merge<Space>> = true;

template <class S, int... Ks>
constexpr bool keeps_channels_together(Ints<Ks...> /*arguments*/) {
  if constexpr (shuffles_bytes<typename S::Op>) {
    using Input = typename S::template Argument<0>;
    return Input::kind == ops::Kind::input && !Input::gathered;
  } else if constexpr (is_merge<typename S::Op>) {
    return true;
  } else if constexpr (S::kind == ops::Kind::point) {
    using Bytes = typename S::Output::template With<std::uint8_t>;
    return (std::is_same_v<typename S::template Argument<Ks>::Output::template With<std::uint8_t>,
                           Bytes> &&
            ...) &&
           !S::Op::custom && S::Op::table_size == 0;
  } else if constexpr (S::kind == ops::Kind::window) {
    return S::Op::form != ops::Form::whole_pixel;
  } else {
    return false;
  }
}

/// What a step asks of its own row and of its arguments'.
template <class S, class Facts, int... Ks>
constexpr void add_needs(Facts& facts, Ints<Ks...> /*arguments*/) {
  RowFacts& own = facts[S::first_alike];
  if constexpr (S::kind == ops::Kind::window)
    own.padded = pads_output<typename S::Op> || own.padded;
  if constexpr (S::kind != ops::Kind::input && !S::gathered) {
    own.interleaved = own.interleaved && keeps_channels_together<S>(Ints<Ks...>{});
  }
  const bool together = stores_pixels<S>() || (sums_words<typename S::Op> && S::Node::arity == 1) ||
                        (own.interleaved && !S::gathered);
  const bool overruns =
      S::kind == ops::Kind::projection || (S::kind == ops::Kind::store && !stores_pixels<S>());
  const int arguments[] = {S::template Argument<Ks>::first_alike..., 0};
  for (int k = 0; k < S::Node::arity; ++k) {
    RowFacts& argument = facts[arguments[k]];
    argument.interleaved = argument.interleaved && together;
    argument.padded = argument.padded || overruns;
  }
}

/// Goes from the sinks to the inputs.
template <class Root, int... Indices>
constexpr auto plan_rows(Ints<Indices...> /*steps*/) {
  Array<RowFacts, Root::node_count> facts{};
  for (RowFacts& row : facts) row.interleaved = true;
  constexpr int last = Root::node_count - 1;
  (add_needs<Step<Root, last - Indices>>(facts, typename Step<Root, last - Indices>::Arguments{}),
   ...);
  return facts;
}

template <class Root>
inline constexpr auto row_plan = plan_rows<Root>(FirstInts<Root::node_count>{});

template <class Root, class S>
inline constexpr Channels order_of =
    S::Output::channels > 1 && row_plan<Root>[S::first_alike].interleaved ? Channels::interleaved
                                                                          : Channels::planar;

template <class Root, class S>
using RowOf = Row<typename S::Output, order_of<Root, S>>;

template <class Root, class S>
inline constexpr bool fits_image =
    RowOf<Root, S>::lines == 1 && !row_plan<Root>[S::first_alike].padded;

}  // namespace fusecv::detail::cpu
