#include <algorithm>

#include "harness/floor.hpp"

namespace bench {
namespace {

constexpr int threads = 256;
constexpr int words_per_thread = 4;

__device__ unsigned witness;

__global__ void move_words(const uint4* from, std::size_t read, uint4* to, std::size_t written) {
  const std::size_t first = std::size_t{blockIdx.x} * threads * words_per_thread + threadIdx.x;
  uint4 words[words_per_thread];
#pragma unroll
  for (int i = 0; i < words_per_thread; ++i) {
    const std::size_t index = first + i * threads;
    words[i] = index < read ? from[index] : uint4{};
  }
  unsigned digest = 0;
#pragma unroll
  for (int i = 0; i < words_per_thread; ++i) {
    const std::size_t index = first + i * threads;
    if (index < written) to[index] = words[i];
    digest ^= words[i].x ^ words[i].y ^ words[i].z ^ words[i].w;
  }
  // Almost never true, but the compiler must keep the loads that are not stored.
  if (digest == 0x9E3779B1U) witness = digest;
}

__global__ void empty_kernel() {}

uint4* aligned(const void* address) {
  constexpr std::uintptr_t line = 128;
  auto* bytes = static_cast<char*>(const_cast<void*>(address));
  return reinterpret_cast<uint4*>(bytes - reinterpret_cast<std::uintptr_t>(address) % line);
}

}  // namespace

void move_bytes(Stream stream, const void* from, std::size_t read, void* to, std::size_t written) {
  constexpr std::size_t word = sizeof(uint4), per_block = word * threads * words_per_thread;
  const auto blocks = static_cast<unsigned>((std::max(read, written) + per_block - 1) / per_block);
  move_words<<<blocks, threads, 0, stream>>>(aligned(from), read / word, aligned(to),
                                             written / word);
}

void launch_empty_kernel(Stream stream) { empty_kernel<<<1, 32, 0, stream>>>(); }

}  // namespace bench
