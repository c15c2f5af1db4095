// Views of any geometry: each is refused with an fc::Error, or works without undefined behaviour.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>
#include <fusecv/fusecv.hpp>
#include <numeric>

namespace fc = fusecv;

namespace {

template <class Integer>
Integer any(FuzzedDataProvider& input) {
  return input.ConsumeBool() ? input.ConsumeIntegralInRange<Integer>(-2, 12)
                             : input.ConsumeIntegral<Integer>();
}

/// No pixel is touched, so the numbers may be anything.
template <class Format>
void describe(FuzzedDataProvider& input) {
  static float samples[1];
  const auto number = [&] { return any<int>(input); };
  const fc::ImageView<Format> view{samples, number(), number(), any<std::ptrdiff_t>(input)};
  const fc::Rect rect{number(), number(), number(), number()};
  const fc::Rect clipped = rect & fc::Rect{0, 0, view.width(), view.height()};
  if (!clipped.inside(view.size())) std::abort();
  if (input.ConsumeBool()) fc::tensor<fc::NCHW, 4>(samples, number(), rect.size());
  const auto part = view.roi(input.ConsumeBool() ? rect : clipped);

  fc::detail::Job job;
  const fc::detail::Argument frames = fc::stack(part, number()).argument;
  job.begin(&frames, 1);
  job.add([&](int item) { return frames.whole.crop(*frames.format, frames.box(item)); });
  if (job.items() > 0) job.picture(0, job.items() - 1);
}

/// Two views anywhere in one block give the result of two that share nothing.
void blur_between(FuzzedDataProvider& input) {
  const auto number = [&](int most) { return input.ConsumeIntegralInRange(0, most); };
  const fc::Size size{1 + number(20), 1 + number(5)};
  const int offsets[] = {number(99), number(99)};
  const int pitches[] = {3 * size.width + number(70), 3 * size.width + number(70)};
  const auto end = [&](int i) {
    return offsets[i] + (size.height - 1) * pitches[i] + 3 * size.width;
  };
  const auto view = [&](std::vector<std::uint8_t>& block, int i) {
    return fc::ImageView<fc::Bgr8>(&block[offsets[i]], size.width, size.height, pitches[i]);
  };

  std::vector<std::uint8_t> shared(std::max(end(0), end(1)));
  std::iota(shared.begin(), shared.end(), 0);
  std::vector<std::uint8_t> expected = shared;
  const fc::Pipeline blur{fc::input<fc::Bgr8>() | fc::blur<3, 5>()};
  blur(view(shared, 0), view(expected, 1));
  blur(view(shared, 0), view(shared, 1));
  if (shared != expected) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  if (input.ConsumeBool()) {
    blur_between(input);
    return 0;
  }
  fc::detail::ignore_errors([&] {
    input.PickValueInArray({describe<fc::Bgr8>, describe<fc::Rgba32f>, describe<fc::Nv12>,
                            describe<fc::I420>, describe<fc::Yuyv>,
                            describe<fc::BayerRggb8>})(input);
  });
  return 0;
}
