// The kernels that turn a numbered forest into a label image and into blobs.
#pragma once

#include <fusecv/cuda/global/combiner.hpp>
#include <fusecv/cuda/global/label_work.hpp>

namespace fusecv::detail::cuda {

/// The number of a run's component.
FUSECV_DEVICE Word number_of(const LabelScratch& scratch, Word node) {
  const Word root = root_in(scratch.parents, node);
  const Word start = scratch.span_starts[word_of(root) / threads];
  const Word in_span = scratch.values[root];
  return in_span == unwanted ? unwanted : start + in_span;
}

struct TileLabels {
  Word words[threads];
  Word labels[threads * runs_per_word];
};

/// A hash table of the components in a tile, with a place per thread.
struct TileBlobs {
  static constexpr int most_probes = 4;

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
  follow_previous_kernel();
  const LabelTile tile(work);
  auto& memory = *reinterpret_cast<TileLabels*>(device::shared_memory());
  const NodeTable labels{memory.labels, threads};
  const int thread = device::thread_index();

  // A thread looks up the runs of a word.
  const int runs = count_runs(memory.words[thread] = tile.word(thread));
  for (int run = 0; run < runs; ++run)
    labels[node_of(thread, run)] =
        number_of(tile.scratch, node_of(tile.word_index(thread), run)) + 1;
  device::sync_block();

  // A thread writes a column of pixels.
  const Size size = tile.item.mask.size;
  const int rows = smaller(size.height - tile.top, +tile_rows);
  for (int i = thread; i < tile_columns * word_bits; i += threads) {
    const int x = tile.left * word_bits + i;
    if (x >= size.width) break;
    const int bit = i % word_bits;
    Word* pixel = tile.item.labels.template row<Word>(tile.top) + x;
    for (int row = 0; row < rows; ++row, pixel = moved_by(pixel, tile.item.labels.pitch)) {
      const int place = row * tile_columns + i / word_bits;
      const Word word = memory.words[place];
      *pixel = (word >> bit & 1) != 0 ? labels[node_of(place, run_at(word, bit))] : 0;
    }
  }
}

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void sum_blobs(const FUSECV_GRID_CONSTANT Work work) {
  follow_previous_kernel();
  const LabelTile tile(work);
  auto& table = *reinterpret_cast<TileBlobs*>(device::shared_memory());
  const int place = device::thread_index();
  const Word word = tile.word(place);
  table.numbers[place] = unwanted;
  table.sums[place] = {};
  if (!device::sync_block_any(word != 0)) return;

  // Within a tile, sums that count from its corner fit in a word.
  const Point corner{tile.left * word_bits, tile.top};
  const auto add_to_image = [&](Word number, const TileSums& part) {
    const std::uint64_t area = part.area;
    add_atomically(tile.scratch.sums[number],
                   {part.x + area * corner.x, part.y + area * corner.y, part.area, part.reach});
  };
  auto blobs = combiner<TileSums>([&](Word number, const TileSums& part) {
    if (!table.add(number, part)) add_to_image(number, part);
  });
  for_each_run(word, [&](int run, int bit, int length) {
    const Word number = number_of(tile.scratch, node_of(tile.word_index(place), run));
    if (number >= static_cast<Word>(work.rules.capacity)) return;
    const Point first{tile.column(place) * word_bits + bit, tile.y(place)};
    blobs.add(number, TileSums::of_run(first, length, corner));
  });
  blobs.finish();
  device::sync_block();
  if (table.numbers[place] != unwanted) add_to_image(table.numbers[place], table.sums[place]);
}

template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void write_blobs(const FUSECV_GRID_CONSTANT Work work) {
  follow_previous_kernel();
  const LabelBlock block(work, divide_up(work.rules.capacity, threads));
  const int number = block.index * threads + device::thread_index();
  if (number < work.rules.counts(static_cast<int>(*block.scratch.found)).kept)
    block.item.blobs[number] = block.scratch.sums[number].blob();
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
