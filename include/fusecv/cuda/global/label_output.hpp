// The kernels that turn a numbered forest into a label image and into blobs.
#pragma once

#include <fusecv/cuda/global/label_numbering.hpp>
#include <fusecv/cuda/global/label_tiles.hpp>

namespace fusecv::detail::cuda {

/// Looks up the component of each of a tile's heads, into `numbers` at the head's run. Then calls
/// `body(run, record, number)` for the runs, a thread each.
template <class Body>
FUSECV_DEVICE void for_each_numbered_run(const LabelTile& tile, TileCounts counts, Word* numbers,
                                         Body body) {
  const Word thread = device::thread_index();
  const auto record_of = [&](Word run) { return run < counts.runs ? tile.runs()[run] : TileRun{}; };
  TileRun next = record_of(thread);
  for (Word i = thread; i < counts.heads; i += threads) {
    const TileRun head = tile.heads()[i];
    numbers[head.head()] =
        number_of(tile, climb(tile[tile.work.parents], tile.node_at(head.position())));
  }
  device::sync_block();
  for (Word run = thread; run < counts.runs; run += threads) {
    const TileRun record = next;
    next = record_of(run + threads);
    body(run, record, numbers[record.head()]);
  }
}

struct TileLabels {
  RunIndex index;
  Word words[threads];
  Word numbers[most_tile_runs];
};

/// The components in a tile: a hash table with a place per thread.
struct TileBlobs {
  static constexpr int most_probes = 4;

  Word numbers_of_runs[most_tile_runs];
  Word numbers[threads];
  TileSums sums[threads];

  /// Returns false if there is no room.
  FUSECV_DEVICE bool add(Word number, const TileSums& part) {
    for (int probe = 0; probe < most_probes; ++probe) {
      const Word place = (number * 97 + probe) % threads;
      const Word owner = device::compare_and_swap(numbers + place, unwanted, number);
      if (owner != unwanted && owner != number) continue;
      add_atomically(sums[place], part);
      return true;
    }
    return false;
  }
};

inline namespace FUSECV_MODE {

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void write_labels(const FUSECV_GRID_CONSTANT Work work) {
  const LabelTile tile(work);
  auto& memory = *reinterpret_cast<TileLabels*>(device::shared_memory());
  const RunIndex& index = memory.index;
  follow_previous_kernel();

  const TileCounts counts = tile.counts();
  memory.index.build(memory.words[device::thread_index()] = tile.word_of_thread());
  for_each_numbered_run(tile, counts, memory.numbers, [&](int run, TileRun record, Word number) {
    if (run != record.head()) memory.numbers[run] = number;
  });
  device::sync_block();

  // A warp writes a row at a time.
  const Size size = work.first.mask.size;
  const Plane image{work.first.labels.data + tile.item * work.labels_step, work.first.labels.pitch};
  Array<Word, tile_width / warp_size> labels;
  for (unsigned position = device::thread_index() * labels.size;
       position < tile_width * tile_height; position += threads * labels.size) {
    const Point pixel = tile.pixel_at(position);
    if (pixel.x >= size.width || pixel.y >= size.height) break;
    const Word set = memory.words[position / word_bits] >> position % word_bits;
    const Word starts = index.starts[position / word_bits].bits >> position % word_bits;
    const Word* number = memory.numbers + index.begun(position) - 1;
    FUSECV_UNROLL
    for (int i = 0; i < labels.size; ++i) {
      if (i > 0) number += starts >> i & 1;
      labels[i] = (set >> i & 1) != 0 ? *number + 1 : 0;
    }
    Word* target = image.row<Word>(pixel.y) + pixel.x;
    if (misalignment(target) == 0 && pixel.x + labels.size <= size.width) {
      store_global(target, labels);
      continue;
    }
    FUSECV_UNROLL
    for (int i = 0; i < labels.size; ++i) {
      if (pixel.x + i < size.width) target[i] = labels[i];
    }
  }
}

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void sum_blobs(const FUSECV_GRID_CONSTANT Work work) {
  const LabelTile tile(work);
  auto& table = *reinterpret_cast<TileBlobs*>(device::shared_memory());
  const int thread = device::thread_index();
  table.numbers[thread] = unwanted;
  table.sums[thread] = {};
  follow_previous_kernel();
  const TileCounts counts = tile.counts();
  if (counts.runs == 0) return;

  // Within a tile, sums that count from its corner fit in a word.
  const auto add_to_image = [&](Word number, const TileSums& part) {
    const std::uint64_t area = part.area;
    add_atomically(
        tile[work.sums][number],
        {part.x + area * tile.corner.x, part.y + area * tile.corner.y, part.area, part.bounds});
  };
  auto blobs = combiner<TileSums>([&](Word number, const TileSums& part) {
    if (!table.add(number, part)) add_to_image(number, part);
  });
  for_each_numbered_run(
      tile, counts, table.numbers_of_runs, [&](int /*run*/, TileRun record, Word number) {
        if (number >= static_cast<Word>(work.rules.capacity)) return;
        blobs.add(number,
                  TileSums::of_run(tile.pixel_at(record.position()), record.length(), tile.corner));
      });
  blobs.finish();
  device::sync_block();
  if (table.numbers[thread] != unwanted) add_to_image(table.numbers[thread], table.sums[thread]);
}

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void write_blobs(const FUSECV_GRID_CONSTANT Work work) {
  const LabelBlock block(work, divide_up(work.rules.capacity, +threads));
  const int number = block.index * threads + device::thread_index();
  follow_previous_kernel();
  if (number < work.rules.counts(static_cast<int>(*block[work.found])).kept)
    block.in_total(work.first.blobs)[number] = block[work.sums][number].blob();
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
