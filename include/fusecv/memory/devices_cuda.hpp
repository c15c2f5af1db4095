// Which GPUs there are, and what they can do.
#pragma once

#include <fusecv/memory/error_cuda.hpp>
#include <thread>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

/// A driver that is present but unusable is an error, not a reason to run on the CPU.
inline int gpu_count() {
  static const int gpus = [] {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return 0;
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary) {
      cudaGetLastError();
      return 0;
    }
    check_cuda(status, "cudaGetDeviceCount");
    return count;
  }();
  return gpus;
}

inline bool gpu_present() { return gpu_count() > 0; }

inline int current_device() {
  int device = 0;
  if (gpu_count() > 1) check_cuda(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline int device_attribute(cudaDeviceAttr attribute, int device) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

inline bool gpu_is_integrated() {
  return device_attribute(cudaDevAttrIntegrated, current_device()) != 0;
}

inline int gpu_cache_bytes() { return device_attribute(cudaDevAttrL2CacheSize, current_device()); }

inline std::string gpu_name() {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, current_device()), "cudaGetDeviceProperties");
  return properties.name;
}

/// CUDA 12.8's cudaFuncSetAttribute clears the thread's last error when it succeeds. So while the
/// caller has one pending, another thread makes the call.
inline void allow_shared_memory(const void* kernel, int bytes) {
  cudaError_t status = cudaSuccess;
  const auto allow = [&] {
    status = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  };
  if (cudaPeekAtLastError() == cudaSuccess) {
    allow();
  } else {
    std::thread([&, device = current_device()] {
      status = cudaSetDevice(device);
      if (status == cudaSuccess) allow();
    }).join();
  }
  check_cuda(status, "cudaFuncSetAttribute");
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
