// A stand-in for the CUDA runtime: it runs everything on the CPU, records each call, can fail any
// of them, and can pose as different GPUs.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): CUDA's own names
#define CUDART_VERSION 12080

enum cudaError_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorMemoryAllocation,
  cudaErrorNoDevice,
  cudaErrorStubLibrary,
  cudaErrorNoKernelImageForDevice,
  cudaErrorInvalidDeviceFunction,
};
enum cudaDeviceAttr {
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrIntegrated,
  cudaDevAttrConcurrentManagedAccess,
  cudaDevAttrMaxThreadsPerMultiProcessor,
  cudaDevAttrL2CacheSize,
};
enum cudaMemoryType {
  cudaMemoryTypeUnregistered,
  cudaMemoryTypeHost,
  cudaMemoryTypeDevice,
  cudaMemoryTypeManaged
};
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed };
enum cudaMemcpyKind { cudaMemcpyDefault };
enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize };
enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat
};
enum cudaResourceType { cudaResourceTypeArray };

constexpr unsigned cudaMemAttachGlobal = 1, cudaMemAttachHost = 2, cudaMemAttachSingle = 4;
constexpr unsigned cudaHostAllocPortable = 1, cudaHostAllocMapped = 2;
constexpr unsigned cudaEventDefault = 0, cudaEventDisableTiming = 2, cudaStreamNonBlocking = 1;
constexpr unsigned cudaUserObjectNoDestructorSync = 1;

struct CUstream_st;
struct CUevent_st;
struct cudaArray;
using cudaStream_t = CUstream_st*;
using cudaEvent_t = CUevent_st*;
using cudaArray_t = cudaArray*;
using cudaUserObject_t = std::shared_ptr<void>*;
using cudaGraph_t = std::vector<std::shared_ptr<void>>*;  ///< Only its user objects
using cudaTextureObject_t = unsigned long long;
extern CUstream_st* const cudaStreamLegacy;
extern CUstream_st* const cudaStreamPerThread;

struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void* devicePointer;
};
struct cudaFuncAttributes {
  int ptxVersion;
  int numRegs;
  std::size_t sharedSizeBytes;
  std::size_t localSizeBytes;
};
struct cudaDeviceProp {
  char name[256];
};
struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};
struct cudaExtent {
  std::size_t width, height, depth;
};
struct cudaResourceDesc {
  cudaResourceType resType;
  struct {
    struct {
      cudaArray_t array;
    } array;
  } res;
};
struct cudaTextureDesc {};

const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** data, std::size_t bytes);
cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned flags);
cudaError_t cudaMallocManaged(void** data, std::size_t bytes, unsigned flags);
cudaError_t cudaFree(void* data);
cudaError_t cudaFreeHost(void* data);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* data, std::size_t length,
                                     unsigned flags);
cudaError_t cudaMemPrefetchAsync(const void* data, std::size_t bytes, int device,
                                 cudaStream_t stream);

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                              std::size_t from_pitch, std::size_t row_bytes, std::size_t rows,
                              cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* data, int value, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaMemset2DAsync(void* data, std::size_t pitch, int value, std::size_t row_bytes,
                              std::size_t rows, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t* graph);
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode);
cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, void (*destroy)(void*),
                                 unsigned references, unsigned flags);
cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned references);
cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                      unsigned references, unsigned flags);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function);
cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function,
                                                          int threads, std::size_t shared_bytes);

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels,
                            std::size_t width, std::size_t height);
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaMemcpy2DToArray(cudaArray_t array, std::size_t x, std::size_t y, const void* from,
                                std::size_t pitch, std::size_t row_bytes, std::size_t rows,
                                cudaMemcpyKind kind);
cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array);
cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* description, const void* view);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture);
// NOLINTEND(readability-identifier-naming)

namespace lockstep {

struct Gpu {
  int sms = 4;
  bool integrated = false;
  bool concurrent_managed_access = true;
  std::size_t free_bytes = std::size_t{8} << 30;
  int current_device = 0;
  /// Captured work also runs, as if the graph were replayed at once.
  bool capturing = false;
  /// What each graph keeps alive. The last is the one being captured.
  std::vector<std::vector<std::shared_ptr<void>>> graphs{1};
  /// Work stays in flight until something waits for it. While it runs, memory that it may not use
  /// is poisoned: that of other GPUs, and managed memory that is not attached to its stream.
  bool lazy = false;

  bool recording = false;
  /// The calls that allocate, move, order or launch. Attaching records its kind: "attach host".
  std::vector<std::string> calls;
  /// The recorded call that brings this to zero fails with `failure`.
  int calls_until_failure = 0;
  cudaError_t failure = cudaErrorMemoryAllocation;
};

/// What the kernels take themselves to be compiled for, as __CUDA_ARCH__.
int architecture();

/// The GPU being posed as.
Gpu& gpu();

/// Allocations, streams, events and textures not yet released.
int live_resources();

/// Whether all of a stream's work has run.
bool idle(cudaStream_t stream);

/// Whether the CPU may touch managed memory now, on a GPU without concurrent access.
bool attached_to_host(const void* data);

/// Leaves an error for cudaGetLastError, as a failed call of the user's own does.
void leave_error(cudaError_t error);

cudaError_t launch(cudaStream_t stream, int blocks, int threads, int shared_bytes,
                   const std::function<void()>& kernel);

/// Writes four 32-bit channels.
void read_texel(cudaTextureObject_t texture, int x, int y, void* channels);

}  // namespace lockstep
