// The point stages that compilers vectorise badly for x86-64: they find no single shuffle for
// moving channels, keep square roots scalar for the sake of errno, and look up tables lane by lane.
#pragma once

#include <fusecv/cpu/points.hpp>
#include <fusecv/stages/hsv_range.hpp>

#if defined(__x86_64__)
#include <tmmintrin.h>
#endif

namespace fusecv::detail::cpu {

/// Whether the op runs fastest on interleaved rows, although it moves channels.
template <class Op>
inline constexpr bool shuffles_bytes = false;

#if defined(__x86_64__)

template <int Count, Color Space>
inline constexpr bool shuffles_bytes<ops::Reorder<Pixel<std::uint8_t, Count, Space>>> = true;

/// The same move of bytes within each of a row's 16-byte windows.
struct ByteShuffle {
  static constexpr int window = 16;

  int in_step, out_step;
  Array<std::uint8_t, window> sources;  ///< A source of 255 gives 255

  __attribute__((target("avx2"))) void run(const std::uint8_t* in, int windows,
                                           std::uint8_t* out) const {
    const __m128i from = _mm_loadu_si128(reinterpret_cast<const __m128i*>(sources.begin()));
    const __m128i filled = _mm_cmpeq_epi8(from, _mm_set1_epi8(-1));
    const ByteShuffle self = *this;
    for (; windows > 0; --windows, in += self.in_step, out += self.out_step) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(in));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(out),
                       _mm_or_si128(_mm_shuffle_epi8(bytes, from), filled));
    }
  }
};

/// The op itself gives the shuffle, from pixels whose samples are their own positions.
template <int Count, Color Space, class In, std::enable_if_t<In::lines == 1, int> = 0>
void map_row(const ops::Reorder<Pixel<std::uint8_t, Count, Space>>& op, const int* /*table*/,
             Point /*first*/, int width,
             Row<Pixel<std::uint8_t, Count, Space>, Channels::interleaved> out, In in) {
  using From = typename In::value_type;
  constexpr int pixels = ByteShuffle::window / larger(Count, From::channels);
  constexpr int reach = divide_up(+ByteShuffle::window, smaller(Count, From::channels));
  static constexpr auto positions = [] {
    Array<From, pixels> all{};
    for (int i = 0; i < pixels * From::channels; ++i)
      all[i / From::channels][i % From::channels] = static_cast<std::uint8_t>(i);
    return all;
  }();
  ByteShuffle shuffle{pixels * From::channels, pixels * Count, {}};
  FUSECV_ALWAYS_UNROLL
  for (int i = 0; i < pixels * Count; ++i) shuffle.sources[i] = op(positions[i / Count])[i % Count];

  const int windows = has_avx2() && width >= reach ? (width - reach) / pixels + 1 : 0;
  if (windows > 0) shuffle.run(in.samples, windows, out.samples);
  const auto rest = in.from(windows * pixels);
  fill_one_by_one(out.from(windows * pixels), width - windows * pixels,
                  [op, rest](std::ptrdiff_t x) { return op(rest[x]); });
}

/// Returns how many it has taken: all but a few at the end.
__attribute__((target("avx2"))) inline int take_square_roots(float* values, int count) {
  using Eight = float __attribute__((vector_size(32)));
  int done = 0;
  for (; done + 8 <= count; done += 8) {
    Eight eight;
    std::memcpy(&eight, values + done, sizeof(eight));
    asm("vsqrtps %0, %0" : "+x"(eight));
    std::memcpy(values + done, &eight, sizeof(eight));
  }
  return done;
}

template <class Out, class First, class Second>
void map_row(const ops::Magnitude& /*op*/, const int* /*table*/, Point /*first*/, int width,
             Out out, First first, Second second) {
  fill_row(out, width,
           [=](std::ptrdiff_t x) { return ops::Magnitude::squared(first[x], second[x]); });
  const int count = width * Out::step;
  for (int line = 0; line < Out::lines; ++line) {
    float* values = out.plane(line);
    for (int i = has_avx2() ? take_square_roots(values, count) : 0; i < count; ++i)
      values[i] = sqrtf(values[i]);
  }
}

/// Divides for the scales. A quotient by d is at least 1 / 2d from a tie, and a float errs by an
/// eighth of that.
template <class P>
FUSECV_INLINE Hsv8 to_hsv_by_division(const P& pixel) {
  const auto scale = [](int unit) {
    return [unit](std::int16_t divisor) {
      return round_small(static_cast<float>(unit) /
                         static_cast<float>(larger<std::int16_t>(divisor, 1)));
    };
  };
  return ops::ToHsv8::convert<std::int16_t>(pixel, scale(ops::ToHsv8::saturation_unit),
                                            scale(ops::ToHsv8::hue_unit));
}

template <class Out, class In>
void map_row(const ops::ToHsv8& /*op*/, const int* /*table*/, Point /*first*/, int width, Out out,
             In in) {
  fill_row(out, width, [in](std::ptrdiff_t x) { return to_hsv_by_division(in[x]); });
}

template <class Out, class In>
void map_row(const ops::InHsvRange& op, const Word* /*table*/, Point /*first*/, int width, Out out,
             In in) {
  fill_row(out, width,
           [in, range = op.range()](std::ptrdiff_t x) { return range(to_hsv_by_division(in[x])); });
}

#endif

}  // namespace fusecv::detail::cpu
