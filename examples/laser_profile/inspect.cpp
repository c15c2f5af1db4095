// Compares stacks of laser frames with their references: four results from one launch a stack.
#include "laser_profile/inspect.hpp"

#include <fusecv/fusecv.hpp>

namespace examples {
namespace {

template <class P>
auto green() {
  return fc::input<P>() | fc::extractChannel(P::channels == 3 ? 1 : 0);
}

/// A float holds value * row exactly for up to 65,793 rows.
struct WeighRow {
  FUSECV_HOST_DEVICE fc::Pixel<float, 2> operator()(fc::Point at, fc::Gray8 pixel) const {
    return {static_cast<float>(pixel[0]), static_cast<float>(pixel[0] * at.y)};
  }
};

template <class P>
auto make_pipeline(int threshold) {
  const auto current = green<P>();
  const auto expected = fc::input<fc::Gray8, 1>() == 255;
  const auto lit = expected & (current >= threshold);
  const auto laser = current | fc::threshold(threshold - 1, 0, fc::THRESH_TOZERO);
  return fc::Pipeline{lit, fc::transformAt(WeighRow{}, laser) | fc::columnSums(),
                      lit | fc::countNonZero(), expected | fc::countNonZero()};
}

/// The references are uploaded once, and stay where the back end reads them fastest.
template <class P>
std::vector<fc::Image<fc::Gray8>> load_references(Source<P>& source, fc::Backend backend) {
  fc::Pipeline extract{green<P>()};
  extract.set_backend(backend);
  const fc::Memory memory = backend == fc::Backend::cuda ? fc::Memory::device : fc::Memory::host;
  const fc::Image<P> frame(source.size(), fc::Memory::host);
  std::vector<fc::Image<fc::Gray8>> references;
  while (source.read(frame)) extract(frame, references.emplace_back(source.size(), memory));
  source.throw_if_failed();
  return references;
}

/// `count` frames of a tall image, from frame `first`.
template <class P>
fc::ImageView<P> frames_of(const fc::ImageView<P>& tall, int height, int first, int count = 1) {
  return tall.roi({0, first * height, tall.width(), count * height});
}

}  // namespace

template <class P>
void inspect(Source<P>& current, Source<P>& reference, const InspectSettings& settings,
             Progress& progress, const InspectionHandler& handle) {
  auto pipeline = make_pipeline<P>(settings.threshold);
  if (settings.backend) pipeline.set_backend(*settings.backend);
  const auto references = load_references(reference, pipeline.backend());
  if (references.empty()) return;

  // Two slots: the CPU fills one stack while the other is uploaded and compared.
  struct Outputs {
    fc::Image<fc::Gray8> masks;
    fc::Image<ColumnSums> sums;
    typename decltype(pipeline)::Result counts;
  };
  const int width = current.size().width;
  const int height = current.size().height;
  fc::FrameRing<P, Outputs> ring({width, settings.stack * height}, 2, pipeline.backend());
  progress.start(pipeline.backend());

  // Reads a stack and lists its references. The last stack may be short.
  std::vector<fc::ImageView<fc::Gray8>> partners;
  std::size_t frames_read = 0;
  const auto fill = [&](const fc::ImageView<P>& stack) {
    partners.clear();
    for (int i = 0; i < settings.stack && current.read(frames_of(stack, height, i)); ++i) {
      partners.push_back(references[frames_read++ % references.size()]);
    }
    return !partners.empty();
  };

  const auto compare = [&](fc::Stream stream, const fc::ImageView<P>& stack, Outputs& outputs) {
    if (outputs.masks.empty()) {
      outputs.masks = fc::Image<fc::Gray8>(stack.size());
      outputs.sums = fc::Image<ColumnSums>(width, settings.stack);
    }
    const int count = static_cast<int>(partners.size());
    const auto batch = [count](const auto& tall, int rows) {
      return fc::stack(frames_of(tall, rows, 0, count), count);
    };
    pipeline.async(stream, batch(stack, height), fc::list(partners), batch(outputs.masks, height),
                   batch(outputs.sums, 1), outputs.counts);
  };

  const auto receive = [&] {
    const auto finished = ring.receive();
    Outputs& outputs = finished.outputs;
    int i = 0;
    for (const auto& [lit, expected] : outputs.counts.get_all()) {
      handle({finished.number * settings.stack + i, expected, lit,
              frames_of(outputs.masks, height, i), frames_of(outputs.sums, 1, i)});
      ++i;
    }
    progress.count(i);
  };

  while (fill(ring.next())) {
    ring.submit(compare);
    if (ring.full()) receive();
  }
  while (!ring.empty()) receive();
}

template void inspect(Source<fc::Gray8>&, Source<fc::Gray8>&, const InspectSettings&, Progress&,
                      const InspectionHandler&);
template void inspect(Source<fc::Bgr8>&, Source<fc::Bgr8>&, const InspectSettings&, Progress&,
                      const InspectionHandler&);

}  // namespace examples
