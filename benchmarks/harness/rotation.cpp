#include "harness/rotation.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>

#include "harness/device.hpp"

namespace bench {
namespace {

constexpr std::ptrdiff_t texture_alignment = 512;
constexpr double times_l2 = 3;

template <class Body>
void for_each_frame(Images& images, Body body) {
  for (Frame* frame : {&images.in[0], &images.in[1], &images.in[2], &images.out}) {
    if (!frame->empty()) body(*frame);
  }
}

}  // namespace

double bytes_read(const Case& which) {
  double bytes = 0;
  for (std::size_t i = 0; i < which.job->inputs.size(); ++i) bytes += which.input(i).bytes();
  return bytes * which.job->read_share;
}

Rotation::Rotation(const Case& which) {
  const Job& job = *which.job;
  for (std::size_t i = 0; i < first_.in.size(); ++i) first_.in[i] = which.input(i);
  const Size output = which.output_size();
  if (!job.in_place) first_.out = {nullptr, output.width, output.height, 0, job.output};

  const Size margin = which.parent ? Size{which.parent->width - which.size.width,
                                          which.parent->height - which.size.height}
                                   : Size{};
  const auto footprint = [&](const Frame& frame) {
    return round_up(frame.pitch * (frame.height + margin.height), texture_alignment);
  };
  for_each_frame(first_, [&](Frame& frame) {
    frame.pitch = pitch_for(frame.width + margin.width, frame.format);
    slot_bytes_ += footprint(frame);
  });
  slots_ = static_cast<std::ptrdiff_t>(std::ceil(times_l2 * l2_bytes() / bytes_read(which)));

  std::uint8_t* const base = arena(slots_ * slot_bytes_);
  std::uint8_t* unused = base;
  for_each_frame(first_, [&](Frame& frame) {
    frame.data = unused;
    unused += footprint(frame);
    if (which.parent) frame = frame.roi({view_x, view_y, frame.width, frame.height});
  });
  if (job.in_place) first_.out = first_.in[0];

  // An earlier row has left the right answer where the output goes.
  const Stream stream = main_stream();
  check_cuda(cudaMemsetAsync(base, 0x5A, slot_bytes_, stream), "cudaMemsetAsync");
  for (std::size_t i = 0; i < job.inputs.size(); ++i) copy(stream, which.input(i), first_.in[i]);
  for (std::ptrdiff_t filled = 1; filled < slots_; filled *= 2) {
    check_cuda(cudaMemcpyAsync(base + filled * slot_bytes_, base,
                               std::min(filled, slots_ - filled) * slot_bytes_,
                               cudaMemcpyDeviceToDevice, stream),
               "cudaMemcpyAsync");
  }
  synchronize(stream);
}

Images Rotation::next() {
  Images images = first_;
  for_each_frame(images, [&](Frame& frame) { frame.data += turn_ * slot_bytes_; });
  turn_ = (turn_ + 1) % slots_;
  return images;
}

}  // namespace bench
