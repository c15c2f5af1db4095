// Exact algebraic rewrites of a tree, applied before it is fused.
#pragma once

#include <fusecv/graph/expression.hpp>
#include <fusecv/stages/hsv_range.hpp>

namespace fusecv::detail {

template <class Node>
const Node& simplify_root(const Node& node) {
  return node;
}

template <class Source>
auto simplify_root(const Expression<ops::InRange<Hsv8>, Expression<ops::ToHsv8, Source>>& node) {
  return make_node(ops::InHsvRange(node.op), item<0>(item<0>(node.arguments).arguments));
}

template <class Sink, class Source, std::enable_if_t<Sink::tests_zero, int> = 0>
auto simplify_root(const Expression<Sink, Expression<ops::Threshold<std::uint8_t>, Source>>& node) {
  const auto& threshold = item<0>(node.arguments);
  return make_node(node.op,
                   make_node(ops::SurvivesThreshold(threshold.op), item<0>(threshold.arguments)));
}

template <class Node>
auto simplify(const Node& node);

template <class Node, int... Ks>
auto simplify_from_leaves(const Node& node, Ints<Ks...> /*arguments*/) {
  return simplify_root(make_node(node.op, simplify(item<Ks>(node.arguments))...));
}

template <class Node>
auto simplify(const Node& node) {
  return simplify_from_leaves(node, FirstInts<Node::arity>{});
}

}  // namespace fusecv::detail
