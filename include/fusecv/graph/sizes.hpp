// The size of an expression's image, given the sizes of the inputs.
#pragma once

#include <fusecv/graph/expression.hpp>

namespace fusecv::detail {

/// The first argument that has a size: constants have none.
template <class Node, int K = 0>
inline constexpr int sized_argument = [] {
  if constexpr (Node::template Argument<K>::has_input) {
    return K;
  } else {
    return sized_argument<Node, K + 1>;
  }
}();

/// `input_size(k)` is the size of input k. A sink's size is that of the image it takes.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Node, class InputSize>
FUSECV_INLINE Size size_of(const Node& node, const InputSize& input_size) {
  if constexpr (Node::kind == ops::Kind::input) {
    return input_size(Node::Op::index);
  } else if constexpr (Node::kind == ops::Kind::global) {
    return node.op.output_size(size_of(item<0>(node.arguments), input_size),
                               size_of(item<1>(node.arguments), input_size));
  } else if constexpr (Node::kind != ops::Kind::sampler) {
    return size_of(item<sized_argument<Node>>(node.arguments), input_size);
  } else if constexpr (Node::arity == 1) {
    return node.op.output_size(size_of(item<0>(node.arguments), input_size));
  } else {
    return size_of(item<1>(node.arguments), input_size);  // the size of its map
  }
}

template <class Node, class InputSize>
void check_sizes(const Node& node, const InputSize& input_size);

template <int K, class Node, class InputSize>
void check_argument_size([[maybe_unused]] const Node& node,
                         [[maybe_unused]] const InputSize& input_size) {
  if constexpr (Node::template Argument<K>::has_input) {
    const auto& argument = item<K>(node.arguments);
    check_sizes(argument, input_size);
    const Size size = size_of(argument, input_size);
    if constexpr ((Node::kind == ops::Kind::sampler && K == 0) ||
                  Node::kind == ops::Kind::mask_sink) {
      node.op.check(size);
    } else if constexpr (Node::kind == ops::Kind::global) {
      if (K == 1) node.op.check(size_of(item<0>(node.arguments), input_size), size);
    } else {
      const Size wanted = size_of(node, input_size);
      require(size == wanted, Node::Op::name, ": the images must have one size, but are ", wanted,
              " and ", size);
    }
  }
}

/// Throws unless the images that meet in each stage have one size.
template <class Node, class InputSize>
void check_sizes(const Node& node, const InputSize& input_size) {
  for_each(FirstInts<Node::arity>{},
           [&](auto k) { check_argument_size<decltype(k)::value>(node, input_size); });
}

}  // namespace fusecv::detail
