// Finds an air-hockey puck by its colour: five OpenCV calls, one kernel.
#include "puck_tracker/track.hpp"

#include <fusecv/fusecv.hpp>

namespace examples {
namespace {

auto puck_pixels(const TrackSettings& settings) {
  const auto frame = fc::input<fc::Bgr8>();
  const auto mask = frame | fc::cvtColor<fc::Hsv8>() | fc::inRange(settings.lower, settings.upper);
  return fc::bitwise_and(frame, frame, mask) | fc::GaussianBlur<15>() |
         fc::threshold(settings.threshold, 255);
}

template <class Pipeline, class Handle>
void run(Pipeline pipeline, Source<fc::Bgr8>& source, const TrackSettings& settings,
         Progress& progress, const Handle& handle) {
  if (settings.backend) pipeline.set_backend(*settings.backend);

  // With two slots the CPU reads a frame while the GPU works on the one before. A live source gets
  // one, or each result would wait for the next frame to arrive.
  using Result = typename Pipeline::Result;
  fc::FrameRing<fc::Bgr8, Result> ring(source.size(), source.live() ? 1 : 2, pipeline.backend());
  progress.start(pipeline.backend());

  const auto receive = [&] {
    const auto finished = ring.receive();
    handle(finished.number, finished.frame, finished.outputs.get());
    progress.count();
  };
  while (source.read(ring.next())) {
    ring.submit([&](fc::Stream stream, const fc::ImageView<fc::Bgr8>& frame, Result& result) {
      pipeline.async(stream, frame.roi(settings.roi), result);
    });
    if (ring.full()) receive();
  }
  while (!ring.empty()) receive();
}

}  // namespace

void track(Source<fc::Bgr8>& source, const TrackSettings& settings, Progress& progress,
           const PuckHandler& handle) {
  const auto puck = puck_pixels(settings);
  if (settings.trim) {
    run(fc::Pipeline{puck | fc::trimmedCentroid(*settings.trim)}, source, settings, progress,
        handle);
  } else {
    run(fc::Pipeline{puck | fc::centroid()}, source, settings, progress, handle);
  }
}

void track_blobs(Source<fc::Bgr8>& source, const TrackSettings& settings, Progress& progress,
                 const BlobHandler& handle) {
  // A pixel's grey is not zero if any of its channels passed the threshold.
  const auto mask = puck_pixels(settings) | fc::cvtColor<fc::Gray8>();
  run(fc::Pipeline{mask | fc::largestBlobs<most_blobs>()}, source, settings, progress, handle);
}

}  // namespace examples
