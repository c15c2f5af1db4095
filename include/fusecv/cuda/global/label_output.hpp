// The phases that turn a numbered forest into a label image and into blobs.
#pragma once

#include <fusecv/cuda/global/label_numbering.hpp>
#include <fusecv/cuda/global/label_tiles.hpp>

namespace fusecv::detail::cuda {

/// A tile's cells, and a key to the component of each of its runs.
class TileKeys {
 public:
  enum class Key { root, number };

  /// The whole block calls it. Ends with a barrier.
  FUSECV_DEVICE void look_up(Key kind, const LabelTile& tile, TileCounts counts, Word pixels,
                             LabelTask& task) {
    const Word thread = device::thread_index();
    const TileHead first = thread < counts.heads ? tile.heads()[thread] : TileHead{};
    const auto for_each_head = [&](auto body) {
      for (Word i = thread; i < counts.heads; i += threads)
        body(i == thread ? first : tile.heads()[i]);
    };
    for (Word run = thread; run < counts.runs; run += threads)
      entries_[run] = tile.heads_of_runs()[run];
    int runs = 0;
    cells_[thread] = tile.cell_of(pixels, runs);

    task.await(LabelPhase::seams);
    for_each_head([&](TileHead head) {
      set_key(head.run, climb(tile[tile.work.parents], tile.node_at(head.position)));
    });
    if (kind == Key::number) {
      task.await(LabelPhase::numbers);
      for_each_head([&](TileHead head) { set_key(head.run, number_of(tile, key(head.run))); });
    }
    device::sync_block();
    for (Word run = thread; run < counts.runs; run += threads) {
      if (entries_[run] < most_tile_runs) entries_[run] = entries_[entries_[run]];
    }
    device::sync_block();
  }

  FUSECV_DEVICE TileCell cell(int index) const { return cells_[index]; }
  FUSECV_DEVICE Word key(Word run) const { return ~entries_[run] - 1; }

 private:
  FUSECV_DEVICE void set_key(Word run, Word key) { entries_[run] = ~(key + 1); }

  TileCell cells_[threads];
  /// A run's head, and then its key in a form that is too large for a head.
  Word entries_[most_tile_runs];
};

/// The components in a tile: a hash table with a place per thread.
struct TileBlobs {
  /// With no more heads than this, a key is tried until it has a place.
  static constexpr int most_certain_heads = threads / 2;
  static constexpr int most_probes = 4;

  TileKeys runs;
  Word keys[threads];
  TileSums sums[threads];

  /// Returns false if there is no room.
  FUSECV_DEVICE bool add(Word key, const TileSums& part, bool certain) {
    for (int probe = 0; certain || probe < most_probes; ++probe) {
      const Word place = ((key * 0x9e3779b1 >> 24) + probe) % threads;
      const Word owner = device::compare_and_swap(keys + place, unwanted, key);
      if (owner != unwanted && owner != key) continue;
      add_atomically(sums[place], part);
      return true;
    }
    return false;
  }
};

/// Returns the counts, which the first thread of the phase also writes.
FUSECV_DEVICE BlobCounts publish_counts(const LabelBlock& block) {
  const BlobCounts counts = block.work.rules.counts(static_cast<int>(*block[block.work.found]));
  if (block.index == 0 && device::thread_index() == 0)
    *block.in_total(block.work.first.counts) = counts;
  return counts;
}

FUSECV_DEVICE void write_labels(const LabelTile& tile, LabelTask& task) {
  const LabelWork& work = tile.work;
  auto& numbers = *reinterpret_cast<TileKeys*>(device::shared_memory());
  follow_previous_kernel();
  numbers.look_up(TileKeys::Key::number, tile, tile.counts(), tile.pixels_of_thread(), task);
  if (work.rules.capacity == 0 && tile.index == 0) publish_counts(tile);

  // A warp writes a pair of rows at a time.
  using Labels = Array<Word, tile_width / warp_size>;
  const Size size = work.first.mask.size;
  const Plane image{work.first.labels.data + tile.item * work.labels_step, work.first.labels.pitch};
  const unsigned x = lane_index() * Labels::size;
  const unsigned column = x % TileCell::width;
  for (int pair = device::thread_index() / warp_size; pair < tile_height / 2; pair += warps) {
    const Point pixel = tile.pixel_at(2 * pair * tile_width + x);
    if (pixel.x >= size.width) break;
    const TileCell cell = numbers.cell(pair * cells_across + x / TileCell::width);
    Word run = cell.run_at(column);
    Array<Labels, 2> rows;
    FUSECV_UNROLL
    for (int i = 0; i < Labels::size; ++i) {
      if (i > 0) run += cell.starts >> column >> i & 1;
      const bool top = (TileCell::top(cell.pixels) >> column >> i & 1) != 0;
      const bool bottom = (TileCell::bottom(cell.pixels) >> column >> i & 1) != 0;
      const Word label = top || bottom ? numbers.key(run) + 1 : 0;
      rows[0][i] = top ? label : 0;
      rows[1][i] = bottom ? label : 0;
    }
    FUSECV_UNROLL
    for (int row = 0; row < rows.size; ++row) {
      if (pixel.y + row >= size.height) break;
      Word* target = image.row<Word>(pixel.y + row) + pixel.x;
      if (misalignment(target) == 0 && pixel.x + Labels::size <= size.width) {
        store_global(target, rows[row]);
        continue;
      }
      FUSECV_UNROLL
      for (int i = 0; i < Labels::size; ++i) {
        if (pixel.x + i < size.width) target[i] = rows[row][i];
      }
    }
  }
}

FUSECV_DEVICE void sum_blobs(const LabelTile& tile, LabelTask& task) {
  const LabelWork& work = tile.work;
  auto& table = *reinterpret_cast<TileBlobs*>(device::shared_memory());
  const int thread = device::thread_index();
  const auto capacity = static_cast<Word>(work.rules.capacity);
  table.keys[thread] = unwanted;
  table.sums[thread] = {};
  follow_previous_kernel();
  const TileCounts counts = tile.counts();
  const Word pixels = tile.pixels_of_thread();
  if (counts.runs == 0) return;

  // Components that are sure to fit in the table are added up while they are being numbered.
  const bool by_root = counts.heads <= TileBlobs::most_certain_heads;
  table.runs.look_up(by_root ? TileKeys::Key::root : TileKeys::Key::number, tile, counts, pixels,
                     task);

  // Within a tile, sums that count from its corner fit in a word.
  const auto add_to_image = [&](Word number, const TileSums& part) {
    const std::uint64_t area = part.area;
    add_atomically(
        tile[work.sums][number],
        {part.x + area * tile.corner.x, part.y + area * tile.corner.y, part.area, part.bounds});
  };
  Combiner blobs{[&](Word set) {
                   return TileCell::sums<Word>(set, tile.pixel_at(cell_position()), tile.corner);
                 },
                 [&](Word key, const TileSums& part) {
                   if (!table.add(key, part, by_root)) add_to_image(key, part);
                 }};
  table.runs.cell(thread).for_each_piece([&](Word run, Word piece) {
    const Word key = table.runs.key(run);
    if (by_root || key < capacity) blobs.add(key, piece);
  });
  blobs.finish();
  device::sync_block();

  task.await(LabelPhase::numbers);
  const Word key = table.keys[thread];
  const Word number = by_root && key != unwanted ? number_of(tile, key) : key;
  if (number < capacity) add_to_image(number, table.sums[thread]);
}

FUSECV_DEVICE void write_blobs(const LabelBlock& block, LabelTask& task) {
  const LabelWork& work = block.work;
  follow_previous_kernel();
  task.await(LabelPhase::numbers);
  const int kept = publish_counts(block).kept;
  task.await(LabelPhase::sums);
  for (int number = block.index * threads + device::thread_index(); number < kept;
       number += work.blob_blocks() * threads)
    block.in_total(work.first.blobs)[number] = block[work.sums][number].blob();
}

}  // namespace fusecv::detail::cuda
