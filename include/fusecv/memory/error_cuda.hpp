// The exception for a failed CUDA call.
#pragma once

#include <cuda_runtime.h>

#include <fusecv/core/config.hpp>
#include <fusecv/core/error.hpp>

namespace fusecv {
inline namespace FUSECV_MODE {

/// A CUDA call failed. The message names the call.
class CudaError : public Error {
 public:
  CudaError(cudaError_t status, const char* call)
      : Error(detail::concatenate(call, " failed: ", cudaGetErrorString(status), " (",
                                  cudaGetErrorName(status), ")", advice(status))),
        status_(status) {}

  cudaError_t status() const { return status_; }

 private:
  static const char* advice(cudaError_t status) {
    const bool wrong_gpu =
        status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction;
    return wrong_gpu ? "; this program was built for another GPU, so rebuild it with -arch=native"
                     : "";
  }

  cudaError_t status_;
};

/// Throws CudaError unless the call succeeded.
inline void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // the exception reports it; the caller's next check must not find it again
  throw CudaError(status, call);
}

}  // namespace FUSECV_MODE

}  // namespace fusecv
