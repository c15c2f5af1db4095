// An array, a tuple and a compile-time loop that device code can use without nvcc flags.
#pragma once

#include <fusecv/core/config.hpp>
#include <type_traits>
#include <utility>

namespace fusecv {

template <class T, int Size>
struct Array {
  using value_type = T;
  static constexpr int size = Size;

  T items[Size > 0 ? Size : 1];

  FUSECV_INLINE constexpr T& operator[](int index) { return items[index]; }
  FUSECV_INLINE constexpr const T& operator[](int index) const { return items[index]; }
  FUSECV_INLINE constexpr T* begin() { return items; }
  FUSECV_INLINE constexpr T* end() { return items + Size; }
  FUSECV_INLINE constexpr const T* begin() const { return items; }
  FUSECV_INLINE constexpr const T* end() const { return items + Size; }
};

namespace detail {

template <int Value>
using Int = std::integral_constant<int, Value>;

template <int... Values>
using Ints = std::integer_sequence<int, Values...>;

template <int Count>
using FirstInts = std::make_integer_sequence<int, Count>;

template <class...>
inline constexpr bool always_false = false;

struct Nothing {};

template <int Index, class T>
struct TupleItem {
  using type = T;
  T value;
};

template <class Indices, class... Ts>
struct TupleOf;

template <int... Indices, class... Ts>
struct TupleOf<Ints<Indices...>, Ts...> : TupleItem<Indices, Ts>... {};

/// An aggregate: write `Tuple<A, B>{{a}, {b}}`.
template <class... Ts>
using Tuple = TupleOf<FirstInts<sizeof...(Ts)>, Ts...>;

template <int Index, class T>
FUSECV_INLINE constexpr T& item(TupleItem<Index, T>& tuple) {
  return tuple.value;
}

template <int Index, class T>
FUSECV_INLINE constexpr const T& item(const TupleItem<Index, T>& tuple) {
  return tuple.value;
}

template <int Index, class T>
FUSECV_HOST_DEVICE TupleItem<Index, T> select_item(const TupleItem<Index, T>*);

template <int Index, class AnyTuple>
using ItemType = typename decltype(select_item<Index>(static_cast<AnyTuple*>(nullptr)))::type;

/// Calls `body(Int<i>{})` for each i of the list, in order.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <int... Indices, class Body>
FUSECV_INLINE void for_each(Ints<Indices...> /*indices*/, [[maybe_unused]] Body&& body) {
  (body(Int<Indices>{}), ...);
}

template <class T>
FUSECV_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
FUSECV_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
FUSECV_INLINE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
FUSECV_INLINE constexpr T round_up(T value, T step) {
  return divide_up(value, step) * step;
}

}  // namespace detail
}  // namespace fusecv
