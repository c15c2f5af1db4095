// Template matching on the CPU. The rows under the template are kept column by column, so that the
// samples under it at any place are one stretch of memory, and scores are dot products.
//
// Two neighbouring scores share a quarter of their work. For template columns s, t over image
// columns a, b, c:  sa + tb = (s + t)b + s(a - b)  and  sb + tc = (s + t)b + t(c - b).
#pragma once

#include <algorithm>
#include <fusecv/core/bytes.hpp>
#include <fusecv/core/threads.hpp>
#include <fusecv/cpu/vectorized.hpp>
#include <fusecv/stages/match.hpp>

namespace fusecv::detail::cpu {

/// One thread's rows of scores.
template <class Op>
class MatchStrip {
  static constexpr int channels = Op::channels;
  static constexpr int run = 32;     ///< Scores at a time
  static constexpr int abreast = 8;  ///< Dot products that share each load of the template
  static constexpr int step = 32;    ///< They are padded to a multiple of this many samples
  using Sums = typename Op::Sums;

  /// The factors of the shared product, of the left score's own, and of the right score's.
  struct Factors {
    std::int16_t* shared = nullptr;
    std::int16_t* left = nullptr;
    std::int16_t* right = nullptr;
  };

 public:
  /// It only lays out `memory`, which starts with the strip's extremes.
  MatchStrip(const Op& op, const MatchItem& item, std::uint8_t* memory)
      : op_(op),
        item_(item),
        depth_(item.patch_size.height * channels),
        length_(round_up(divide_up(item.patch_size.width, 2) * depth_, step)) {
    const auto take = [&](auto*& part, std::size_t count) {
      using Part = std::remove_reference_t<decltype(part)>;
      part = memory == nullptr ? nullptr : reinterpret_cast<Part>(memory + bytes_);
      bytes_ += round_up<std::size_t>(count * sizeof(*part), 64);
    };
    const std::size_t columns = item.image_size.width;
    take(extremes_, 1);
    take(columns_, columns);
    for (const auto factor : {&Factors::shared, &Factors::left, &Factors::right}) {
      take(band_.*factor, (columns / 2 + run) * depth_ + step);
      take(patch_.*factor, length_);
    }
  }

  std::size_t bytes() const { return bytes_; }
  ScoreExtremes::Total& extremes() const { return *extremes_; }

  void match_rows(int first, int end) const {
    std::fill_n(reinterpret_cast<std::uint8_t*>(extremes_), bytes_, 0);
    extremes() = ScoreExtremes{}.identity();
    const int rows = item_.patch_size.height;
    for (int y = first; y < first + rows - 1; ++y) take_row(y);
    for (int y = first; y < end; ++y) {
      take_row(y + rows - 1);
      score_row(y, place_patch(y));
      add_row<-1>(y);
    }
  }

 private:
  template <int Sign>
  static void add(Sums& sums, const Sums& other) {
    for (int c = 0; c < channels; ++c)
      sums.samples[c] += static_cast<Word>(Sign) * other.samples[c];
    sums.squares += static_cast<Word>(Sign) * other.squares;
  }

  static Sums sums_of(const std::uint8_t* pixel) {
    Sums sums{};
    for (int c = 0; c < channels; ++c) {
      sums.samples[c] = pixel[c];
      sums.squares += pixel[c] * pixel[c];
    }
    return sums;
  }

  template <int Sign>
  void add_row(int y) const {
    const std::uint8_t* pixel = item_.image.row(y);
    for (int x = 0, width = item_.image_size.width; x < width; ++x, pixel += channels)
      add<Sign>(columns_[x], sums_of(pixel));
  }

  /// Calls `keep(place, a, b, c)` with a channel of each even pixel and of the two after it. The
  /// band is a ring: row `y` takes the place of the one that the template has left.
  template <class Keep>
  void for_pairs(const std::uint8_t* row, int width, int y, Keep keep) const {
    std::ptrdiff_t place = y % item_.patch_size.height * channels;
    for (int x = 0; x < width; x += 2, place += depth_) {
      for (int c = 0; c < channels; ++c) {
        const auto sample = [&](int at) { return at < width ? row[at * channels + c] : 0; };
        keep(place + c, sample(x), sample(x + 1), sample(x + 2));
      }
    }
  }

  void take_row(int y) const {
    add_row<1>(y);
    for_pairs(item_.image.row(y), item_.image_size.width, y,
              [band = band_](std::ptrdiff_t place, int a, int b, int c) {
                band.shared[place] = static_cast<std::int16_t>(b);
                band.left[place] = static_cast<std::int16_t>(a - b);
                band.right[place] = static_cast<std::int16_t>(c - b);
              });
  }

  /// Turns the template as far as the ring has turned.
  Sums place_patch(int top) const {
    Sums sums{};
    for (int y = 0; y < item_.patch_size.height; ++y) {
      const std::uint8_t* row = item_.patch.row(y);
      for (int x = 0; x < item_.patch_size.width; ++x) add<1>(sums, sums_of(row + x * channels));
      for_pairs(row, item_.patch_size.width, top + y,
                [patch = patch_](std::ptrdiff_t place, int s, int t, int /*next*/) {
                  patch.shared[place] = static_cast<std::int16_t>(s + t);
                  patch.left[place] = static_cast<std::int16_t>(s);
                  patch.right[place] = static_cast<std::int16_t>(t);
                });
    }
    return sums;
  }

  /// One of the three products, for each pair of scores in the run from `x`.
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

  void score_row(int y, const Sums& patch) const {
    const int across = item_.patch_size.width;
    const int width = Op::output_size(item_.image_size, item_.patch_size).width;
    Sums under{};
    for (int x = 0; x + 1 < across; ++x) add<1>(under, columns_[x]);
    for (int x = 0; x < width; x += run) {
      const Array<Word, run / 2> shared = products_from(x, &Factors::shared);
      const Array<Word, run / 2> own[] = {products_from(x, &Factors::left),
                                          products_from(x, &Factors::right)};
      const int count = smaller(width - x, +run);
      Array<Gray32f, run> scores{};
      for (int i = 0; i < count; ++i) {
        add<1>(under, columns_[x + i + across - 1]);
        const Word product = shared[i / 2] + own[i % 2][i / 2];
        scores[i][0] = op_.score(product, under, patch, across * item_.patch_size.height);
        add<-1>(under, columns_[x + i]);
      }
      if (item_.scores.data != nullptr) {
        std::copy_n(scores.begin(), count, item_.scores.row<Gray32f>(y) + x);
      } else {
        add_scores(extremes(), {x, y}, scores, count);
      }
    }
  }

  Op op_;
  MatchItem item_;
  int depth_;   ///< The samples in a column
  int length_;  ///< Of a dot product
  std::size_t bytes_ = 0;
  ScoreExtremes::Total* extremes_ = nullptr;
  Sums* columns_ = nullptr;
  Factors band_;
  Factors patch_;
};

/// `memory` has the bytes of a MatchStrip for each of `threads`.
template <class Op>
void match(const Op& op, const MatchItem& item, int threads, std::uint8_t* memory) {
  constexpr std::int64_t products_worth_a_thread = 1 << 20;
  const Size map = Op::output_size(item.image_size, item.patch_size);
  const auto strips = static_cast<int>(
      std::clamp<std::int64_t>(map.area() * item.patch_size.area() / products_worth_a_thread, 1,
                               smaller(threads, map.height)));
  const std::size_t bytes = MatchStrip<Op>(op, item, nullptr).bytes();
  const auto strip = [&](int s) { return MatchStrip<Op>(op, item, memory + s * bytes); };
  const auto top = [&](int s) { return static_cast<int>(std::int64_t{map.height} * s / strips); };
  in_parallel(threads, strips, [&](int s) { strip(s).match_rows(top(s), top(s + 1)); });
  if (item.extremes == nullptr) return;
  *item.extremes = strip(0).extremes();
  for (int s = 1; s < strips; ++s)
    *item.extremes = ScoreExtremes{}.merge(*item.extremes, strip(s).extremes());
}

}  // namespace fusecv::detail::cpu
