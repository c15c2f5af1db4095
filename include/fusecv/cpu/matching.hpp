// Template matching on the CPU. The rows under the template are kept column by column, so that the
// samples under it at any place are one stretch of memory, and a score is one dot product.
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

 public:
  /// It only lays out `memory`, which starts with the strip's extremes.
  MatchStrip(const Op& op, const MatchItem& item, std::uint8_t* memory)
      : op_(op),
        item_(item),
        depth_(item.patch_size.height * channels),
        length_(round_up(item.patch_size.width * depth_, step)) {
    const auto take = [&](auto*& part, std::size_t count) {
      using Part = std::remove_reference_t<decltype(part)>;
      part = memory == nullptr ? nullptr : reinterpret_cast<Part>(memory + bytes_);
      bytes_ += round_up<std::size_t>(count * sizeof(*part), 64);
    };
    const std::size_t columns = item.image_size.width + run;
    take(extremes_, 1);
    take(columns_, columns);
    take(band_, columns * depth_ + step);
    take(patch_, length_);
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
    }
  }

 private:
  template <int Sign>
  static void add(Sums& sums, const Sums& other) {
    for (int c = 0; c < channels; ++c)
      sums.samples[c] += static_cast<Word>(Sign) * other.samples[c];
    sums.squares += static_cast<Word>(Sign) * other.squares;
  }

  template <class Sample>
  static Sums sums_of(const Sample* pixel) {
    Sums sums{};
    for (int c = 0; c < channels; ++c) {
      sums.samples[c] = pixel[c];
      sums.squares += pixel[c] * pixel[c];
    }
    return sums;
  }

  /// The band is a ring: a row takes the place of the one that the template has left.
  std::int16_t* place_of(std::int16_t* columns, int y) const {
    return columns + y % item_.patch_size.height * channels;
  }

  void take_row(int y) const {
    const std::uint8_t* pixel = item_.image.row(y);
    std::int16_t* kept = place_of(band_, y);
    for (int x = 0; x < item_.image_size.width; ++x, pixel += channels, kept += depth_) {
      add<-1>(columns_[x], sums_of(kept));
      add<1>(columns_[x], sums_of(pixel));
      std::copy_n(pixel, channels, kept);
    }
  }

  /// Turns the template as far as the ring has turned.
  Sums place_patch(int top) const {
    Sums sums{};
    for (int y = 0; y < item_.patch_size.height; ++y) {
      const std::uint8_t* pixel = item_.patch.row(y);
      std::int16_t* kept = place_of(patch_, top + y);
      for (int x = 0; x < item_.patch_size.width; ++x, pixel += channels, kept += depth_) {
        add<1>(sums, sums_of(pixel));
        std::copy_n(pixel, channels, kept);
      }
    }
    return sums;
  }

  Array<Word, run> products_from(int x) const {
    Array<Word, run> products;
    vectorized([&products, band = band_ + std::ptrdiff_t{x} * depth_, patch = patch_,
                depth = std::ptrdiff_t{depth_}, padded = length_] {
      const int length = padded & -step;  // shows the compiler that the loop has no tail
      for (int first = 0; first < run; first += abreast) {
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
      const Array<Word, run> products = products_from(x);
      const int count = smaller(width - x, +run);
      Array<Gray32f, run> scores{};
      for (int i = 0; i < count; ++i) {
        add<1>(under, columns_[x + i + across - 1]);
        scores[i][0] = op_.score(products[i], under, patch, across * item_.patch_size.height);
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
  std::int16_t* band_ = nullptr;
  std::int16_t* patch_ = nullptr;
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
