// Reductions across the blocks of one launch. Each block posts its total in scratch; the last to
// arrive merges them in a fixed order, so even float sums are the same from run to run.
#pragma once

#include <fusecv/cuda/chunks.hpp>
#include <fusecv/cuda/collectives.hpp>

namespace fusecv::detail::cuda {

/// Where blocks post their totals; zero before and after every launch. Each word travels with a
/// flag of its own, so the reader can wait for it, and neither side needs a memory fence. All the
/// boxes' first two words come first, and so on, for the reader's loads to coalesce.
template <class Total>
class Mailboxes {
  struct alignas(larger<std::size_t>(alignof(Total), 8)) Padded {
    Total total;
  };
  using Words = Array<Word, sizeof(Padded) / 4>;

 public:
  static constexpr int box_bytes = 2 * sizeof(Words);

  struct Letter {
    Words words;
    Word complete;
  };

  /// `memory` is aligned to 16 bytes.
  FUSECV_DEVICE Mailboxes(std::uint8_t* memory, int boxes)
      : first_(reinterpret_cast<std::uint64_t*>(memory)), boxes_(boxes) {}

  FUSECV_DEVICE void post(int box, const Total& total) const {
    constexpr std::uint64_t flag = std::uint64_t{1} << 32;
    const auto words = bit_cast<Words>(Padded{total});
    FUSECV_UNROLL
    for (int i = 0; i < Words::size; i += 2)
      device::store_relaxed(place(box, i), {flag | words[i], flag | words[i + 1]});
  }

  FUSECV_DEVICE Letter peek(int box) const {
    Letter letter{{}, 1};
    FUSECV_UNROLL
    for (int i = 0; i < Words::size; i += 2) {
      const auto pair = device::load_relaxed(place(box, i));
      FUSECV_UNROLL
      for (int k = 0; k < 2; ++k) {
        letter.words[i + k] = static_cast<Word>(pair[k]);
        letter.complete &= static_cast<Word>(pair[k] >> 32);
      }
    }
    return letter;
  }

  /// Waits for a total, starting from what a peek saw, and empties its box.
  FUSECV_DEVICE Total take(int box, Letter letter) const {
    while (letter.complete == 0) letter = peek(box);
    // A thread has no registers to hold a long letter while it waits, so it reads that again.
    constexpr bool is_short = Words::size <= 16;
    if constexpr (!is_short) letter = peek(device::afresh(box));
    repeat<Words::size / 2, is_short>([&](int pair) {
      device::store_relaxed(place(box, 2 * pair), {});
      return true;
    });
    return bit_cast<Padded>(letter.words).total;
  }

 private:
  FUSECV_DEVICE std::uint64_t* place(int box, int word) const {
    return first_ + word * boxes_ + 2 * std::ptrdiff_t{box};
  }

  std::uint64_t* first_;
  std::ptrdiff_t boxes_;
};

template <class T>
FUSECV_DEVICE T load_fresh(const T* address) {
  Array<Word, sizeof(T) / 4> words;
  FUSECV_UNROLL
  for (int i = 0; i < words.size; ++i)
    words[i] = device::load_fresh(reinterpret_cast<const Word*>(address) + i);
  return bit_cast<T>(words);
}

template <class Op>
struct Merge {
  const Op& op;

  FUSECV_DEVICE typename Op::Total operator()(const typename Op::Total& a,
                                              const typename Op::Total& b) const {
    return op.merge(a, b);
  }
};

/// Lane i gets the warp's total of sum i. At each step a lane passes half of its sums to another,
/// which moves far fewer words than totalling them one by one.
template <int Step = 1, class Sum, int Count>
FUSECV_DEVICE Sum deal_sums(const Array<Sum, Count>& sums) {
  if constexpr (Step == warp_size) {
    static_assert(Count == 1);
    return sums[0];
  } else {
    const bool keeps_odd = (lane_index() & Step) != 0;
    Array<Sum, divide_up(Count, 2)> kept;
    FUSECV_UNROLL
    for (int i = 0; i < kept.size; ++i) {
      using Words = Array<Word, sizeof(Sum) / 4>;
      auto own = bit_cast<Words>(sums[2 * i]);
      auto passed = Count > 1 ? bit_cast<Words>(2 * i + 1 < Count ? sums[2 * i + 1] : Sum{}) : own;
      FUSECV_UNROLL
      for (int k = 0; k < Words::size; ++k) {
        const Word given = keeps_odd ? own[k] : passed[k];
        own[k] = keeps_odd ? passed[k] : own[k];
        passed[k] = device::value_in_lane(given, lane_index() ^ Step);
      }
      kept[i] = bit_cast<Sum>(own);
      kept[i] += bit_cast<Sum>(passed);
    }
    return deal_sums<2 * Step>(kept);
  }
}

/// The totals of every thread's sums. Ends with a barrier.
template <class Sum, int Count>
FUSECV_DEVICE Array<Sum, Count> block_sums(const Array<Sum, Count>& sums) {
  auto& of_warps = device::block_variable<Array<Array<Sum, Count>, warps>>();
  auto& totals = device::block_variable<Array<Sum, Count>>();
  const int thread = device::thread_index();
  Sum sum = deal_sums(sums);
  if (lane_index() < Count) of_warps[thread / warp_size][lane_index()] = sum;
  device::sync_block();
  if (thread < Count) {
    FUSECV_UNROLL
    for (int warp = 1; warp < warps; ++warp) sum += of_warps[warp][thread];
    totals[thread] = sum;
  }
  device::sync_block();
  return totals;
}

/// The merge of every thread's total, valid in thread 0. Ends with a barrier.
template <class Op>
FUSECV_DEVICE typename Op::Total block_total(const Op& op, const typename Op::Total& total) {
  if constexpr (Op::adds_sums) {
    return {block_sums(total.sums)};
  } else {
    return device::block_reduce<threads>(total, Merge<Op>{op});
  }
}

/// Whether this block is the last of `blocks` to get here; it then sees what the others wrote
/// before. A barrier must lie between other threads' writes and this call.
FUSECV_DEVICE bool is_last_block(std::uint32_t* counter, int blocks) {
  return device::sync_block_any(device::thread_index() == 0 &&
                                device::arrive(counter, static_cast<std::uint32_t>(blocks)));
}

/// True in thread 0 of the last of `blocks` to get here. It orders no memory, so it can be taken
/// while the block is still merging: the holder finds the others' totals by waiting at their boxes.
FUSECV_DEVICE bool takes_last_ticket(std::uint32_t* counter, int blocks) {
  return device::thread_index() == 0 &&
         device::count_round(counter, static_cast<std::uint32_t>(blocks));
}

/// Merges the totals in boxes `begin` to `end`; valid in thread 0.
template <class Op, class Total>
FUSECV_DEVICE Total merge_posted(const Op& op, Mailboxes<Total> boxes, int begin, int end) {
  constexpr int at_once = sizeof(Total) <= 24 ? 2 : 1;
  Total total = op.identity();
  FUSECV_NO_UNROLL
  for (int first = begin + device::thread_index(); first < end; first += at_once * threads) {
    Array<typename Mailboxes<Total>::Letter, at_once> letters;
    FUSECV_UNROLL
    for (int k = 0; k < at_once; ++k) {
      if (first + k * threads < end) letters[k] = boxes.peek(first + k * threads);
    }
    FUSECV_UNROLL
    for (int k = 0; k < at_once; ++k) {
      if (first + k * threads < end)
        total = op.merge(total, boxes.take(first + k * threads, letters[k]));
    }
  }
  device::sync_warp();  // lanes that waited apart would take the shuffles' slow path
  return block_total(op, total);
}

}  // namespace fusecv::detail::cuda
