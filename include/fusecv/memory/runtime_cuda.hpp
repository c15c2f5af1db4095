// Checked calls of the CUDA runtime: memory, copies, events and the rules of managed memory.
#pragma once

#include <cuda_runtime.h>

#include <cstdlib>
#include <fusecv/core/config.hpp>
#include <fusecv/core/error.hpp>
#include <fusecv/memory/host_memory.hpp>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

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

namespace detail {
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

/// The stream of blocking calls. It follows the default stream's work, and no other thread's.
inline Stream blocking_stream() { return cudaStreamPerThread; }

/// Whether the handle means another stream in each thread.
inline bool is_per_thread(Stream stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  if (stream == nullptr) return true;
#endif
  return stream == cudaStreamPerThread;
}

inline void synchronize_device() { check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

inline void synchronize(Stream stream) {
  if (gpu_present()) check_cuda(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
}

inline bool capturing(Stream stream) {
  if (!gpu_present()) return false;
  cudaStreamCaptureStatus status{};
  check_cuda(cudaStreamIsCapturing(stream, &status), "cudaStreamIsCapturing");
  return status != cudaStreamCaptureStatusNone;
}

/// Unlike a handle, an id is never reused or shared between threads. CUDA 11 has none.
inline std::optional<std::uint64_t> stream_id([[maybe_unused]] Stream stream) {
#if CUDART_VERSION >= 12000
  unsigned long long id = 0;
  check_cuda(cudaStreamGetId(stream, &id), "cudaStreamGetId");
  return id;
#else
  return std::nullopt;
#endif
}

inline Memory backing_of_unified() {
  const char* variable = std::getenv("FUSECV_UNIFIED");
  const std::string_view choice = variable == nullptr ? "" : variable;
  require(choice.empty() || choice == "managed" || choice == "pinned", "FUSECV_UNIFIED is \"",
          choice, "\"; it must be managed or pinned");
  return choice == "pinned" ? Memory::pinned : Memory::unified;
}

/// Whether the CPU may touch managed memory while any kernel runs. Not on Jetsons before Thor.
inline bool shares_managed_memory(int device) {
  return device_attribute(cudaDevAttrConcurrentManagedAccess, device) != 0;
}

inline void* allocate_managed(std::size_t bytes, unsigned attach) {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  require(bytes <= free, "a unified image of ", bytes, " bytes is larger than the GPU's ", free,
          " free bytes");
  void* data = nullptr;
  check_cuda(cudaMallocManaged(&data, bytes, attach), "cudaMallocManaged");
  return data;
}

/// Without a GPU, unified and pinned memory are host memory.
inline void allocate(Allocation& allocation, Memory memory) {
  if (memory == Memory::host || !gpu_present()) {
    require(memory != Memory::device, "device memory needs a GPU, and none was found");
    return allocate_host(allocation);
  }
  allocation.memory = memory == Memory::unified ? backing_of_unified() : memory;
  allocation.device = current_device();
  void* data = nullptr;
  if (allocation.memory == Memory::device) {
    check_cuda(cudaMalloc(&data, allocation.bytes), "cudaMalloc");
  } else if (allocation.memory == Memory::pinned) {
    check_cuda(cudaHostAlloc(&data, allocation.bytes, cudaHostAllocMapped | cudaHostAllocPortable),
               "cudaHostAlloc");
  } else {
    allocation.must_be_lent = !shares_managed_memory(allocation.device);
    data = allocate_managed(allocation.bytes,
                            allocation.must_be_lent ? cudaMemAttachHost : cudaMemAttachGlobal);
  }
  allocation.data = static_cast<std::uint8_t*>(data);
}

/// Both frees wait for work in flight.
inline void release(Allocation& allocation) noexcept {
  if (allocation.memory == Memory::host) return free_host(allocation);
  if (allocation.returned != nullptr) cudaEventDestroy(allocation.returned);
  allocation.memory == Memory::pinned ? cudaFreeHost(allocation.data) : cudaFree(allocation.data);
}

inline void require_current_device(int device) {
  require(device == current_device(), "an image is in the memory of GPU ", device,
          ", but the current device is ", current_device());
}

inline Reach reach_of(Region region) {
  if (!gpu_present()) return {};
  if (const Allocation* owner = region.owner; owner != nullptr && owner->data != nullptr) {
    if (owner->memory == Memory::device) require_current_device(owner->device);
    return {owner->memory != Memory::device, owner->memory == Memory::host ? nullptr : region.data};
  }
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, region.data), "cudaPointerGetAttributes");
  if (attributes.type == cudaMemoryTypeUnregistered) return {};
  const bool on_device = attributes.type == cudaMemoryTypeDevice;
  if (attributes.devicePointer != nullptr || attributes.type == cudaMemoryTypeHost)
    return {!on_device, static_cast<std::uint8_t*>(attributes.devicePointer)};
  // Either the memory is another GPU's, or this is the thread's first call and it has no context.
  if (on_device) require_current_device(attributes.device);
  return {!on_device, region.data};
}

/// Calls with a pitch take none beyond this.
inline constexpr std::ptrdiff_t max_runtime_pitch = std::numeric_limits<int>::max();

inline void copy_async(Stream stream, Region from, Region to, Area area) {
  if (!gpu_present()) return copy_on_cpu(from, to, area);
  if (area.rows == 1 || (from.pitch == area.row_bytes && to.pitch == area.row_bytes)) {
    check_cuda(cudaMemcpyAsync(to.data, from.data, area.bytes(), cudaMemcpyDefault, stream),
               "cudaMemcpyAsync");
  } else if (from.pitch > max_runtime_pitch || to.pitch > max_runtime_pitch) {
    for (int y = 0; y < area.rows; ++y)
      copy_async(stream, from.from_row(y), to.from_row(y), {area.row_bytes, 1});
  } else {
    check_cuda(cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch, area.row_bytes,
                                 area.rows, cudaMemcpyDefault, stream),
               "cudaMemcpy2DAsync");
  }
}

inline void zero_async(Stream stream, Region region, Area area) {
  if (area.rows == 1 || region.pitch == area.row_bytes) {
    check_cuda(cudaMemsetAsync(region.data, 0, area.bytes(), stream), "cudaMemsetAsync");
  } else if (region.pitch > max_runtime_pitch) {
    for (int y = 0; y < area.rows; ++y) zero_async(stream, region.from_row(y), {area.row_bytes, 1});
  } else {
    check_cuda(cudaMemset2DAsync(region.data, region.pitch, 0, area.row_bytes, area.rows, stream),
               "cudaMemset2DAsync");
  }
}

inline void record(CUevent_st*& event, Stream stream, unsigned flags = cudaEventDisableTiming) {
  if (event == nullptr) {
    check_cuda(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  }
  check_cuda(cudaEventRecord(event, stream), "cudaEventRecord");
}

inline void hold_back(Stream stream, CUevent_st* event) {
  if (event != nullptr) check_cuda(cudaStreamWaitEvent(stream, event, 0), "cudaStreamWaitEvent");
}

/// Attaches an allocation to `stream`, once the last stream that borrowed it has given it back.
inline void lend(Stream stream, Allocation& allocation, Borrower borrower) {
  require(!capturing(stream),
          "this GPU must attach a unified image to a stream, which a graph cannot do; "
          "capture on pinned or device memory");
  hold_back(stream, allocation.returned);
  if (allocation.accesses > 0) return;
  const bool legacy = stream == nullptr || stream == cudaStreamLegacy;  // cannot own memory
  const bool global = legacy || borrower == Borrower::every_stream;
  check_cuda(cudaStreamAttachMemAsync(stream, allocation.data, 0,
                                      global ? cudaMemAttachGlobal : cudaMemAttachSingle),
             "cudaStreamAttachMemAsync");
}

inline void take_back(Stream stream, Allocation& allocation) {
  if (allocation.accesses == 0) {
    check_cuda(cudaStreamAttachMemAsync(stream, allocation.data, 0, cudaMemAttachHost),
               "cudaStreamAttachMemAsync");
  }
  record(allocation.returned, stream);
}

/// Moves managed pages to a discrete GPU in one transfer, instead of one fault at a time.
inline void prefetch(Stream stream, Region region, Area area) {
  const int device = current_device();
  if (!shares_managed_memory(device) || gpu_is_integrated() || capturing(stream)) {
    return;
  }
#if CUDART_VERSION >= 13000
  const cudaMemLocation place{cudaMemLocationTypeDevice, device};
  const cudaError_t status =
      cudaMemPrefetchAsync(region.data, area.span(region.pitch), place, 0, stream);
#else
  const cudaError_t status =
      cudaMemPrefetchAsync(region.data, area.span(region.pitch), device, stream);
#endif
  check_cuda(status, "cudaMemPrefetchAsync");
}

/// A point in a stream. Made on its first use; until then, nothing waits for it.
class Event {
 public:
  Event() = default;
  Event(Event&& other) noexcept : event_(std::exchange(other.event_, nullptr)) {}
  Event& operator=(Event&& other) noexcept {
    std::swap(event_, other.event_);
    return *this;
  }
  ~Event() {
    if (event_ != nullptr) cudaEventDestroy(event_);
  }

  void record(Stream stream) {
    if (gpu_present()) detail::record(event_, stream);
  }
  void hold_back(Stream stream) const { detail::hold_back(stream, event_); }
  /// Blocks the calling thread.
  void wait() const {
    if (event_ != nullptr) check_cuda(cudaEventSynchronize(event_), "cudaEventSynchronize");
  }

 private:
  CUevent_st* event_ = nullptr;
};

/// Times work on a stream.
class Stopwatch {
 public:
  Stopwatch() = default;
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (start_ != nullptr) cudaEventDestroy(start_);
    if (stop_ != nullptr) cudaEventDestroy(stop_);
  }

  void start(Stream stream) { record(start_, stream, cudaEventDefault); }

  /// Waits for the work queued since start.
  double microseconds(Stream stream) {
    record(stop_, stream, cudaEventDefault);
    check_cuda(cudaEventSynchronize(stop_), "cudaEventSynchronize");
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start_, stop_), "cudaEventElapsedTime");
    return 1e3 * milliseconds;
  }

 private:
  CUevent_st* start_ = nullptr;
  CUevent_st* stop_ = nullptr;
};

/// The default stream until it is created. Its work ends before it does.
class OwnedStream {
 public:
  void create() {
    Stream stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking),
               "cudaStreamCreateWithFlags");
    stream_.reset(stream);
  }

  Stream get() const { return stream_.get(); }

 private:
  struct Destroy {
    void operator()(Stream stream) const noexcept {
      cudaStreamSynchronize(stream);
      cudaStreamDestroy(stream);
    }
  };

  std::unique_ptr<CUstream_st, Destroy> stream_;
};

}  // namespace FUSECV_MODE
}  // namespace detail
}  // namespace fusecv
