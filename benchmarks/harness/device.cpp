#include "harness/device.hpp"

#include <cuda_runtime_api.h>

#include "harness/timing.hpp"

namespace bench {
namespace {

std::string gpu_name() {
  cudaDeviceProp properties{};
  return cudaGetDeviceProperties(&properties, 0) == cudaSuccess ? properties.name : "";
}

const Fact gpu("gpu", gpu_name);
const Fact version("cuda_version", [] {
  return std::to_string(CUDART_VERSION / 1000) + '.' + std::to_string(CUDART_VERSION % 1000 / 10);
});

OwnedFrame allocate(Size size, Format format, cudaError_t (*get)(void**, std::size_t),
                    cudaError_t (*release)(void*)) {
  const std::ptrdiff_t pitch = pitch_for(size.width, format);
  void* data = nullptr;
  check_cuda(get(&data, pitch * size.height), "allocating a frame");
  return {{static_cast<std::uint8_t*>(data), size.width, size.height, pitch, format},
          {data, release}};
}

/// Memory that only grows, because allocating costs more than most rows do.
class Pool {
 public:
  explicit Pool(OwnedFrame (*allocator)(Size, Format)) : allocator_(allocator) {}

  std::uint8_t* at_least(std::ptrdiff_t bytes) {
    constexpr int chunk = 32 << 20;
    if (block_.bytes() < bytes) {
      block_ = {};
      block_ = allocator_({chunk, static_cast<int>(round_up(bytes, chunk) / chunk)}, u8c1);
    }
    return block_.data;
  }

 private:
  OwnedFrame (*allocator_)(Size, Format);
  OwnedFrame block_;
};

cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "cudaEventCreate");
  return event;
}

}  // namespace

void check_cuda(int status, const char* call) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(call) + ": " +
                           cudaGetErrorString(static_cast<cudaError_t>(status)));
}

std::shared_ptr<CUstream_st> new_stream() {
  Stream stream = nullptr;
  // A blocking stream, because cv::cuda and NPP put some of their work on the default one.
  check_cuda(cudaStreamCreate(&stream), "cudaStreamCreate");
  return {stream, cudaStreamDestroy};
}

Stream main_stream() {
  static const auto stream = new_stream();
  return stream.get();
}

void synchronize(Stream stream) {
  check_cuda(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
}

std::size_t l2_bytes() {
  int bytes = 0;
  check_cuda(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, 0), "cudaDeviceGetAttribute");
  return bytes;
}

std::uint8_t* arena(std::size_t bytes) {
  constexpr std::size_t guard = 1 << 20;  // for peers that read a little outside an image
  static Pool pool(device_frame);
  return pool.at_least(bytes + 2 * guard) + guard;
}

OwnedFrame device_frame(Size size, Format format) {
  return allocate(size, format, cudaMalloc, cudaFree);
}

OwnedFrame pinned_frame(Size size, Format format) {
  return allocate(size, format, cudaMallocHost, cudaFreeHost);
}

void copy(Stream stream, const Frame& from, const Frame& to) {
  const bool dense = from.pitch == from.row_bytes() && to.pitch == from.pitch;
  check_cuda(dense ? cudaMemcpyAsync(to.data, from.data, from.bytes(), cudaMemcpyDefault, stream)
                   : cudaMemcpy2DAsync(to.data, to.pitch, from.data, from.pitch, from.row_bytes(),
                                       from.height, cudaMemcpyDefault, stream),
             "copying a frame");
}

Frame download(const Frame& frame) {
  static Pool pool(pinned_frame);
  Frame on_host = frame;
  if (!frame.empty()) {
    on_host.pitch = frame.row_bytes();
    on_host.data = pool.at_least(frame.bytes());
    copy(main_stream(), frame, on_host);
  }
  synchronize(main_stream());
  return on_host;
}

double stream_seconds_per_call(const std::function<void()>& call) {
  constexpr double batch_seconds = 0.002;
  static const cudaEvent_t start = new_event(), stop = new_event();
  const auto batch = [&](int calls) {
    check_cuda(cudaEventRecord(start, main_stream()), "cudaEventRecord");
    for (int i = 0; i < calls; ++i) call();
    check_cuda(cudaEventRecord(stop, main_stream()), "cudaEventRecord");
    check_cuda(cudaEventSynchronize(stop), "cudaEventSynchronize");
    check_cuda(cudaGetLastError(), "a launch");
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, start, stop), "cudaEventElapsedTime");
    return milliseconds / 1e3;
  };
  return seconds_per_call(batch, batch_seconds);
}

Row gpu_row(const std::string& name, const std::function<Measurement()>& measure) {
  const auto guarded = [measure] {
    try {
      return measure();
    } catch (const std::exception& error) {
      if (cudaDeviceSynchronize() != cudaSuccess) throw Fatal(error.what());
      cudaGetLastError();
      throw;
    }
  };
  return {name, guarded};
}

}  // namespace bench
