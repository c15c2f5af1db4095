// Checked calls of the CUDA runtime on memory: allocations, copies and the rules of managed memory.
#pragma once

#include <cstdlib>
#include <fusecv/memory/host_memory.hpp>
#include <fusecv/memory/streams_cuda.hpp>
#include <limits>
#include <string_view>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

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

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
