// The sums of products under a large template, by Fourier transforms of overlapping tiles. Two
// tiles go through each transform, as its real and imaginary parts.
//
// The sums are exact. A transform's error is within a few hundred roundings of the product of the
// tile's and the template's norms, which is under 2^35. In double, that is under 0.01.
#pragma once

#include <algorithm>
#include <fusecv/core/threads.hpp>
#include <fusecv/cpu/fourier.hpp>
#include <fusecv/stages/match.hpp>

namespace fusecv::detail::cpu {

/// Tiles that cover a map of scores, and overlap by the template.
struct FourierTiling {
  /// Of a tile. Every template fits in this many.
  static constexpr int most_samples = 1 << 19;

  /// The cheapest for a team of threads.
  static FourierTiling best(Size map, Size patch, int channels, int threads) {
    FourierTiling best;
    for (int width = Terms::lanes; width <= most_samples; width *= 2) {
      for (int height = Terms::lanes; height <= most_samples / channels / width; height *= 2) {
        if (width < patch.width || height < patch.height) continue;
        const Size step{width - patch.width + 1, height - patch.height + 1};
        const int across = divide_up(map.width, step.width);
        const auto pairs =
            divide_up<std::int64_t>(std::int64_t{across} * divide_up(map.height, step.height), 2);
        const auto transforms = divide_up<std::int64_t>(pairs, threads) * (channels + 1) + channels;
        const double cost =
            static_cast<double>(transforms) * transform_cost(width * height, channels);
        if (best.pairs == 0 || cost < best.cost)
          best = {{width, height}, step, across, pairs, cost};
      }
    }
    return best;
  }

  Point corner(std::int64_t index) const {
    return {static_cast<int>(index % across) * step.width,
            static_cast<int>(index / across) * step.height};
  }

  Size tile{};
  Size step{};  ///< Between tiles, which is also the scores that each gives
  int across = 0;
  std::int64_t pairs = 0;
  double cost = 0;  ///< For the busiest thread, in the unit of DirectProducts::cost

 private:
  /// A larger tile spills from more of the caches.
  static double transform_cost(int terms, int channels) {
    return terms * (300 + terms * channels / 1500.0);
  }
};

template <int Channels>
class FourierProducts {
  static constexpr int lanes = Terms::lanes;

  /// One thread's memory.
  struct Worker {
    Terms* columns;  ///< Of a pair of tiles: for each channel, each group of `lanes` columns
    Terms* rows;     ///< A group of `lanes` rows of one channel
    Terms* sums;     ///< The same, times the template's and summed over the channels
  };

 public:
  /// It only lays out its memory.
  FourierProducts(const MatchItem& item, Size map, const FourierTiling& tiling, int threads,
                  Arena& arena)
      : item_(item),
        map_(map),
        tiling_(tiling),
        threads_(threads),
        workers_(static_cast<int>(smaller<std::int64_t>(threads, tiling.pairs))),
        across_(tiling.tile.width, arena),
        down_(tiling.tile.height, arena),
        spectrum_(arena.take<Terms>(Channels * tiling.tile.area() / lanes)),
        worker_memory_(arena.take<Terms>(workers_ * worker_terms())),
        products_(arena.take<Word>(map.area())) {}

  void compute() const {
    across_.prepare();
    down_.prepare();
    transform_template(worker(0));
    in_parallel(threads_, workers_, [&](int w) {
      for (std::int64_t pair = w; pair < tiling_.pairs; pair += workers_)
        correlate(worker(w), tiling_.corner(2 * pair), tiling_.corner(2 * pair + 1));
    });
  }

  const Word* row(int y) const { return products_ + std::ptrdiff_t{y} * map_.width; }

 private:
  /// Padded, so that a row's terms do not all share a set of the cache.
  std::ptrdiff_t column_pitch() const { return tiling_.tile.height + lanes; }

  std::ptrdiff_t column_offset(int channel, int x) const {
    return (channel * tiling_.tile.width + x) / lanes * column_pitch();
  }

  std::ptrdiff_t worker_terms() const {
    return column_offset(Channels, 0) + std::ptrdiff_t{2} * tiling_.tile.width;
  }

  Worker worker(int index) const {
    Terms* columns = worker_memory_ + index * worker_terms();
    Terms* rows = columns + column_offset(Channels, 0);
    return {columns, rows, rows + tiling_.tile.width};
  }

  Terms* spectrum_rows(int channel, int y) const {
    return spectrum_ +
           std::ptrdiff_t{(channel * tiling_.tile.height + y) / lanes} * tiling_.tile.width;
  }

  void transform_template(Worker own) const {
    const Point outside{item_.patch_size.width, item_.patch_size.height};
    transform_columns(own, item_.patch, item_.patch_size, {0, 0}, outside);
    for (int c = 0; c < Channels; ++c) {
      for (int y = 0; y < tiling_.tile.height; y += lanes)
        transform_rows(own.columns + column_offset(c, 0) + y, spectrum_rows(c, y));
    }
  }

  /// Of the tiles at two corners. The second may lie below the map.
  void correlate(Worker own, Point first, Point second) const {
    transform_columns(own, item_.image, item_.image_size, first, second);
    for (int y = 0; y < tiling_.tile.height; y += lanes) {
      std::fill_n(own.sums, tiling_.tile.width, Terms{});
      for (int c = 0; c < Channels; ++c) {
        transform_rows(own.columns + column_offset(c, 0) + y, own.rows);
        add_products(own, spectrum_rows(c, y));
      }
      across_.inverse(own.sums);
      transpose(own.sums, lanes, own.columns + y, column_pitch(), tiling_.step.width);
    }
    for (int x = 0; x < tiling_.step.width; x += lanes) {
      Terms* column = own.columns + column_offset(0, x);
      down_.inverse(column);
      store(column, &Terms::real, first, x);
      store(column, &Terms::imaginary, second, x);
    }
  }

  void transform_columns(Worker own, Plane image, Size size, Point first, Point second) const {
    for (int c = 0; c < Channels; ++c) {
      const Plane channel{image.data + c, image.pitch};
      for (int x = 0; x < tiling_.tile.width; x += lanes) {
        Terms* column = own.columns + column_offset(c, x);
        std::fill_n(column, tiling_.tile.height, Terms{});
        if (smaller(first.x, second.x) + x >= size.width) continue;
        load(column, &Terms::real, channel, size, {first.x + x, first.y});
        load(column, &Terms::imaginary, channel, size, {second.x + x, second.y});
        down_.forward(column);
      }
    }
  }

  void transform_rows(const Terms* columns, Terms* rows) const {
    transpose(columns, column_pitch(), rows, lanes, tiling_.tile.width);
    across_.forward(rows);
  }

  /// Copies as much of a group of columns as the channel has.
  void load(Terms* column, Terms::Part Terms::* part, Plane channel, Size size, Point top) const {
    const int rows = smaller(size.height - top.y, tiling_.tile.height);
    const int count = smaller(size.width - top.x, +lanes);
    vectorized([=] {
      for (int y = 0; y < rows && count > 0; ++y) {
        const std::uint8_t* samples = channel.row(top.y + y) + std::ptrdiff_t{top.x} * Channels;
        FUSECV_ALWAYS_UNROLL
        for (int i = 0; i < lanes; ++i)
          (column[y].*part)[i] = i < count ? samples[i * Channels] : 0;
      }
    });
  }

  /// Rounds the products in the group of columns that lies `x` into the tile at `corner`.
  void store(const Terms* column, Terms::Part Terms::* part, Point corner, int x) const {
    const int rows = smaller(map_.height - corner.y, tiling_.step.height);
    const int count = smaller(smaller(map_.width - corner.x, tiling_.step.width) - x, +lanes);
    const double scale = 1.0 / static_cast<double>(tiling_.tile.area());
    for (int y = 0; y < rows && count > 0; ++y) {
      Word* products = products_ + std::ptrdiff_t{corner.y + y} * map_.width + corner.x + x;
      for (int i = 0; i < count; ++i)
        products[i] = low_word_of_nearest((column[y].*part)[i] * scale);
    }
  }

  /// Doubles from 2^52 to 2^53 are the whole numbers.
  static Word low_word_of_nearest(double value) {
    return static_cast<Word>(bit_cast<std::uint64_t>(value + 0x1.8p52));
  }

  /// Turns squares of `lanes` terms and lanes, enough for `width` columns.
  static void transpose(const Terms* from, std::ptrdiff_t from_step, Terms* to,
                        std::ptrdiff_t to_step, int width) {
    vectorized([=] {
      for (int square = 0; square * lanes < width; ++square) {
        const Terms* source = from + square * from_step;
        FUSECV_ALWAYS_UNROLL
        for (int i = 0; i < lanes * lanes; ++i)
          to[square * to_step + i / lanes].set(i % lanes, source[i % lanes].get(i / lanes));
      }
    });
  }

  void add_products(Worker own, const Terms* spectrum) const {
    vectorized([=, width = tiling_.tile.width] {
      for (int x = 0; x < width; ++x) {
        replace<1>(own.sums + x, 1, [&](int i) {
          const Complex product = own.rows[x].get(i) * spectrum[x].get(i).conjugate();
          return Array<Complex, 1>{{own.sums[x].get(i) + product}};
        });
      }
    });
  }

  MatchItem item_;
  Size map_;
  FourierTiling tiling_;
  int threads_;
  int workers_;
  Fourier across_;
  Fourier down_;
  Terms* spectrum_;  ///< The template's: for each channel, each group of `lanes` rows
  Terms* worker_memory_;
  Word* products_;
};

}  // namespace fusecv::detail::cpu
