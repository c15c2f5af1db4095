// The sums of products under a small template. The rows under it are kept column by column, so that
// the samples under it at any place are one stretch of memory, and the sums are dot products.
//
// Two neighbouring sums share a quarter of their work. For template columns s, t over image columns
// a, b, c:  sa + tb = (s + t)b + s(a - b)  and  sb + tc = (s + t)b + t(c - b).
#pragma once

#include <fusecv/cpu/arena.hpp>
#include <fusecv/cpu/vectorized.hpp>
#include <fusecv/stages/match.hpp>

namespace fusecv::detail::cpu {

/// One thread's rows of products, from the top down.
template <int Channels>
class DirectProducts {
  static constexpr int run = 32;     ///< Products at a time
  static constexpr int abreast = 8;  ///< Dot products that share each load of the template
  static constexpr int step = 32;    ///< They are padded to a multiple of this many samples

  /// The factors of the shared product, of the left sum's own, and of the right sum's.
  struct Factors {
    std::int16_t* shared = nullptr;
    std::int16_t* left = nullptr;
    std::int16_t* right = nullptr;
  };

 public:
  /// The time for a whole map, in multiplications. Turning the template for a row costs a hundred
  /// for each of its samples.
  static double cost(Size map, Size patch) {
    return (round_up(map.width, run) + 100.0) * map.height * patch.width * patch.height * Channels;
  }

  /// It only lays out its memory, which must be zero before `start`.
  DirectProducts(const MatchItem& item, Size map, Arena& arena)
      : item_(item),
        width_(map.width),
        depth_(item.patch_size.height * Channels),
        length_(round_up(divide_up(item.patch_size.width, 2) * depth_, step)),
        products_(arena.take<Word>(round_up(map.width, run))) {
    const std::size_t columns = item.image_size.width;
    for (const auto factor : {&Factors::shared, &Factors::left, &Factors::right}) {
      band_.*factor = arena.take<std::int16_t>((columns / 2 + run) * depth_ + step);
      patch_.*factor = arena.take<std::int16_t>(length_);
    }
  }

  void start(int first) const {
    for (int y = first; y < first + item_.patch_size.height - 1; ++y) take_row(y);
  }

  const Word* row(int y) const {
    take_row(y + item_.patch_size.height - 1);
    place_patch(y);
    for (int x = 0; x < width_; x += run) {
      const Array<Word, run / 2> shared = products_from(x, &Factors::shared);
      const Array<Word, run / 2> own[] = {products_from(x, &Factors::left),
                                          products_from(x, &Factors::right)};
      for (int i = 0; i < run; ++i) products_[x + i] = shared[i / 2] + own[i % 2][i / 2];
    }
    return products_;
  }

 private:
  /// Calls `keep(place, a, b, c)` with a channel of each even pixel and of the two after it. The
  /// band is a ring: row `y` takes the place of the one that the template has left.
  template <class Keep>
  void for_pairs(const std::uint8_t* row, int width, int y, Keep keep) const {
    std::ptrdiff_t place = y % item_.patch_size.height * Channels;
    for (int x = 0; x < width; x += 2, place += depth_) {
      for (int c = 0; c < Channels; ++c) {
        const auto sample = [&](int at) { return at < width ? row[at * Channels + c] : 0; };
        keep(place + c, sample(x), sample(x + 1), sample(x + 2));
      }
    }
  }

  void take_row(int y) const {
    for_pairs(item_.image.row(y), item_.image_size.width, y,
              [band = band_](std::ptrdiff_t place, int a, int b, int c) {
                band.shared[place] = static_cast<std::int16_t>(b);
                band.left[place] = static_cast<std::int16_t>(a - b);
                band.right[place] = static_cast<std::int16_t>(c - b);
              });
  }

  /// Turns the template as far as the ring has turned.
  void place_patch(int top) const {
    for (int y = 0; y < item_.patch_size.height; ++y) {
      for_pairs(item_.patch.row(y), item_.patch_size.width, top + y,
                [patch = patch_](std::ptrdiff_t place, int s, int t, int /*next*/) {
                  patch.shared[place] = static_cast<std::int16_t>(s + t);
                  patch.left[place] = static_cast<std::int16_t>(s);
                  patch.right[place] = static_cast<std::int16_t>(t);
                });
    }
  }

  /// One of the three products, for each pair of sums in the run from `x`.
  Array<Word, run / 2> products_from(int x, std::int16_t* Factors::* factor) const {
    Array<Word, run / 2> products;
    vectorized([&products, band = band_.*factor + std::ptrdiff_t{x / 2} * depth_,
                patch = patch_.*factor, depth = std::ptrdiff_t{depth_}, padded = length_] {
      const int length = padded & -step;  // shows the compiler that the loop has no tail
      for (int first = 0; first < run / 2; first += abreast) {
        const std::int16_t* under = band + first * depth;
        Word sums[abreast] = {};
        for (int i = 0; i < length; ++i) {
          FUSECV_ALWAYS_UNROLL
          for (int k = 0; k < abreast; ++k) sums[k] += under[k * depth + i] * patch[i];
        }
        FUSECV_ALWAYS_UNROLL
        for (int k = 0; k < abreast; ++k) products[first + k] = sums[k];
      }
    });
    return products;
  }

  MatchItem item_;
  int width_;   ///< Of the map
  int depth_;   ///< The samples in a column
  int length_;  ///< Of a dot product
  Word* products_;
  Factors band_;
  Factors patch_;
};

}  // namespace fusecv::detail::cpu
