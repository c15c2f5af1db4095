// Labels, blobs, contours and template matching.
#include "jobs/objects.hpp"

#include "chains/adapter.hpp"

namespace bench {
namespace {

/// A binder that passes the image, its template, and the scores if they are stored.
template <class Pixel, int Side, bool Stores = true>
struct WithTemplate {
  explicit WithTemplate(const Setup& /*setup*/) {}

  template <class Call>
  auto operator()(const Images& images, Call call) const {
    const auto image = view<Pixel>(images.in[0]);
    const auto patch = image.roi(to_fusecv(template_in(images.in[0].size(), Side)));
    if constexpr (Stores) {
      return call(image, patch, view<Gray32f>(images.out));
    } else {
      return call(image, patch);
    }
  }
};

template <class Pixel>
auto scores() {
  return fc::input<Pixel>() | fc::matchTemplate(fc::input<Pixel, 1>(), fc::TM_CCOEFF_NORMED);
}

/// Its numbers are only where the best score is, since OpenCV's scores are not exact.
Entry best_match(const char* job) {
  const Entry whole = chain<WithTemplate<Gray8, 32, false>>(job, scores<Gray8>() | fc::minMaxLoc());
  return {job, [make = whole.make](const Setup& setup) {
            Task task = make(setup);
            task.numbers = [all = task.numbers] {
              const Numbers numbers = all();
              return Numbers(numbers.end() - 2, numbers.end());
            };
            return task;
          }};
}

/// Tracing happens when the result is read, so each run reads it.
Entry contours(const char* job, fc::RetrievalMode mode) {
  return {
      job, [mode](const Setup& setup) {
        const auto chain = gray | fc::findContours(mode, fc::CHAIN_APPROX_SIMPLE);
        struct State {
          fc::Pipeline<std::decay_t<decltype(chain)>> pipeline;
          decltype(pipeline)::Result result;
          fc::Contours found;
        };
        const auto state = std::make_shared<State>(
            State{fc::Pipeline{chain}, decltype(State::result)(fc::Memory::pinned), {}});
        state->pipeline.set_backend(setup.stream != nullptr ? fc::Backend::cuda : fc::Backend::cpu);
        Task task;
        task.run = [state, stream = setup.stream](const Images& images) {
          state->pipeline.async(stream, view<Gray8>(images.in[0]), state->result);
          state->found = state->result.get();
        };
        task.numbers = [state] { return flatten(state->found); };
        task.scratch_bytes = [state] { return state->pipeline.scratch_bytes(); };
        return task;
      }};
}

const Registration entries(
    "fusecv", {
                  chain<fc::Gray32s(Gray8)>("labels", gray | fc::connectedComponents()),
                  chain<void(Gray8)>("blobs", gray | fc::blobs<blob_capacity>()),
                  chain<void(Gray8)>("blobs4", gray | fc::blobs<blob_capacity>(4)),
                  chain<void(Gray8)>("largest16", gray | fc::largestBlobs<largest_count>(4)),
                  contours("contours", fc::RETR_LIST),
                  contours("contours_external", fc::RETR_EXTERNAL),
                  chain<WithTemplate<Gray8, 32>>("match32", scores<Gray8>()),
                  chain<WithTemplate<Bgr8, 32>>("match32_bgr", scores<Bgr8>()),
                  chain<WithTemplate<Gray8, 64>>("match64", scores<Gray8>()),
                  chain<WithTemplate<Gray8, 256>>("match256", scores<Gray8>()),
                  best_match("match32_best"),
              });

}  // namespace
}  // namespace bench
