// A few bytes at any address, read as words.
#pragma once

#include <fusecv/cuda/chunks.hpp>
#include <fusecv/stages/square.hpp>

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
    aligned_[count] = is_longer() ? load_vector<Word>(first + 4 * count) : 0;
  }

  /// In shared memory, where there is always a word more to read.
  FUSECV_DEVICE WordLoad(const std::uint8_t* aligned, int skipped) : place_(skipped) {
    FUSECV_UNROLL
    for (int i = 0; i <= count; ++i) aligned_[i] = load_vector<Word>(aligned + 4 * i);
  }

  FUSECV_DEVICE Array<Word, count> words() const {
    Array<Word, count> shifted;
    FUSECV_UNROLL
    for (int i = 0; i < count; ++i)
      shifted[i] = funnel_right(aligned_[i], aligned_[i + 1], 8 * place_);
    return shifted;
  }

 private:
  FUSECV_DEVICE bool is_longer() const {
    constexpr int spare = 4 * count - Bytes;
    return spare == 2 ? (~place_ & 3) == 0 : place_ % 4 > spare;
  }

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

/// Squares of pixels of three or four bytes are worth reading in words.
template <class P>
inline constexpr bool packs_squares = P::channels >= 3 && is_byte<typename P::Sample>;

template <class P>
FUSECV_DEVICE ops::PackedSquare<P> packed_square(const Array<WordLoad<2 * sizeof(P)>, 2>& rows) {
  constexpr Word first_two = 0x1100 + 0x1010 * P::channels;
  ops::PackedSquare<P> packed;
  FUSECV_UNROLL
  for (int row = 0; row < 2; ++row) {
    const auto words = rows[row].words();
    packed.rows[row] = {permute(words[0], words[1], first_two),
                        permute(words[0], words[1], first_two + 0x2222)};
  }
  return packed;
}

FUSECV_DEVICE bool rows_are_whole_words(Plane plane, int row_bytes) {
  return ((misalignment<4>(plane.data) | plane.pitch | row_bytes) & 3) == 0;
}

}  // namespace fusecv::detail::cuda
