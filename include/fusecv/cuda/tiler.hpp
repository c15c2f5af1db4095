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
  bool starts_early = false;
  KindOfWork work;

  TileSize equal_images(Size image, int items, int lead) {
    return answer({image, items, lead, work.filters ? strip_step : widest});
  }

  /// For `count` full strips of `rows` rows.
  TileSize strips(std::int64_t count, int rows) {
    return answer({{widest, rows}, count, 0, widest});
  }

  /// Whether a kernel that starts beside this one would still spread evenly over the SMs. With
  /// room for some of its blocks, the rest would crowd onto the first SMs to finish.
  bool leaves_even_room(std::int64_t blocks) const {
    return 2 * divide_up<std::int64_t>(blocks, sms) <= blocks_per_sm ||
           blocks > std::int64_t{blocks_per_sm - 1} * sms;
  }

 private:
  struct Question {
    Size image;
    std::int64_t items;
    int lead;
    int narrowest;

    // A lead-in as wide as a strip would leave the first one empty.
    int lead_in(int width) const { return lead % width; }
    std::int64_t strips(int width) const {
      return items * divide_up(lead_in(width) + image.width, width);
    }
    bool operator==(const Question& other) const {
      return image == other.image && items == other.items && lead == other.lead &&
             narrowest == other.narrowest;
    }
  };

  struct Known {
    Question question;
    TileSize size;
  };

  struct Cutting {
    int width;
    int cuts;  ///< Tiles to a strip
    double time;
  };

  TileSize answer(const Question& question) {
    for (const Known& known : known_) {
      if (known.question == question) return known.size;
    }
    Cutting best = fastest_cutting(question, widest);
    for (int width = (widest - 1) / strip_step * strip_step; width >= question.narrowest;
         width -= strip_step) {
      const Cutting narrow = fastest_cutting(question, width);
      if (narrow.time < best.time) best = narrow;
    }
    if (work.only_streams) best.cuts = larger(best.cuts, streaming_cuts(question));
    TileSize size{best.width, unit_rows()};
    size.cut(question.image.height, best.cuts);
    size.lead_in = question.lead_in(best.width);
    newest_ = (newest_ + 1) % known_.size;
    known_[newest_] = {question, size};
    return size;
  }

  int unit_rows() const { return work.filters ? band : band / 2; }

  /// The time of a row of a narrowed strip, beside a full one's.
  double row_time(int width) const {
    const auto cost = [this](int outputs) {
      const int columns = round_up(outputs + 2 * halo, stretch);
      if (work.direct_bytes == 0) return 1.0 * columns;
      return 1.0 * divide_up(outputs, direct_pass) * work.direct_bytes +
             direct_byte_cost * columns * work.moved_bytes;
    };
    const double fixed = fixed_share_of_row(work.direct_bytes > 0);
    return fixed + (1 - fixed) * cost(width) / cost(widest);
  }

  /// The time, in full rows, of the SM with the most work. Short tiles fill the GPU, but each has
  /// its halo and start-up.
  double time_of(std::int64_t strips, int units, int cuts, double row) const {
    const auto tiles = divide_up<std::int64_t>(strips * cuts, sms);
    const auto tall_tiles = divide_up<std::int64_t>(strips * (units % cuts), sms);
    const auto turns = divide_up<std::int64_t>(tiles, blocks_per_sm);
    const int short_rows = units / cuts * unit_rows() + halo_rows;
    const double short_tile = short_rows * row + work.tile_overhead_rows;
    const double unit = unit_rows() * row;
    const double all =
        static_cast<double>(tiles) * short_tile + static_cast<double>(tall_tiles) * unit;
    const double in_turn = static_cast<double>(turns) * (short_tile + (tall_tiles > 0 ? unit : 0));
    const bool starts_late = starts_early && !leaves_even_room(strips * cuts);
    return (all + latency_weight * in_turn) * (starts_late ? late_start_factor : 1);
  }

  Cutting fastest_cutting(const Question& question, int width) const {
    const std::int64_t strips = question.strips(width);
    const int units = divide_up(question.image.height, unit_rows());
    const double row = row_time(width);
    Cutting best{width, 1, time_of(strips, units, 1, row)};
    for (int per_sm = 1, cuts = 1; per_sm <= 6 * blocks_per_sm && cuts < units; ++per_sm) {
      cuts = static_cast<int>(std::clamp<std::int64_t>(per_sm * sms / strips, 1, units));
      const double time = time_of(strips, units, cuts, row);
      if (time < best.time) best = {width, cuts, time};
    }
    return best;
  }

  int streaming_cuts(const Question& question) const {
    const int rows = question.image.height;
    const std::int64_t bands =
        question.strips(widest) * rows / (band * streaming_tiles_per_sm * sms);
    return divide_up(rows, band * larger(work.fewest_bands, static_cast<int>(smaller<std::int64_t>(
                                                                bands, most_streaming_bands))));
  }

  Array<Known, 8> known_{};
  int newest_ = 0;
};

}  // namespace fusecv::detail::cuda
