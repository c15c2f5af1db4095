// Finds the values that a tree uses twice. Equal types are not enough: two inRange stages of one
// frame have the same type. So steps of one type are compared by their parameters, at each call.
#pragma once

#include <cstring>
#include <fusecv/graph/program.hpp>

namespace fusecv::detail {

/// For each step, the first step with the same value: itself, unless it is a twin.
template <class Root>
using Twins = Array<std::int16_t, Root::node_count>;

/// Calls `body(earlier)` for each earlier step that `S` could be a twin of.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Root, class S, int Earlier = S::first_alike, class Body>
FUSECV_INLINE void for_each_alike([[maybe_unused]] Body&& body) {
  if constexpr (S::may_be_twin && Earlier < S::index) {
    if constexpr (Step<Root, Earlier>::first_alike == S::first_alike) body(Step<Root, Earlier>{});
    for_each_alike<Root, S, Earlier + 1>(body);
  }
}

template <class Op>
bool same_parameters(const Op& a, const Op& b) {
  if constexpr (Op::custom && Op::kind == ops::Kind::point) {
    if (std::is_empty_v<decltype(a.functor)>) return true;
  }
  // Padding in a user's functor can only make equal stages look different, which costs time alone.
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
  return std::is_empty_v<Op> || std::memcmp(&a, &b, sizeof(Op)) == 0;
}

template <class Node, int... Ks>
bool same_value(const Node& a, const Node& b, Ints<Ks...> /*arguments*/) {
  return same_parameters(a.op, b.op) &&
         (same_value(item<Ks>(a.arguments), item<Ks>(b.arguments),
                     FirstInts<Node::template Argument<Ks>::arity>{}) &&
          ...);
}

template <class Root>
Twins<Root> find_twins(const Root& tree) {
  Twins<Root> twins{};
  for_each_step<Root>([&](auto step) {
    using S = decltype(step);
    twins[S::index] = S::index;
    for_each_alike<Root, S>([&](auto earlier) {
      using E = decltype(earlier);
      if (twins[S::index] == S::index &&
          same_value(node_at<E::index>(tree), node_at<S::index>(tree), typename S::Arguments{})) {
        twins[S::index] = E::index;
      }
    });
  });
  return twins;
}

template <class S, class AnyTwins>
FUSECV_INLINE bool is_twin(const AnyTwins& twins) {
  return S::may_be_twin && twins[S::index] != S::index;
}

}  // namespace fusecv::detail
