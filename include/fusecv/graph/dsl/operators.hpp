// Comparison and bitwise operators on expressions. There is no | here: it pipes into a stage.
#pragma once

#include <fusecv/graph/dsl/points.hpp>

namespace fusecv {
namespace detail {

template <class A, class B>
using IfEitherIsExpression = std::enable_if_t<is_expression<A> || is_expression<B>, int>;

}  // namespace detail

template <class A, class B, detail::IfEitherIsExpression<A, B> = 0>
auto operator==(const A& a, const B& b) {
  return compare(a, b, CMP_EQ);
}

template <class A, class B, detail::IfEitherIsExpression<A, B> = 0>
auto operator!=(const A& a, const B& b) {
  return compare(a, b, CMP_NE);
}

template <class A, class B, detail::IfEitherIsExpression<A, B> = 0>
auto operator<(const A& a, const B& b) {
  return compare(a, b, CMP_LT);
}

template <class A, class B, detail::IfEitherIsExpression<A, B> = 0>
auto operator<=(const A& a, const B& b) {
  return compare(a, b, CMP_LE);
}

template <class A, class B, detail::IfEitherIsExpression<A, B> = 0>
auto operator>(const A& a, const B& b) {
  return compare(a, b, CMP_GT);
}

template <class A, class B, detail::IfEitherIsExpression<A, B> = 0>
auto operator>=(const A& a, const B& b) {
  return compare(a, b, CMP_GE);
}

template <class A, class B, detail::IfEitherIsExpression<A, B> = 0>
auto operator&(const A& a, const B& b) {
  return bitwise_and(a, b);
}

template <class A, class B, detail::IfEitherIsExpression<A, B> = 0>
auto operator^(const A& a, const B& b) {
  return bitwise_xor(a, b);
}

template <class A, detail::IfExpressions<A> = 0>
auto operator~(const A& a) {
  return bitwise_not(a);
}

}  // namespace fusecv
