// Stands in for fusecv/cuda/device.hpp, which says what each function means.
#pragma once

#include <cuda_runtime.h>

#include <cstring>
#include <fusecv/core/bytes.hpp>
#include <fusecv/core/containers.hpp>

#include "block.hpp"
#include "collectives.hpp"

#define FUSECV_DEVICE inline
#define FUSECV_KERNEL(threads, blocks_per_sm)
#define FUSECV_GRID_CONSTANT
#if defined(LOCKSTEP_ARCH)
#define FUSECV_ARCH LOCKSTEP_ARCH
#else
#define FUSECV_ARCH 0
#endif

namespace fusecv::detail::device {

using lockstep::block_count;
using lockstep::block_index;
using lockstep::commit_copies;
using lockstep::shared_memory;
using lockstep::thread_index;

inline int kept(int value) { return value; }
inline int kept_uniform(int value) { return value; }
inline int afresh(int value) { return value; }
inline std::uint8_t* kept_global(std::uint8_t* address) { return address; }
inline std::uint8_t* kept_shared(std::uint8_t* address) { return address; }
inline std::uint8_t* summed_global(std::uint8_t* address) { return address; }
inline const std::uint8_t* word_around(const std::uint8_t* global) {
  return global - reinterpret_cast<std::uintptr_t>(global) % 4;
}
template <int Count>
Array<Word, Count> joined(Array<Word, Count> words) {
  return words;
}
inline void sync_warp() { lockstep::meet_warp(); }
inline void sync_block() { lockstep::meet_block(); }
inline void wait_for_previous_kernel() {}
inline void allow_next_kernel() {}
inline Word load_fresh(const Word* address) {
  Word word = 0;
  std::memcpy(&word, address, sizeof(word));
  return word;
}

/// Blocks run one after another here, so a block that waited for another would wait for ever.
inline Array<std::uint64_t, 2> load_relaxed(const std::uint64_t* aligned) {
  lockstep::expect(reinterpret_cast<std::uintptr_t>(aligned) % 16 == 0, "a load is misaligned");
  lockstep::expect(aligned[0] != 0 && aligned[1] != 0, "a block reads a total that was not posted");
  return {aligned[0], aligned[1]};
}

inline void store_relaxed(std::uint64_t* aligned, const Array<std::uint64_t, 2>& pair) {
  lockstep::expect((aligned[0] == 0) != (pair[0] == 0), "a mailbox is filled or emptied twice");
  std::memcpy(aligned, &pair, sizeof(pair));
}

inline Word load_byte(const std::uint8_t* global) { return *global; }

/// Reads the byte, so that AddressSanitizer checks the address.
inline void prefetch(const void* address) {
  static_cast<void>(*static_cast<const volatile char*>(address));
}

template <int Count>
void store_words_if(bool wanted, void* aligned, const Array<Word, Count>& words) {
  if (!wanted) return;
  lockstep::expect(reinterpret_cast<std::uintptr_t>(aligned) % sizeof(words) == 0,
                   "a store is misaligned");
  std::memcpy(aligned, &words, sizeof(words));
}

template <class T>
T& block_variable() {
  static thread_local T variable;
  return variable;
}

template <class T>
const T& held_by_block(const T& value) {
  sync_block();
  return value;
}

template <class T>
void atomic_add(T* sum, T value) {
  *sum += value;
}

inline bool count_round(std::uint32_t* counter, std::uint32_t expected) {
  *counter = (*counter + 1) % expected;
  return *counter == 0;
}

inline bool arrive(std::uint32_t* counter, std::uint32_t expected) {
  return count_round(counter, expected);
}

inline void copy_async_if(Word wanted, void* to, const void* from) {
  if (wanted == 0) return;
  lockstep::queue_copy(to, from, 16);
  if (lockstep::architecture() < 800) {
    lockstep::commit_copies();
    lockstep::wait_for_copies(0);
  }
}

template <int Pending>
void wait_for_copies() {
  lockstep::wait_for_copies(Pending);
}

/// Only the first thread gets the total; the others keep their own value.
template <class T, class Merge>
T fold_offers(const void* const* offers, int count, T own, Merge merge) {
  for (int i = 1; thread_index() % count == 0 && i < count; ++i)
    own = merge(own, *static_cast<const T*>(offers[i]));
  return own;
}

template <int Threads, class T, class Merge>
T block_reduce(const T& value, Merge merge) {
  const T total = fold_offers(lockstep::meet_block(&value), Threads, value, merge);
  sync_block();
  return total;
}

template <int Lanes, class T>
T sum_lanes(T value) {
  const void* const* offers = lockstep::meet_warp(&value) + thread_index() % 32 / Lanes * Lanes;
  const T total = fold_offers(offers, Lanes, value, std::plus<>());
  sync_warp();
  return total;
}

bool sync_block_any(bool flag);

template <int Count>
Array<Word, Count> load_matrices(const void* row) {
  lockstep::expect(reinterpret_cast<std::uintptr_t>(row) % 16 == 0, "a matrix row is misaligned");
  const void* const* rows = lockstep::meet_warp(row);
  const int lane = thread_index() % 32;
  Array<Word, Count> words{};
  for (int m = 0; m < Count; ++m)
    words[m] = load_fresh(static_cast<const Word*>(rows[8 * m + lane / 4]) + lane % 4);
  return words;
}

void multiply_blocks(int blocks, Array<Word, 4>& d, const Word* a, const Word* b);

template <int Blocks>
void multiply_matrices(Array<Word, 4>& d, const Word* a, const Word* b) {
  multiply_blocks(Blocks, d, a, b);
}

template <class Channel>
Array<Channel, 4> read_texture(cudaTextureObject_t texture, int x, int y) {
  Array<Channel, 4> texel{};
  lockstep::read_texel(texture, x, y, texel.begin());
  return texel;
}

template <class Parameters>
cudaError_t launch(void (*kernel)(Parameters), int /*arch*/, int blocks, int threads,
                   int shared_bytes, cudaStream_t stream, const Parameters& parameters) {
  return lockstep::launch(stream, blocks, threads, shared_bytes, [=] { kernel(parameters); });
}

}  // namespace fusecv::detail::device
