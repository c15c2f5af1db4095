// A chain of point stages as a function of one pixel, for your own kernels and loops.
#pragma once

#include <fusecv/graph/expression.hpp>

namespace fusecv {
namespace detail {

/// Computes a table's entries as they are read, where no executor has stored them.
template <class Op>
struct UnstoredTable {
  const Op& op;

  FUSECV_INLINE auto operator[](int index) const { return op.entry(index); }
};

template <class Node, class Pixels>
FUSECV_INLINE typename Node::Output value_at(const Node& node, const Pixels& pixels);

template <class Node, class Pixels, int... Ks>
FUSECV_INLINE auto point_value(const Node& node, [[maybe_unused]] const Pixels& pixels,
                               Ints<Ks...> /*arguments*/) {
  static_assert(Node::kind == ops::Kind::point && !Node::Op::positional,
                "fusecv: a PixelFunction holds only point stages that need no position.");
  return ops::evaluate(node.op, UnstoredTable<typename Node::Op>{node.op}, {},
                       value_at(item<Ks>(node.arguments), pixels)...);
}

template <class Node, class Pixels>
FUSECV_INLINE typename Node::Output value_at(const Node& node, const Pixels& pixels) {
  if constexpr (Node::kind == ops::Kind::input) {
    return item<Node::Op::index>(pixels);
  } else {
    return point_value(node, pixels, FirstInts<Node::arity>{});
  }
}

}  // namespace detail

/// Pass it to a kernel by value, and call it with one pixel per input.
template <class E>
class PixelFunction {
 public:
  explicit PixelFunction(const E& expression) : expression_(expression) {}

  template <class... Pixels>
  FUSECV_INLINE typename E::Output operator()(const Pixels&... pixels) const {
    return detail::value_at(expression_, detail::Tuple<Pixels...>{{pixels}...});
  }

 private:
  E expression_;
};

}  // namespace fusecv
