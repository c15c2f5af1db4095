// Launches the kernels of global stages, which do not depend on the chain before them.
#pragma once

#include <fusecv/cuda/device.hpp>
#include <fusecv/cuda/tuning.hpp>
#include <fusecv/memory/runtime.hpp>
#include <vector>

namespace fusecv::detail::cuda {

/// Comes before any access to global memory. The next one may then take its place in the queue.
FUSECV_DEVICE void follow_previous_kernel() {
  device::wait_for_previous_kernel();
  device::allow_next_kernel();
}

template <class T>
FUSECV_INLINE T* moved_by(T* pointer, std::ptrdiff_t bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<std::uint8_t*>(pointer) + bytes);
}

inline std::ptrdiff_t bytes_between(const void* first, const void* second) {
  return static_cast<const std::uint8_t*>(second) - static_cast<const std::uint8_t*>(first);
}

inline namespace FUSECV_MODE {

class Launcher {
 public:
  /// A dry launcher only loads the kernels.
  void begin(Stream stream, bool dry) {
    stream_ = stream;
    dry_ = dry;
    const int current = current_device();
    if (sms_ == 0 || current != device_)
      sms_ = device_attribute(cudaDevAttrMultiProcessorCount, current);
    device_ = current;
  }

  int sms() const { return sms_; }

  /// A launch of no blocks loads its kernel too, which a retuned pipeline may come to need.
  template <class Parameters>
  void operator()(void (*kernel)(Parameters), int blocks, int shared_bytes,
                  const Parameters& parameters) {
    const int arch = arch_of(reinterpret_cast<const void*>(kernel));
    if (dry_ || blocks == 0) return;
    check_cuda(device::launch(kernel, arch, blocks, threads, shared_bytes, stream_, parameters),
               "cudaLaunchKernel");
  }

 private:
  struct Loaded {
    const void* function;
    int device;
    int arch;
  };

  int arch_of(const void* function) {
    for (const Loaded& known : loaded_) {
      if (known.function == function && known.device == device_) return known.arch;
    }
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, function), "cudaFuncGetAttributes");
    loaded_.push_back({function, device_, 10 * attributes.ptxVersion});
    return loaded_.back().arch;
  }

  std::vector<Loaded> loaded_;
  Stream stream_ = nullptr;
  int device_ = 0;
  int sms_ = 0;
  bool dry_ = false;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
