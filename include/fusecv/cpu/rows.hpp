// Planar rows, and the loops that load, map and store them. Loops run in blocks of a constant
// length into local arrays, which compilers vectorise even at -O2.
#pragma once

#include <cstring>
#include <functional>
#include <fusecv/cpu/vectorized.hpp>
#include <fusecv/stages/op.hpp>

namespace fusecv::detail::cpu {

inline constexpr int block = 64;

/// One row, a plane per channel. Each plane is padded to whole blocks.
template <class P>
struct Row {
  using Sample = typename P::Sample;
  using value_type = P;
  static constexpr int size = block;  // as a reduction's run

  Sample* samples;
  std::ptrdiff_t stride;

  Sample* plane(int channel) const { return samples + channel * stride; }
  Row from(int x) const { return {samples + x, stride}; }

  FUSECV_INLINE P operator[](int x) const {
    P pixel;
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < P::channels; ++c) pixel[c] = samples[c * stride + x];
    return pixel;
  }
};

enum class Tail { padded, exact };

/// Sets `out[x] = pixel_at(x)`. A padded tail computes, and drops, pixels up to the block's end.
template <Tail End, class P, class PixelAt>
void fill_row(Row<P> out, int width, PixelAt pixel_at) {
  vectorized([=] {
    for (int x = 0; x < width; x += block) {
      typename P::Sample planes[P::channels][block];
      const int count = End == Tail::padded ? block : smaller(block, width - x);
      for (int i = 0; i < count; ++i) {
        const P pixel = pixel_at(x + i);
        FUSECV_ALWAYS_UNROLL
        for (int c = 0; c < P::channels; ++c) planes[c][i] = pixel[c];
      }
      for (int c = 0; c < P::channels; ++c) {
        std::memcpy(out.plane(c) + x, planes[c], count * sizeof(planes[c][0]));
      }
    }
  });
}

template <class P>
void load_row(const P* pixels, int width, Row<P> out) {
  const auto* samples = reinterpret_cast<const typename P::Sample*>(pixels);
  const auto pixel_at = [samples](int x) {
    P pixel;
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < P::channels; ++c) pixel[c] = samples[std::ptrdiff_t{x} * P::channels + c];
    return pixel;
  };
  const int whole = width / block * block;
  fill_row<Tail::padded>(out, whole, pixel_at);
  for (int x = whole; x < width; ++x) {
    for (int c = 0; c < P::channels; ++c) out.plane(c)[x] = pixels[x][c];
  }
}

template <class P>
void store_row(Row<P> row, int width, P* pixels) {
  vectorized([=] {
    for (int x = 0; x < width; x += block) {
      typename P::Sample interleaved[block * P::channels];
      for (int i = 0; i < block; ++i) {
        FUSECV_ALWAYS_UNROLL
        for (int c = 0; c < P::channels; ++c)
          interleaved[i * P::channels + c] = row.plane(c)[x + i];
      }
      if (x + block <= width) {
        std::memcpy(pixels + x, interleaved, sizeof(interleaved));
      } else {
        std::memcpy(pixels + x, interleaved, (width - x) * sizeof(P));
      }
    }
  });
}

/// Users' functors see only real pixels here, where a division by zero would trap.
template <class Op>
inline constexpr Tail tail_of = Op::custom ? Tail::exact : Tail::padded;

template <class Op, class Out, class... In>
void map_row(const Op& op, const typename Op::Entry* table, int y, int width, Row<Out> out,
             Row<In>... in) {
  // A table's op is large and is not read again; any other is copied, to stay in registers.
  const std::conditional_t<(sizeof(Op) > 128), std::reference_wrapper<const Op>, Op> held = op;
  fill_row<tail_of<Op>>(out, width, [=](int x) {
    return ops::evaluate(static_cast<const Op&>(held), table, {x, y}, in[x]...);
  });
}

}  // namespace fusecv::detail::cpu
