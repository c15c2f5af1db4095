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

/// A shuffle can make only an alpha whose bits are all set.
template <class To>
inline constexpr bool shuffles_bytes<ops::Reorder<To>> =
    std::is_unsigned_v<typename To::Sample> || To::channels == 3;

/// The same move of bytes within each of a row's 16-byte windows.
struct ByteShuffle {
  static constexpr int window = 16;

  int in_step, out_step;
  Array<std::uint8_t, window> sources;  ///< A source of 255 gives 255

  __attribute__((target("avx2"))) void run(const void* first_in, int windows,
                                           void* first_out) const {
    const auto* in = static_cast<const std::uint8_t*>(first_in);
    auto* out = static_cast<std::uint8_t*>(first_out);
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

/// The op itself gives the shuffle, from pixels whose bytes are their own positions.
template <class To, class In,
          std::enable_if_t<shuffles_bytes<ops::Reorder<To>> && In::lines == 1, int> = 0>
void map_row(const ops::Reorder<To>& op, const int* /*table*/, Point /*first*/, int width,
             Row<To, Channels::interleaved> out, In in) {
  using Sample = typename To::Sample;
  using T = std::conditional_t<std::is_same_v<Sample, float>, Word, Sample>;
  using From = typename In::value_type::template With<T>;
  constexpr int in_bytes = sizeof(From), out_bytes = sizeof(To), sample_bytes = sizeof(T);
  constexpr int pixels = ByteShuffle::window / larger(in_bytes, out_bytes);
  constexpr int reach = divide_up(+ByteShuffle::window, smaller(in_bytes, out_bytes));
  static constexpr auto positions = [] {
    Array<From, pixels> all{};
    for (int i = 0; i < pixels * in_bytes; ++i)
      all[i / in_bytes][i % in_bytes / sample_bytes] |= static_cast<T>(i << i % sample_bytes * 8);
    return all;
  }();
  ByteShuffle shuffle{pixels * in_bytes, pixels * out_bytes, {}};
  FUSECV_ALWAYS_UNROLL
  for (int i = 0; i < pixels; ++i) {
    const auto moved = ops::Reorder<typename To::template With<T>>{}(positions[i]);
    std::memcpy(&shuffle.sources[i * out_bytes], &moved, out_bytes);
  }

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
