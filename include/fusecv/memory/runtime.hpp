// The few services of the CUDA runtime that the rest of the library uses, or stand-ins for builds
// without CUDA. Both headers declare the same names in namespace detail.
#pragma once

#include <fusecv/core/config.hpp>
#include <ostream>

#if FUSECV_HAS_CUDA
#include <fusecv/memory/runtime_cuda.hpp>
#else
#include <fusecv/memory/runtime_none.hpp>
#endif

namespace fusecv {

enum class Backend { cpu, cuda };

inline std::ostream& operator<<(std::ostream& out, Backend backend) {
  return out << (backend == Backend::cuda ? "cuda" : "cpu");
}

namespace detail {
inline namespace FUSECV_MODE {

inline Backend default_backend() { return gpu_present() ? Backend::cuda : Backend::cpu; }

/// A call that throws leaves no work in flight, so its images can be touched or freed.
inline void drain_after_error(Stream stream) noexcept {
  ignore_errors([stream] {
    if (!capturing(stream)) synchronize(stream);
  });
}

}  // namespace FUSECV_MODE
}  // namespace detail
}  // namespace fusecv
