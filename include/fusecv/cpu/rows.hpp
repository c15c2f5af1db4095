// Rows of pixels, and the loops that fill them. Loops run over whole blocks, so compilers
// vectorise them even at -O2.
#pragma once

#include <cstring>
#include <fusecv/cpu/vectorized.hpp>
#include <fusecv/stages/op.hpp>

namespace fusecv::detail::cpu {

using ops::Channels;

inline constexpr int block = 64;

/// One row, at least a block long. It is made of lines: a line per channel, or one for them all.
template <class P, Channels Order = Channels::planar>
struct Row {
  using Sample = typename P::Sample;
  using value_type = P;
  static constexpr int size = block;  // as a reduction's run
  /// From a sample to the same channel's next.
  static constexpr int step = Order == Channels::planar ? 1 : P::channels;
  static constexpr int lines = P::channels / step;

  Sample* samples;
  std::ptrdiff_t stride;  ///< From a line to the next

  /// The channel's first sample.
  FUSECV_INLINE Sample* plane(int channel) const {
    return samples + channel * (step == 1 ? stride : 1);
  }
  FUSECV_INLINE Row from(int x) const { return {samples + std::ptrdiff_t{x} * step, stride}; }

  FUSECV_INLINE P operator[](std::ptrdiff_t x) const {
    P pixel;
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < P::channels; ++c) pixel[c] = plane(c)[x * step];
    return pixel;
  }
};

/// A row as it lies in an image.
template <class P>
using ImageRow = Row<P, P::channels == 1 ? Channels::planar : Channels::interleaved>;

template <class P>
ImageRow<P> row_at(const P* pixels) {
  return {reinterpret_cast<typename P::Sample*>(const_cast<P*>(pixels)), 0};
}

/// A line of samples, as a row of one channel.
template <class T>
Row<Pixel<T, 1>> line_at(T* samples) {
  return {samples, 0};
}

template <class T>
Pixel<T, 1> gray(T sample) {
  return {{sample}};
}

/// Rounds down, in a way that shows the compiler that a loop leaves no remainder.
template <std::ptrdiff_t Length = block>
std::ptrdiff_t whole_blocks(std::ptrdiff_t count) {
  return count & -Length;
}

/// Covers a row with calls of `body(first, count)`, each of whole blocks. The last block moves back
/// to end with the row, so it may repeat pixels; only a row shorter than a block is overrun.
template <class Body>
FUSECV_IN_LOOP void for_spans(int width, Body body) {
  std::ptrdiff_t count = larger(width, block);
  for (std::ptrdiff_t first = 0;; first = width - block, count = block) {
    body(first, whole_blocks(count));
    if (first + whole_blocks(count) >= width) break;
  }
}

template <class Out, class PixelAt>
FUSECV_IN_LOOP void fill_pixels(typename Out::Sample* __restrict samples, std::ptrdiff_t stride,
                                std::ptrdiff_t first, std::ptrdiff_t count,
                                const PixelAt& pixel_at) {
  FUSECV_INDEPENDENT_ITERATIONS
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const auto pixel = pixel_at(first + i);
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < Out::value_type::channels; ++c)
      Out{samples, stride}.plane(c)[(first + i) * Out::step] = pixel[c];
  }
}

/// Sets `out[x] = pixel_at(x)` block by block, inside a `vectorized` loop. `pixel_at` may read
/// `out` only at `x`.
template <class Out, class PixelAt>
FUSECV_IN_LOOP void fill_blocks(Out out, int width, const PixelAt& pixel_at) {
  for_spans(width, [&](std::ptrdiff_t first, std::ptrdiff_t count) {
    fill_pixels<Out>(out.samples, out.stride, first, count, pixel_at);
  });
}

template <class Out, class PixelAt>
void fill_row(Out out, int width, const PixelAt& pixel_at) {
  vectorized([&] { fill_blocks(out, width, PixelAt(pixel_at)); });
}

/// Computes no pixel but the row's own.
template <class Out, class PixelAt>
FUSECV_IN_LOOP void fill_one_by_one(Out out, int width, const PixelAt& pixel_at) {
  fill_pixels<Out>(out.samples, out.stride, 0, width, pixel_at);
}

/// The same, in vectors if the row is long enough.
template <class Out, class PixelAt>
void fill_exactly(Out out, int width, const PixelAt& pixel_at) {
  width < block ? fill_one_by_one(out, width, pixel_at) : fill_row(out, width, pixel_at);
}

/// Users' functors see only real pixels, since a division by zero would trap.
template <class Op, class Out, class PixelAt>
void fill_row_for(Out out, int width, const PixelAt& pixel_at) {
  if constexpr (Op::custom) {
    fill_exactly(out, width, pixel_at);
  } else {
    fill_row(out, width, pixel_at);
  }
}

/// Stands for a pixel whose samples only move. Clang would pack a real one into an integer, and
/// then not vectorise the loop.
template <class T, int Count>
struct LooseSamples {
  Array<const T*, Count> channels;
  std::ptrdiff_t offset;

  FUSECV_INLINE T operator[](int channel) const { return channels[channel][offset]; }
};

/// Touches only `width` pixels of either row.
template <class From, class To>
void copy_row(From from, int width, To to) {
  if constexpr (From::step == To::step) {
    for (int line = 0; line < To::lines; ++line) {
      std::memcpy(to.plane(line), from.plane(line),
                  static_cast<unsigned>(width) * To::step * sizeof(typename To::Sample));
    }
  } else {
    fill_exactly(to, width, [from](std::ptrdiff_t x) {
      LooseSamples<typename From::Sample, From::value_type::channels> pixel{{}, x * From::step};
      FUSECV_ALWAYS_UNROLL
      for (int c = 0; c < From::value_type::channels; ++c) pixel.channels[c] = from.plane(c);
      return pixel;
    });
  }
}

/// `row` itself if it has the layout of `spare`, and otherwise a copy there.
template <class To, class From>
To laid_out_as(To spare, From row, [[maybe_unused]] int width) {
  if constexpr (std::is_same_v<From, To>) {
    return row;
  } else {
    copy_row(row, width, spare);
    return spare;
  }
}

}  // namespace fusecv::detail::cpu
