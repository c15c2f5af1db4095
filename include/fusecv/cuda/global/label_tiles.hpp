// The kernel that labels each tile by itself. A thread has a cell; steps that follow parents take a
// run per thread instead, so that a ragged part of the mask is shared by the whole block.
#pragma once

#include <fusecv/cuda/global/combiner.hpp>
#include <fusecv/cuda/global/label_work.hpp>

namespace fusecv::detail::cuda {

/// Of the columns `marks`, the first in each run, although a run may cross the warp's cells.
FUSECV_DEVICE Word first_in_whole_runs(const TileCell& cell, Word marks) {
  Word pending = 0;
  cell.first_in_runs(marks, pending);
  const Word earlier_lanes = bits_through(lane_index()) >> 1;
  const Word opening = device::lanes_where(pending != 0) & earlier_lanes;
  const Word closing = device::lanes_where(marks != 0) & earlier_lanes & ~opening;
  // Of two sets with no lane in common, the greater has the last lane.
  pending = opening > closing ? 1 : 0;
  return cell.first_in_runs(marks, pending);
}

/// A tile's own forest, in shared memory. The whole block takes each step, with barriers between.
class TileForest {
 public:
  FUSECV_DEVICE void plant(const TileCell& cell, int runs) {
    const int thread = device::thread_index();
    cells_[thread] = cell;
    roots_[thread] = 0;
    if (thread == 0) heads_ = 0;
    for (int run = thread; run < runs; run += threads) {
      parents_[run] = run;
      firsts_[run] = unwanted;
    }
  }

  /// A run's parent is the first run that it touches above. Returns a column for each other one.
  FUSECV_DEVICE Word link(const TileCell& cell, int reach) {
    const TileCell upper = cell_above();
    const Word rows = TileCell::between(upper.pixels, cell.pixels);
    const Word contacts = TileCell::contacts(rows, of_left_cell(rows), reach);
    const Word firsts = first_in_whole_runs(cell, contacts);
    for_each_bit(firsts, [&](int x) { parents_[cell.run_at(x)] = upper.run_at(x); });
    return first_in_whole_runs(upper, contacts) & ~firsts;
  }

  /// Points every run at its root, a run per thread at a time. Earlier turns are done, and a warp
  /// first skips its own runs, so a path has at most a step per warp.
  FUSECV_DEVICE void flatten(int runs) {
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
      if (run < runs) parents_[run] = above;
    }
  }

  FUSECV_DEVICE void join(const TileCell& cell, Word contacts) {
    const TileCell upper = cell_above();
    for_each_bit(contacts, [&](int x) {
      unite(cell.run_at(x), upper.run_at(x),
            [&](Word node, Word value) { return device::fetch_and_lower(parents_ + node, value); });
    });
  }

  /// A part's first pixel is in its head's pair of rows, but may be in a later run.
  FUSECV_DEVICE void find_first_pixels(const TileCell& cell) {
    const Word first_of_pair = cells_[device::thread_index() & -cells_across].earlier;
    cell.for_each_piece([&](Word run, Word piece) {
      const Word head = parents_[run];
      if (head < first_of_pair) return;
      const int bit = lowest_bit(piece);
      device::fetch_and_lower(firsts_ + head, cell_position() + bit / TileCell::width * tile_width +
                                                  bit % TileCell::width);
    });
  }

  /// Writes each run's head, and makes the heads nodes of the image's forest.
  FUSECV_DEVICE void publish_runs(const LabelTile& tile, int runs) {
    for (int run = device::thread_index(); run < runs; run += threads) {
      const auto head = static_cast<int>(parents_[run]);
      tile.heads_of_runs()[run] = static_cast<std::uint16_t>(head);
      if (head != run) continue;
      const Word position = firsts_[run];
      tile.heads()[device::fetch_and_add(&heads_, 1)] = {static_cast<std::uint16_t>(run),
                                                         static_cast<std::uint16_t>(position)};
      tile[tile.work.parents][tile.node_at(position)] = tile.node_at(position);
      device::set_bits(roots_ + position / word_bits, 1U << position % word_bits / 2);
    }
  }

  FUSECV_DEVICE void publish_edges(const LabelTile& tile) const {
    const LabelWork& work = tile.work;
    const unsigned thread = device::thread_index();
    const auto node_of_pixel = [&](unsigned x, unsigned y) {
      const TileCell cell = cells_[y / 2 * cells_across + x / TileCell::width];
      x %= TileCell::width;
      if ((cell.pixels >> (y % 2 * TileCell::width + x) & 1) == 0) return unwanted;
      return tile.node_at(firsts_[parents_[cell.run_at(x)]]);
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

  FUSECV_DEVICE void publish_roots(const LabelTile& tile, int runs) const {
    const LabelWork& work = tile.work;
    const unsigned thread = device::thread_index();
    const Point pixel = tile.pixel_at(thread * word_bits);
    if (pixel.x < work.first.mask.size.width && pixel.y < work.first.mask.size.height)
      tile[work.roots][pixel.y * work.columns + pixel.x / word_bits] = roots_[thread];
    if (thread == 0) tile.counts() = {static_cast<Word>(runs), heads_};
  }

  /// A head's area is gathered above the position of its first pixel.
  FUSECV_DEVICE void publish_areas(const LabelTile& tile, const TileCell& cell, int runs) {
    constexpr Word positions = tile_width * tile_height;
    Combiner areas{[](Word pixels) { return TileCell::area(pixels) * positions; },
                   [&](Word head, Word area) { device::atomic_add(firsts_ + head, area); }};
    cell.for_each_piece([&](Word run, Word piece) { areas.add(parents_[run], piece); });
    areas.finish();
    device::sync_block();
    for (Word run = device::thread_index(); run < static_cast<Word>(runs); run += threads) {
      if (parents_[run] == run)
        tile[tile.work.values][tile.node_at(firsts_[run] % positions)] = firsts_[run] / positions;
    }
  }

 private:
  FUSECV_DEVICE TileCell cell_above() const {
    const int thread = device::thread_index();
    return thread < cells_across ? TileCell{} : cells_[thread - cells_across];
  }

  TileCell cells_[threads];
  Word roots_[threads];
  Word heads_;
  Word parents_[most_tile_runs];
  Word firsts_[most_tile_runs];  ///< Of a head: the position of its part's first pixel
};

inline namespace FUSECV_MODE {

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void label_tiles(const FUSECV_GRID_CONSTANT Work work) {
  const LabelTile tile(work, device::block_index());
  auto& forest = *reinterpret_cast<TileForest*>(device::shared_memory());
  follow_previous_kernel();
  const Word pixels = tile.pixels_of_thread();

  const auto chunks = static_cast<int>((work.item_bytes - work.group_starts.offset) / chunk);
  FUSECV_NO_UNROLL
  for (int i = tile.index * threads + device::thread_index(); i < chunks; i += work.tiles * threads)
    store_global(moved_by(tile[work.group_starts], i * chunk), Vector<chunk>{});

  int runs = 0;
  const TileCell cell = tile.cell_of(pixels, runs);
  forest.plant(cell, runs);
  device::sync_block();
  if (runs > 0) {
    const Word other_contacts = forest.link(cell, work.rules.reach());
    if (device::sync_block_any(other_contacts != 0)) {
      forest.flatten(runs);
      device::sync_block();
      forest.join(cell, other_contacts);
      device::sync_block();
    }
    forest.flatten(runs);
    device::sync_block();
    forest.find_first_pixels(cell);
    device::sync_block();
    forest.publish_runs(tile, runs);
  }
  forest.publish_edges(tile);
  device::sync_block();
  forest.publish_roots(tile, runs);
  if (runs > 0 && work.rules.needs_areas()) forest.publish_areas(tile, cell, runs);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
