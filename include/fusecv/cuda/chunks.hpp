// What loading and storing rows have in common. A row of a strip belongs to `Lanes` neighbouring
// threads, which touch global memory in aligned chunks; shared memory absorbs the shift.
#pragma once

#include <fusecv/core/plane.hpp>
#include <fusecv/cuda/run.hpp>
#include <fusecv/cuda/tuning.hpp>

namespace fusecv::detail::cuda {

inline constexpr int chunk = 16;

/// Where a block's buffers are. Those too large for shared memory go to global memory.
enum class Space { shared, global };

template <Space Where>
FUSECV_DEVICE std::uint8_t* kept_in(std::uint8_t* address) {
  return Where == Space::shared ? device::kept_shared(address) : device::kept_global(address);
}

/// This thread's place among `Lanes` neighbours.
template <int Lanes = warp_size>
FUSECV_DEVICE int lane_index() {
  return device::thread_index() & (Lanes - 1);
}

template <int Unit = chunk>
FUSECV_DEVICE int misalignment(const void* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % Unit);
}

/// Whether 0 <= value < count.
FUSECV_DEVICE bool is_below(int value, int count) {
  return static_cast<unsigned>(value) < static_cast<unsigned>(count);
}

FUSECV_DEVICE Point nearest_pixel(Size image, int x, int y) {
  return {smaller(larger(x, 0), image.width - 1), smaller(larger(y, 0), image.height - 1)};
}

/// Calls `body(i)` for i from 0 to `Count`, or until it returns false.
template <int Count, bool Unrolled, class Body>
FUSECV_DEVICE void repeat(Body body) {
  if constexpr (Unrolled) {
    FUSECV_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (!body(i)) break;
    }
  } else {
    FUSECV_NO_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (!body(i)) break;
    }
  }
}

/// Calls `body(i)` for this thread's share of i from 0 to `Count`.
template <int Count, class Body>
FUSECV_DEVICE void share_out(int thread, Body body) {
  repeat<divide_up(Count, threads), Count <= threads>([&](int round) {
    const int i = round * threads + thread;
    if (Count % threads == 0 || i < Count) body(i);
    return true;
  });
}

template <class T>
FUSECV_DEVICE void store_global_if(bool wanted, void* aligned, const T& value) {
  device::store_words_if(wanted, aligned, bit_cast<Array<Word, sizeof(T) / 4>>(value));
}

template <class T>
FUSECV_DEVICE void store_global(void* aligned, const T& value) {
  store_global_if(true, aligned, value);
}

/// Reads a T at `skipped` bytes past `word`, and perhaps up to 4 bytes beyond it.
template <class T>
FUSECV_DEVICE T load_shifted(const std::uint8_t* word, int skipped) {
  Array<Word, sizeof(T) / 4> words;
  Word low = load_vector<Word>(word);
  FUSECV_UNROLL
  for (int i = 0; i < words.size; ++i) {
    const Word high = load_vector<Word>(word + 4 * (i + 1));
    words[i] = funnel_right(low, high, 8 * skipped);
    low = high;
  }
  return bit_cast<T>(words);
}

}  // namespace fusecv::detail::cuda
