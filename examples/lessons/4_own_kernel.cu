// Lesson 4: a hand-written kernel from the executor's pieces, and a result that stays on the GPU.
#include <cstdio>
#include <fusecv/fusecv.hpp>

#include "needs_gpu.hpp"

namespace fc = fusecv;

// [kernel]
/// One block per tile: colour test, blur, threshold, and the tile's sums for a centroid.
template <class ToMask, class Blur, class Cut, class Centroid>
__global__ void find_puck(fc::ImageView<const fc::Bgr8> frame, ToMask to_mask, Blur blur, Cut cut,
                          Centroid centroid, typename Centroid::Total* tile_sums) {
  using Rows = fc::block::Rows<fc::Bgr8>;
  using Filter = fc::block::TileFilter<Blur>;
  __shared__ typename Rows::Storage row_storage;
  __shared__ typename Filter::Storage filter_storage;

  const fc::Point corner{int(blockIdx.x) * Filter::width, int(blockIdx.y) * Filter::height};
  fc::block::Reduction<Centroid> sums(centroid);
  Filter::run(
      filter_storage, blur, frame.size(), corner,
      [&](fc::Point start) {
        return fc::block::map(Rows(row_storage).load(frame, start), to_mask);
      },
      [&](fc::Point start, const auto& run) {
        sums.add(fc::block::map(run, cut), frame.size(), start, Filter::margin);
      });
  const auto total = sums.total();
  if (threadIdx.x == 0) tile_sums[blockIdx.y * gridDim.x + blockIdx.x] = total;
}
// [/kernel]

// [consumer]
/// Marks the centroid that a pipeline left on the device.
template <class Sums>
__global__ void mark(fc::ImageView<fc::Bgr8> frame, const Sums* sums) {
  if (sums->exact(0, 0) == 0) return;
  frame(int(sums->m(1, 0) / sums->m(0, 0)), int(sums->m(0, 1) / sums->m(0, 0))) = {0, 255, 0};
}
// [/consumer]

int main() {
  exit_without_gpu();
  fc::Image<fc::Bgr8> frame(640, 480, fc::Memory::pinned);
  for (int y = 0; y < frame.height(); ++y) {
    for (int x = 0; x < frame.width(); ++x) {
      const bool on_puck = (x - 235) * (x - 235) + (y - 200) * (y - 200) < 30 * 30;
      frame(x, y) = on_puck ? fc::Bgr8{30, 50, 200} : fc::Bgr8{200, 190, 180};
    }
  }

  // [launch]
  // Point chains become functions of a pixel; a window or a reduction is an expression's op.
  const auto gray = fc::input<fc::Gray8>();
  const auto mask =
      fc::input<fc::Bgr8>() | fc::cvtColor<fc::Hsv8>() | fc::inRange({0, 50, 0}, {20, 255, 255});
  const auto blur = (gray | fc::GaussianBlur<15>()).op;
  const auto centroid = (gray | fc::centroid()).op;

  using Filter = fc::block::TileFilter<std::decay_t<decltype(blur)>>;
  const dim3 tiles((frame.width() + Filter::width - 1) / Filter::width,
                   (frame.height() + Filter::height - 1) / Filter::height);
  decltype(centroid)::Total* tile_sums = nullptr;
  fc::check_cuda(cudaMallocHost(&tile_sums, tiles.x * tiles.y * sizeof(*tile_sums)),
                 "cudaMallocHost");
  find_puck<<<tiles, fc::block::threads>>>(frame, fc::PixelFunction(mask), blur,
                                           fc::PixelFunction(gray > 70), centroid, tile_sums);
  // [/launch]
  fc::check_cuda(cudaGetLastError(), "find_puck");
  fc::check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  auto total = centroid.identity();
  for (unsigned i = 0; i < tiles.x * tiles.y; ++i) total = centroid.merge(total, tile_sums[i]);
  fc::check_cuda(cudaFreeHost(tile_sums), "cudaFreeHost");
  const fc::Point2d by_hand = centroid.value(total).value();

  // [on_device]
  fc::Pipeline track{((mask | fc::GaussianBlur<15>()) > 70) | fc::centroid()};
  decltype(track)::Result result;
  track.async(cudaStreamPerThread, frame, result);
  mark<<<1, 1, 0, cudaStreamPerThread>>>(frame, result.total());  // no trip to the host
  // [/on_device]
  const fc::Point2d fused = result.get().value();

  std::printf("by hand %.1f %.1f, fused %.1f %.1f, %s\n", by_hand.x, by_hand.y, fused.x, fused.y,
              frame(235, 200) == fc::Bgr8{0, 255, 0} ? "marked" : "not marked");
}
