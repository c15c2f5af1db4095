// A run: the neighbouring pixels of one row that a thread holds in registers. It is plain (an array
// of pixels) or, for 8-bit pixels, packed (an array of pixels of lanes::Quad).
#pragma once

#include <fusecv/core/lanes.hpp>
#include <fusecv/cuda/device.hpp>

namespace fusecv::detail::cuda {

using lanes::Quad;

template <class P, int Length>
using PlainRun = Array<P, Length>;

template <class P, int Length>
using PackedRun = Array<typename P::template With<Quad>, Length / 4>;

/// The form in which a run comes from memory.
template <class P, int Length>
using NativeRun =
    std::conditional_t<is_byte<typename P::Sample>, PackedRun<P, Length>, PlainRun<P, Length>>;

template <class Run>
inline constexpr bool is_packed = lanes::is_quad<typename Run::value_type::Sample>;

template <class Run>
FUSECV_DEVICE auto to_plain(const Run& run) {
  if constexpr (is_packed<Run>) {
    Array<typename Run::value_type::template With<std::uint8_t>, 4 * Run::size> plain;
    FUSECV_UNROLL
    for (int i = 0; i < 4 * Run::size; ++i) {
      plain[i] = per_channel(run[i / 4], [i](Quad quad) { return byte_of(quad.bits, i % 4); });
    }
    return plain;
  } else {
    return run;
  }
}

/// Packs a run if its samples are bytes.
template <class Run>
FUSECV_DEVICE auto to_native(const Run& run) {
  using P = typename Run::value_type;
  if constexpr (is_byte<typename P::Sample>) {
    PackedRun<P, Run::size> packed;
    FUSECV_UNROLL
    for (int i = 0; i < Run::size; i += 4) {
      FUSECV_UNROLL
      for (int c = 0; c < P::channels; ++c) {
        packed[i / 4][c] = {gather_bytes(run[i][c], run[i + 1][c], run[i + 2][c], run[i + 3][c])};
      }
    }
    return packed;
  } else {
    return run;
  }
}

template <bool Packed, class Run>
FUSECV_DEVICE auto to_form(const Run& run) {
  if constexpr (Packed) {
    return to_native(run);
  } else {
    return to_plain(run);
  }
}

template <int Bytes>
inline constexpr int vector_bytes = Bytes % 16 == 0  ? 16
                                    : Bytes % 8 == 0 ? 8
                                                     : 4;

/// Bytes that move with the widest loads and stores that their count allows.
template <int Bytes>
struct __attribute__((aligned(vector_bytes<Bytes>), may_alias)) Vector {
  Word words[Bytes / 4];
};

template <class T>
FUSECV_DEVICE T load_vector(const void* aligned) {
  const Vector<sizeof(T)> vector = *static_cast<const Vector<sizeof(T)>*>(aligned);
  return bit_cast<T>(vector);
}

template <class T>
FUSECV_DEVICE void store_vector(void* aligned, const T& value) {
  *static_cast<Vector<sizeof(T)>*>(aligned) = bit_cast<Vector<sizeof(T)>>(value);
}

/// Bytes `i` and `i + 2` of the words `word_at(k)`; `i` may be any offset.
template <class WordAt>
FUSECV_DEVICE lanes::Pair pair_at(WordAt word_at, int i) {
  const Word word = word_at(i >> 2);
  if ((i & 3) < 2) return {permute(word, 0, 0x4240 + 0x0101 * (i & 3))};
  return {permute(word, word_at((i >> 2) + 1), 0x0200 + 0x0101 * (i & 3)) & 0x00ff00ff};
}

/// Four pixels, from their order in memory to a quad per channel.
template <class Quads>
FUSECV_DEVICE Quads deinterleave(Quads p) {
  if constexpr (Quads::channels == 2) {
    return {{{permute(p[0].bits, p[1].bits, 0x6420)}, {permute(p[0].bits, p[1].bits, 0x7531)}}};
  } else if constexpr (Quads::channels == 3) {
    const Word front = permute(p[0].bits, p[1].bits, 0x5241);  // channels 1 and 2 of pixels 0 and 1
    const Word back = permute(p[1].bits, p[2].bits, 0x6352);   // channels 0 and 1 of pixels 2 and 3
    return {{{permute(p[0].bits, back, 0x5430)},
             {permute(front, back, 0x7610)},
             {permute(front, p[2].bits, 0x7432)}}};
  } else {
    if constexpr (Quads::channels == 4) transpose_bytes(p[0].bits, p[1].bits, p[2].bits, p[3].bits);
    return p;
  }
}

template <class Quads>
FUSECV_DEVICE Quads interleave(Quads p) {
  if constexpr (Quads::channels == 2) {
    return {{{permute(p[0].bits, p[1].bits, 0x5140)}, {permute(p[0].bits, p[1].bits, 0x7362)}}};
  } else if constexpr (Quads::channels == 3) {
    const Word front = permute(p[1].bits, p[2].bits, 0x5410);
    const Word back = permute(p[0].bits, p[1].bits, 0x7632);
    return {{{permute(p[0].bits, front, 0x1640)},
             {permute(front, back, 0x6431)},
             {permute(back, p[2].bits, 0x7316)}}};
  } else {
    return deinterleave(p);
  }
}

/// `bytes` holds a run as it lies in an image.
template <class Run>
FUSECV_DEVICE Run from_image_order(Run bytes) {
  if constexpr (is_packed<Run>) {
    FUSECV_UNROLL
    for (int i = 0; i < Run::size; ++i) bytes[i] = deinterleave(bytes[i]);
  }
  return bytes;
}

template <class Run>
FUSECV_DEVICE auto to_image_order(const Run& run) {
  auto bytes = to_native(run);
  if constexpr (is_packed<decltype(bytes)>) {
    FUSECV_UNROLL
    for (int i = 0; i < decltype(bytes)::size; ++i) bytes[i] = interleave(bytes[i]);
  }
  return bytes;
}

/// One channel of a run, as a run.
template <class Run>
FUSECV_DEVICE auto channel_of(const Run& run, int channel) {
  Array<Pixel<typename Run::value_type::Sample, 1>, Run::size> plane;
  FUSECV_UNROLL
  for (int i = 0; i < Run::size; ++i) plane[i][0] = run[i][channel];
  return plane;
}

/// A run of pixels `P` from a run per channel.
template <class P, class Planes>
FUSECV_DEVICE auto join_channels(const Planes& planes) {
  using Plane = typename Planes::value_type;
  Array<typename P::template With<typename Plane::value_type::Sample>, Plane::size> run;
  FUSECV_UNROLL
  for (int i = 0; i < Plane::size * P::channels; ++i)
    run[i / P::channels][i % P::channels] = planes[i % P::channels][i / P::channels][0];
  return run;
}

}  // namespace fusecv::detail::cuda
