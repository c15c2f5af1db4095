// A few bytes of global memory at any address, read as words.
#pragma once

#include <fusecv/cuda/chunks.hpp>

namespace fusecv::detail::cuda {

/// `Bytes` from any address, read as aligned words: up to 3 more bytes at each end, unless the
/// memory before and after those words is aligned.
template <int Bytes>
FUSECV_DEVICE auto load_words(const std::uint8_t* address) {
  constexpr int count = divide_up(Bytes, 4);
  const int skipped = misalignment<4>(address);
  const std::uint8_t* first = device::word_around(address);
  Array<Word, count + 1> words;
  FUSECV_UNROLL
  for (int i = 0; i < count; ++i) words[i] = load_vector<Word>(first + 4 * i);
  words[count] = skipped + Bytes > 4 * count ? load_vector<Word>(first + 4 * count) : 0;
  Array<Word, count> shifted;
  FUSECV_UNROLL
  for (int i = 0; i < count; ++i) shifted[i] = funnel_right(words[i], words[i + 1], 8 * skipped);
  return shifted;
}

/// Element `index` of the bytes in `words`.
template <class Element, class Words>
FUSECV_DEVICE Element element_of(const Words& words, int index) {
  Element element;
  FUSECV_UNROLL
  for (int c = 0; c < Element::channels; ++c) {
    const int byte = index * Element::channels + c;
    element[c] = byte_of(words[byte / 4], byte % 4);
  }
  return element;
}

FUSECV_DEVICE bool rows_are_whole_words(Plane plane, int row_bytes) {
  return ((misalignment<4>(plane.data) | plane.pitch | row_bytes) & 3) == 0;
}

}  // namespace fusecv::detail::cuda
