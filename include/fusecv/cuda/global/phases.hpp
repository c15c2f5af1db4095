// Runs work that comes in phases, each of which needs all of the one before. On a small image a
// launch costs the host more than a phase costs the GPU, so phases share a launch.
//
// A block then draws a ticket for its task, and waits for the earlier phases as it comes to need
// them. Every earlier ticket is held by a block that has started, so the blocks need not be
// resident together.
#pragma once

#include <fusecv/cuda/collectives.hpp>
#include <fusecv/cuda/global/launcher.hpp>

namespace fusecv::detail::cuda {

/// One thread calls `make()`, and the whole block gets the word. It passes through the start of
/// shared memory.
template <class Make>
FUSECV_DEVICE Word from_first_thread(Make make) {
  auto& shared = *reinterpret_cast<Word*>(device::shared_memory());
  if (device::thread_index() == 0) shared = make();
  device::sync_block();
  const Word word = shared;
  device::sync_block();
  return word;
}

struct Phase {
  int blocks;
  int shared_bytes;
};

/// Zero before and after every launch. No other kind of kernel may share them, since tickets are
/// drawn while the previous kernel still runs.
struct PhaseCounters {
  alignas(cache_line) Word drawn;
  alignas(cache_line) Word done;
};

/// The phases of one launch.
template <int Count>
struct PhaseRange {
  /// Each phase's first ticket. Those that are not in this launch have none.
  Array<int, Count> starts;
  PhaseCounters* counters;  ///< Null if only one phase has blocks
  int last;                 ///< The last phase that has
};

/// A block's part in a launch. The whole block makes each call.
template <int Count>
class PhaseTask {
 public:
  /// Comes first in the kernel. The phase itself calls `follow_previous_kernel`.
  FUSECV_DEVICE explicit PhaseTask(const PhaseRange<Count>& range) : range_(range) {
    const int ticket = shares_launch() ? draw() : device::block_index();
    FUSECV_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (ticket >= range.starts[i]) phase_ = i, block_ = ticket - range.starts[i];
    }
  }

  FUSECV_DEVICE int phase() const { return phase_; }
  /// Among those of the phase.
  FUSECV_DEVICE int block() const { return block_; }
  FUSECV_DEVICE bool shares_launch() const { return range_.counters != nullptr; }

  /// Waits for an earlier phase, and those before it.
  FUSECV_DEVICE void await(int earlier) {
    const int blocks = range_.starts[earlier + 1];
    if (blocks <= awaited_) return;
    awaited_ = blocks;
    if (device::thread_index() == 0) device::wait_for_count(&range_.counters->done, blocks);
    device::sync_block();
  }

  FUSECV_DEVICE void finish() {
    if (!shares_launch()) return;
    await(phase_ - 1);  // or the count would not say which phases are done
    device::sync_block();
    if (device::thread_index() != 0) return;
    const auto blocks = static_cast<Word>(device::block_count());
    phase_ == range_.last ? device::count_round(&range_.counters->done, blocks)
                          : device::arrive(&range_.counters->done, blocks);
  }

 private:
  FUSECV_DEVICE int draw() const {
    const auto blocks = static_cast<Word>(device::block_count());
    return static_cast<int>(from_first_thread(
        [&] { return device::fetch_and_count(&range_.counters->drawn, blocks); }));
  }

  const PhaseRange<Count>& range_;
  int phase_ = 0;
  int block_ = 0;
  int awaited_ = 0;
};

/// Calls `launch(range, blocks, shared_bytes)` for each of the first phases by itself, and then for
/// as many of the last together as have at most `room` blocks.
template <int Count, class Launch>
void launch_phases(const Array<Phase, Count>& phases, int room, PhaseCounters* counters,
                   Launch launch) {
  int together = Count;
  while (together > 0 && phases[together - 1].blocks <= room) room -= phases[--together].blocks;
  for (int first = 0, end = 0; first < Count; first = end) {
    end = first < together ? first + 1 : Count;
    PhaseRange<Count> range{};
    Phase all{0, sizeof(Word)};
    for (int i = first; i < Count; ++i) {
      range.starts[i] = all.blocks;
      if (i >= end || phases[i].blocks == 0) continue;
      if (all.blocks > 0) range.counters = counters;
      range.last = i;
      all = {all.blocks + phases[i].blocks, larger(all.shared_bytes, phases[i].shared_bytes)};
    }
    launch(range, all.blocks, all.shared_bytes);
  }
}

}  // namespace fusecv::detail::cuda
