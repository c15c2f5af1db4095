// Streams and events.
#pragma once

#include <fusecv/memory/allocation.hpp>
#include <fusecv/memory/devices_cuda.hpp>
#include <memory>
#include <optional>
#include <utility>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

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

inline void record(CUevent_st*& event, Stream stream, unsigned flags = cudaEventDisableTiming) {
  if (event == nullptr) {
    check_cuda(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  }
  check_cuda(cudaEventRecord(event, stream), "cudaEventRecord");
}

inline void hold_back(Stream stream, CUevent_st* event) {
  if (event != nullptr) check_cuda(cudaStreamWaitEvent(stream, event, 0), "cudaStreamWaitEvent");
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
}  // namespace fusecv::detail
