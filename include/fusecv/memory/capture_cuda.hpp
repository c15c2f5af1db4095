// The graph that a stream is being captured into.
#pragma once

#include <fusecv/memory/runtime.hpp>
#include <memory>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

struct Capture {
  unsigned long long id = 0;  ///< Never reused
  cudaGraph_t graph = nullptr;
};

inline Capture capture_of(Stream stream) {
  Capture capture;
  cudaStreamCaptureStatus status{};
#if CUDART_VERSION >= 12000
  const cudaError_t error = cudaStreamGetCaptureInfo(stream, &status, &capture.id, &capture.graph);
#else
  const cudaError_t error =
      cudaStreamGetCaptureInfo_v2(stream, &status, &capture.id, &capture.graph);
#endif
  check_cuda(error, "cudaStreamGetCaptureInfo");
  return capture;
}

/// Expires once the graph and its executables are destroyed, and their replays have ended.
inline std::weak_ptr<void> watch(cudaGraph_t graph) {
  using Token = std::shared_ptr<void>;
  auto token = std::make_unique<Token>(std::make_shared<char>());
  std::weak_ptr<void> watcher = *token;
  const auto destroy = [](void* owned) { delete static_cast<Token*>(owned); };
  cudaUserObject_t object = nullptr;
  check_cuda(cudaUserObjectCreate(&object, token.get(), destroy, 1, cudaUserObjectNoDestructorSync),
             "cudaUserObjectCreate");
  static_cast<void>(token.release());  // NOLINT(bugprone-unused-return-value): the object owns it
  const cudaError_t status = cudaGraphRetainUserObject(graph, object, 1, 0);
  cudaUserObjectRelease(object, 1);
  check_cuda(status, "cudaGraphRetainUserObject");
  return watcher;
}

/// While it lives, this thread may allocate without ending a capture.
class RelaxedCapture {
 public:
  RelaxedCapture() {
    check_cuda(cudaThreadExchangeStreamCaptureMode(&mode_), "cudaThreadExchangeStreamCaptureMode");
  }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
