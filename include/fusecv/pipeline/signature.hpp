// The arguments that a pipeline takes, and the checks of their types and sizes.
#pragma once

#include <fusecv/graph/program.hpp>
#include <fusecv/graph/sizes.hpp>
#include <fusecv/memory/job.hpp>

namespace fusecv::detail {

/// An expression that does not end in a sink is stored.
template <class E>
auto as_sink(const E& expression) {
  static_assert(is_expression<E>,
                "fusecv: a Pipeline is made of expressions; start the chain with fc::input.");
  static_assert(E::has_input, "fusecv: each expression of a Pipeline must depend on an input.");
  if constexpr (E::is_sink) {
    return expression;
  } else {
    return make_node(ops::Store<PixelOf<E>>{}, expression);
  }
}

template <class... Es>
auto root_of(const Es&... expressions) {
  return make_node(ops::Outputs{}, as_sink(expressions)...);
}

template <class Mask>
auto root_of_bits(const Mask& mask) {
  return root_of(make_node(ops::StoreBits{}, mask));
}

template <class Root, class S>
constexpr bool agrees_with_first_reader() {
  if constexpr (S::kind == ops::Kind::input) {
    return std::is_same_v<typename S::Op, typename InputStep<Root, S::Op::index>::Op>;
  } else {
    return true;
  }
}

template <class Root, int... Steps>
constexpr bool check_inputs(Ints<Steps...> /*steps*/) {
  constexpr bool contiguous = [] {
    for (int i = 0; i < Program<Root>::inputs; ++i) {
      if (Program<Root>::facts.reader_of(i) < 0) return false;
    }
    return true;
  }();
  static_assert(contiguous, "fusecv: number the inputs 0, 1, 2, ... with none left out.");
  static_assert((agrees_with_first_reader<Root, Step<Root, Steps>>() && ...),
                "fusecv: two inputs with one number have different pixel types.");
  return true;
}

template <class T, class = void>
inline constexpr bool is_view = false;
template <class T>
inline constexpr bool is_view<T, std::void_t<typename T::Format, decltype(T::writable)>> = true;

template <class Root, int Index, class View>
constexpr void check_view() {
  constexpr int inputs = Program<Root>::inputs;
  if constexpr (!is_view<View>) {
    static_assert(
        always_false<View>,
        "fusecv: a pipeline takes views and Images; wrap a cv::Mat in fc::view<Pixel>(mat).");
  } else if constexpr (Index < inputs) {
    static_assert(
        std::is_same_v<typename View::Format, typename InputStep<Root, Index>::Op::Format>,
        "fusecv: an image's pixel type is not that of the pipeline's fc::input.");
  } else {
    static_assert(
        std::is_same_v<typename View::Format, typename OutputStep<Root, Index - inputs>::Output>,
        "fusecv: an output image's pixel type is not the one that the chain makes.");
    static_assert(View::writable, "fusecv: an output cannot be a view of const pixels.");
  }
}

template <class Root, class... Views, int... Indices>
constexpr void check_views(Ints<Indices...> /*arguments*/) {
  constexpr bool count_is_right =
      sizeof...(Views) == Program<Root>::inputs + Program<Root>::outputs;
  static_assert(
      count_is_right,
      "fusecv: call a pipeline with one image per input, then one per stored expression.");
  if constexpr (count_is_right) (check_view<Root, Indices, Views>(), ...);
}

template <class S, class InputSize>
void check_readable([[maybe_unused]] const InputSize& input_size) {
  if constexpr (S::kind == ops::Kind::input) {
    const Size size = input_size(S::Op::index);
    require(S::Output::color != Color::demosaiced || (size.width >= 3 && size.height >= 3),
            "a Bayer image is at least 3x3, but input ", S::Op::index, " is ", size);
  }
}

/// Throws unless every item's images are not empty and have the sizes that the tree needs.
template <class Root>
void check_job(const Root& tree, const Job& job, const Argument* arguments) {
  constexpr int inputs = Program<Root>::inputs;
  for (int a = inputs; a < inputs + Program<Root>::outputs; ++a) {
    require(job.items() <= 1 || arguments[a].form != Argument::Form::single, "argument ", a,
            " is one image, but a batch of ", job.items(), " needs an output for each item");
  }
  for (int i = 0; i < (job.regular() ? smaller(job.items(), 1) : job.items()); ++i) {
    const auto input_size = [&](int input) { return job.size(input, i); };
    for (int input = 0; input < inputs; ++input) {
      require(!input_size(input).empty(), "input ", input, " of item ", i,
              " is empty: ", input_size(input));
    }
    for_each_step<Root>([&](auto step) { check_readable<decltype(step)>(input_size); });
    check_sizes(tree, input_size);
    const Size size = size_of(tree, input_size);
    check_size(size);
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::writes_image) {
        const Size given = job.size(inputs + S::output, i);
        require(given == S::Op::output_size(size), "output ", S::output, " of item ", i, " is ",
                given, ", but the chain makes ", S::Op::output_size(size));
        if (S::Op::output_size({2, 2}) != Size{2, 2}) {
          require(job.boxes(inputs + S::output) == nullptr, S::Op::name,
                  " cannot write to boxes; pass a stack or a list");
        }
      }
    });
  }
}

}  // namespace fusecv::detail
