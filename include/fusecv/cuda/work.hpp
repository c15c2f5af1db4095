// How a launch's images are cut into tiles: a strip of columns by a range of rows, one per block.
#pragma once

#include <fusecv/cuda/device.hpp>
#include <fusecv/graph/frame.hpp>

namespace fusecv::detail::cuda {

struct Tile {
  int item;
  int index;          ///< Among all tiles of the launch
  int first_of_item;  ///< The index of the item's first tile
  int tiles_of_item;
  int left;            ///< Where the strip's outputs would start: below 0 for a lead-in
  int x_begin, x_end;  ///< The outputs that the tile makes
  int y_begin, y_end;
};

/// A tile's outputs. Its height is a whole number of units, but need not be on average: then
/// tiles of two heights alternate, and the SMs get equal work.
struct TileSize {
  static constexpr int fraction_bits = 12;

  int width;
  int unit_rows;
  std::int64_t units;  ///< In fixed point
  int lead_in = 0;     ///< The strips start this far left of the image, to be aligned in memory
  /// One block takes all the strips of its rows, `per_block` tiles, so it needs no zeroed row sums.
  bool whole_rows = false;
  int per_block = 1;

  /// The size that cuts `height` rows into `cuts` tiles.
  void cut(int height, int cuts) {
    units =
        divide_up<std::int64_t>(std::int64_t{divide_up(height, unit_rows)} << fraction_bits, cuts);
  }

  FUSECV_INLINE int strips(Size image) const {
    return static_cast<int>(divide_up<unsigned>(lead_in + image.width, width));
  }
  FUSECV_INLINE int top(unsigned cut) const {
    return static_cast<int>(cut * units >> fraction_bits) * unit_rows;
  }

  int tiles(Size image) const {
    const std::int64_t height = std::int64_t{divide_up(image.height, unit_rows)} << fraction_bits;
    return strips(image) * static_cast<int>(divide_up(height, units));
  }

  FUSECV_INLINE Tile tile(int index, int item_index, int first_of_item, int tiles_of_item,
                          Size image) const {
    const auto local = static_cast<unsigned>(index - first_of_item);
    const auto across = static_cast<unsigned>(strips(image));
    const int x = static_cast<int>(local % across) * width - lead_in;
    return {item_index,
            index,
            first_of_item,
            tiles_of_item,
            x,
            larger(x, 0),
            smaller(x + width, image.width),
            top(local / across),
            smaller(top(local / across + 1), image.height)};
  }
};

/// One image, or equal images at even steps.
template <class Root>
struct RegularWork {
  Frame<Root> first;
  Array<std::ptrdiff_t, decltype(Frame<Root>::planes)::size> steps;
  int tiles_per_item;

  FUSECV_DEVICE Tile locate(int index, TileSize size, Frame<Root>& frame) const {
    const int item_index = index < tiles_per_item ? 0 : index / tiles_per_item;
    frame = first;
    FUSECV_UNROLL
    for (int i = 0; i < steps.size; ++i)
      frame.planes[i].data = device::computed_once(first.planes[i].data + item_index * steps[i]);
    return size.tile(index, item_index, item_index * tiles_per_item, tiles_per_item, frame.size);
  }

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
    const int first = low == 0 ? 0 : end_tile(low - 1);
    return size.tile(index, low, first, end_tile(low) - first, frame.size);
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
    const bool covered =
        (read(tile.item, [](const ListItem<Root>& it) { return it.covered; }) >> output & 1) != 0;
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
