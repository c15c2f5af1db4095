// The GPU's memory, streams and clock.
#pragma once

#include "harness/row.hpp"
#include "harness/task.hpp"

namespace bench {

/// Throws unless `status` is cudaSuccess.
void check_cuda(int status, const char* call);

/// The stream of every row that needs only one.
Stream main_stream();
std::shared_ptr<CUstream_st> new_stream();
void synchronize(Stream stream);

std::size_t l2_bytes();

/// Device memory that all rows share. A call invalidates what earlier calls returned.
std::uint8_t* arena(std::size_t bytes);

OwnedFrame device_frame(Size size, Format format);
/// Mapped for the GPU, at the same address.
OwnedFrame pinned_frame(Size size, Format format);

/// Queues a copy between any two kinds of memory.
void copy(Stream stream, const Frame& from, const Frame& to);
/// Waits for the main stream. The result lasts until the next call.
Frame download(const Frame& frame);

/// Times back-to-back calls between two events on the main stream.
double stream_seconds_per_call(const std::function<void()>& call);

/// A row that fails as Fatal if it leaves the CUDA context unusable.
Row gpu_row(const std::string& name, const std::function<Measurement()>& measure);

}  // namespace bench
