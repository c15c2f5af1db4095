// How a launch's images are cut into tiles: a strip of columns by a range of rows, one per block.
#pragma once

#include <fusecv/core/bit_mask.hpp>
#include <fusecv/cuda/device.hpp>
#include <fusecv/graph/frame.hpp>

namespace fusecv::detail::cuda {

/// Divides numbers up to 2^30 with a multiplication.
struct Divisor {
  int value = 1;
  int shift = 0;
  std::uint32_t multiplier = 0;

  Divisor() = default;
  explicit Divisor(int divisor)
      : value(divisor), shift(divisor > 1 ? highest_bit(divisor - 1) + 1 : 0) {
    multiplier = static_cast<std::uint32_t>(
        divide_up<std::int64_t>(std::int64_t{1} << (31 + shift), divisor));
  }

  FUSECV_INLINE int quotient(int number) const {
    return static_cast<int>(
        static_cast<Word>(std::uint64_t{multiplier} * static_cast<Word>(2 * number) >> 32) >>
        shift);
  }
};

struct Tile {
  int item;
  int index;          ///< Among all tiles of the launch
  int first_of_item;  ///< The index of the item's first tile
  int tiles_of_item;
  int strips;          ///< Of its item
  int left;            ///< Where the strip's outputs would start: below 0 for a lead-in
  int x_begin, x_end;  ///< The outputs that the tile makes
  int y_begin, y_end;
};

/// A tile's outputs. Its height is a whole number of units. The first rows of tiles are a unit
/// taller: blocks go to the SMs in turn, so each SM gets its share of those.
struct TileSize {
  int width;
  int unit_rows;
  int units = 0;
  int tall_cuts = 0;
  int lead_in = 0;  ///< The strips start this far left of the image, to be aligned in memory

  /// The size that cuts `height` rows into `cuts` tiles, of at least a unit.
  void cut(int height, int cuts) {
    units = divide_up(height, unit_rows) / cuts;
    tall_cuts = divide_up(height, unit_rows) % cuts;
  }

  FUSECV_INLINE int strips(Size image) const {
    return static_cast<int>(divide_up<unsigned>(lead_in + image.width, width));
  }
  FUSECV_INLINE int top(int cut) const {
    return (cut * units + smaller(cut, tall_cuts)) * unit_rows;
  }

  int tiles(Size image) const {
    const int height = divide_up(image.height, unit_rows);
    return strips(image) *
           larger(divide_up(height, units + 1), divide_up(larger(height - tall_cuts, 0), units));
  }

  /// The tile is in row `cut` of its item's tiles, which has `across` of them.
  FUSECV_INLINE Tile tile(int index, int item_index, int first_of_item, int tiles_of_item,
                          int across, int cut, Size image) const {
    const int x = (index - first_of_item - cut * across) * width - lead_in;
    return {item_index,    index,
            first_of_item, tiles_of_item,
            across,        x,
            larger(x, 0),  smaller(x + width, image.width),
            top(cut),      smaller(top(cut + 1), image.height)};
  }
};

/// One image, or equal images at even steps.
template <class Root>
struct RegularWork {
  Frame<Root> first;
  Array<std::ptrdiff_t, decltype(Frame<Root>::planes)::size> steps;
  Divisor strips;
  Divisor tiles_per_item;

  FUSECV_DEVICE Tile locate(int index, TileSize size, Frame<Root>& frame) const {
    const int item_index = tiles_per_item.quotient(index);
    frame = first;
    FUSECV_UNROLL
    for (int i = 0; i < steps.size; ++i)
      frame.planes[i].data =
          device::summed_global(Plane{first.planes[i].data, steps[i]}.row(item_index));
    const int first_tile = item_index * tiles_per_item.value;
    return size.tile(index, item_index, first_tile, tiles_per_item.value, strips.value,
                     strips.quotient(index - first_tile), frame.size);
  }

  /// Whether a later item writes some of this one's output.
  FUSECV_DEVICE bool is_covered(int /*output*/, const Tile& /*tile*/) const { return false; }

  /// Calls `store(begin, end)` for the parts of a row's columns that this item writes.
  template <class Store>
  FUSECV_DEVICE void visible_parts(int /*output*/, const Tile& /*tile*/, int /*y*/, int begin,
                                   int end, Store store) const {
    store(begin, end);
  }
};

template <class Root>
struct ListItem {
  Frame<Root> frame;
  int end_tile;
  /// A bit per output whose box a later item's box overlaps.
  std::uint32_t covered;
  Array<Point, Program<Root>::outputs> corners;  ///< Of the output boxes in their frames
};

/// Any images. A short list travels in the kernel's parameters, and a long one in device memory.
template <class Root>
struct ListWork {
  static constexpr int parameter_bytes = 3584;
  static constexpr int capacity =
      larger(smaller(parameter_bytes - int{sizeof(Root)} - 2 * Root::node_count, 2560) /
                 int{sizeof(ListItem<Root>)},
             1);

  int count;
  const ListItem<Root>* uploaded;
  Array<ListItem<Root>, capacity> carried;

  template <class Read>
  FUSECV_DEVICE auto read(int i, Read member) const {
    return uploaded != nullptr ? member(uploaded[i]) : member(carried[i]);
  }

  FUSECV_DEVICE Tile locate(int index, TileSize size, Frame<Root>& frame) const {
    const auto end_tile = [this](int i) {
      return read(i, [](const ListItem<Root>& it) { return it.end_tile; });
    };
    int low = 0;
    for (int high = count - 1; low < high;) {
      const int middle = (low + high) / 2;
      if (end_tile(middle) <= index) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    frame = read(low, [](const ListItem<Root>& it) { return it.frame; });
    FUSECV_UNROLL
    for (Plane& plane : frame.planes) plane.data = device::summed_global(plane.data);
    const int first = low == 0 ? 0 : end_tile(low - 1);
    const int across = size.strips(frame.size);
    return size.tile(index, low, first, end_tile(low) - first, across, (index - first) / across,
                     frame.size);
  }

  FUSECV_DEVICE bool is_covered(int output, const Tile& tile) const {
    return (read(tile.item, [](const ListItem<Root>& it) { return it.covered; }) >> output & 1) !=
           0;
  }

  /// Leaves out what later boxes cover, so the last box wins whichever block runs last.
  template <class Store>
  FUSECV_DEVICE void visible_parts(int output, const Tile& tile, int y, int begin, int end,
                                   Store store) const {
    const auto box = [&](int i) {
      return read(i, [output](const ListItem<Root>& it) {
        return Rect{it.corners[output].x, it.corners[output].y, it.frame.size.width,
                    it.frame.size.height};
      });
    };
    const bool covered = is_covered(output, tile);
    const Rect own = box(tile.item);
    while (begin < end) {
      int visible_end = end;
      int hidden_end = begin;
      for (int later = tile.item + 1; covered && later < count; ++later) {
        const Rect other = box(later);
        if (own.y + y < other.y || own.y + y >= other.y + other.height) continue;
        const int left = other.x - own.x;
        if (left > begin) visible_end = smaller(visible_end, left);
        if (left <= begin) hidden_end = larger(hidden_end, left + other.width);
      }
      if (hidden_end == begin) store(begin, visible_end);
      begin = hidden_end == begin ? visible_end : hidden_end;
    }
  }
};

}  // namespace fusecv::detail::cuda
