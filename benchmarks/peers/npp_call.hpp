// Calls to NPP, without its pairs of pointer and step, its context and its status.
#pragma once

#include <npp.h>

#include <tuple>

#include "harness/device.hpp"

namespace bench::npp {

/// Converts to whichever pointer a function takes.
struct Address {
  void* data;

  template <class T>
  operator T*() const {
    return static_cast<T*>(data);
  }
};

/// A frame is two arguments.
inline auto spread(const Frame& frame) {
  return std::tuple(Address{frame.data}, static_cast<int>(frame.pitch));
}

template <class T>
auto spread(const T& value) {
  return std::make_tuple(value);
}

inline NppiSize size_of(const Frame& frame) { return {frame.width, frame.height}; }
inline NppiRect whole(const Frame& frame) { return {0, 0, frame.width, frame.height}; }

/// A call's images, and device memory that the first call allocates and later ones find again.
class Call {
 public:
  explicit Call(const Setup& setup) : size(size_of(setup.images.in[0])), items(setup.items) {
    static const NppStreamContext device = describe_device();
    context_ = device;
    context_.hStream = setup.stream;
  }

  void bind(const Images& images) {
    a = images.in[0], b = images.in[1], c = images.in[2], out = images.out;
    taken_ = 0;
  }

  template <class Function, class... Arguments>
  void operator()(Function function, const Arguments&... arguments) const {
    const NppStatus status =
        std::apply(function, std::tuple_cat(spread(arguments)..., std::tuple(context_)));
    if (status != NPP_SUCCESS && status != NPP_MISALIGNED_DST_ROI_WARNING) {
      throw std::runtime_error("NPP returned " + std::to_string(status));
    }
  }

  /// A function with "Border" in its name; `window` is what lies between the size and the border.
  template <class Function, class... Window>
  void filter(Function function, const Frame& from, const Frame& to,
              const Window&... window) const {
    (*this)(function, from, size_of(from), NppiPoint{}, to, size_of(to), window...,
            NPP_BORDER_REPLICATE);
  }

  Frame temporary(Size extent, Format format) {
    if (taken_ == kept_.size()) kept_.push_back(device_frame(extent, format));
    return kept_[taken_++];
  }

  Frame temporary(Format format) { return temporary(a.size(), format); }

  Address buffer(std::size_t bytes) {
    return {temporary({static_cast<int>(bytes) + 1, 1}, u8c1).data};
  }

  /// The scratch that `query(size, more..., &bytes)` asks for.
  template <class Query, class... More>
  Address scratch(Query query, const More&... more) {
    std::conditional_t<(NPP_VER_MAJOR * 100 + NPP_VER_MINOR > 1202), std::size_t, int> bytes = 0;
    // One of NPP 11's queries takes no context.
    if constexpr (std::is_invocable_v<Query, NppiSize, More..., decltype(&bytes)>) {
      query(size, more..., &bytes);
    } else if (taken_ == kept_.size()) {
      (*this)(query, size, more..., &bytes);
    }
    return buffer(bytes);
  }

  /// A container's values in device memory.
  template <class Values>
  Address constant(const Values& values) {
    const bool first = taken_ == kept_.size();
    const std::size_t bytes = values.size() * sizeof values[0];
    const Address address = buffer(bytes);
    if (first)
      check_cuda(cudaMemcpy(address, values.data(), bytes, cudaMemcpyHostToDevice), "cudaMemcpy");
    return address;
  }

  Stream stream() const { return context_.hStream; }

  Frame a, b, c, out;
  NppiSize size;
  int items;

 private:
  static NppStreamContext describe_device() {
    cudaDeviceProp gpu{};
    check_cuda(cudaGetDeviceProperties(&gpu, 0), "cudaGetDeviceProperties");
    NppStreamContext context{};
    context.nMultiProcessorCount = gpu.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = gpu.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = gpu.maxThreadsPerBlock;
    context.nSharedMemPerBlock = gpu.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = gpu.major;
    context.nCudaDevAttrComputeCapabilityMinor = gpu.minor;
    return context;
  }

  NppStreamContext context_;
  std::vector<OwnedFrame> kept_;
  std::size_t taken_ = 0;
};

using Body = std::function<void(Call&)>;

inline Factory task(const Body& body) {
  return [body](const Setup& setup) {
    const auto call = std::make_shared<Call>(setup);
    return Task{[=](const Images& images) {
      call->bind(images);
      body(*call);
    }};
  };
}

}  // namespace bench::npp
