// The kernel that labels each tile by itself. A thread takes a run at a time, so a ragged part of
// the mask is shared by the whole block.
#pragma once

#include <fusecv/cuda/global/combiner.hpp>
#include <fusecv/cuda/global/label_work.hpp>

namespace fusecv::detail::cuda {

/// Counts the runs of a tile that have begun or ended by any position.
struct RunIndex {
  struct alignas(8) Marks {
    Word bits;
    Word earlier;  ///< The marks in the words before this one
  };
  Marks starts[threads];
  Marks ends[threads];

  /// Each thread gives its word. Returns the count of runs; a barrier must follow.
  FUSECV_DEVICE Word build(Word word) {
    constexpr int top = word_bits - 1;
    const unsigned thread = device::thread_index();
    const Word left = device::value_in_lane(word, lane_index() + warp_size - 1);
    const Word right = device::value_in_lane(word, lane_index() + 1);
    const Word before = word << 1 | (thread % tile_columns == 0 ? 0 : left >> top);
    const Word after = word >> 1 | ((thread + 1) % tile_columns == 0 ? 0 : right << top);
    Word runs = 0;
    const Word earlier = device::sum_of_earlier_threads<threads>(count_bits(word & ~before), runs);
    starts[thread] = {word & ~before, earlier};
    ends[thread] = {word & ~after, earlier - (word & before & 1)};
    return runs;
  }

  /// The runs that start at or before a position.
  FUSECV_DEVICE Word begun(unsigned position) const {
    const Marks marks = starts[position / word_bits];
    return marks.earlier + count_bits(marks.bits << ~position % word_bits);
  }

  /// The runs that end before a position. The next is the first that can hold it.
  FUSECV_DEVICE Word ended(unsigned position) const {
    const Marks marks = ends[position / word_bits];
    return marks.earlier + count_bits(marks.bits & ~(~Word{0} << position % word_bits));
  }
};

/// A tile's own forest, in shared memory. The whole block takes each step, with barriers between.
class TileForest {
 public:
  /// Returns the count of runs.
  FUSECV_DEVICE int find_runs(Word word) {
    const unsigned thread = device::thread_index();
    const auto runs = static_cast<int>(index_.build(word));
    RunIndex::Marks starts = index_.starts[thread];
    RunIndex::Marks ends = index_.ends[thread];
    for_each_bit(starts.bits, [&](int bit) {
      positions_[starts.earlier++] = static_cast<std::uint16_t>(thread * word_bits + bit);
    });
    for_each_bit(ends.bits, [&](int bit) {
      last_x_[ends.earlier++] = static_cast<std::uint8_t>(thread % tile_columns * word_bits + bit);
    });
    roots_[thread] = 0;
    if (thread == 0) heads_ = 0;
    return runs;
  }

  /// A run's parent is the first run that it touches above. It also belongs with the run before it,
  /// if a run below touches both; between them, those links cover every contact. Returns a bit for
  /// each of this thread's runs that has both.
  FUSECV_DEVICE Word link(int runs, int reach) {
    Word with_both = 0;
    Word turn = 1;
    for (int run = device::thread_index(); run < runs; run += threads, turn <<= 1) {
      const int first = positions_[run];
      const int row = first & -tile_width;
      const int previous = larger(run - 1, 0);
      // Where there is no such row or run, these look at some other place and are not used.
      const int up = larger(row - tile_width, 0);
      const int down = smaller(row + tile_width, (tile_height - 1) * tile_width);
      const int left = larger(first - row - reach, 0);
      const int right = smaller(last_x_[run] + reach, tile_width - 1);
      const int gap = smaller(last_x_[previous] + reach, tile_width - 1);

      const Word above = index_.ended(up + left);
      const bool touches = above < index_.begun(up + right);
      const bool covered = index_.ended(down + left) < index_.begun(down + gap);
      const bool second = positions_[previous] >= row && run > 0;
      const bool has_above = touches && up < row;
      const bool bridged = covered && second && down > row;
      parents_[run] = has_above ? above : bridged ? previous : run;
      if (has_above && bridged) with_both |= turn;
    }
    return with_both;
  }

  /// Points every run at its root, a run per thread at a time, and calls `visit(run, root)`.
  /// Earlier turns are done, and a warp first skips its own runs, so a path has at most a step per
  /// warp.
  template <class Visit>
  FUSECV_DEVICE void flatten(int runs, Visit visit) {
    for (int run = device::thread_index(); run < round_up(runs, +threads); run += threads) {
      const int first_of_warp = run & -warp_size;
      Word above = run < runs ? parents_[run] : run;
      while (first_of_warp < runs) {
        const Word next = device::value_in_lane(above, above % warp_size);
        const bool moves = static_cast<int>(above) >= first_of_warp && next != above;
        if (device::lanes_where(moves) == 0) break;
        if (moves) parents_[run] = above = next;
      }
      device::sync_block();
      for (Word next = 0; run < runs && (next = parents_[above]) != above;) above = next;
      device::sync_block();
      if (run >= runs) break;
      parents_[run] = above;
      visit(run, above);
    }
  }

  FUSECV_DEVICE void join_sideways(Word with_both) {
    for_each_bit(with_both, [&](int turn) {
      unite(run_in(turn), run_in(turn) - 1,
            [&](Word node, Word value) { return device::fetch_and_lower(parents_ + node, value); });
    });
  }

  /// Writes the runs, and makes the heads nodes of the image's forest. Returns a bit for each of
  /// this thread's runs that is a head.
  FUSECV_DEVICE Word publish_runs(const LabelTile& tile, int runs) {
    Word heads = 0;
    TileRun* records = tile.runs();
    flatten(runs, [&](Word run, Word head) {
      records[run] = TileRun::of(head, positions_[run], last_x_[run]);
      if (head == run) heads |= 1U << run / threads;
    });
    for_each_bit(heads, [&](int turn) {
      const int run = run_in(turn);
      const unsigned position = positions_[run];
      tile.heads()[device::fetch_and_add(&heads_, 1)] = TileRun::of(run, position, last_x_[run]);
      tile[tile.work.parents][tile.node_at(position)] = tile.node_at(position);
      device::set_bits(roots_ + position / word_bits, 1U << position % word_bits / 2);
    });
    return heads;
  }

  FUSECV_DEVICE void publish_outline(const LabelTile& tile, int runs) const {
    const LabelWork& work = tile.work;
    const unsigned thread = device::thread_index();
    const Point pixel = tile.pixel_at(thread * word_bits);
    if (pixel.x < work.first.mask.size.width && pixel.y < work.first.mask.size.height)
      tile[work.roots][pixel.y * work.columns + pixel.x / word_bits] = roots_[thread];
    if (thread == 0) tile.counts() = {static_cast<Word>(runs), heads_};

    const auto node_of_pixel = [&](unsigned x, unsigned y) {
      const Word run = index_.ended(y * tile_width + x);
      return run < index_.begun(y * tile_width + x) ? tile.node_at(positions_[parents_[run]])
                                                    : unwanted;
    };
    static_assert(threads == 2 * tile_width);
    const unsigned edge = thread / tile_width;
    const unsigned edge_row = (2 * tile.place.y + edge) * work.tiles_across + tile.place.x;
    tile[work.edge_rows][edge_row * tile_width + thread % tile_width] =
        node_of_pixel(thread % tile_width, edge * (tile_height - 1));
    if (thread >= 2 * tile_height) return;
    const unsigned side = thread / tile_height;
    const unsigned line = (2 * tile.place.x + side) * work.tiles_down + tile.place.y;
    tile[work.edge_columns][line * tile_height + thread % tile_height] =
        node_of_pixel(side * (tile_width - 1), thread % tile_height);
  }

  /// A head's area is gathered on top of its own number, in its entry.
  FUSECV_DEVICE void publish_areas(const LabelTile& tile, int runs, Word heads) {
    auto areas =
        combiner<Word>([&](Word head, Word area) { device::atomic_add(parents_ + head, area); });
    for (int turn = 0; run_in(turn) < runs; ++turn) {
      const int run = run_in(turn);
      areas.add((heads >> turn & 1) != 0 ? run : parents_[run],
                last_x_[run] - positions_[run] % tile_width + 1);
    }
    areas.finish();
    device::sync_block();
    for_each_bit(heads, [&](int turn) {
      const int run = run_in(turn);
      tile[tile.work.values][tile.node_at(positions_[run])] = parents_[run] - run;
    });
  }

 private:
  /// This thread's run in one of its turns.
  FUSECV_DEVICE static int run_in(int turn) { return turn * threads + device::thread_index(); }

  RunIndex index_;
  Word roots_[threads];
  Word heads_;
  Word parents_[most_tile_runs];
  std::uint16_t positions_[most_tile_runs];
  std::uint8_t last_x_[most_tile_runs];
};

inline namespace FUSECV_MODE {

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void label_tiles(const FUSECV_GRID_CONSTANT Work work) {
  const LabelTile tile(work);
  auto& forest = *reinterpret_cast<TileForest*>(device::shared_memory());
  follow_previous_kernel();
  const Word word = tile.word_of_thread();

  const auto chunks = static_cast<int>((work.item_bytes - work.sums.offset) / chunk);
  FUSECV_NO_UNROLL
  for (int i = tile.index * threads + device::thread_index(); i < chunks; i += work.tiles * threads)
    store_global(moved_by(tile[work.sums], i * chunk), Vector<chunk>{});

  const int runs = forest.find_runs(word);
  Word heads = 0;
  if (runs > 0) {
    device::sync_block();
    const Word with_both = forest.link(runs, work.rules.reach());
    if (device::sync_block_any(with_both != 0)) {
      forest.flatten(runs, [](Word /*run*/, Word /*root*/) {});
      device::sync_block();
      forest.join_sideways(with_both);
      device::sync_block();
    }
    heads = forest.publish_runs(tile, runs);
  }
  device::sync_block();
  forest.publish_outline(tile, runs);
  if (runs == 0 || !work.rules.needs_areas()) return;
  device::sync_block();
  forest.publish_areas(tile, runs, heads);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
