// Where a tree splits into several kernels, with an intermediate image between them.
//
// A `Runner` has `int to_image(expression, slots)`, which computes an expression into a new slot
// of the job, and `void to_sinks(sinks, slots, first_output, first_result)`. The sinks that it gets
// hold no global stage, or are one sink with one at its top.
#pragma once

#include <fusecv/graph/program.hpp>
#include <fusecv/stages/statistics.hpp>

namespace fusecv::detail {

/// A sampler reads anywhere in its source, so a window below it has no bounded halo.
template <class Node>
constexpr bool samples_a_window() {
  if constexpr (Node::kind == ops::Kind::sampler) {
    return Node::template Argument<0>::has_window;
  } else {
    return false;
  }
}

template <class Node>
inline constexpr int split_count = 0;

template <class Op, class... Arguments>
inline constexpr int split_count<Expression<Op, Arguments...>> =
    ((samples_a_window<Expression<Op, Arguments...>>() || Op::kind == ops::Kind::global ? 1 : 0) +
     ... + split_count<Arguments>);

template <class Node, int... Ks>
constexpr int splits_in_arguments(Ints<Ks...> /*arguments*/) {
  return (0 + ... + split_count<typename Node::template Argument<Ks>>);
}

template <int FirstInput, class Node, class Runner, int... Ks>
auto split_arguments(const Node& node, Runner& runner, int* slots, Ints<Ks...> /*arguments*/);

/// Runs the windows below samplers and the global stages that make images, and returns the tree
/// that reads their results instead. Those become inputs numbered from `FirstInput`, whose slots
/// are written to `slots`.
template <int FirstInput, class Node, class Runner>
auto split_inside(const Node& node, Runner& runner, int* slots) {
  if constexpr (split_count<Node> == 0) {
    return node;
  } else if constexpr (Node::kind == ops::Kind::global) {
    constexpr int own = FirstInput + split_count<Node> - 1;
    slots[own] = runner.to_image(
        split_arguments<FirstInput>(node, runner, slots, FirstInts<Node::arity>{}), slots);
    return Expression<ops::Input<PixelOf<Node>, own>>{};
  } else {
    return split_arguments<FirstInput>(node, runner, slots, FirstInts<Node::arity>{});
  }
}

template <int FirstInput, class Node, class Runner, int... Ks>
auto split_arguments(const Node& node, Runner& runner, int* slots, Ints<Ks...> /*arguments*/) {
  const auto argument = [&](auto k) {
    constexpr int K = decltype(k)::value;
    constexpr int first = FirstInput + splits_in_arguments<Node>(FirstInts<K>{});
    const auto rest = split_inside<first>(item<K>(node.arguments), runner, slots);
    if constexpr (K == 0 && samples_a_window<Node>()) {
      constexpr int own = FirstInput + split_count<Node> - 1;
      slots[own] = runner.to_image(rest, slots);
      return Expression<ops::Input<PixelOf<decltype(rest)>, own>>{};
    } else {
      return rest;
    }
  };
  // Braces, to run the arguments in order.
  return Expression<typename Node::Op, decltype(argument(Int<Ks>{}))...>{
      node.op, {{argument(Int<Ks>{})}...}};
}

/// Whether a sink is one that the global stage before it can do itself: a store, or minMaxLoc.
template <class Sink>
inline constexpr bool joins_global =
    Sink::template Argument<0>::kind == ops::Kind::global &&
    (Sink::kind == ops::Kind::store ||
     (Sink::arity == 1 && std::is_same_v<typename Sink::Op, ops::Extremes<float>>));

/// Calls `body(sink, step)` for each sink of a tree.
template <class Root, class Body>
void for_each_sink(const Root& tree, Body body) {
  for_each(FirstInts<Root::arity>{}, [&](auto k) {
    using S = typename Step<Root, Root::node_count - 1>::template Argument<decltype(k)::value>;
    body(item<decltype(k)::value>(tree.arguments), S{});
  });
}

/// Hands `runner` the fewest kernels that compute the tree. With a global stage in it, each sink
/// runs by itself.
template <class Root, class Runner>
void run_in_fewest_kernels(const Root& tree, Runner& runner) {
  constexpr int inputs = Program<Root>::inputs;
  Array<int, inputs + split_count<Root>> slots{};
  for (int i = 0; i < inputs; ++i) slots[i] = i;
  if constexpr (!Root::has_global) {
    runner.to_sinks(split_inside<inputs>(tree, runner, slots.begin()), slots.begin(), 0, 0);
  } else {
    for_each_sink(tree, [&](const auto& sink, auto step) {
      using S = decltype(step);
      const auto finish = [&](const auto& rest) {
        runner.to_sinks(make_node(ops::Outputs{}, rest), slots.begin(), S::output, S::result);
      };
      if constexpr (joins_global<typename S::Node>) {
        finish(make_node(sink.op, split_arguments<inputs>(item<0>(sink.arguments), runner,
                                                          slots.begin(), FirstInts<2>{})));
      } else {
        finish(split_inside<inputs>(sink, runner, slots.begin()));
      }
    });
  }
}

template <class Node>
inline constexpr bool is_pixel_input = false;
template <class Format, int Index>
inline constexpr bool is_pixel_input<Expression<ops::Input<Format, Index>>> = is_pixel<Format>;

/// The slot that holds an expression's pixels.
template <class Node, class Runner>
int slot_of(const Node& node, [[maybe_unused]] Runner& runner, const int* slots) {
  if constexpr (is_pixel_input<Node>) {
    return slots[Node::Op::index];
  } else {
    return runner.to_image(node, slots);
  }
}

/// Runs what a sink's global stage reads, with `to_image` or `int to_bits(mask, slots)`, and then
/// calls `run(op, its_slots...)`.
template <class Sink, class Runner, class Run>
void feed_global(const Sink& sink, Runner& runner, const int* slots, Run run) {
  const auto& source = item<0>(sink.arguments);
  if constexpr (Sink::kind == ops::Kind::mask_sink) {
    run(sink.op, runner.to_bits(source, slots));
  } else {
    const int first = slot_of(item<0>(source.arguments), runner, slots);
    run(source.op, first, slot_of(item<1>(source.arguments), runner, slots));
  }
}

template <class Node, class Runner>
int run_to_slot(const Node& node, Runner& runner);

/// Runs each argument by itself, and returns the node applied to their results as inputs 0, 1, ...
template <class Node, class Runner, int... Ks>
auto isolate(const Node& node, [[maybe_unused]] Runner& runner, [[maybe_unused]] int* slots,
             Ints<Ks...> /*arguments*/) {
  [[maybe_unused]] const auto argument = [&](auto k) {
    constexpr int K = decltype(k)::value;
    using Source = typename Node::template Argument<K>;
    if constexpr (!Source::has_input) {
      return item<K>(node.arguments);
    } else if constexpr (Source::kind == ops::Kind::input) {
      slots[K] = Source::Op::index;
      return Expression<ops::Input<typename Source::Op::Format, K>>{};
    } else {
      slots[K] = run_to_slot(item<K>(node.arguments), runner);
      return Expression<ops::Input<PixelOf<Source>, K>>{};
    }
  };
  return Expression<typename Node::Op, decltype(argument(Int<Ks>{}))...>{
      node.op, {{argument(Int<Ks>{})}...}};
}

template <class Node, class Runner>
int run_to_slot(const Node& node, Runner& runner) {
  Array<int, Node::arity> slots{};
  const auto alone = isolate(node, runner, slots.begin(), FirstInts<Node::arity>{});
  return runner.to_image(alone, slots.begin());
}

/// Runs a tree one stage at a time. The last stage before a store writes the output itself.
template <class Root, class Runner>
void run_stage_by_stage(const Root& tree, Runner& runner) {
  for_each_sink(tree, [&](const auto& sink, auto step) {
    using S = decltype(step);
    using Source = typename S::Node::template Argument<0>;
    Array<int, larger(S::Node::arity, Source::arity)> slots{};
    if constexpr (S::kind == ops::Kind::store && Source::kind != ops::Kind::input) {
      const auto last =
          isolate(item<0>(sink.arguments), runner, slots.begin(), FirstInts<Source::arity>{});
      runner.to_sinks(make_node(ops::Outputs{}, make_node(sink.op, last)), slots.begin(), S::output,
                      S::result);
    } else {
      const auto alone = isolate(sink, runner, slots.begin(), FirstInts<S::Node::arity>{});
      runner.to_sinks(make_node(ops::Outputs{}, alone), slots.begin(), S::output, S::result);
    }
  });
}

}  // namespace fusecv::detail
