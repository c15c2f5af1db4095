// A tree of expressions as a list of steps, in the order in which they can be computed.
//
// A step's level counts the windows between it and the sinks. The steps of one level are point
// operations on the same pixel; a window is a source of its own level, and its argument belongs to
// the next. Steps below a sampler have no level: the sampler pulls them, pixel by pixel.
#pragma once

#include <fusecv/graph/expression.hpp>

namespace fusecv::detail {

inline constexpr int pulled = -1;

template <class... Ts>
struct List {
  template <class... Others>
  List<Ts..., Others...> operator+(List<Others...>) const;
};

template <class AnyNode, int Level>
struct Placed {
  using Node = AnyNode;
  static constexpr int level = Level;
};

constexpr int level_of_argument(ops::Kind kind, int level, int argument) {
  if (level == pulled || (kind == ops::Kind::sampler && argument == 0)) return pulled;
  return kind == ops::Kind::window ? level + 1 : level;
}

template <class Node, int Level, class Indices = FirstInts<Node::arity>>
struct Flatten;

template <class Node, int Level, int... Ks>
struct Flatten<Node, Level, Ints<Ks...>> {
  using type = decltype((List<>{} + ... +
                         typename Flatten<typename Node::template Argument<Ks>,
                                          level_of_argument(Node::kind, Level, Ks)>::type{}) +
                        List<Placed<Node, Level>>{});
};

/// What the executors' compile-time planning needs to know about a step.
struct StepFacts {
  ops::Kind kind{};
  int level = 0;
  int first_alike = 0;    ///< The first step of the same type and level
  bool live = false;      ///< False if that step always has the same value
  bool gathered = false;  ///< Reads pixel by pixel: a sampler, or an input in a camera format
  int input = -1;
  int planes = 0;
  int radius_x = 0;
  int radius_y = 0;
  int passes = 1;
  bool writes_labels = false;

  constexpr bool writes_image() const {
    return kind == ops::Kind::store || kind == ops::Kind::projection || writes_labels;
  }
  constexpr bool gives_result() const {
    return kind == ops::Kind::reduction || kind == ops::Kind::histogram ||
           kind == ops::Kind::mask_sink;
  }
};

template <class Node>
constexpr StepFacts facts_of(int level, int index, int first_alike) {
  using Op = typename Node::Op;
  StepFacts facts{Node::kind, level, first_alike, !Node::is_pure_type || first_alike == index};
  facts.gathered = Node::kind == ops::Kind::sampler;
  if constexpr (Node::kind == ops::Kind::input) {
    facts.input = Op::index;
    facts.planes = shape_of<typename Op::Format>.planes;
    facts.gathered = !is_pixel<typename Op::Format>;
  } else if constexpr (Node::kind == ops::Kind::window) {
    facts.radius_x = Op::radius_x;
    facts.radius_y = Op::radius_y;
  } else if constexpr (Node::kind == ops::Kind::reduction) {
    facts.passes = Op::passes;
  } else if constexpr (Node::kind == ops::Kind::mask_sink) {
    facts.writes_labels = Op::writes_image;
  }
  return facts;
}

template <int Count>
struct ProgramFacts {
  Array<StepFacts, Count> steps;

  template <class Measure>
  constexpr int greatest(Measure measure) const {
    int most = 0;
    for (const StepFacts& step : steps) most = larger(most, static_cast<int>(measure(step)));
    return most;
  }

  constexpr int levels() const {
    return greatest([](const StepFacts& s) { return s.level + 1; });
  }
  constexpr int inputs() const {
    return greatest([](const StepFacts& s) { return s.input + 1; });
  }
  constexpr int passes() const {
    return greatest([](const StepFacts& s) { return s.passes; });
  }
  constexpr bool has(ops::Kind kind) const {
    return greatest([kind](const StepFacts& s) { return s.kind == kind; }) != 0;
  }
  constexpr bool gathers() const {
    return greatest([](const StepFacts& s) { return s.gathered; }) != 0;
  }

  /// The first step that reads an input, or -1.
  constexpr int reader_of(int input) const {
    for (int i = 0; i < Count; ++i) {
      if (steps[i].input == input) return i;
    }
    return -1;
  }

  /// The planes of the inputs numbered below `input`.
  constexpr int planes_before(int input) const {
    int planes = 0;
    for (int k = 0; k < input; ++k) planes += reader_of(k) < 0 ? 0 : steps[reader_of(k)].planes;
    return planes;
  }

  constexpr int outputs_before(int step) const {
    int count = 0;
    for (int i = 0; i < step; ++i) count += steps[i].writes_image() ? 1 : 0;
    return count;
  }

  constexpr int results_before(int step) const {
    int count = 0;
    for (int i = 0; i < step; ++i) count += steps[i].gives_result() ? 1 : 0;
    return count;
  }

  constexpr int step_of_output(int output) const {
    int step = 0;
    while (outputs_before(step + 1) <= output) ++step;
    return step;
  }

  constexpr int step_of_result(int result) const {
    int step = 0;
    while (results_before(step + 1) <= result) ++step;
    return step;
  }

  /// How many rows ahead of the sinks a level must run.
  constexpr int lead(int level) const {
    int rows = 0;
    for (int l = 0; l < level; ++l) {
      rows += greatest([l](const StepFacts& s) { return s.level == l ? s.radius_y : 0; });
    }
    return rows;
  }
};

template <class Root, class Steps = typename Flatten<Root, 0>::type,
          class Indices = FirstInts<Root::node_count>>
struct Program;

template <class Root, class... Steps, int... Indices>
struct Program<Root, List<Steps...>, Ints<Indices...>> {
  static constexpr int size = sizeof...(Steps);

  template <int Index>
  using At = ItemType<Index, Tuple<Steps...>>;

  template <class One>
  static constexpr int first_alike = [] {
    int first = size;
    ((first = std::is_same_v<One, Steps> ? smaller(first, Indices) : first), ...);
    return first;
  }();

  static constexpr ProgramFacts<size> facts{
      {{facts_of<typename Steps::Node>(Steps::level, Indices, first_alike<Steps>)...}}};

  static constexpr int levels = facts.levels();
  static constexpr int inputs = facts.inputs();
  static constexpr int input_planes = facts.planes_before(inputs);
  static constexpr int outputs = facts.outputs_before(size);
  static constexpr int results = facts.results_before(size);
  static constexpr int passes = facts.passes();
  static constexpr bool gathers = facts.gathers();
  static constexpr bool counts_bins = facts.has(ops::Kind::histogram);
  static constexpr bool projects = facts.has(ops::Kind::projection);

  template <int Level>
  static constexpr int lead = facts.lead(Level);
};

/// The nodes of `Node`'s arguments numbered below `K`.
template <class Node, int... Ks>
constexpr int nodes_in_arguments(Ints<Ks...> /*arguments*/) {
  return (0 + ... + Node::template Argument<Ks>::node_count);
}

template <class Node, int K>
inline constexpr int nodes_before_argument = nodes_in_arguments<Node>(FirstInts<K>{});

/// Node number `Index` of a tree, counting children before their parent.
template <int Index, int K = 0, class Node>
FUSECV_INLINE const auto& node_at(const Node& node) {
  if constexpr (Index == Node::node_count - 1) {
    return node;
  } else if constexpr (Index < nodes_before_argument<Node, K + 1>) {
    return node_at<Index - nodes_before_argument<Node, K>>(item<K>(node.arguments));
  } else {
    return node_at<Index, K + 1>(node);
  }
}

template <class Root, int Index>
struct Step {
  using Whole = Program<Root>;
  using Node = typename Whole::template At<Index>::Node;
  using Op = typename Node::Op;
  using Output = typename Node::Output;

  static constexpr int index = Index;
  static constexpr ops::Kind kind = Node::kind;
  static constexpr int level = Whole::facts.steps[Index].level;
  static constexpr bool live = Whole::facts.steps[Index].live;
  static constexpr int radius_x = Whole::facts.steps[Index].radius_x;
  static constexpr bool gathered = Whole::facts.steps[Index].gathered;
  static constexpr int first_alike = Whole::facts.steps[Index].first_alike;
  /// An earlier step has this one's type; if it has its parameters too, the two share a value.
  static constexpr bool may_be_twin =
      live && !Node::is_sink && level != pulled && first_alike < Index;
  static constexpr bool writes_image = Whole::facts.steps[Index].writes_image();
  static constexpr bool gives_result = Whole::facts.steps[Index].gives_result();
  /// Which of the call's outputs a store or projection writes.
  static constexpr int output = Whole::facts.outputs_before(Index);
  /// Which of the call's results a reduction or histogram gives.
  static constexpr int result = Whole::facts.results_before(Index);
  /// The frame's first plane that an input reads, or the plane that a sink writes.
  static constexpr int plane = kind == ops::Kind::input
                                   ? Whole::facts.planes_before(Whole::facts.steps[Index].input)
                                   : Whole::input_planes + output;

  template <int K>
  static constexpr int written_argument =
      Index - Node::node_count + nodes_before_argument<Node, K + 1>;

  template <int K>
  static constexpr int argument = Whole::facts.steps[written_argument<K>].live
                                      ? written_argument<K>
                                      : Whole::facts.steps[written_argument<K>].first_alike;

  /// The live step that computes argument `K`.
  template <int K>
  using Argument = Step<Root, argument<K>>;

  using Arguments = FirstInts<Node::arity>;

  FUSECV_INLINE static const Op& op(const Root& tree) { return node_at<Index>(tree).op; }
};

#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class S, class Body>
FUSECV_INLINE void visit_step([[maybe_unused]] Body& body) {
  if constexpr (S::live) body(S{});
}

template <class Root, class Body, int... Indices>
FUSECV_INLINE void visit_steps(Body& body, Ints<Indices...> /*indices*/) {
  (visit_step<Step<Root, Indices>>(body), ...);
}

/// Calls `body(Step<Root, i>{})` for each live step, arguments first.
template <class Root, class Body>
FUSECV_INLINE void for_each_step(Body&& body) {
  visit_steps<Root>(body, FirstInts<Root::node_count>{});
}

template <class Root, int Result>
inline constexpr int step_of_result = Program<Root>::facts.step_of_result(Result);

template <class Root, int Result>
using ResultStep = Step<Root, step_of_result<Root, Result>>;

template <class Root, int Output>
using OutputStep = Step<Root, Program<Root>::facts.step_of_output(Output)>;

template <class Root, int Input>
using InputStep = Step<Root, Program<Root>::facts.reader_of(Input)>;

template <class Root, template <class> class Member, class Indices>
struct PerStepOf;

template <class Root, template <class> class Member, int... Indices>
struct PerStepOf<Root, Member, Ints<Indices...>> {
  using type = Tuple<Member<Step<Root, Indices>>...>;
};

/// A tuple of a `Member<Step>` for each step.
template <class Root, template <class> class Member>
using PerStep = typename PerStepOf<Root, Member, FirstInts<Root::node_count>>::type;

}  // namespace fusecv::detail
