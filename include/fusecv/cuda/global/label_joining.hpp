// The kernels that build the forest: within tiles, across their edges, and the areas of its trees.
#pragma once

#include <fusecv/cuda/global/combiner.hpp>
#include <fusecv/cuda/global/label_work.hpp>

namespace fusecv::detail::cuda {

FUSECV_DEVICE void unite_atomically(const NodeTable& parents, Word a, Word b) {
  unite(parents, a, b, [](Word* entry, Word expected, Word value) {
    return device::compare_and_swap(entry, expected, value);
  });
}

/// A tile's own forest, with its words numbered by place.
struct TileForest {
  Word words[threads];
  /// Once the trees stand, the high half of a root's entry gathers its area.
  Word entries[threads * runs_per_word];
};

/// A word on a tile's top edge is shared by this many threads. One on a side takes one.
inline constexpr int threads_per_top_word = 16;
inline constexpr int top_threads = tile_columns * threads_per_top_word;
inline constexpr int edge_threads = round_up(top_threads + 2 * tile_rows, warp_size);

inline namespace FUSECV_MODE {

/// Leaves every run pointing at its head: the root within its tile.
template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void join_within_tiles(const FUSECV_GRID_CONSTANT Work work) {
  follow_previous_kernel();
  const LabelTile tile(work);
  const LabelScratch& scratch = tile.scratch;
  auto& forest = *reinterpret_cast<TileForest*>(device::shared_memory());
  const NodeTable parents{forest.entries, threads};
  const int place = device::thread_index();
  const Word word = forest.words[place] = tile.word(place);

  const auto zeroed_words = static_cast<int>((work.at.end - work.at.sums) / sizeof(Word));
  for (int i = tile.index * threads + place; i < zeroed_words; i += work.tiles * threads)
    reinterpret_cast<Word*>(scratch.sums)[i] = 0;

  // Join.
  const int runs = count_runs(word);
  for (int run = 0; run < runs; ++run) parents[node_of(place, run)] = node_of(place, run);
  if (!device::sync_block_any(word != 0)) {
    if (tile.in_image(place)) scratch.heads[tile.word_index(place)] = 0;
    return;
  }
  const auto word_at = [&](int dx, int dy) {
    return tile.holds(place, dx, dy) ? forest.words[place + dy * tile_columns + dx] : 0;
  };
  for_each_contact(surroundings(word_at), work.rules.connectivity, ~Word{0},
                   [&](int run, int dx, int dy, int other) {
                     unite_atomically(parents, node_of(place, run),
                                      node_of(place + dy * tile_columns + dx, other));
                   });
  device::sync_block();

  // Publish.
  const int index = tile.word_index(place);
  Word heads = 0;
  for (int run = 0; run < runs; ++run) {
    const Word head = find_root(parents, node_of(place, run));
    scratch.parents[node_of(index, run)] =
        node_of(tile.word_index(word_of(head)), head % runs_per_word);
    if (head == node_of(place, run)) heads |= 1U << run;
  }
  if (tile.in_image(place)) scratch.heads[index] = static_cast<std::uint16_t>(heads);
  if (!work.rules.needs_areas()) return;

  // Measure.
  device::sync_block();
  auto areas =
      combiner<Word>([&](Word head, Word area) { device::atomic_add(&parents[head], area << 16); });
  for_each_run(word, [&](int run, int /*bit*/, int length) {
    Word head = node_of(place, run);
    for (Word parent = 0; (parent = parents[head] & 0xffff) != head;) head = parent;
    areas.add(head, length);
  });
  areas.finish();
  device::sync_block();
  for_each_node(index, heads, [&](Word head) {
    scratch.values[head] = parents[node_of(place, head % runs_per_word)] >> 16;
  });
}

template <class Work>
FUSECV_KERNEL(edge_threads, 4)
void join_across_tiles(const FUSECV_GRID_CONSTANT Work work) {
  follow_previous_kernel();
  const LabelTile tile(work);
  const int thread = device::thread_index();
  constexpr int share = word_bits / threads_per_top_word;
  int place = thread / threads_per_top_word;
  Word bits = bits_through(share - 1) << thread % threads_per_top_word * share;
  if (thread >= top_threads) {
    const int row = (thread - top_threads) % tile_rows;
    const int side = (thread - top_threads) / tile_rows;
    place = row * tile_columns + (side == 0 ? 0 : tile_columns - 1);
    bits = row == 0 || side > 1 ? 0 : Word{1} << side * (word_bits - 1);
  }

  const Surroundings words = surroundings([&](int dx, int dy) {
    return tile.item.mask.word(tile.column(place) + dx, tile.y(place) + dy);
  });
  const bool joined_above =
      place >= tile_columns && (words.above & words.above_left >> (word_bits - 1) & 1) != 0;
  const int index = tile.word_index(place);
  for_each_contact(words, work.rules.connectivity, bits, [&](int run, int dx, int dy, int other) {
    if (tile.holds(place, dx, dy) || (dy == 0 && joined_above)) return;
    const NodeTable& parents = tile.scratch.parents;
    const Word own = parents[node_of(index, run)];
    unite_atomically(parents, own, parents[node_of(index + dy * work.columns + dx, other)]);
  });
}

/// Adds the area of every head to its root's.
template <class Work>
FUSECV_KERNEL(threads, label_blocks_per_sm<FUSECV_ARCH>)
void gather_areas(const FUSECV_GRID_CONSTANT Work work) {
  follow_previous_kernel();
  const LabelTile tile(work);
  const LabelScratch& scratch = tile.scratch;
  const int place = device::thread_index();
  const int index = tile.word_index(place);
  auto areas = combiner<Word>(
      [&](Word root, Word area) { device::atomic_add(&scratch.values[root], area); });
  for_each_node(index, tile.in_image(place) ? scratch.heads[index] : 0, [&](Word head) {
    const Word root = find_root(scratch.parents, head);
    if (root == head) return;
    scratch.parents[head] = root;
    areas.add(root, scratch.values[head]);
  });
  areas.finish();
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
