// Lesson 5: the laser comparison three ways. Threads that walk down columns of their own touch a
// cache line each; neighbouring threads on neighbouring bytes share one; fusecv moves 16 bytes per
// thread and keeps several rows in flight.
#include <cstdio>
#include <fusecv/fusecv.hpp>

#include "needs_gpu.hpp"

namespace fc = fusecv;
using View = fc::ImageView<fc::Gray8>;

__device__ void compare_pixel(View current, View reference, View lit, int x, int y) {
  if (x >= lit.width() || y >= lit.height()) return;
  lit(x, y)[0] = reference(x, y)[0] == 255 && current(x, y)[0] >= 70 ? 255 : 0;
}

// [indexing]
/// A warp's 32 threads are in 32 different rows.
__global__ void uncoalesced(View current, View reference, View lit) {
  compare_pixel(current, reference, lit, int(blockIdx.y),
                int(blockIdx.x * blockDim.x + threadIdx.x));
}

/// A warp's 32 threads are side by side in one row.
__global__ void coalesced(View current, View reference, View lit) {
  compare_pixel(current, reference, lit, int(blockIdx.y * blockDim.x + threadIdx.x),
                int(blockIdx.x));
}
// [/indexing]

struct Noise {
  unsigned seed;

  FUSECV_HOST_DEVICE std::uint8_t operator()(fc::Point at, fc::Gray8 /*unused*/) const {
    return static_cast<std::uint8_t>((at.x * seed + at.y) * 2654435761U >> 24);
  }
};

int main() {
  exit_without_gpu();
  constexpr int frames = 100;
  constexpr int threads = 256;
  const fc::Size size{1280, 376 * frames};
  const fc::Image<fc::Gray8> current(size, fc::Memory::device);
  const fc::Image<fc::Gray8> reference(size, fc::Memory::device);
  const fc::Image<fc::Gray8> lit(size, fc::Memory::device);
  const auto first = fc::input<fc::Gray8, 0>();
  const auto second = fc::input<fc::Gray8, 1>();
  fc::Pipeline{first | fc::transformAt(Noise{7919})}(current, current);
  fc::Pipeline{first | fc::transformAt(Noise{104729})}(reference, reference);

  const fc::Pipeline count{first | fc::countNonZero()};
  const fc::Pipeline fused{(second == 255) & (first >= 70)};
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  fc::check_cuda(cudaEventCreate(&start), "cudaEventCreate");
  fc::check_cuda(cudaEventCreate(&stop), "cudaEventCreate");

  const auto report = [&](const char* name, auto launch) {
    constexpr int runs = 10;
    fc::check_cuda(cudaMemset2D(lit.data(), lit.pitch(), 1, size.width, size.height),
                   "cudaMemset2D");
    launch();
    fc::check_cuda(cudaEventRecord(start), "cudaEventRecord");
    for (int i = 0; i < runs; ++i) launch();
    fc::check_cuda(cudaEventRecord(stop), "cudaEventRecord");
    fc::check_cuda(cudaEventSynchronize(stop), name);
    float milliseconds = 0;
    fc::check_cuda(cudaEventElapsedTime(&milliseconds, start, stop), "cudaEventElapsedTime");
    const std::uint64_t pixels = count(lit);
    std::printf("%-12s %9.1f us for %d frames\n", name, 1e3 * milliseconds / runs, frames);
    return pixels;
  };

  const auto blocks = [](int pixels) { return (pixels + threads - 1) / threads; };
  const std::uint64_t by_columns = report("uncoalesced", [&] {
    uncoalesced<<<dim3(blocks(size.height), size.width), threads>>>(current, reference, lit);
  });
  const std::uint64_t by_rows = report("coalesced", [&] {
    coalesced<<<dim3(size.height, blocks(size.width)), threads>>>(current, reference, lit);
  });
  const std::uint64_t by_fusecv =
      report("fusecv", [&] { fused.async(nullptr, current, reference, lit); });
  std::puts(by_columns == by_rows && by_rows == by_fusecv ? "all three agree" : "they differ");
}
