// A few bytes of global memory at any address, read as words.
#pragma once

#include <fusecv/cuda/chunks.hpp>

namespace fusecv::detail::cuda {

/// `Bytes` from any address, read as aligned words: up to 3 more bytes at each end, unless the
/// memory before and after those words is aligned. Only `words` waits for them.
template <int Bytes>
class WordLoad {
  static constexpr int count = divide_up(Bytes, 4);

 public:
  WordLoad() = default;

  FUSECV_DEVICE explicit WordLoad(const std::uint8_t* address)
      : place_(static_cast<Word>(reinterpret_cast<std::uintptr_t>(address))) {
    const std::uint8_t* first = device::word_around(address);
    FUSECV_UNROLL
    for (int i = 0; i < count; ++i) aligned_[i] = load_vector<Word>(first + 4 * i);
    aligned_[count] = place_ % 4 + Bytes > 4 * count ? load_vector<Word>(first + 4 * count) : 0;
  }

  FUSECV_DEVICE Array<Word, count> words() const {
    Array<Word, count> shifted;
    FUSECV_UNROLL
    for (int i = 0; i < count; ++i)
      shifted[i] = funnel_right(aligned_[i], aligned_[i + 1], 8 * place_);
    return shifted;
  }

 private:
  Array<Word, count + 1> aligned_;
  Word place_;  ///< The low bits of the address
};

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
