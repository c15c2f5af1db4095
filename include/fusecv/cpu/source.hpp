// Rows on demand, for samplers, camera formats and the steps below a sampler. The sources form a
// tree like the expression's, and each asks those below it for the spans that it needs.
#pragma once

#include <fusecv/cpu/arena.hpp>
#include <fusecv/cpu/points_x86.hpp>
#include <fusecv/graph/frame.hpp>

namespace fusecv::detail::cpu {

/// `count` pixels of row `y`, from column `x`.
struct Span {
  int y, x, count;
};

struct Tables {
  void* const* of_step;

  template <class S>
  FUSECV_INLINE typename S::Op::Entry* of() const {
    return static_cast<typename S::Op::Entry*>(of_step[S::index]);
  }
};

/// What every source of a strip reads.
template <class Root>
struct Context {
  const Root& tree;
  const Frame<Root>& frame;
  Tables tables;

  template <class S>
  Size size() const {
    return size_of(node_at<S::index>(tree), [this](int input) { return frame.inputs[input].size; });
  }

  template <class S>
  auto grid() const {
    return S::op(tree).grid(size<typename S::template Argument<0>>());
  }
};

/// Takes a row that a loop may overrun by a block, wherever in it the loop starts.
template <class AnyRow>
void place_row(AnyRow& row, Arena& arena, int width) {
  const auto planar = arena.take_row<typename AnyRow::value_type>(width + block);
  row = {planar.samples, planar.stride};
}

/// Computes a span pixel by pixel. `maps` are the rows of a sampler's further arguments.
template <class S, class Root, class Out, class... Maps>
void gather_row(const Context<Root>& context, Span span, Out out, Maps... maps) {
  vectorized([&] {
    // Local copies, which no store can alias.
    const Root tree = context.tree;
    const Frame<Root> frame = context.frame;
    const Gatherer<Root, Tables> gatherer(tree, frame, context.tables);
    fill_one_by_one(out, span.count, [&gatherer, span, maps...](std::ptrdiff_t i) {
      const Point at{span.x + static_cast<int>(i), span.y};
      if constexpr (sizeof...(maps) > 0) {
        return gatherer.template gather<S>(at, maps[i]...);
      } else {
        return gatherer.template pull<S>(at, typename S::Arguments{});
      }
    });
  });
}

/// `place` takes scratch and `prepare` fills it. `fetch` returns a row that starts at the span's
/// first pixel and lasts until the next fetch. This one serves any step.
template <class S, class Op = typename S::Op, class = void>
class Source {
 public:
  template <class Root>
  void place(const Context<Root>& context, Arena& arena) {
    place_row(out_, arena, context.template size<S>().width);
  }

  template <class Root>
  void prepare(const Context<Root>& /*context*/) {}

  template <class Root, class... Maps>
  auto fetch(const Context<Root>& context, Span span, Maps... maps) {
    gather_row<S>(context, span, out_, maps...);
    return out_;
  }

 private:
  ImageRow<typename S::Output> out_{};
};

/// A source with nothing of its own to place or prepare.
struct Stateless {
  template <class Root>
  void place(const Context<Root>& /*context*/, Arena& /*arena*/) {}

  template <class Root>
  void prepare(const Context<Root>& /*context*/) {}
};

template <class S>
inline constexpr bool is_plain_input = S::kind == ops::Kind::input && !S::gathered;

/// Nothing beyond the span may be read.
template <class S, class Op>
struct Source<S, Op, std::enable_if_t<is_plain_input<S>>> : Stateless {
  template <class Root>
  auto fetch(const Context<Root>& context, Span span) {
    return row_at(context.frame.planes[S::plane].template row<typename S::Output>(span.y) + span.x);
  }
};

template <class S, class P>
struct Source<S, ops::Fill<P>> : Stateless {
  template <class Root>
  Uniform<P> fetch(const Context<Root>& context, Span /*span*/) {
    return {S::op(context.tree)()};
  }
};

/// Whether a step's source gives planar scratch, as a vector loop wants it.
template <class S>
inline constexpr bool gives_planes =
    S::kind == ops::Kind::point || (S::kind == ops::Kind::input && S::gathered);

/// For a source that makes a row `Out` of step `S` from the rows of step `From`.
template <class S, class From, class Out>
class RowFromRows {
 public:
  template <class Root>
  void place(const Context<Root>& context, Arena& arena) {
    source_.place(context, arena);
    place_row(out_, arena, context.template size<S>().width);
  }

  template <class Root>
  void prepare(const Context<Root>& context) {
    source_.prepare(context);
  }

 protected:
  Source<From> source_;
  Out out_{};
};

template <class S>
struct PlanarCopy : RowFromRows<S, S, Row<typename S::Output>> {
  template <class Root>
  auto fetch(const Context<Root>& context, Span span) {
    copy_row(this->source_.fetch(context, span), span.count, this->out_);
    return this->out_;
  }
};

template <class S, class Arguments = typename S::Arguments>
class PointSource;

template <class S, int... Ks>
class PointSource<S, Ints<Ks...>> {
  template <class Argument>
  using Planar = std::conditional_t<gives_planes<Argument>, Source<Argument>, PlanarCopy<Argument>>;

 public:
  template <class Root>
  void place(const Context<Root>& context, Arena& arena) {
    (item<Ks>(arguments_).place(context, arena), ...);
    place_row(out_, arena, context.template size<S>().width);
  }

  template <class Root>
  void prepare(const Context<Root>& context) {
    (item<Ks>(arguments_).prepare(context), ...);
  }

  template <class Root>
  auto fetch(const Context<Root>& context, Span span) {
    map_row(S::op(context.tree), context.tables.template of<S>(), {span.x, span.y}, span.count,
            out_, item<Ks>(arguments_).fetch(context, span)...);
    return out_;
  }

 private:
  Tuple<Planar<typename S::template Argument<Ks>>...> arguments_;
  Row<typename S::Output> out_{};
};

template <class S, class Op>
class Source<S, Op, std::enable_if_t<S::kind == ops::Kind::point && (S::Node::arity > 0)>>
    : public PointSource<S> {};

}  // namespace fusecv::detail::cpu
