// Build modes, and the annotations that differ between compilers.
#pragma once

#if defined(__CUDACC__)
/// Marks a function that runs on both processors, as every stage does.
#define FUSECV_HOST_DEVICE __host__ __device__
#else
#define FUSECV_HOST_DEVICE
#endif

// A CPU loop is vectorised only if all that it calls is inlined. GCC's `flatten` on the loop sees
// to that; clang's reaches one call deep, so each function on the way repeats it.
#if defined(__clang__) && defined(__OPTIMIZE__)
#define FUSECV_IN_LOOP __attribute__((always_inline, flatten)) inline
#else
#define FUSECV_IN_LOOP inline
#endif

#if defined(__CUDA_ARCH__)
#define FUSECV_INLINE __host__ __device__ __forceinline__
#define FUSECV_UNROLL _Pragma("unroll")
#define FUSECV_NO_UNROLL _Pragma("unroll 1")
#else
#define FUSECV_INLINE FUSECV_HOST_DEVICE FUSECV_IN_LOOP
#define FUSECV_UNROLL
#define FUSECV_NO_UNROLL
#endif

// Loops over channels and taps unroll on the CPU too: only then is the pixel loop around them
// vectorised. Unoptimised and sanitised builds gain nothing from it.
#if defined(__CUDA_ARCH__)
#define FUSECV_ALWAYS_UNROLL _Pragma("unroll")
#elif !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__)
#define FUSECV_ALWAYS_UNROLL
#elif defined(__NVCC__) && defined(__NVCC_DIAG_PRAGMA_SUPPORT__)
// nvcc hands the pragma to the host compiler, but warns that it does not know it.
#define FUSECV_ALWAYS_UNROLL _Pragma("nv_diag_suppress 1675") _Pragma("GCC unroll 256")
#elif defined(__NVCC__)
#define FUSECV_ALWAYS_UNROLL _Pragma("diag_suppress 1675") _Pragma("GCC unroll 256")
#elif defined(__clang__)
#define FUSECV_ALWAYS_UNROLL _Pragma("unroll")
#else
#define FUSECV_ALWAYS_UNROLL _Pragma("GCC unroll 256")
#endif

// FUSECV_DEVICE_HEADER names a replacement for cuda/device.hpp. The tests use it to run the
// kernels' source without a GPU.
#if defined(__CUDACC__) || defined(FUSECV_DEVICE_HEADER)
#define FUSECV_HAS_CUDA 1
#else
#define FUSECV_HAS_CUDA 0
#endif

// Whatever differs between build modes lives in the inline namespace FUSECV_MODE, so one program
// may mix nvcc and g++ translation units.
#if !FUSECV_HAS_CUDA
#define FUSECV_MODE cpu_only
#elif defined(FUSECV_FORCE_DP4A)
#define FUSECV_MODE with_cuda_dp4a
#else
#define FUSECV_MODE with_cuda
#endif
