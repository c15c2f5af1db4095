// The kernel that labels each tile by itself. A thread takes a run at a time, so a ragged part of
// the mask is shared by the whole block.
#pragma once

#include <fusecv/cuda/global/combiner.hpp>
#include <fusecv/cuda/global/label_work.hpp>

namespace fusecv::detail::cuda {

/// Tells the run of any pixel of a tile.
struct RunIndex {
  Word words[threads];
  Word starts[threads];
  Word earlier[threads];  ///< The runs that start before each word

  /// Each thread gives its word. Returns the count of runs; a barrier must follow.
  FUSECV_DEVICE int build(Word word) {
    const int thread = device::thread_index();
    const Word left = device::value_in_lane(word, lane_index() + warp_size - 1);
    const Word own_starts =
        word & ~(word << 1 | (thread % tile_columns == 0 ? 0 : left >> (word_bits - 1)));
    Word runs = 0;
    words[thread] = word;
    starts[thread] = own_starts;
    earlier[thread] = device::sum_of_earlier_threads<threads>(count_bits(own_starts), runs);
    return static_cast<int>(runs);
  }

  FUSECV_DEVICE Word is_set(unsigned position) const {
    return words[position / word_bits] >> position % word_bits & 1;
  }

  /// The runs that start at or before a position.
  FUSECV_DEVICE Word begun(unsigned position) const {
    const unsigned word = position / word_bits;
    return earlier[word] + count_bits(starts[word] & bits_through(position % word_bits));
  }
};

/// A tile's own forest, in shared memory. The whole block takes each step, with barriers between.
class TileForest {
 public:
  /// Returns the count of runs.
  FUSECV_DEVICE int find_runs(Word word) {
    const int thread = device::thread_index();
    const int runs = index_.build(word);
    const Word right = device::value_in_lane(word, lane_index() + 1);
    const Word after =
        word >> 1 | (thread % tile_columns == tile_columns - 1 ? 0 : right << (word_bits - 1));
    const Word starts = index_.starts[thread];
    Word run = index_.earlier[thread];
    Word ending = run - (word & ~starts & 1);
    for_each_bit(starts, [&](int bit) {
      positions_[run++] = static_cast<std::uint16_t>(thread * word_bits + bit);
    });
    for_each_bit(word & ~after, [&](int bit) {
      last_x_[ending++] = static_cast<std::uint8_t>(thread % tile_columns * word_bits + bit);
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
    for (int run = device::thread_index(); run < runs; run += threads) {
      const int first = positions_[run];
      const int row = first & -tile_width;
      Word parent = run;
      if (row > 0) {
        const int from = larger(first - reach, row) - tile_width;
        const int to = row + smaller(last_x_[run] + reach, tile_width - 1) - tile_width;
        const Word above = index_.begun(from) - index_.is_set(from);
        if (above < index_.begun(to)) parent = above;
      }
      if (run > 0 && positions_[run - 1] >= row && row < (tile_height - 1) * tile_width &&
          in_one_run(row + last_x_[run - 1] + reach + tile_width, first - reach + tile_width)) {
        if (parent == static_cast<Word>(run)) {
          --parent;
        } else {
          with_both |= 1U << run / threads;
        }
      }
      parents_[run] = parent;
    }
    return with_both;
  }

  FUSECV_DEVICE void flatten(int runs) {
    for (int run = device::thread_index(); run < runs; run += threads) climb(parents_, run);
  }

  FUSECV_DEVICE void join_sideways(Word with_both) {
    for_each_bit(with_both, [&](int turn) {
      const int run = turn * threads + device::thread_index();
      unite(parents_[run], parents_[run - 1],
            [&](Word node, Word value) { return device::fetch_and_lower(parents_ + node, value); });
    });
  }

  /// Writes the runs, and makes the heads nodes of the image's forest.
  FUSECV_DEVICE void publish_runs(const LabelTile& tile, int runs) {
    for (int run = device::thread_index(); run < runs; run += threads) {
      const int position = positions_[run];
      const TileRun record = TileRun::of(climb(parents_, run), position, last_x_[run]);
      tile.runs()[run] = record;
      if (record.head() != run) continue;
      tile.heads()[device::fetch_and_add(&heads_, 1)] = record;
      tile[tile.work.parents][tile.node_at(position)] = tile.node_at(position);
      device::set_bits(roots_ + position / word_bits, 1U << position % word_bits / 2);
    }
  }

  FUSECV_DEVICE void publish_outline(const LabelTile& tile, int runs) const {
    const LabelWork& work = tile.work;
    const int thread = device::thread_index();
    const Point pixel = tile.pixel_at(thread * word_bits);
    if (pixel.x < work.first.mask.size.width && pixel.y < work.first.mask.size.height)
      tile[work.roots][pixel.y * work.columns + pixel.x / word_bits] = roots_[thread];
    if (thread == 0) tile.counts() = {static_cast<Word>(runs), heads_};

    const auto node_of_pixel = [&](int x, int y) {
      const int position = y * tile_width + x;
      return index_.is_set(position) == 0
                 ? unwanted
                 : tile.node_at(positions_[parents_[index_.begun(position) - 1]]);
    };
    for (int i = thread; i < 2 * tile_width; i += threads) {
      const int side = i / tile_width;
      const int line = (2 * tile.place.y + side) * work.tiles_across + tile.place.x;
      tile[work.edge_rows][line * tile_width + i % tile_width] =
          node_of_pixel(i % tile_width, side * (tile_height - 1));
    }
    if (thread >= 2 * tile_height) return;
    const int side = thread / tile_height;
    const int line = (2 * tile.place.x + side) * work.tiles_down + tile.place.y;
    tile[work.edge_columns][line * tile_height + thread % tile_height] =
        node_of_pixel(side * (tile_width - 1), thread % tile_height);
  }

  /// The high half of a head's parent gathers its area.
  FUSECV_DEVICE void publish_areas(const LabelTile& tile, int runs) {
    const int thread = device::thread_index();
    auto areas = combiner<Word>(
        [&](Word head, Word area) { device::atomic_add(parents_ + head, area << 16); });
    for (int run = thread; run < runs; run += threads)
      areas.add(parents_[run] & 0xffff, last_x_[run] - positions_[run] % tile_width + 1);
    areas.finish();
    device::sync_block();
    for (int run = thread; run < runs; run += threads) {
      const Word area = parents_[run] >> 16;
      if (area != 0) tile[tile.work.values][tile.node_at(positions_[run])] = area;
    }
  }

 private:
  FUSECV_DEVICE bool in_one_run(int first, int last) const {
    return (index_.is_set(first) & index_.is_set(last)) != 0 &&
           index_.begun(first) == index_.begun(last);
  }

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
  for (int i = tile.index * threads + device::thread_index(); i < chunks; i += work.tiles * threads)
    store_global(moved_by(tile[work.sums], i * chunk), Vector<chunk>{});

  const int runs = forest.find_runs(word);
  if (runs > 0) {
    device::sync_block();
    const Word with_both = forest.link(runs, work.rules.reach());
    if (device::sync_block_any(with_both != 0)) {
      forest.flatten(runs);
      device::sync_block();
      forest.join_sideways(with_both);
      device::sync_block();
    }
    forest.publish_runs(tile, runs);
  }
  device::sync_block();
  forest.publish_outline(tile, runs);
  if (runs == 0 || !work.rules.needs_areas()) return;
  device::sync_block();
  forest.publish_areas(tile, runs);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
