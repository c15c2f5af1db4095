#include <cuda_runtime.h>

#include <sanitizer/asan_interface.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <map>
#include <mutex>
#include <new>
#include <utility>

#include "block.hpp"
#include "queue.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
struct CUstream_st {
  std::shared_ptr<lockstep::Queue> queue = std::make_shared<lockstep::Queue>();
  unsigned long long id = ++made;

  static inline std::atomic<unsigned long long> made{0};
};

struct CUevent_st {
  lockstep::Queue::Place place;
  std::chrono::steady_clock::time_point time;
};

struct cudaArray {
  cudaChannelFormatDesc channels;
  cudaExtent extent;
  std::vector<std::uint8_t> bytes;

  std::size_t element_bytes() const {
    return (channels.x + channels.y + channels.z + channels.w) / 8;
  }
};

namespace {

struct Allocation {
  std::size_t bytes;
  cudaMemoryType type;
  int device;
  unsigned attachment = cudaMemAttachGlobal;
  unsigned long long stream_id = 0;  ///< For cudaMemAttachSingle
};

constexpr std::align_val_t alignment{256};
CUstream_st special_streams[2];
std::mutex mutex;
std::map<const char*, Allocation, std::greater<>> allocations;
std::atomic<int> resources{0};
thread_local bool has_context = false;  ///< Any call but a query gives a thread one
thread_local cudaError_t last_error = cudaSuccess;
thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;

/// Records the call, and runs `body` unless this is the call that is to fail.
template <class Body>
cudaError_t call(const char* name, Body body) {
  lockstep::Gpu& gpu = lockstep::gpu();
  has_context = true;
  if (gpu.recording) {
    gpu.calls.emplace_back(name);
    if (--gpu.calls_until_failure == 0) return last_error = gpu.failure;
  }
  body();
  return cudaSuccess;
}

cudaError_t call(const char* name) {
  return call(name, [] {});
}

const CUstream_st& resolve(cudaStream_t stream) {
  thread_local const CUstream_st per_thread;
  if (stream == cudaStreamPerThread) return per_thread;
  return stream == nullptr ? *cudaStreamLegacy : *stream;
}

Allocation* allocation_at(const void* pointer) {
  const std::lock_guard<std::mutex> lock(mutex);
  const auto* address = static_cast<const char*>(pointer);
  const auto below = allocations.lower_bound(address);
  const bool inside = below != allocations.end() && address < below->first + below->second.bytes;
  return inside ? &below->second : nullptr;
}

/// Calls `mark(address, bytes)` for the memory that work on this device and stream may not use.
template <class Mark>
void mark_forbidden(int device, unsigned long long stream_id, Mark mark) {
  for (const auto& [address, allocation] : allocations) {
    const bool attached =
        allocation.attachment == cudaMemAttachGlobal ||
        (allocation.attachment == cudaMemAttachSingle && allocation.stream_id == stream_id);
    const bool elsewhere = allocation.type == cudaMemoryTypeDevice && allocation.device != device;
    if (!attached || elsewhere) mark(address, allocation.bytes);
  }
}

/// A recorded call whose `work` happens in the order of `stream`.
template <class Work>
cudaError_t enqueue(const char* name, cudaStream_t stream, Work work) {
  return call(name, [&] {
    if (!lockstep::gpu().lazy) return work();
    resolve(stream).queue->put_off(work);
  });
}

/// The same, for work that touches memory.
template <class Work>
cudaError_t enqueue_access(const char* name, cudaStream_t stream, Work work) {
  if (!lockstep::gpu().lazy) return call(name, work);
  return enqueue(name, stream,
                 [work, device = lockstep::gpu().current_device, id = resolve(stream).id] {
                   mark_forbidden(device, id, __asan_poison_memory_region);
                   work();
                   mark_forbidden(device, id, __asan_unpoison_memory_region);
                 });
}

/// A copy with pageable memory at either end is over when the call returns.
cudaError_t copy(const char* name, void* to, std::size_t to_pitch, const void* from,
                 std::size_t from_pitch, std::size_t row_bytes, std::size_t rows,
                 cudaStream_t stream) {
  const cudaError_t status = enqueue_access(name, stream, [=] {
    for (std::size_t y = 0; y < rows; ++y) {
      std::memcpy(static_cast<char*>(to) + y * to_pitch,
                  static_cast<const char*>(from) + y * from_pitch, row_bytes);
    }
  });
  if (allocation_at(to) == nullptr || allocation_at(from) == nullptr)
    resolve(stream).queue->end().reach();
  return status;
}

cudaError_t fill(const char* name, void* data, std::size_t pitch, int value, std::size_t row_bytes,
                 std::size_t rows, cudaStream_t stream) {
  return enqueue_access(name, stream, [=] {
    for (std::size_t y = 0; y < rows; ++y)
      std::memset(static_cast<char*>(data) + y * pitch, value, row_bytes);
  });
}

void expect_pitch(std::size_t pitch) {
  lockstep::expect(pitch <= std::numeric_limits<int>::max(), "a pitch is over the GPU's limit");
}

template <class T>
cudaError_t answer(T* place, T value) {
  *place = value;
  return cudaSuccess;
}

cudaError_t allocate(const char* name, void** data, std::size_t bytes, cudaMemoryType type,
                     unsigned attachment = cudaMemAttachGlobal) {
  lockstep::expect(!lockstep::gpu().capturing || capture_mode == cudaStreamCaptureModeRelaxed,
                   "an allocation would end the capture");
  return call(name, [&] {
    *data = std::memset(::operator new(bytes, alignment), 0xA5, bytes);
    const std::lock_guard<std::mutex> lock(mutex);
    allocations[static_cast<char*>(*data)] = {bytes, type, lockstep::gpu().current_device,
                                              attachment};
    ++resources;
  });
}

/// Like the real frees, it waits for the device.
cudaError_t release(void* data, bool pinned) {
  lockstep::Queue::finish_all();
  const std::lock_guard<std::mutex> lock(mutex);
  lockstep::expect((allocations.at(static_cast<char*>(data)).type == cudaMemoryTypeHost) == pinned,
                   "memory was freed with the wrong call");
  allocations.erase(static_cast<char*>(data));
  ::operator delete(data, alignment);
  --resources;
  return cudaSuccess;
}

template <class T>
cudaError_t create(const char* name, T** handle, T value = {}) {
  return call(name, [&] {
    *handle = new T(std::move(value));
    ++resources;
  });
}

template <class T>
cudaError_t destroy(T* handle) {
  delete handle;
  --resources;
  return cudaSuccess;
}

cudaResourceDesc* description_of(cudaTextureObject_t texture) {
  return reinterpret_cast<cudaResourceDesc*>(texture);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

CUstream_st* const cudaStreamLegacy = &special_streams[0];
CUstream_st* const cudaStreamPerThread = &special_streams[1];

const char* cudaGetErrorName(cudaError_t /*error*/) { return "cudaErrorInjected"; }
const char* cudaGetErrorString(cudaError_t /*error*/) {
  return "a failure that the test asked for";
}
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
cudaError_t cudaDriverGetVersion(int* version) { return answer(version, CUDART_VERSION); }
cudaError_t cudaGetDeviceCount(int* count) { return answer(count, 2); }
cudaError_t cudaGetDevice(int* device) { return answer(device, lockstep::gpu().current_device); }
cudaError_t cudaSetDevice(int device) {
  lockstep::expect(device == lockstep::gpu().current_device, "the current device was changed");
  return cudaSuccess;
}
cudaError_t cudaDeviceSynchronize() {
  return call("cudaDeviceSynchronize", lockstep::Queue::finish_all);
}
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return answer(properties, {"lock-step runner"});
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  const lockstep::Gpu& gpu = lockstep::gpu();
  const int values[] = {gpu.sms, gpu.integrated ? 1 : 0, gpu.concurrent_managed_access ? 1 : 0,
                        1536, 4096};
  return answer(value, values[attribute]);
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = lockstep::gpu().free_bytes;
  return answer(free, *total);
}

cudaError_t cudaMalloc(void** data, std::size_t bytes) {
  return allocate("cudaMalloc", data, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned /*flags*/) {
  return allocate("cudaHostAlloc", data, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaMallocManaged(void** data, std::size_t bytes, unsigned flags) {
  return allocate(
      flags == cudaMemAttachHost ? "cudaMallocManaged host" : "cudaMallocManaged global", data,
      bytes, cudaMemoryTypeManaged, flags);
}

cudaError_t cudaFree(void* data) { return release(data, false); }
cudaError_t cudaFreeHost(void* data) { return release(data, true); }

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  if (allocation_at(pointer) == nullptr) return answer(attributes, {});
  const Allocation& found = *allocation_at(pointer);
  const bool reachable = has_context && (found.type != cudaMemoryTypeDevice ||
                                         found.device == lockstep::gpu().current_device);
  return answer(attributes,
                {found.type, found.device, reachable ? const_cast<void*>(pointer) : nullptr});
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* data, std::size_t /*length*/,
                                     unsigned flags) {
  lockstep::expect(
      flags != cudaMemAttachSingle || (stream != nullptr && stream != cudaStreamLegacy),
      "the default stream cannot own managed memory");
  const char* name = flags == cudaMemAttachHost     ? "attach host"
                     : flags == cudaMemAttachSingle ? "attach single"
                                                    : "attach global";
  return enqueue(name, stream, [allocation = allocation_at(data), flags, id = resolve(stream).id] {
    allocation->attachment = flags;
    allocation->stream_id = id;
  });
}

cudaError_t cudaMemPrefetchAsync(const void* /*data*/, std::size_t /*bytes*/, int /*device*/,
                                 cudaStream_t /*stream*/) {
  lockstep::expect(lockstep::gpu().concurrent_managed_access, "this GPU cannot prefetch");
  return call("cudaMemPrefetchAsync");
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return copy("cudaMemcpyAsync", to, bytes, from, bytes, bytes, 1, stream);
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t row_bytes, std::size_t rows,
                              cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  expect_pitch(std::max(to_pitch, from_pitch));
  return copy("cudaMemcpy2DAsync", to, to_pitch, from, from_pitch, row_bytes, rows, stream);
}

cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream) {
  return fill("cudaMemsetAsync", data, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset2DAsync(void* data, std::size_t pitch, int value, std::size_t row_bytes,
                              std::size_t rows, cudaStream_t stream) {
  expect_pitch(pitch);
  return fill("cudaMemset2DAsync", data, pitch, value, row_bytes, rows, stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return create("cudaStreamCreateWithFlags", stream);
}
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return answer<unsigned long long>(id, resolve(stream).id);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  resolve(stream).queue->end().reach();  // a real one also fails only once the work has stopped
  return call("cudaStreamSynchronize");
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  return answer(status, lockstep::gpu().capturing ? cudaStreamCaptureStatusActive
                                                  : cudaStreamCaptureStatusNone);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph) {
  *id = lockstep::gpu().graphs.size();
  *graph = &lockstep::gpu().graphs.back();
  return cudaStreamIsCapturing(stream, status);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, void (*destroy)(void*),
                                 unsigned /*references*/, unsigned /*flags*/) {
  return call("cudaUserObjectCreate", [&] { *object = new std::shared_ptr<void>(data, destroy); });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned /*references*/) {
  delete object;
  return cudaSuccess;
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                      unsigned /*references*/, unsigned /*flags*/) {
  return call("cudaGraphRetainUserObject", [&] { graph->push_back(*object); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return enqueue("cudaStreamWaitEvent", stream, [place = event->place] { place.reach(); });
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return create("cudaEventCreateWithFlags", event);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call("cudaEventSynchronize", [&] { event->place.reach(); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call("cudaEventRecord",
              [&] { *event = {resolve(stream).queue->end(), std::chrono::steady_clock::now()}; });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return answer(milliseconds,
                std::chrono::duration<float, std::milli>(end->time - start->time).count());
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*function*/) {
  return call("cudaFuncGetAttributes",
              [&] { *attributes = {lockstep::architecture() / 10, 64, 0, 0}; });
}

cudaError_t cudaFuncSetAttribute(const void* /*function*/, cudaFuncAttribute /*attribute*/,
                                 int value) {
  lockstep::expect(value <= (lockstep::architecture() >= 800 ? 99 : 64) << 10,
                   "too much shared memory");
  return last_error = call("cudaFuncSetAttribute");  // as CUDA 12.8 does, even on success
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* /*function*/,
                                                          int /*threads*/,
                                                          std::size_t /*shared_bytes*/) {
  return answer(blocks, 2);
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels,
                            std::size_t width, std::size_t height) {
  cudaArray made{*channels, {width, height, 0}, {}};
  made.bytes.resize(width * height * made.element_bytes());
  return create("cudaMallocArray", array, std::move(made));
}

cudaError_t cudaFreeArray(cudaArray_t array) { return destroy(array); }

cudaError_t cudaMemcpy2DToArray(cudaArray_t array, std::size_t x, std::size_t y, const void* from,
                                std::size_t pitch, std::size_t row_bytes, std::size_t rows,
                                cudaMemcpyKind kind) {
  const std::size_t array_pitch = array->extent.width * array->element_bytes();
  return cudaMemcpy2DAsync(&array->bytes.at(y * array_pitch + x), array_pitch, from, pitch,
                           row_bytes, rows, kind, nullptr);
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  *channels = array->channels;
  *extent = array->extent;
  return answer(flags, 0U);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* /*description*/, const void* /*view*/) {
  return call("cudaCreateTextureObject", [&] {
    *texture = reinterpret_cast<cudaTextureObject_t>(new cudaResourceDesc(*resource));
    ++resources;
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return destroy(description_of(texture));
}
// NOLINTEND(readability-identifier-naming)

namespace lockstep {

Gpu& gpu() {
  static Gpu posed;
  return posed;
}

int live_resources() { return resources; }

bool idle(cudaStream_t stream) { return resolve(stream).queue->idle(); }

bool attached_to_host(const void* data) {
  return allocation_at(data)->attachment == cudaMemAttachHost;
}

void leave_error(cudaError_t error) { last_error = error; }

cudaError_t launch(cudaStream_t stream, int blocks, int threads, int shared_bytes,
                   const std::function<void()>& kernel) {
  expect(blocks > 0, "a launch has no blocks");
  return enqueue_access("cudaLaunchKernel", stream,
                        [=] { run_grid(blocks, threads, shared_bytes, kernel); });
}

void read_texel(cudaTextureObject_t texture, int x, int y, void* channels) {
  const cudaArray& array = *description_of(texture)->res.array.array;
  expect(x >= 0 && static_cast<std::size_t>(x) < array.extent.width,
         "a texel is outside its array");
  const std::uint8_t* element =
      &array.bytes.at((y * array.extent.width + x) * array.element_bytes());
  const std::size_t channel_bytes = array.channels.x / 8;
  for (std::size_t c = 0; c < array.element_bytes() / channel_bytes; ++c) {
    std::memcpy(static_cast<char*>(channels) + 4 * c, element + c * channel_bytes, channel_bytes);
  }
}

}  // namespace lockstep
