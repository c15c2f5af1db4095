// What the phases of labelling share: their parameters, their scratch, and a block's place.
//
// Each tile is labelled by itself. The first run of each of its parts is a *head*, and only heads
// are nodes of the image's forest. A node's number is half the place in the mask of its part's
// first pixel.
#pragma once

#include <fusecv/cuda/chunks.hpp>
#include <fusecv/cuda/collectives.hpp>
#include <fusecv/cuda/global/phases.hpp>
#include <fusecv/cuda/grid_reduce.hpp>
#include <fusecv/stages/cell.hpp>
#include <fusecv/stages/forest.hpp>

namespace fusecv::detail::cuda {

/// What follows once each tile is labelled.
struct LabelPhase {
  enum Name { seams, areas, numbers, labels, sums, blobs, count };
};
using LabelTask = PhaseTask<LabelPhase::count>;

using TileCell = Cell<Word>;

/// A tile has a cell per thread. Positions within it count in row order.
inline constexpr int tile_width = 128;
inline constexpr int cells_across = tile_width / TileCell::width;
inline constexpr int tile_height = threads / cells_across * 2;
inline constexpr int most_tile_runs = tile_width * tile_height / 2;
inline constexpr int nodes_per_word = word_bits / 2;

/// To number the components, a block takes a span: words in row order.
inline constexpr int words_per_thread = 4;
inline constexpr int span_words = words_per_thread * threads;
inline constexpr int spans_per_group = 16;
static_assert(spans_per_group <= threads);

/// Lists of the largest components are merged this many at a time.
inline constexpr int lists_per_merge = 16;

/// These kernels mostly wait for memory, so they leave registers for many blocks.
template <int Arch>
inline constexpr int label_blocks_per_sm = (Arch == 750 ? 1024 : 1536) / threads;

struct alignas(4) TileHead {
  std::uint16_t run;
  std::uint16_t position;  ///< Of its part's first pixel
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
  Part<std::uint16_t> heads_of_runs;
  Part<TileHead> heads;
  /// The node of each pixel in the first and last row, and column, of each tile.
  Part<Word> edge_rows, edge_columns;
  Part<std::uint64_t> keys;  ///< A list of the largest components per span
  Part<ImageSums> sums;      ///< Per blob
  // The first kernel zeroes the rest.
  /// The components before each group of spans, and before each span in its group.
  Part<Word> group_starts, span_starts;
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
        tiles_across(divide_up(columns, tile_width / word_bits)),
        tiles_down(divide_up(one.mask.size.height, tile_height)),
        tiles(tiles_across * tiles_down),
        tile_room(smaller(one.mask.size.width, +tile_width) *
                  divide_up(smaller(one.mask.size.height, +tile_height), 2)) {
    constexpr int most_merge_levels = 8;
    place(parents, words, nodes_per_word);
    place(values, words, nodes_per_word);
    place(roots, spans, span_words);
    place(tile_counts, tiles);
    place(heads_of_runs, tiles, tile_room);
    place(heads, tiles, tile_room);
    place(edge_rows, tiles, 2 * tile_width);
    place(edge_columns, tiles, 2 * tile_height);
    place(keys, spans, rules.by_size() ? rules.capacity : 0);
    place(sums, rules.capacity);
    place(group_starts, divide_up(spans, spans_per_group));
    place(span_starts, spans);
    place(found, 1);
    place(arrivals, spans + most_merge_levels);
  }

  /// The pixels along the seams between rows of tiles, and between columns of them.
  FUSECV_INLINE int level_seams() const { return (tiles - tiles_across) * tile_width; }
  FUSECV_INLINE int upright_seams() const { return (tiles - tiles_down) * tile_height; }
  FUSECV_INLINE int seam_blocks() const {
    return divide_up(level_seams() + upright_seams(), +threads);
  }
  FUSECV_INLINE int blob_blocks() const {
    return smaller(divide_up(rules.capacity, +threads), spans);
  }

 private:
  template <class T>
  void place(Part<T>& part, std::size_t count, std::size_t each = 1) {
    part.offset = item_bytes;
    item_bytes += round_up<std::size_t>(count * each * sizeof(T), 128);
  }
};

/// The position of this thread's cell.
FUSECV_DEVICE unsigned cell_position() {
  const unsigned thread = device::thread_index();
  return thread / cells_across * 2 * tile_width + thread % cells_across * TileCell::width;
}

/// What the thread of the cell to the left passes, or 0 at the tile's edge.
FUSECV_DEVICE Word of_left_cell(Word own) {
  const Word left = device::value_in_lane(own, lane_index() + warp_size - 1);
  return lane_index() % cells_across == 0 ? 0 : left;
}

/// A block's share of one item, in a phase of `per_item` blocks for each.
struct LabelBlock {
  FUSECV_DEVICE LabelBlock(const LabelWork& all, int block, int per_item)
      : work(all), item(block < per_item ? 0 : block / per_item), index(block - item * per_item) {}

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
  FUSECV_DEVICE LabelTile(const LabelWork& all, int block)
      : LabelBlock(all, block, all.tiles),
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

  FUSECV_DEVICE Word pixels_of_thread() const {
    BitMask mask = work.first.mask;
    mask.plane.data += item * work.mask_step;
    const Point pixel = pixel_at(cell_position());
    const auto row = [&](int y) {
      return TileCell::top(mask.word(pixel.x / word_bits, y) >> pixel.x % word_bits);
    };
    return TileCell::of_rows(row(pixel.y), row(pixel.y + 1));
  }

  /// Each thread gives its pixels, and `runs` gets the tile's count. Ends with a barrier.
  FUSECV_DEVICE TileCell cell_of(Word pixels, int& runs) const {
    const Word starts = TileCell::starts_of(pixels, of_left_cell(pixels), work.rules.reach());
    Word total = 0;
    const Word earlier = device::sum_of_earlier_threads<threads>(count_bits(starts), total);
    runs = static_cast<int>(total);
    return {pixels, starts, earlier};
  }

  FUSECV_DEVICE TileCounts& counts() const { return (*this)[work.tile_counts][index]; }
  FUSECV_DEVICE std::uint16_t* heads_of_runs() const { return own(work.heads_of_runs); }
  FUSECV_DEVICE TileHead* heads() const { return own(work.heads); }

  Point place;  ///< Among the tiles
  Point corner;

 private:
  template <class T>
  FUSECV_DEVICE T* own(LabelWork::Part<T> part) const {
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
