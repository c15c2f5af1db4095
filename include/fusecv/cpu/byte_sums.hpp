// Sums over a line of bytes. GCC adds bytes into wide sums quickly only as absolute differences or
// as dot products, so the terms are written as those, with a zero that it cannot fold away.
#pragma once

#include <cstdlib>
#include <fusecv/cpu/rows.hpp>

namespace fusecv::detail::cpu {

inline std::uint8_t hidden_zero() {
#if defined(__clang__)
  return 0;
#else
  const volatile std::uint8_t zero = 0;
  return zero;
#endif
}

/// The sum of `term(byte, zero)`, which is under 2^16.
template <class Term>
std::uint64_t sum_terms(const std::uint8_t* bytes, int count, Term term) {
  std::uint64_t total = 0;
  vectorized([=, &total] {
    constexpr int most_in_an_int = 1 << 15;
    const std::uint8_t zero = hidden_zero();
    for (int first = 0; first < count; first += most_in_an_int) {
      const std::uint8_t* part = bytes + first;
      const int length = smaller(count - first, most_in_an_int);
      const std::ptrdiff_t whole = whole_blocks(length);
      int sum = 0;
      for (std::ptrdiff_t x = 0; x < whole; ++x) sum += term(part[x], zero);
      for (std::ptrdiff_t x = whole; x < length; ++x) sum += term(part[x], std::uint8_t{0});
      total += sum;
    }
  });
  return total;
}

inline int as_difference(std::uint8_t byte, std::uint8_t zero) {
  return std::abs(byte - static_cast<std::uint8_t>(byte & zero));
}

template <class Byte>
std::uint64_t sum_bytes(const Byte* bytes, int count) {
  return sum_terms(bytes, count, [](Byte byte, Byte zero) { return as_difference(byte, zero); });
}

template <class Byte>
std::uint64_t count_nonzero_bytes(const Byte* bytes, int count) {
  const auto is_zero = [](Byte byte, Byte zero) {
    return std::abs(byte - larger(byte, static_cast<Byte>(zero + 1)));
  };
  return count - sum_terms(bytes, count, is_zero);
}

template <class Byte>
std::uint64_t sum_squared_bytes(const Byte* bytes, int count) {
  return sum_terms(bytes, count, [](Byte byte, Byte zero) {
    const auto wide = static_cast<std::int16_t>(byte + zero * 256);
    return wide * wide;
  });
}

}  // namespace fusecv::detail::cpu
