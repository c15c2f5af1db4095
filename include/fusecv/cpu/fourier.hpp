// Fourier transforms in double, of several sequences side by side.
#pragma once

#include <cmath>
#include <fusecv/cpu/arena.hpp>
#include <fusecv/cpu/vectorized.hpp>

namespace fusecv::detail::cpu {

/// Unlike std::complex, it multiplies without a branch for infinities.
struct Complex {
  double real;
  double imaginary;

  Complex operator+(Complex z) const { return {real + z.real, imaginary + z.imaginary}; }
  Complex operator-(Complex z) const { return {real - z.real, imaginary - z.imaginary}; }
  Complex operator*(Complex z) const {
    return {real * z.real - imaginary * z.imaginary, real * z.imaginary + imaginary * z.real};
  }
  Complex conjugate() const { return {real, -imaginary}; }
  Complex times_i() const { return {-imaginary, real}; }
};

/// The same term of each of four sequences.
struct Terms {
  static constexpr int lanes = 4;
  using Part = Array<double, lanes>;

  Complex get(int lane) const { return {real[lane], imaginary[lane]}; }
  void set(int lane, Complex z) {
    real[lane] = z.real;
    imaginary[lane] = z.imaginary;
  }

  Part real;
  Part imaginary;
};

/// Replaces `Count` terms, `step` apart, with `results(lane)` in each lane. Nothing is stored until
/// all is read, so the lanes become vector instructions.
template <int Count, class Results>
FUSECV_IN_LOOP void replace(Terms* terms, std::ptrdiff_t step, Results results) {
  Array<Terms, Count> fresh;
  for (int lane = 0; lane < Terms::lanes; ++lane) {
    const Array<Complex, Count> z = results(lane);
    FUSECV_ALWAYS_UNROLL
    for (int i = 0; i < Count; ++i) fresh[i].set(lane, z[i]);
  }
  FUSECV_ALWAYS_UNROLL
  for (int i = 0; i < Count; ++i) {
    FUSECV_ALWAYS_UNROLL
    for (int lane = 0; lane < Terms::lanes; ++lane) terms[i * step].set(lane, fresh[i].get(lane));
  }
}

/// Transforms of one length, a power of two from 4. They work in place, and a spectrum's terms are
/// in an order that only `inverse` knows.
class Fourier {
 public:
  Fourier(int length, Arena& arena) : length_(length), roots_(arena.take<Complex>(length)) {}

  void prepare() const {
    const double step = -2 * std::acos(-1.0) / length_;
    for (int i = 0; i < length_; ++i) roots_[i] = {std::cos(step * i), std::sin(step * i)};
  }

  void forward(Terms* terms) const {
    int span = length_;
    for (; span >= 4; span /= 4) {
      for_each_four(terms, span, [](Four z, Four root) {
        const Complex even = z[0] + z[2], odd = z[1] + z[3];
        const Complex straight = z[0] - z[2], turned = (z[1] - z[3]).times_i();
        return Four{{even + odd, (straight - turned) * root[1], (even - odd) * root[2],
                     (straight + turned) * root[3]}};
      });
    }
    if (span == 2) add_and_subtract_pairs(terms);
  }

  /// Gives the sequences times their length.
  void inverse(Terms* terms) const {
    const bool has_pairs = (length_ & 0x55555555) == 0;
    if (has_pairs) add_and_subtract_pairs(terms);
    for (int span = has_pairs ? 8 : 4; span <= length_; span *= 4) {
      for_each_four(terms, span, [](Four z, Four root) {
        const Complex first = z[1] * root[1].conjugate(), second = z[2] * root[2].conjugate();
        const Complex third = z[3] * root[3].conjugate();
        const Complex even = z[0] + second, straight = z[0] - second;
        const Complex odd = first + third, turned = (first - third).times_i();
        return Four{{even + odd, straight + turned, even - odd, straight - turned}};
      });
    }
  }

 private:
  using Four = Array<Complex, 4>;

  /// In each `span` terms, replaces each four that are a quarter of it apart with
  /// `butterfly(those, powers)`, where `powers` are of the root of unity for the first's place.
  template <class Butterfly>
  void for_each_four(Terms* terms, int span, Butterfly butterfly) const {
    vectorized([=, length = length_, roots = roots_] {
      const std::ptrdiff_t quarter = span / 4;
      for (std::ptrdiff_t i = 0, k = 0; i < quarter; ++i, k += length / span) {
        const Four powers{{roots[0], roots[k], roots[2 * k], roots[3 * k]}};
        for (std::ptrdiff_t first = i; first < length; first += span) {
          Terms* at = terms + first;
          replace<4>(at, quarter, [&](int lane) {
            return butterfly(Four{{at[0].get(lane), at[quarter].get(lane),
                                   at[2 * quarter].get(lane), at[3 * quarter].get(lane)}},
                             powers);
          });
        }
      }
    });
  }

  void add_and_subtract_pairs(Terms* terms) const {
    vectorized([terms, length = length_] {
      for (int i = 0; i < length; i += 2) {
        replace<2>(terms + i, 1, [&](int lane) {
          const Complex a = terms[i].get(lane), b = terms[i + 1].get(lane);
          return Array<Complex, 2>{{a + b, a - b}};
        });
      }
    });
  }

  int length_;
  Complex* roots_;  ///< Of unity, clockwise
};

}  // namespace fusecv::detail::cpu
