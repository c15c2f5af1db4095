// Pipeline: expressions made callable.
#pragma once

#include <fusecv/pipeline/describe.hpp>
#include <fusecv/pipeline/runner.hpp>
#include <fusecv/pipeline/signature.hpp>
#include <memory>
#include <optional>

namespace fusecv {
namespace detail {
inline namespace FUSECV_MODE {

struct NoResult {
  using Value = void;
};

template <class Root, class Results = FirstInts<Program<Root>::results>>
struct ResultOf;

template <class Root, int... Results>
struct ResultOf<Root, Ints<Results...>> {
  using type = std::conditional_t<sizeof...(Results) == 0, NoResult,
                                  Result<typename ResultStep<Root, Results>::Op...>>;
};

}  // namespace FUSECV_MODE
}  // namespace detail

inline namespace FUSECV_MODE {

/// Runs one or more expressions in one kernel, or a few where a stage needs a whole image. Its
/// calls take an image (or a batch) per input, and then one per expression that writes one.
///
/// It may be called from several threads and on several streams at once.
template <class... Expressions>
class Pipeline {
  using Root = decltype(detail::root_of(std::declval<const Expressions&>()...));
  using Program = detail::Program<Root>;
  static_assert(detail::check_inputs<Root>(detail::FirstInts<Root::node_count>{}));
  static constexpr int images = Program::inputs + Program::outputs;

 public:
  /// Where `async` leaves the reductions.
  using Result = typename detail::ResultOf<Root>::type;

  explicit Pipeline(const Expressions&... expressions) : state_(std::make_unique<State>()) {
    state_->tree.emplace(detail::root_of(expressions...));
  }

  /// Takes the parameters of expressions of the same structure. Work already queued, and graphs
  /// already captured, keep the old ones. Nothing is allocated.
  void retune(const Expressions&... expressions) {
    const Lock lock(state().mutex);
    state().tree.emplace(detail::root_of(expressions...));
  }

  /// Unless it was set: the GPU if this was built by nvcc and one is present, else the CPU.
  Backend backend() const {
    const Lock lock(state().mutex);
    return state().backend ? *state().backend : detail::default_backend();
  }

  void set_backend(Backend backend) {
    detail::require(backend == Backend::cpu || FUSECV_HAS_CUDA != 0,
                    "the CUDA back end needs a build with nvcc");
    detail::require(backend == Backend::cpu || detail::gpu_present(),
                    "the CUDA back end needs a GPU, and none was found");
    const Lock lock(state().mutex);
    state().backend = backend;
  }

  /// Runs each stage as its own kernel, in its own NVTX range, for a timeline of real stage times.
  /// The results are the same. Only a program that calls this compiles those kernels.
  void set_staged(bool staged) {
    const Lock lock(state().mutex);
    state().staged = staged ? &detail::run_staged<Root> : nullptr;
  }

  /// Runs and waits. Returns nothing, the reduction's value or a tuple of them; for batches, a
  /// std::vector of those.
  template <class... Views>
  auto operator()(const Views&... views) const {
    const Stream stream = detail::blocking_stream();
    const Lock lock(state().mutex);
    submit({backend(), stream}, state().staged, state().result, views...);
    if constexpr (Program::results == 0) {
      detail::synchronize(stream);
    } else if constexpr ((is_batch<Views> || ...)) {
      return state().result.get_all();
    } else {
      return state().result.get();
    }
  }

  /// Queues the work on `stream`. If there are reductions, the last argument is a Result.
  template <class... Arguments>
  void async(Stream stream, Arguments&&... arguments) const {
    submit_async(stream, false, std::forward_as_tuple(arguments...));
  }

  /// Takes the arguments of `async`, and does all that the first call would do but write: it loads
  /// the kernel and allocates the scratch. After it, `async` can be captured in a CUDA graph.
  template <class... Arguments>
  void warm_up(Stream stream, Arguments&&... arguments) const {
    submit_async(stream, true, std::forward_as_tuple(arguments...));
    detail::synchronize(stream);
  }

  /// The same, for the blocking call.
  template <class... Views, std::enable_if_t<(detail::is_view<Views> && ...), int> = 0>
  void warm_up(const Views&... views) const {
    const Lock lock(state().mutex);
    submit({backend(), detail::blocking_stream(), true}, state().staged, state().result, views...);
    detail::synchronize(detail::blocking_stream());
  }

  /// Takes the arguments of a blocking call, and times it fused and stage by stage. It runs many
  /// times, so an image that is processed in place does not keep its pixels.
  template <class... Views>
  Profile profile(const Views&... views) const {
    const Lock lock(state().mutex);
    detail::Meter meter(backend(), detail::blocking_stream());
    Profile report = meter.start();
    detail::Call call{backend(), detail::blocking_stream()};
    call.meter = &meter;
    submit(call, &detail::run_staged<Root>, state().result, views...);
    report.staged = std::exchange(meter.kernels, {});
    meter.copy_in = meter.copy_out = 0;
    submit(call, nullptr, state().result, views...);
    detail::synchronize(call.stream);
    report.fused = meter.kernels;
    report.copy_in_microseconds = meter.copy_in;
    report.copy_out_microseconds = meter.copy_out;
    return report;
  }

  /// The fused plan, as lines of text: kernels, tiles, halos and engines.
  std::string describe() const {
    const Lock lock(state().mutex);
    detail::Describer describer(backend(), state().resources);
    detail::plan_fused(*state().tree, describer);
    return describer.text();
  }

  /// The scratch images that the pipeline holds, for staging, overlap, split chains and labelling.
  std::size_t scratch_bytes() const {
    const Lock lock(state().mutex);
    return state().resources.workspace.bytes();
  }

 private:
  using Lock = std::lock_guard<std::recursive_mutex>;
  using Launcher = void (*)(const Root&, detail::Resources&, const detail::Call&);

  static Result blocking_result() {
    if constexpr (Program::results > 0) {
      return Result(Memory::pinned);
    } else {
      return {};
    }
  }

  struct State {
    std::recursive_mutex mutex;
    std::optional<Root> tree;  // replaced, not assigned: lambdas cannot be assigned
    std::optional<Backend> backend;
    Launcher staged = nullptr;
    detail::Resources resources;
    Result result = blocking_result();
  };

  State& state() const {
    detail::require(state_ != nullptr, "this pipeline has been moved from");
    return *state_;
  }

  template <class... Arguments>
  void submit_async(Stream stream, bool dry, const std::tuple<Arguments&...>& arguments) const {
    constexpr int count = sizeof...(Arguments);
    const Lock lock(state().mutex);
    if constexpr (Program::results == 0) {
      submit_tuple(stream, dry, state().result, arguments, detail::FirstInts<count>{});
    } else {
      static_assert(
          std::is_same_v<std::tuple_element_t<count - 1, std::tuple<Arguments...>>, Result>,
          "fusecv: the last argument of async is a decltype(pipeline)::Result.");
      submit_tuple(stream, dry, std::get<count - 1>(arguments), arguments,
                   detail::FirstInts<count - 1>{});
    }
  }

  template <class Tuple, int... Indices>
  void submit_tuple(Stream stream, bool dry, Result& result, const Tuple& views,
                    detail::Ints<Indices...> /*views*/) const {
    submit({backend(), stream, dry}, state().staged, result, std::get<Indices>(views)...);
  }

  /// `staged` is null for the fused plan.
  template <class... Views>
  void submit(detail::Call call, Launcher staged, Result& result, const Views&... views) const {
    detail::check_views<Root, Views...>(detail::FirstInts<sizeof...(Views)>{});
    if constexpr (sizeof...(Views) == images && (detail::is_view<Views> && ...)) {
      const detail::Argument arguments[] = {detail::argument_of(views)...};
      call.staged = staged != nullptr;
      constexpr bool lists = (is_batch<Views> || ...);
      run<lists>(call.staged ? staged : &detail::run_fused<lists, Root>, call, result, arguments);
    }
  }

  template <bool Lists>
  void run(Launcher launcher, detail::Call call, [[maybe_unused]] Result& result,
           const detail::Argument* arguments) const {
    const Root& tree = *state().tree;
    detail::Resources& resources = state().resources;
    call.inputs = Program::inputs;
    resources.describe(arguments, images, Program::inputs);
    detail::check_job(tree, resources.job, arguments);

    [[maybe_unused]] Array<std::uint8_t*, Program::results> totals{};
    call.totals = totals.begin();
    if constexpr (Program::results > 0) {
      call.results = &result.storage();
      call.results->begin(call.stream, call.backend == Backend::cuda, resources.job.items(),
                          Result::item_bytes);
      if (resources.job.items() > 0) totals = result.addresses();
      call.totals_stride = Result::item_bytes;
    }
    constexpr bool pixelwise = Program::levels == 1 && Program::passes == 1 && !Program::gathers &&
                               !Program::projects && !Root::has_global;
    resources.around<Lists>(call, pixelwise && !call.staged,
                            [&] { launcher(tree, resources, call); });
    if (call.results != nullptr) call.results->end(resources.job.items(), call.dry);
  }

  std::unique_ptr<State> state_;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv
