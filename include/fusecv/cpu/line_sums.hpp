// Sums over a line of samples. GCC adds short integers into wide sums quickly only as absolute
// differences or as dot products, so the terms are written as those, with a zero that it cannot
// fold away.
#pragma once

#include <cstdlib>
#include <fusecv/cpu/rows.hpp>
#include <numeric>

namespace fusecv::detail::cpu {

inline std::uint8_t hidden_zero() {
#if defined(__clang__)
  return 0;
#else
  const volatile std::uint8_t zero = 0;
  return zero;
#endif
}

/// The sum of `term(sample, zero)`, an integer within 2^16 either way.
template <class T, class Term>
std::int64_t sum_terms(const T* samples, int count, Term term) {
  std::int64_t total = 0;
  vectorized([=, &total] {
    constexpr int most_in_an_int = 1 << 15;
    const std::uint8_t zero = hidden_zero();
    for (int first = 0; first < count; first += most_in_an_int) {
      const T* part = samples + first;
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

/// The sum of `term(sample)`, in double. A compiler may not reorder that, so the lanes' sums are
/// written out.
template <class Term>
double sum_floats(const float* samples, int count, Term term) {
  constexpr int sums = 16;
  Array<double, sums> parts{};
  const int whole = count / sums * sums;
  vectorized([=, &parts] {
    Array<double, sums> local{};
    for (std::ptrdiff_t x = 0; x < whole; x += sums) {
      FUSECV_ALWAYS_UNROLL
      for (int i = 0; i < sums; ++i) local[i] += term(samples[x + i]);
    }
    parts = local;
  });
  double total = std::accumulate(parts.begin(), parts.end(), 0.0);
  for (int x = whole; x < count; ++x) total += term(samples[x]);
  return total;
}

/// Exact for integers.
template <class T>
auto sum_line(const T* samples, int count) {
  if constexpr (std::is_same_v<T, float>) {
    return sum_floats(samples, count, [](double sample) { return sample; });
  } else if constexpr (is_byte<T>) {
    return sum_terms(samples, count,
                     [](T byte, T zero) { return std::abs(byte - static_cast<T>(byte & zero)); });
  } else if constexpr (sizeof(T) <= 2) {
    return sum_terms(samples, count, [](T sample, std::uint8_t /*zero*/) { return sample; });
  } else {
    return std::accumulate(samples, samples + count, decltype(T{} + std::int64_t{}){});
  }
}

template <class T>
std::int64_t count_nonzero_line(const T* samples, int count) {
  const auto is_zero = [](T sample, std::uint8_t zero) -> int {
    if constexpr (is_byte<T>) {
      return std::abs(sample - larger(sample, static_cast<T>(zero + 1)));
    } else if constexpr (sizeof(T) == 2) {
      return static_cast<std::int16_t>(sample == 0 ? -1 : 0) * static_cast<std::int16_t>(zero - 1);
    } else {
      return choose(sample == 0, zero + 1, 0);
    }
  };
  return count - sum_terms(samples, count, is_zero);
}

/// Of bytes or floats.
template <class T>
auto sum_squares_line(const T* samples, int count) {
  if constexpr (is_byte<T>) {
    return sum_terms(samples, count, [](T byte, T zero) {
      const auto wide = static_cast<std::int16_t>(byte + zero * 256);
      return wide * wide;
    });
  } else {
    return sum_floats(samples, count, [](double sample) { return sample * sample; });
  }
}

}  // namespace fusecv::detail::cpu
