// A kernel's parameters, and a block's view of them and of its memory.
#pragma once

#include <fusecv/cuda/block_filter.hpp>
#include <fusecv/cuda/grid_reduce.hpp>
#include <fusecv/cuda/layout.hpp>
#include <fusecv/cuda/work.hpp>
#include <fusecv/graph/twins.hpp>

namespace fusecv::detail::cuda {

template <class Root, template <class> class Member,
          class Results = FirstInts<Program<Root>::results>>
struct PerResultOf;

template <class Root, template <class> class Member, int... Results>
struct PerResultOf<Root, Member, Ints<Results...>> {
  using type = Tuple<Member<typename ResultStep<Root, Results>::Op>...>;
};

/// A tuple of a `Member<Op>` for each reduction and histogram.
template <class Root, template <class> class Member>
using PerResult = typename PerResultOf<Root, Member>::type;

template <class Op>
using ThreadTotal =
    std::conditional_t<Op::kind == ops::Kind::reduction, typename Op::Total, Nothing>;

/// The bytes of a tile's mailboxes for the results numbered below `Results`.
template <class Root, int Results = Program<Root>::results>
inline constexpr int mailbox_bytes =
    mailbox_bytes<Root, Results - 1> +
    Mailboxes<ThreadTotal<typename ResultStep<Root, Results - 1>::Op>>::box_bytes;

template <class Root>
inline constexpr int mailbox_bytes<Root, 0> = 0;

template <class Op>
using SharedBins =
    std::conditional_t<Op::kind == ops::Kind::histogram, typename Op::Total, Nothing>;

/// Per item; zero before and after every launch.
template <class Root>
struct ItemCounters {
  std::uint32_t arrived;
  PerResult<Root, SharedBins> bins;
};

/// A projection's scratch has a sum for each row or column. Then comes a counter for each, at which
/// the tiles that start with that row or column arrive.
template <class Op>
struct LineScratch {
  static constexpr int line_bytes = sizeof(typename Op::Output) + sizeof(std::uint32_t);

  FUSECV_INLINE static int lines(Size image) {
    return Op::summed == ops::Lines::rows ? image.height : image.width;
  }
};

template <class Root, class Work>
struct Parameters {
  Root tree;
  Twins<Root> twins;
  TileSize tile_size;
  int tiles;
  bool admits_next;  ///< Whether the next kernel's blocks may take free places from the start
  TotalsAt<Program<Root>::results> totals;
  TotalsAt<Program<Root>::results> first_pass;  ///< Its stride is zero during the first pass
  std::uint8_t* mailboxes;                      ///< One per tile, for each result in turn
  ItemCounters<Root>* counters;
  std::uint8_t* arenas;  ///< One per block, if they are in global memory
  /// For each output that is a projection, zeroed LineScratch; or null, if the output is zeroed.
  Array<std::uint8_t*, Program<Root>::projects ? Program<Root>::outputs : 0> lines;
  Work work;
};

/// `Plan` is a Plan<Root>.
template <class AnyPlan, class Work>
struct Block {
  using Plan = AnyPlan;
  using Root = typename Plan::Root;

  const Parameters<Root, Work>& parameters;
  std::uint8_t* arena;
  int thread;
  int warp;
  int row;   ///< This thread's, in every band
  int lane;  ///< Among the threads of its row

  FUSECV_DEVICE explicit Block(const Parameters<Root, Work>& launch)
      : parameters(launch),
        arena(Plan::space == Space::shared
                  ? device::shared_memory()
                  : launch.arenas + std::ptrdiff_t{device::block_index()} * Plan::bytes),
        thread(device::kept(device::thread_index())),
        warp(device::kept_uniform(device::thread_index() / warp_size)),
        row(device::kept(first_row_of_warp() + lane_index() / lanes_per_row * Plan::row_spacing)),
        lane(device::kept(lane_index<lanes_per_row>())) {}

  FUSECV_DEVICE int first_row_of_warp() const { return warp + (warp & -Plan::row_spacing); }

  template <class S>
  FUSECV_DEVICE const typename S::Op& op() const {
    return S::op(parameters.tree);
  }

  template <class S>
  FUSECV_DEVICE bool is_twin() const {
    return detail::is_twin<S>(parameters.twins);
  }

  template <class S>
  FUSECV_DEVICE std::uint8_t* buffer() const {
    return arena + Plan::template buffer<S::index>;
  }

  FUSECV_DEVICE std::uint8_t* row_scratch() const {
    return arena + Plan::row_scratch + row * Plan::row_bytes;
  }

  template <class S>
  using Window = BlockFilter<typename S::Op, Plan,
                             Program<Root>::template lead<S::level + 1> -
                                 Program<Root>::template lead<S::level>>;

  template <class S>
  FUSECV_DEVICE Window<S> window() const {
    return Window<S>(buffer<S>());
  }

  struct Tables {
    std::uint8_t* arena;

    template <class S>
    FUSECV_INLINE typename S::Op::Entry* of() const {
      return reinterpret_cast<typename S::Op::Entry*>(arena + Plan::template table<S::index>);
    }
  };

  template <class S>
  FUSECV_DEVICE typename S::Op::Entry* table() const {
    return Tables{arena}.template of<S>();
  }

  /// Fills the tables and the windows' constants. Ends with a barrier if there are any.
  FUSECV_DEVICE void prepare() const {
    if constexpr (Plan::space == Space::global) {
      // A strip's margins are read and dropped, which initcheck would report.
      for (int i = thread * chunk; i < Plan::bytes; i += threads * chunk)
        store_vector(arena + i, Vector<chunk>{});
      device::sync_block();
    }
    bool wrote = false;
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::Op::table_size > 0) {
        FUSECV_UNROLL
        for (int i = 0; i < S::Op::table_size; i += threads) {
          static_assert(S::Op::table_size % threads == 0);
          table<S>()[i + device::thread_index()] = op<S>().entry(i + device::thread_index());
        }
        wrote = true;
      } else if constexpr (S::kind == ops::Kind::window) {
        window<S>().prepare(op<S>());
      }
    });
    if (wrote) device::sync_block();
  }
};

}  // namespace fusecv::detail::cuda
