// Chooses the tiles of a launch from the device's properties.
#pragma once

#include <fusecv/cuda/layout.hpp>
#include <fusecv/cuda/work.hpp>

namespace fusecv::detail::cuda {

/// How many tiles to cut each of `strips` strips into, when each is `units` tall. Short tiles fill
/// the GPU; each costs `extra_units` of halo and start-up.
inline int cuts_per_strip(int units, std::int64_t strips, double extra_units, int sms,
                          int blocks_per_sm) {
  // A wave of k blocks per SM takes k + 1 times a tile: a lone block cannot hide its own latency.
  int best_cuts = 1;
  double best_time = 1e300;
  for (int per_sm = 1; per_sm <= 6 * blocks_per_sm; ++per_sm) {
    const auto cuts = static_cast<int>(
        smaller<std::int64_t>(larger<std::int64_t>(std::int64_t{per_sm} * sms / strips, 1), units));
    const auto tiles = divide_up<std::int64_t>(strips * cuts, sms);
    const auto waves = divide_up<std::int64_t>(tiles, blocks_per_sm);
    const double tallest = divide_up(units, cuts) + extra_units;
    // Tall and short tiles even out only on an SM that gets several.
    const double typical = tiles == 1 ? tallest : static_cast<double>(units) / cuts + extra_units;
    const double time = static_cast<double>(tiles) * typical + static_cast<double>(waves) * tallest;
    if (time < best_time) best_time = time, best_cuts = cuts;
  }
  return best_cuts;
}

/// How many pixels before a plane's first one lies an aligned address that every row shares.
inline int lead_in(Plane plane, int pixel_bytes) {
  int alignment = strip_alignment;
  while (plane.pitch % alignment != 0) alignment /= 2;
  const auto offset = static_cast<int>(reinterpret_cast<std::uintptr_t>(plane.data) % alignment);
  for (int pixels = 0; alignment >= chunk && pixels < alignment; ++pixels) {
    if (((offset - pixels * pixel_bytes) & (alignment - 1)) == 0) return pixels;
  }
  return 0;
}

/// It remembers its last answer, since frames rarely change size.
class Tiler {
 public:
  int sms = 0;
  int blocks_per_sm = 0;
  int widest = 0;  ///< The outputs across a full strip
  int halo = 0;
  int halo_rows = 0;
  KindOfWork work;

  TileSize equal_images(Size image, int items, int lead) {
    int width = widest;
    const std::int64_t units = std::int64_t{items} * divide_up(image.height, unit_rows());
    if (work.filters && 2 * units <= sms) {
      width = smaller(width, round_up(divide_up(lead + image.width, static_cast<int>(sms / units)),
                                      strip_step));
    }
    lead %= width;  // or the first strip would be empty
    const int across = divide_up(lead + image.width, width);
    const bool whole_rows = work.sums_rows && across <= most_strips_in_turn;
    TileSize size = strips(std::int64_t{items} * (whole_rows ? 1 : across), image.height);
    size.width = width;
    size.lead_in = lead;
    size.whole_rows = whole_rows;
    size.per_block = whole_rows ? across : 1;
    return size;
  }

  /// For `count` full strips of `rows` rows.
  TileSize strips(std::int64_t count, int rows) {
    if (count != last_count_ || rows != last_rows_) {
      last_count_ = count;
      last_rows_ = rows;
      last_ = {widest, unit_rows(), 0};
      last_.cut(rows, cuts(count, rows));
    }
    return last_;
  }

  /// Whether a kernel that starts beside this one would still spread evenly over the SMs. With
  /// room for some of its blocks, the rest would crowd onto the first SMs to finish.
  bool leaves_even_room(int blocks) const {
    return 2 * divide_up(blocks, sms) <= blocks_per_sm || blocks > (blocks_per_sm - 1) * sms;
  }

 private:
  int unit_rows() const { return work.filters ? band : band / 2; }

  int cuts(std::int64_t count, int rows) const {
    const double extra_rows =
        halo_rows + (work.reduces && !work.filters ? reduction_overhead_rows : tile_overhead_rows);
    const int balanced = cuts_per_strip(divide_up(rows, unit_rows()), count,
                                        extra_rows / unit_rows(), sms, blocks_per_sm);
    if (!work.only_streams) return balanced;
    const std::int64_t height = count * rows / (std::int64_t{streaming_tiles_per_sm} * sms);
    return larger(balanced,
                  rows / static_cast<int>(smaller<std::int64_t>(
                             larger<std::int64_t>(height, work.samples ? shortest_sampling_tile
                                                                       : shortest_streaming_tile),
                             tallest_streaming_tile)));
  }

  std::int64_t last_count_ = 0;
  int last_rows_ = 0;
  TileSize last_{};
};

}  // namespace fusecv::detail::cuda
