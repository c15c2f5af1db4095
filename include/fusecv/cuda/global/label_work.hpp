// What the labelling kernels share: their parameters, their scratch, and a thread's place.
#pragma once

#include <fusecv/cuda/collectives.hpp>
#include <fusecv/cuda/global/launcher.hpp>
#include <fusecv/cuda/grid_reduce.hpp>
#include <fusecv/stages/forest.hpp>

namespace fusecv::detail::cuda {

/// A thread has one word of the mask. A block has a tile of them or, to number the components, a
/// span: words in row order.
inline constexpr int tile_columns = 8;
inline constexpr int tile_rows = threads / tile_columns;

/// These kernels mostly wait for memory, so they leave registers for all the blocks that an SM
/// holds.
template <int Arch>
inline constexpr int label_blocks_per_sm = (Arch % 100 == 0 && Arch < 1100 ? 2048 : 1024) / threads;

/// Lists of the largest components are merged this many at a time.
inline constexpr int lists_per_merge = 32;

using ImageSums = ops::BlobSums<std::uint64_t>;

struct LabelScratch {
  NodeTable parents;
  NodeTable values;      ///< Of a head: its area. Of a root, later: its number within its span
  std::uint16_t* heads;  ///< Per word, a bit for each run that is a root within its tile
  Word* span_starts;     ///< The number of each span's first component
  std::uint64_t* keys;   ///< A list of the largest components per span
  // The first kernel zeroes the rest.
  ImageSums* sums;
  Word* found;
  Word* arrivals;
};

/// Equal images at even steps.
struct LabelWork {
  ops::BlobRules rules;
  LabellingItem first;
  std::ptrdiff_t mask_step, labels_step, total_step;
  std::uint8_t* memory;
  int columns, words, tiles_across, tiles, spans;
  /// In an item's scratch.
  struct Offsets {
    std::size_t values, heads, span_starts, keys, sums, counters, end;
  } at;

  LabelWork(const ops::BlobRules& wanted, const LabellingItem& one, const LabellingItem& next)
      : rules(wanted),
        first(one),
        mask_step(bytes_between(one.mask.plane.data, next.mask.plane.data)),
        labels_step(bytes_between(one.labels.data, next.labels.data)),
        total_step(bytes_between(one.counts, next.counts)),
        memory(nullptr),
        columns(one.mask.columns()),
        words(columns * one.mask.size.height),
        tiles_across(divide_up(columns, tile_columns)),
        tiles(tiles_across * divide_up(one.mask.size.height, tile_rows)),
        spans(divide_up(words, threads)),
        at{} {
    const auto take = [this](std::size_t count, std::size_t bytes) {
      return std::exchange(at.end, at.end + round_up<std::size_t>(count * bytes, 128));
    };
    constexpr int most_merge_levels = 8;
    take(node_of(words, 0), sizeof(Word));
    at.values = take(node_of(words, 0), sizeof(Word));
    at.heads = take(words, sizeof(std::uint16_t));
    at.span_starts = take(spans, sizeof(Word));
    at.keys = take(by_size() ? spans : 0, rules.capacity * sizeof(std::uint64_t));
    at.sums = take(rules.capacity, sizeof(ImageSums));
    at.counters = take(1 + spans + most_merge_levels, sizeof(Word));
  }

  FUSECV_INLINE bool by_size() const { return rules.order == ops::BlobRules::Order::largest_first; }

  FUSECV_DEVICE LabellingItem item(int index) const {
    LabellingItem own = first;
    own.mask.plane.data += index * mask_step;
    own.labels.data += index * labels_step;
    own.counts = moved_by(own.counts, index * total_step);
    if (rules.capacity > 0) own.blobs = moved_by(own.blobs, index * total_step);
    return own;
  }

  FUSECV_DEVICE LabelScratch scratch(int index) const {
    std::uint8_t* own = memory + index * at.end;
    Word* counters = reinterpret_cast<Word*>(own + at.counters);
    return {{reinterpret_cast<Word*>(own), static_cast<Word>(words)},
            {reinterpret_cast<Word*>(own + at.values), static_cast<Word>(words)},
            reinterpret_cast<std::uint16_t*>(own + at.heads),
            reinterpret_cast<Word*>(own + at.span_starts),
            reinterpret_cast<std::uint64_t*>(own + at.keys),
            reinterpret_cast<ImageSums*>(own + at.sums),
            counters,
            counters + 1};
  }
};

/// A block's share of one item, in a launch of `per_item` blocks for each.
struct LabelBlock {
  FUSECV_DEVICE LabelBlock(const LabelWork& work, int per_item)
      : LabelBlock(work, device::block_index() / per_item, device::block_index() % per_item) {}

  FUSECV_DEVICE LabelBlock(const LabelWork& work, int item_index, int in_item)
      : item(work.item(item_index)), scratch(work.scratch(item_index)), index(in_item) {}

  LabellingItem item;
  LabelScratch scratch;
  int index;
};

struct LabelTile : LabelBlock {
  FUSECV_DEVICE explicit LabelTile(const LabelWork& work)
      : LabelBlock(work, work.tiles),
        left(index % work.tiles_across * tile_columns),
        top(index / work.tiles_across * tile_rows),
        columns(work.columns) {}

  // Places count the tile's words in row order.
  FUSECV_DEVICE int column(int place) const { return left + place % tile_columns; }
  FUSECV_DEVICE int y(int place) const { return top + place / tile_columns; }
  FUSECV_DEVICE int word_index(int place) const { return y(place) * columns + column(place); }
  FUSECV_DEVICE Word word(int place) const { return item.mask.word(column(place), y(place)); }

  FUSECV_DEVICE bool in_image(int place) const {
    return column(place) < columns && y(place) < item.mask.size.height;
  }

  /// Whether the word at dx, dy from a place is this tile's. `dy` is not positive.
  FUSECV_DEVICE static bool holds(int place, int dx, int dy) {
    return static_cast<unsigned>(place % tile_columns + dx) < tile_columns &&
           place / tile_columns + dy >= 0;
  }

  int left;  ///< In words
  int top;
  int columns;
};

/// Calls `body(node)` for the runs of a word that have a bit in `runs`.
template <class Body>
FUSECV_DEVICE void for_each_node(int word_index, Word runs, Body body) {
  for (; runs != 0; runs &= runs - 1) body(node_of(word_index, lowest_bit(runs)));
}

}  // namespace fusecv::detail::cuda
