// The CPU executor: splits an image into strips of rows, one per OpenMP thread.
#pragma once

#include <fusecv/core/threads.hpp>
#include <fusecv/cpu/strip.hpp>
#include <fusecv/memory/job.hpp>
#include <vector>

namespace fusecv::detail::cpu {

inline int strip_count(Size size, int halo_rows) {
  constexpr std::int64_t pixels_worth_a_thread = 1 << 15;
  const auto most =
      smaller<std::int64_t>(size.area() / pixels_worth_a_thread, size.height / (halo_rows + 1));
  return static_cast<int>(larger<std::int64_t>(1, smaller<std::int64_t>(allowed_threads(), most)));
}

/// Adds one strip's totals to those of the strips above it.
template <class Root, class S>
void collect(const Root& tree, const Frame<Root>& frame, const Strip<Root>& strip, bool first,
             [[maybe_unused]] const Binding<Root>& binding, [[maybe_unused]] int item_index) {
  if constexpr (S::gives_result) {
    auto& total = binding.totals.template of<S>(item_index);
    const auto& part = strip.template total<S>();
    if (first) {
      total = part;
    } else if constexpr (S::kind == ops::Kind::reduction) {
      total = S::op(tree).merge(total, part);
    } else {
      for (int bin = 0; bin < S::Op::bins; ++bin) total[bin] += part[bin];
    }
  } else if constexpr (sums_columns<S>()) {
    auto* sums = frame.planes[S::plane].template row<typename S::Output>(0);
    for (int x = 0; x < frame.size.width; ++x) {
      const auto part = strip.template row<S>()[x];
      sums[x] = first ? part : added(sums[x], part);
    }
  }
}

struct alignas(64) CacheLine {
  std::uint8_t bytes[64];
};

/// What the threads keep between calls.
struct Team {
  std::vector<CacheLine> scratch;
  /// The most strips so far. A thread without one would only spin, and when every core spins, the
  /// system may leave two of the team on one core for whole time slices.
  int threads = 1;
};

template <class Root>
void run_pass(Team& team, const Root& tree, const Twins<Root>& twins, const Frame<Root>& frame,
              const Binding<Root>& binding, int item_index, [[maybe_unused]] int pass, bool dry) {
  const int strips =
      strip_count(frame.size, 2 * Program<Root>::template lead<Program<Root>::levels - 1>);
  const std::size_t bytes = Strip<Root>(tree, twins, frame, nullptr).bytes();
  if (team.scratch.size() * sizeof(CacheLine) < strips * bytes)
    team.scratch.resize(strips * bytes / sizeof(CacheLine));
  if (dry) return;
  const auto memory = [&](int s) {
    return reinterpret_cast<std::uint8_t*>(team.scratch.data()) + s * bytes;
  };
  const auto top = [&](int s) {
    return static_cast<int>(std::int64_t{frame.size.height} * s / strips);
  };

  team.threads = smaller(larger(team.threads, strips), allowed_threads());
  in_parallel(team.threads, strips, [&](int s) {
    std::memset(memory(s), 0, bytes);
    Strip<Root> strip(tree, twins, frame, memory(s));
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::kind == ops::Kind::reduction) {
        strip.template total<S>() = ops::starting_total(
            S::op(tree), pass > 0 ? &binding.totals.template of<S>(item_index) : nullptr);
      }
    });
    strip.run(top(s), top(s + 1));
  });

  for (int s = 0; s < strips; ++s) {
    const Strip<Root> strip(tree, twins, frame, memory(s));
    for_each_step<Root>([&](auto step) {
      collect<Root, decltype(step)>(tree, frame, strip, s == 0, binding, item_index);
    });
  }
}

template <class Root>
void run(Team& team, const Root& tree, const Binding<Root>& binding, const Job& job, bool dry) {
  const Twins<Root> twins = find_twins(tree);
  for (int i = 0; i < job.items(); ++i) {
    const Frame<Root> frame = frame_of(tree, binding, job, i);
    for (int pass = 0; pass < Program<Root>::passes; ++pass)
      run_pass(team, tree, twins, frame, binding, i, pass, dry);
  }
}

}  // namespace fusecv::detail::cpu
