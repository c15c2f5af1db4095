// Stands in for fusecv/cuda/collectives.hpp, which says what each function means.
#pragma once

#include <algorithm>
#include <fusecv/core/bytes.hpp>
#include <utility>

#include "block.hpp"

namespace fusecv::detail::device {

// A word travels as the offer itself, so an exchange takes one meeting instead of two.
inline const void* as_offer(Word value) {
  return reinterpret_cast<const void*>(std::uintptr_t{value});  // NOLINT(performance-no-int-to-ptr)
}
inline Word offered(const void* offer) {
  return static_cast<Word>(reinterpret_cast<std::uintptr_t>(offer));
}

inline Word value_in_lane(Word value, int lane) {
  return offered(lockstep::meet_warp(as_offer(value))[lane % 32]);
}

inline Word sum_of_lanes(Word value) {
  const void* const* offers = lockstep::meet_warp(as_offer(value));
  Word sum = 0;
  for (int lane = 0; lane < 32; ++lane) sum += offered(offers[lane]);
  return sum;
}

inline Word max_of_lanes(Word value) {
  const void* const* offers = lockstep::meet_warp(as_offer(value));
  for (int lane = 0; lane < 32; ++lane) value = std::max(value, offered(offers[lane]));
  return value;
}

inline Word lanes_where(bool flag) {
  return sum_of_lanes(flag ? Word{1} << lockstep::thread_index() % 32 : 0);
}

template <int Threads>
Word sum_of_earlier_threads(Word value, Word& total) {
  const void* const* offers = lockstep::meet_block(as_offer(value));
  const int own = lockstep::thread_index();
  Word earlier = 0;
  total = 0;
  for (int thread = 0; thread < Threads; ++thread) {
    if (thread == own) earlier = total;
    total += offered(offers[thread]);
  }
  return earlier;
}

/// Blocks run one after another, so a count that is short would stay so.
inline void wait_for_count(const Word* counter, Word count) {
  lockstep::expect(*counter >= count, "a block waits for one that has not started");
}

inline void raise_to(Word* word, Word value) { *word = std::max(*word, value); }
inline void set_bits(Word* word, Word bits) { *word |= bits; }
inline void clear_bits(Word* word, Word bits) { *word &= ~bits; }
inline Word fetch_and_add(Word* word, Word value) { return std::exchange(*word, *word + value); }
inline Word fetch_and_count(Word* word, Word period) {
  return std::exchange(*word, (*word + 1) % period);
}
inline Word fetch_and_lower(Word* word, Word value) {
  return std::exchange(*word, std::min(*word, value));
}
inline Word compare_and_swap(Word* word, Word expected, Word value) {
  return *word == expected ? std::exchange(*word, value) : *word;
}

}  // namespace fusecv::detail::device
