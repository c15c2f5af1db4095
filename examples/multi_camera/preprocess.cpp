// Crop, YUV to RGB, resize, scale and planar floats, for every camera in one launch.
#include "multi_camera/preprocess.hpp"

#include <algorithm>
#include <fusecv/fusecv.hpp>

namespace examples {
namespace {

/// Stands for a network's input buffer. It is pinned because here the CPU reads it, and dense
/// because rows of this width have no padding.
fc::Image<fc::Gray32f> allocate_floats(std::size_t count) {
  constexpr int width = 1024;
  return {width, static_cast<int>(count / width + 1), fc::Memory::pinned};
}

float* floats_of(const fc::Image<fc::Gray32f>& buffer) { return buffer.data()->samples; }

}  // namespace

template <class Format>
int preprocess(std::vector<Source<Format>>& cameras, const PreprocessSettings& settings,
               Progress& progress, const TensorHandler& handle) {
  fc::Pipeline pipeline{fc::input<Format>() | fc::cvtColor<fc::Rgb8>() |
                        fc::resize(settings.network) | fc::toTensor(1 / 255.0)};
  if (settings.backend) pipeline.set_backend(*settings.backend);

  // A slot holds the cameras' frames one below the other, each from an even row for its chroma.
  const int count = static_cast<int>(cameras.size());
  const fc::Size size = cameras.front().size();
  const int step = size.height + size.height % 2;
  std::vector<fc::Rect> crops(count, settings.crop);
  for (int i = 0; i < count; ++i) crops[i].y += i * step;

  const bool live = std::any_of(cameras.begin(), cameras.end(), std::mem_fn(&Source<Format>::live));
  fc::FrameRing<Format, fc::Image<fc::Gray32f>> ring({size.width, count * step}, live ? 1 : 2,
                                                     pipeline.backend());
  const std::size_t elements = settings.network.area() * 3 * count;
  progress.start(pipeline.backend());

  int delivered = 0;
  const auto fill = [&](const fc::ImageView<Format>& frames) {
    delivered = 0;
    for (int i = 0; i < count; ++i) {
      if (cameras[i].read(frames.roi({0, i * step, size.width, size.height}))) ++delivered;
    }
    return delivered == count;
  };

  const auto convert = [&](fc::Stream stream, const fc::ImageView<Format>& frames,
                           fc::Image<fc::Gray32f>& buffer) {
    if (buffer.empty()) buffer = allocate_floats(elements);
    pipeline.async(stream, fc::boxes(frames, crops),
                   fc::tensor<fc::NCHW, 3>(floats_of(buffer), count, settings.network));
    // A network would be queued on `stream` here.
  };

  const auto receive = [&] {
    handle(floats_of(ring.receive().outputs), elements);
    progress.count(count);
  };

  while (fill(ring.next())) {
    ring.submit(convert);
    if (ring.full()) receive();
  }
  while (!ring.empty()) receive();
  return delivered;
}

template int preprocess(std::vector<Source<fc::Nv12>>&, const PreprocessSettings&, Progress&,
                        const TensorHandler&);
template int preprocess(std::vector<Source<fc::I420>>&, const PreprocessSettings&, Progress&,
                        const TensorHandler&);

}  // namespace examples
