// Everything that kernels ask of the GPU itself: indices, barriers, atomics, asynchronous copies,
// matrix instructions, CUB and the launch. The tests replace this header to run them on a CPU.
#pragma once

#include <fusecv/core/bytes.hpp>
#include <fusecv/core/containers.hpp>

#if defined(FUSECV_DEVICE_HEADER)
#include FUSECV_DEVICE_HEADER
#else

#include <cuda_runtime.h>

#include <cub/block/block_reduce.cuh>

#define FUSECV_DEVICE __device__ __forceinline__
#define FUSECV_KERNEL(threads, blocks_per_sm) __global__ __launch_bounds__(threads, blocks_per_sm)

#if defined(__CUDA_ARCH__)
#define FUSECV_ARCH __CUDA_ARCH__
#else
#define FUSECV_ARCH 0
#endif

// Keeps a kernel's parameters from being copied to each thread's stack when they are indexed.
#if FUSECV_ARCH >= 700 && CUDART_VERSION >= 11070
#define FUSECV_GRID_CONSTANT __grid_constant__
#else
#define FUSECV_GRID_CONSTANT
#endif

// An instruction that runs only if operand 0 is not zero. Under a branch instead, each would work
// out its addresses anew.
#define FUSECV_IF_WANTED(instruction) \
  "{ .reg .pred wanted; setp.ne.b32 wanted, %0, 0; @wanted " instruction " }"

namespace fusecv::detail::device {

FUSECV_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
FUSECV_DEVICE int block_index() { return static_cast<int>(blockIdx.x); }
FUSECV_DEVICE int block_count() { return static_cast<int>(gridDim.x); }

// To save a register, ptxas recomputes whatever it can inside loops, even from special registers
// that take dozens of cycles to read. It cannot see through a shuffle, so these return their
// argument in a form that stays computed. The whole warp calls them.

FUSECV_DEVICE int kept(int value) { return __shfl_xor_sync(~0U, value, 0); }

/// For a value that is the same in every lane: it need not take a register of each.
FUSECV_DEVICE int kept_uniform(int value) {
#if FUSECV_ARCH >= 800
  return __reduce_max_sync(~0U, value);
#else
  return __shfl_sync(~0U, value, 0);
#endif
}

FUSECV_DEVICE std::uint8_t* kept_global(std::uint8_t* address) {
  address = reinterpret_cast<std::uint8_t*>(
      __shfl_xor_sync(~0U, reinterpret_cast<unsigned long long>(address), 0));
#if FUSECV_ARCH > 0
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

FUSECV_DEVICE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

FUSECV_DEVICE std::uint8_t* shared_pointer(int address) {
  return static_cast<std::uint8_t*>(__cvta_shared_to_generic(static_cast<unsigned>(address)));
}

FUSECV_DEVICE std::uint8_t* kept_shared(std::uint8_t* address) {
  return shared_pointer(kept(static_cast<int>(shared_address(address))));
}

/// The opposite of those: what is computed from the result stays in its loop, and holds no register
/// outside it.
FUSECV_DEVICE int afresh(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Keeps the compiler from taking an address apart, to add up its terms again at every use.
FUSECV_DEVICE std::uint8_t* summed_global(std::uint8_t* address) {
  asm("" : "+l"(address));
#if FUSECV_ARCH > 0
  __builtin_assume(__isGlobal(address));
#endif
  return address;
}

/// The word in which a byte lies.
FUSECV_DEVICE const std::uint8_t* word_around(const std::uint8_t* global) {
  return summed_global(reinterpret_cast<std::uint8_t*>(reinterpret_cast<std::uintptr_t>(global) &
                                                       ~std::uintptr_t{3}));
}

/// Makes words one value that the compiler cannot narrow, so that they are loaded together even if
/// used far apart.
template <int Count>
FUSECV_DEVICE Array<Word, Count> joined(Array<Word, Count> w) {
  if constexpr (Count == 4) asm("" : "+r"(w[0]), "+r"(w[1]), "+r"(w[2]), "+r"(w[3]));
  if constexpr (Count == 1) asm("" : "+r"(w[0]));
  if constexpr (Count == 2) asm("" : "+r"(w[0]), "+r"(w[1]));
  return w;
}

FUSECV_DEVICE void sync_warp() { __syncwarp(); }
FUSECV_DEVICE void sync_block() { __syncthreads(); }
/// A barrier that tells whether any thread passed true.
FUSECV_DEVICE bool sync_block_any(bool flag) { return __syncthreads_or(flag ? 1 : 0) != 0; }

/// The whole warp calls it.
FUSECV_DEVICE std::uint8_t* shared_memory() {
  extern __shared__ __align__(128) std::uint8_t fusecv_shared[];
  return static_cast<std::uint8_t*>(__builtin_assume_aligned(
      shared_pointer(kept_uniform(static_cast<int>(shared_address(fusecv_shared)))), 128));
}

/// The block's one value of this type in shared memory, which starts undefined.
template <class T>
FUSECV_DEVICE T& block_variable() {
  __shared__ cub::Uninitialized<T> variable;
  return variable.Alias();
}

/// Moves a value that every thread has to shared memory, to free their registers. The whole block
/// calls it, and the next call for that type overwrites it.
template <class T>
FUSECV_DEVICE const T& held_by_block(const T& value) {
  __syncthreads();
  if (threadIdx.x == 0) block_variable<T>() = value;
  __syncthreads();
  return block_variable<T>();
}

FUSECV_DEVICE void atomic_add(std::int32_t* sum, std::int32_t value) { atomicAdd(sum, value); }
FUSECV_DEVICE void atomic_add(std::uint32_t* sum, std::uint32_t value) { atomicAdd(sum, value); }
FUSECV_DEVICE void atomic_add(std::uint64_t* sum, std::uint64_t value) {
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), value);
}
FUSECV_DEVICE void atomic_add(double* sum, double value) {
#if FUSECV_ARCH >= 600
  atomicAdd(sum, value);
#else
  auto* bits = reinterpret_cast<unsigned long long*>(sum);
  for (unsigned long long seen = *bits, expected = ~seen; seen != expected;) {
    expected = seen;
    seen = atomicCAS(bits, expected, __double_as_longlong(__longlong_as_double(expected) + value));
  }
#endif
}

/// Counts one of `expected` arrivals. The last one gets true, and leaves the counter at zero.
FUSECV_DEVICE bool count_round(std::uint32_t* counter, std::uint32_t expected) {
  return atomicInc(counter, expected - 1) == expected - 1;
}

/// The same, and the last one sees what the others wrote before they arrived.
FUSECV_DEVICE bool arrive(std::uint32_t* counter, std::uint32_t expected) {
  std::uint32_t before = 0;
#if FUSECV_ARCH >= 700
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(expected - 1)
               : "memory");
#else
  __threadfence();
  before = atomicInc(counter, expected - 1);
  __threadfence();
#endif
  return before == expected - 1;
}

/// Reads past this SM's cache, to see what other blocks wrote.
FUSECV_DEVICE Word load_fresh(const Word* address) {
  Word word = 0;
  asm volatile("ld.global.cg.b32 %0, [%1];" : "=r"(word) : "l"(address) : "memory");
  return word;
}

#if FUSECV_ARCH >= 700
#define FUSECV_RELAXED "relaxed.gpu"
#else
#define FUSECV_RELAXED "volatile"
#endif

// Two values of 64 bits, aligned to both, that blocks pass to each other. Each moves whole.

FUSECV_DEVICE Array<std::uint64_t, 2> load_relaxed(const std::uint64_t* aligned) {
  Array<std::uint64_t, 2> pair{};
  asm volatile("ld." FUSECV_RELAXED ".global.v2.b64 {%0,%1}, [%2];"
               : "=l"(pair[0]), "=l"(pair[1])
               : "l"(aligned)
               : "memory");
  return pair;
}

FUSECV_DEVICE void store_relaxed(std::uint64_t* aligned, const Array<std::uint64_t, 2>& pair) {
  asm volatile("st." FUSECV_RELAXED ".global.v2.b64 [%0], {%1,%2};" ::"l"(aligned), "l"(pair[0]),
               "l"(pair[1])
               : "memory");
}

#undef FUSECV_RELAXED

/// Widened by the load itself, so that nothing waits for the byte until it is used.
FUSECV_DEVICE Word load_byte(const std::uint8_t* global) {
  Word byte = 0;
  asm volatile("ld.global.u8 %0, [%1];" : "=r"(byte) : "l"(global) : "memory");
  return byte;
}

/// One store to global memory, under a predicate. Left to itself, nvcc sometimes makes four of it.
template <int Count>
FUSECV_DEVICE void store_words_if(bool wanted, void* aligned, const Array<Word, Count>& w) {
  if constexpr (Count == 4) {
    asm volatile(FUSECV_IF_WANTED("st.global.v4.b32 [%1], {%2,%3,%4,%5};")::"r"(int{wanted}),
                 "l"(aligned), "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3])
                 : "memory");
  } else if constexpr (Count == 2) {
    asm volatile(FUSECV_IF_WANTED("st.global.v2.b32 [%1], {%2,%3};")::"r"(int{wanted}),
                 "l"(aligned), "r"(w[0]), "r"(w[1])
                 : "memory");
  } else {
    asm volatile(FUSECV_IF_WANTED("st.global.b32 [%1], %2;")::"r"(int{wanted}), "l"(aligned),
                 "r"(w[0])
                 : "memory");
  }
}

/// Valid in thread 0. Ends with a barrier.
template <int Threads, class T, class Merge>
FUSECV_DEVICE T block_reduce(const T& value, Merge merge) {
  using Reduce = cub::BlockReduce<T, Threads>;
  __shared__ typename Reduce::TempStorage storage;
  const T total = Reduce(storage).Reduce(value, merge);
  __syncthreads();
  return total;
}

/// The sum over each `Lanes` neighbours of a whole warp, valid in the first of them.
template <int Lanes, class T>
FUSECV_DEVICE T sum_lanes(T value) {
  FUSECV_UNROLL
  for (int distance = Lanes / 2; distance > 0; distance /= 2)
    value += __shfl_down_sync(~0U, value, distance);
  return value;
}

/// Starts copying 16 aligned bytes from global to shared memory, unless `wanted` is zero.
FUSECV_DEVICE void copy_async_if(Word wanted, void* to, const void* from) {
#if FUSECV_ARCH >= 800
  asm volatile(FUSECV_IF_WANTED("cp.async.cg.shared.global [%1], [%2], 16;")::"r"(wanted),
               "r"(shared_address(to)), "l"(from)
               : "memory");
#else
  if (wanted != 0) *static_cast<uint4*>(to) = *static_cast<const uint4*>(from);
#endif
}

/// Closes a group of copies, perhaps an empty one.
FUSECV_DEVICE void commit_copies() {
#if FUSECV_ARCH >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all of this thread's groups but the newest `Pending`.
template <int Pending>
FUSECV_DEVICE void wait_for_copies() {
#if FUSECV_ARCH >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

FUSECV_DEVICE void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// A texel's channels, as Word or float. Stages are compiled for the CPU too, which refuses
/// textures.
template <class Channel>
FUSECV_INLINE Array<Channel, 4> read_texture([[maybe_unused]] cudaTextureObject_t texture,
                                             [[maybe_unused]] int x, [[maybe_unused]] int y) {
#if FUSECV_ARCH > 0
  using Texel = std::conditional_t<std::is_integral_v<Channel>, uint4, float4>;
  const Texel texel =
      tex2D<Texel>(texture, static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F);
  return {texel.x, texel.y, texel.z, texel.w};
#else
  return {};
#endif
}

/// ldmatrix: `Count` matrices of 8 rows by 16 bytes. Lane 8m + r names row r of matrix m, and lane
/// 4r + t receives bytes 4t to 4t + 3 of row r of each.
template <int Count>
FUSECV_DEVICE Array<Word, Count> load_matrices([[maybe_unused]] const void* row) {
  static_assert(Count == 1 || Count == 2 || Count == 4);
  Array<Word, Count> m{};
#if FUSECV_ARCH >= 800
  if constexpr (Count == 4) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3])
                 : "r"(shared_address(row))
                 : "memory");
  } else if constexpr (Count == 1) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];"
                 : "=r"(m[0])
                 : "r"(shared_address(row))
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
                 : "=r"(m[0]), "=r"(m[1])
                 : "r"(shared_address(row))
                 : "memory");
  }
#endif
  return m;
}

/// d += a * b on unsigned bytes, where a is 16 x 16 * Blocks and b is 16 * Blocks x 8.
/// Lane 4g + t holds, for block k of the inner dimension,
///   a[2k + h]: row g + 8h, columns 16k + 4t to 16k + 4t + 3
///   b[k]:      column g, rows 16k + 4t to 16k + 4t + 3
///   d[2h + j]: row g + 8h, column 2t + j
template <int Blocks>
FUSECV_DEVICE void multiply_matrices([[maybe_unused]] Array<Word, 4>& d,
                                     [[maybe_unused]] const Word* a,
                                     [[maybe_unused]] const Word* b) {
  static_assert(Blocks == 1 || Blocks == 2);
#if FUSECV_ARCH >= 800
  if constexpr (Blocks == 2) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  } else {
    asm("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
        : "r"(a[0]), "r"(a[1]), "r"(b[0]));
  }
#endif
}

/// From sm_90 a kernel may start while the one before it drains. This waits for that one's writes,
/// so it comes before any access to global memory.
FUSECV_DEVICE void wait_for_previous_kernel() {
#if FUSECV_ARCH >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

FUSECV_DEVICE void allow_next_kernel() {
#if FUSECV_ARCH >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// `arch` is the one that the kernel was compiled for.
template <class Parameters>
cudaError_t launch(void (*kernel)(Parameters), [[maybe_unused]] int arch, int blocks, int threads,
                   int shared_bytes, cudaStream_t stream, const Parameters& parameters) {
  void* arguments[] = {const_cast<Parameters*>(&parameters)};
  const auto* function = reinterpret_cast<const void*>(kernel);
#if CUDART_VERSION >= 11080
  if (arch >= 900) {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{
        dim3(blocks), dim3(threads), static_cast<std::size_t>(shared_bytes), stream, &overlap, 1};
    return cudaLaunchKernelExC(&config, function, arguments);
  }
#endif
  return cudaLaunchKernel(function, dim3(blocks), dim3(threads), arguments, shared_bytes, stream);
}

}  // namespace fusecv::detail::device

#undef FUSECV_IF_WANTED

#endif
