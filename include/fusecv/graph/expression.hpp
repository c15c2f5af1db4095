// Expressions: trees of ops, built with `|`. Types fix the structure; parameters are values.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv {
namespace detail {

template <ops::Kind Kind, class Op, class... Pixels>
struct OutputOf {
  using type = typename Op::Output;
};

template <class Op, class... Pixels>
struct OutputOf<ops::Kind::point, Op, Pixels...> {
  using type = decltype(ops::evaluate(std::declval<const Op&>(),
                                      std::declval<const typename Op::Entry*>(), {}, Pixels{}...));
};

template <class Op, class... Pixels>
struct OutputOf<ops::Kind::reduction, Op, Pixels...> {
  using type = Nothing;
};

template <class Op, class... Pixels>
struct OutputOf<ops::Kind::histogram, Op, Pixels...> {
  using type = Nothing;
};

template <class Op, class... Pixels>
struct OutputOf<ops::Kind::outputs, Op, Pixels...> {
  using type = Nothing;
};

}  // namespace detail

/// An op applied to other expressions.
template <class Operation, class... Arguments>
struct Expression {
  using Op = Operation;
  using Output = typename detail::OutputOf<Op::kind, Op, typename Arguments::Output...>::type;

  static constexpr ops::Kind kind = Op::kind;
  static constexpr int arity = sizeof...(Arguments);
  static constexpr int node_count = (1 + ... + Arguments::node_count);
  static constexpr bool is_sink = kind >= ops::Kind::store;
  static constexpr bool has_input = ((kind == ops::Kind::input) || ... || Arguments::has_input);
  static constexpr bool is_global = kind == ops::Kind::global || kind == ops::Kind::mask_sink;
  static constexpr bool has_global = (is_global || ... || Arguments::has_global);
  /// Those below a global stage do not count, since they run in an earlier kernel.
  static constexpr bool has_window =
      !is_global && ((kind == ops::Kind::window) || ... || Arguments::has_window);
  /// With no parameters anywhere in it, two expressions of this type are the same value.
  static constexpr bool is_pure_type =
      ((!is_sink && !Op::custom && std::is_empty_v<Op>) && ... && Arguments::is_pure_type);

  template <int Index>
  using Argument = detail::ItemType<Index, detail::Tuple<Arguments...>>;

  Op op;
  detail::Tuple<Arguments...> arguments;
};

template <class T>
inline constexpr bool is_expression = false;
template <class Op, class... Arguments>
inline constexpr bool is_expression<Expression<Op, Arguments...>> = true;

/// A step that waits for its input: a function from an expression to an expression.
template <class Function>
struct Stage {
  Function bind;
};

template <class T>
inline constexpr bool is_stage = false;
template <class Function>
inline constexpr bool is_stage<Stage<Function>> = true;

/// Makes a stage of a generic lambda, such as `[](auto x) { return absdiff(x, x | blur<9>()); }`.
template <class Function>
Stage<Function> stage(Function bind) {
  return {bind};
}

namespace detail {

template <class E>
using PixelOf = typename E::Output;

template <class E>
using SampleOf = typename PixelOf<E>::Sample;

template <class... Operands>
constexpr void require_images() {
  static_assert((is_expression<Operands> && ...),
                "fusecv: this function takes expressions, such as fc::input<fc::Gray8>().");
  static_assert((!Operands::is_sink && ...),
                "fusecv: a reduction or a store ends a chain; nothing can follow it.");
}

template <class First, class... Rest>
constexpr void require_same_pixels() {
  require_images<First, Rest...>();
  static_assert((std::is_same_v<PixelOf<First>, PixelOf<Rest>> && ...),
                "fusecv: both operands must have the same pixel type; use cvtColor or convertTo.");
}

template <class E>
constexpr void require_mask() {
  require_images<E>();
  static_assert(std::is_same_v<PixelOf<E>, Gray8>, "fusecv: a mask must be Gray8.");
}

template <class Op, class... Arguments>
Expression<Op, Arguments...> make_node(const Op& op, const Arguments&... arguments) {
  return {op, {{arguments}...}};
}

/// The stage that applies one op, whatever the pixel type.
template <class Op>
auto stage_of(const Op& op) {
  return stage([op](const auto& source) { return make_node(op, source); });
}

}  // namespace detail

/// The image passed as argument number `Index` of the pipeline's call.
template <class Format, int Index = 0>
Expression<ops::Input<Format, Index>> input() {
  static_assert(Index >= 0, "fusecv: inputs are numbered from 0.");
  if constexpr (is_pixel<Format>) {
    static_assert(detail::is_stage_sample<typename Format::Sample>,
                  "fusecv: an input's samples are uint8_t, uint16_t, int16_t or float.");
  }
  return {};
}

template <class Op, class... Arguments, class Next>
auto operator|(const Expression<Op, Arguments...>& source, const Next& next) {
  static_assert(!is_expression<Next>,
                "fusecv: | pipes into a stage; to combine two images use fc::bitwise_or(a, b).");
  static_assert(is_expression<Next> || is_stage<Next>,
                "fusecv: | pipes into a stage; wrap your own functor in fc::transform(functor).");
  detail::require_images<Expression<Op, Arguments...>>();
  if constexpr (is_stage<Next>) {
    return next.bind(source);
  } else {
    return source;
  }
}

template <class First, class Second>
auto operator|(const Stage<First>& first, const Stage<Second>& second) {
  return stage([first, second](const auto& source) { return source | first | second; });
}

}  // namespace fusecv
