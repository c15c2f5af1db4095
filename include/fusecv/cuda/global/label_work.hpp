// What the labelling kernels share: their parameters, their scratch, and a block's place.
//
// Each tile is labelled by itself. The first run of each of its parts is a *head*, and only heads
// are nodes of the image's forest. A node's number is half its first pixel's place in the mask.
#pragma once

#include <fusecv/cuda/collectives.hpp>
#include <fusecv/cuda/global/launcher.hpp>
#include <fusecv/cuda/grid_reduce.hpp>
#include <fusecv/cuda/chunks.hpp>
#include <fusecv/stages/forest.hpp>

namespace fusecv::detail::cuda {

/// A tile has a word of the mask per thread.
inline constexpr int tile_width = 128;
inline constexpr int tile_columns = tile_width / word_bits;
inline constexpr int tile_height = threads / tile_columns;
inline constexpr int most_tile_runs = tile_width / 2 * tile_height;
inline constexpr int nodes_per_word = word_bits / 2;

/// To number the components, a block takes a span: words in row order.
inline constexpr int words_per_thread = 4;
inline constexpr int span_words = words_per_thread * threads;

/// Lists of the largest components are merged this many at a time.
inline constexpr int lists_per_merge = 16;

/// These kernels mostly wait for memory, so they leave registers for many blocks.
template <int Arch>
inline constexpr int label_blocks_per_sm = (Arch == 750 ? 1024 : 1536) / threads;

/// A run within its tile. Runs and positions count in row order.
struct TileRun {
  Word bits;

  static_assert(most_tile_runs <= 1 << 12 && tile_width <= 1 << 7);
  FUSECV_DEVICE static TileRun of(Word head, Word position, Word last_x) {
    return {head << 20 | position << 7 | last_x};
  }
  FUSECV_DEVICE int head() const { return static_cast<int>(bits >> 20); }
  FUSECV_DEVICE int position() const { return static_cast<int>(bits >> 7 & 0x1fff); }
  FUSECV_DEVICE int length() const {
    return static_cast<int>((bits - position()) % tile_width) + 1;
  }
};

struct TileCounts {
  Word runs, heads;
};

using ImageSums = ops::BlobSums<std::uint64_t>;

/// Equal images at even steps.
struct LabelWork {
  /// A part of each item's scratch.
  template <class T>
  struct Part {
    std::size_t offset;
  };

  ops::BlobRules rules;
  LabellingItem first;
  std::ptrdiff_t mask_step, labels_step, total_step;
  int columns, words, spans;
  int tiles_across, tiles_down, tiles;
  int tile_room;  ///< For runs, and for heads

  std::uint8_t* memory = nullptr;
  std::size_t item_bytes = 0;
  Part<Word> parents;  ///< Per node
  Part<Word> values;   ///< Per node: its area, and then its place among the largest
  /// Per word, a bit for each node that is a root; later, for each that is wanted, and in the high
  /// half how many of those come before the word in its span.
  Part<Word> roots;
  Part<TileCounts> tile_counts;
  Part<TileRun> runs, heads;
  /// The node of each pixel in the first and last row, and column, of each tile.
  Part<Word> edge_rows, edge_columns;
  Part<Word> span_starts;    ///< The number of each span's first component
  Part<std::uint64_t> keys;  ///< A list of the largest components per span
  // The first kernel zeroes the rest.
  Part<ImageSums> sums;
  Part<Word> found, arrivals;

  LabelWork(const ops::BlobRules& wanted, const LabellingItem& one, const LabellingItem& next)
      : rules(wanted),
        first(one),
        mask_step(bytes_between(one.mask.plane.data, next.mask.plane.data)),
        labels_step(bytes_between(one.labels.data, next.labels.data)),
        total_step(bytes_between(one.counts, next.counts)),
        columns(one.mask.columns()),
        words(columns * one.mask.size.height),
        spans(divide_up(words, span_words)),
        tiles_across(divide_up(columns, tile_columns)),
        tiles_down(divide_up(one.mask.size.height, tile_height)),
        tiles(tiles_across * tiles_down),
        tile_room(divide_up(smaller(one.mask.size.width, +tile_width), 2) *
                  smaller(one.mask.size.height, +tile_height)) {
    constexpr int most_merge_levels = 8;
    place(parents, words, nodes_per_word);
    place(values, words, nodes_per_word);
    place(roots, spans, span_words);
    place(tile_counts, tiles);
    place(runs, tiles, tile_room);
    place(heads, tiles, tile_room);
    place(edge_rows, tiles, 2 * tile_width);
    place(edge_columns, tiles, 2 * tile_height);
    place(span_starts, spans);
    place(keys, spans, rules.by_size() ? rules.capacity : 0);
    place(sums, rules.capacity);
    place(found, 1);
    place(arrivals, spans + most_merge_levels);
  }

  /// The pixels along the seams between rows of tiles, and between columns of them.
  FUSECV_INLINE int level_seams() const { return (tiles - tiles_across) * tile_width; }
  FUSECV_INLINE int upright_seams() const { return (tiles - tiles_down) * tile_height; }
  FUSECV_INLINE int seam_blocks() const {
    return divide_up(level_seams() + upright_seams(), +threads);
  }

 private:
  template <class T>
  void place(Part<T>& part, std::size_t count, std::size_t each = 1) {
    part.offset = item_bytes;
    item_bytes += round_up<std::size_t>(count * each * sizeof(T), 128);
  }
};

/// A block's share of one item, in a launch of `per_item` blocks for each.
struct LabelBlock {
  FUSECV_DEVICE LabelBlock(const LabelWork& all, int per_item)
      : work(all),
        item(device::block_index() < per_item ? 0 : device::block_index() / per_item),
        index(device::block_index() - item * per_item) {}

  template <class T>
  FUSECV_DEVICE T* operator[](LabelWork::Part<T> part) const {
    return reinterpret_cast<T*>(work.memory + item * work.item_bytes + part.offset);
  }

  /// This item's counterpart of something in the first one's total.
  template <class T>
  FUSECV_DEVICE T* in_total(T* first) const {
    return moved_by(first, item * work.total_step);
  }

  const LabelWork& work;
  int item;
  int index;
};

struct LabelTile : LabelBlock {
  FUSECV_DEVICE explicit LabelTile(const LabelWork& all)
      : LabelBlock(all, all.tiles),
        place{index % work.tiles_across, index / work.tiles_across},
        corner{place.x * tile_width, place.y * tile_height} {}

  FUSECV_DEVICE Point pixel_at(unsigned position) const {
    return {corner.x + static_cast<int>(position % tile_width),
            corner.y + static_cast<int>(position / tile_width)};
  }

  FUSECV_DEVICE Word node_at(int position) const {
    const Point pixel = pixel_at(position);
    return pixel.y * work.columns * nodes_per_word + (pixel.x >> 1);
  }

  FUSECV_DEVICE Word word_of_thread() const {
    BitMask mask = work.first.mask;
    mask.plane.data += item * work.mask_step;
    const Point pixel = pixel_at(device::thread_index() * word_bits);
    return mask.word(pixel.x / word_bits, pixel.y);
  }

  FUSECV_DEVICE TileCounts& counts() const { return (*this)[work.tile_counts][index]; }
  FUSECV_DEVICE TileRun* runs() const { return own(work.runs); }
  FUSECV_DEVICE TileRun* heads() const { return own(work.heads); }

  Point place;  ///< Among the tiles
  Point corner;

 private:
  FUSECV_DEVICE TileRun* own(LabelWork::Part<TileRun> part) const {
    return (*this)[part] + std::ptrdiff_t{index} * work.tile_room;
  }
};

/// Points a node at its root, and returns that. It shows its progress as it goes, so when all the
/// nodes of a path do this at once, each step doubles their stride.
FUSECV_DEVICE Word climb(volatile Word* parents, Word node) {
  Word above = parents[node];
  if (above == node) return node;
  for (Word next = parents[above]; next != above; next = parents[above]) {
    parents[node] = next;
    above = next;
  }
  return above;
}

}  // namespace fusecv::detail::cuda
