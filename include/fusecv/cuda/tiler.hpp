// Chooses the tiles of a launch from the device's properties.
#pragma once

#include <algorithm>
#include <fusecv/cuda/layout.hpp>
#include <fusecv/cuda/work.hpp>

namespace fusecv::detail::cuda {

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

/// It remembers its last few answers, since frames rarely change size.
class Tiler {
 public:
  int sms = 0;
  int blocks_per_sm = 0;
  int widest = 0;   ///< The outputs across a full strip
  int stretch = 0;  ///< The columns that a row's threads take at once
  int halo = 0;
  int halo_rows = 0;
  KindOfWork work;

  TileSize equal_images(Size image, int items, int lead) {
    // A lead-in as wide as a strip would leave the first one empty.
    const auto cutting_at = [&](int width) {
      return cutting(std::int64_t{items} * divide_up(lead % width + image.width, width),
                     image.height);
    };
    const int width =
        work.direct_bytes > 0 ? direct_width(cutting_at) : filling_width(image, items, lead);
    TileSize size = cutting_at(width).size;
    size.width = width;
    size.lead_in = lead % width;
    return size;
  }

  /// For `count` full strips of `rows` rows.
  TileSize strips(std::int64_t count, int rows) { return cutting(count, rows).size; }

  /// Whether a kernel that starts beside this one would still spread evenly over the SMs. With
  /// room for some of its blocks, the rest would crowd onto the first SMs to finish.
  bool leaves_even_room(int blocks) const {
    return 2 * divide_up(blocks, sms) <= blocks_per_sm || blocks > (blocks_per_sm - 1) * sms;
  }

 private:
  /// Of `count` strips of `rows` rows.
  struct Cutting {
    std::int64_t count;
    int rows;
    TileSize size;
    double time;
  };

  Cutting cutting(std::int64_t count, int rows) {
    for (const Cutting& known : known_) {
      if (known.count == count && known.rows == rows) return known;
    }
    const int best = cuts(count, rows);
    TileSize size{widest, unit_rows()};
    size.cut(rows, best);
    newest_ = (newest_ + 1) % known_.size;
    return known_[newest_] = {count, rows, size,
                              time_of(count, divide_up(rows, unit_rows()), best)};
  }

  /// The widest strips that give most SMs a tile.
  int filling_width(Size image, int items, int lead) const {
    const std::int64_t units = std::int64_t{items} * divide_up(image.height, unit_rows());
    if (!work.filters || 2 * units > sms) return widest;
    return smaller(
        widest, round_up(divide_up(lead + image.width, static_cast<int>(sms / units)), strip_step));
  }

  /// Narrow strips share out more evenly, and cost little more if the direct engine takes most
  /// time.
  template <class CuttingAt>
  int direct_width(CuttingAt cutting_at) const {
    const auto time = [&](int width) {
      const double row = divide_up(width, direct_pass) * work.direct_bytes +
                         direct_byte_cost * round_up(width + 2 * halo, stretch) * work.moved_bytes;
      return row * cutting_at(width).time;
    };
    int best = widest;
    for (int width = direct_pass; width < widest; width += direct_pass)
      best = time(width) < time(best) ? width : best;
    return best;
  }

  int unit_rows() const { return work.filters ? band : band / 2; }

  /// The time, in rows, of the SM with the most work. Short tiles fill the GPU, but each has its
  /// halo and start-up.
  double time_of(std::int64_t count, int units, int cuts) const {
    const int extra = halo_rows + work.tile_overhead_rows;
    const auto tiles = divide_up<std::int64_t>(count * cuts, sms);
    const auto tall_tiles = divide_up<std::int64_t>(count * (units % cuts), sms);
    const std::int64_t rows =
        tiles * (units / cuts * unit_rows() + extra) + tall_tiles * unit_rows();
    const int tallest = divide_up(units, cuts) * unit_rows() + extra;
    const std::int64_t in_turn = divide_up<std::int64_t>(tiles, blocks_per_sm) * tallest;
    return static_cast<double>(rows) + latency_weight * static_cast<double>(in_turn);
  }

  /// How many tiles to cut each of `count` strips into.
  int cuts(std::int64_t count, int rows) const {
    const int units = divide_up(rows, unit_rows());
    int best = 1;
    for (int per_sm = 1; per_sm <= 6 * blocks_per_sm; ++per_sm) {
      const auto cuts = static_cast<int>(std::clamp<std::int64_t>(per_sm * sms / count, 1, units));
      if (time_of(count, units, cuts) < time_of(count, units, best)) best = cuts;
    }
    if (!work.only_streams) return best;
    const auto bands =
        std::clamp<std::int64_t>(count * rows / (band * streaming_tiles_per_sm * sms),
                                 work.fewest_bands, most_streaming_bands);
    return larger(best, divide_up(rows, static_cast<int>(bands) * band));
  }

  Array<Cutting, 8> known_{};
  int newest_ = 0;
};

}  // namespace fusecv::detail::cuda
