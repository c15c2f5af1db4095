// Copies between host buffers faster than one core can.
#pragma once

#include <cstring>
#include <fusecv/core/containers.hpp>
#include <fusecv/core/threads.hpp>
#include <fusecv/memory/allocation.hpp>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace fusecv::detail {

/// Who reads a copy next.
enum class NextReader { cpu, gpu };

/// Leaves the bytes in memory, where the CPU has a store for that: a GPU fetches them from a core's
/// cache at half the rate.
inline void copy_past_cache(std::uint8_t* to, const std::uint8_t* from, std::size_t bytes) {
  std::size_t done = 0;
#if defined(__SSE2__)
  constexpr std::size_t step = sizeof(__m128i);
  done = smaller(bytes, (0 - reinterpret_cast<std::uintptr_t>(to)) % step);
  std::memcpy(to, from, done);
  for (; done + step <= bytes; done += step) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

inline void finish_copies_past_cache() {
#if defined(__SSE2__)
  _mm_sfence();
#endif
}

/// Eight threads fill any link. A team waits for its last member, so half the cores are left for
/// whatever else is running.
inline int copying_threads() {
  return larger(1, smaller(smaller(allowed_threads(), processor_count() / 2), 8));
}

inline void copy_as_team(int threads, Region from, Region to, Area area, NextReader reader) {
  const bool dense = from.pitch == area.row_bytes && to.pitch == area.row_bytes;
  in_parallel(threads, threads, [&](int part) {
    const int first = area.rows * part / threads;
    const int end = area.rows * (part + 1) / threads;
    const int rows_at_once = dense ? end - first : 1;
    for (int y = first; y < end; y += rows_at_once) {
      std::uint8_t* target = to.data + y * to.pitch;
      const std::uint8_t* source = from.data + y * from.pitch;
      if (reader == NextReader::gpu) {
        copy_past_cache(target, source, rows_at_once * area.row_bytes);
      } else {
        std::memcpy(target, source, rows_at_once * area.row_bytes);
      }
    }
    finish_copies_past_cache();
  });
}

}  // namespace fusecv::detail
