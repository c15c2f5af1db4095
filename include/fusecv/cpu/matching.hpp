// Template matching on the CPU. The sums of products come from the cheaper of two exact methods,
// and the other sums under the template slide.
#pragma once

#include <fusecv/cpu/products_direct.hpp>
#include <fusecv/cpu/products_fourier.hpp>
#include <optional>

namespace fusecv::detail::cpu {

/// One thread's rows of scores.
template <class Op>
class MatchStrip {
  static constexpr int channels = Op::channels;
  static constexpr int run = 32;  ///< Scores at a time
  using Sums = typename Op::Sums;

 public:
  /// It only lays out its memory, which must be zero before `match_rows`.
  MatchStrip(const Op& op, const MatchItem& item, Arena& arena)
      : op_(op),
        item_(item),
        extremes_(arena.take<ScoreExtremes::Total>(1)),
        columns_(arena.take<Sums>(item.image_size.width)) {}

  ScoreExtremes::Total& extremes() const { return *extremes_; }

  template <class Products>
  void match_rows(int first, int end, const Products& products) const {
    extremes() = ScoreExtremes{}.identity();
    const Sums patch = patch_sums();
    const int rows = item_.patch_size.height;
    for (int y = first; y < first + rows - 1; ++y) add_row<1>(y);
    for (int y = first; y < end; ++y) {
      add_row<1>(y + rows - 1);
      score_row(y, products.row(y), patch);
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

  Sums patch_sums() const {
    Sums sums{};
    for (int y = 0; y < item_.patch_size.height; ++y) {
      const std::uint8_t* row = item_.patch.row(y);
      for (int x = 0; x < item_.patch_size.width; ++x) add<1>(sums, sums_of(row + x * channels));
    }
    return sums;
  }

  void score_row(int y, const Word* products, const Sums& patch) const {
    const int across = item_.patch_size.width;
    const int width = Op::output_size(item_.image_size, item_.patch_size).width;
    Sums under{};
    for (int x = 0; x + 1 < across; ++x) add<1>(under, columns_[x]);
    for (int x = 0; x < width; x += run) {
      const int count = smaller(width - x, +run);
      Array<Gray32f, run> scores{};
      for (int i = 0; i < count; ++i) {
        add<1>(under, columns_[x + i + across - 1]);
        scores[i][0] = op_.score(products[x + i], under, patch, across * item_.patch_size.height);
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
  ScoreExtremes::Total* extremes_;
  Sums* columns_;
};

/// The matching of one image, on a team of threads.
template <class Op>
class Matcher {
  static constexpr int channels = Op::channels;

  struct Strip {
    MatchStrip<Op> scores;
    std::optional<DirectProducts<channels>> direct;
  };

 public:
  /// It only lays out `memory`, which may be null to measure it.
  Matcher(const Op& op, const MatchItem& item, int threads, std::uint8_t* memory)
      : op_(op),
        item_(item),
        map_(Op::output_size(item.image_size, item.patch_size)),
        threads_(threads) {
    constexpr std::int64_t products_worth_a_thread = 1 << 20;
    const std::int64_t products = map_.area() * item.patch_size.area();
    strips_ = static_cast<int>(std::clamp<std::int64_t>(products / products_worth_a_thread, 1,
                                                        smaller(threads, map_.height)));
    Arena arena(memory);
    const auto tiling = FourierTiling::best(map_, item.patch_size, channels, threads);
    if (tiling.cost < DirectProducts<channels>::cost(map_, item.patch_size) / strips_)
      fourier_.emplace(item, map_, tiling, threads, arena);
    Arena one_strip;
    place_strip(one_strip);
    strip_bytes_ = one_strip.used();
    strip_memory_ = arena.take<std::uint8_t>(strips_ * strip_bytes_);
    bytes_ = arena.used();
  }

  std::size_t bytes() const { return bytes_; }

  void run() const {
    if (fourier_) fourier_->compute();
    in_parallel(threads_, strips_, [this](int index) { match_strip(index); });
    if (item_.extremes == nullptr) return;
    *item_.extremes = strip(0).scores.extremes();
    for (int index = 1; index < strips_; ++index)
      *item_.extremes = ScoreExtremes{}.merge(*item_.extremes, strip(index).scores.extremes());
  }

 private:
  Strip place_strip(Arena& arena) const {
    Strip placed{{op_, item_, arena}, std::nullopt};
    if (!fourier_) placed.direct.emplace(item_, map_, arena);
    return placed;
  }

  Strip strip(int index) const {
    Arena arena(strip_memory_ + index * strip_bytes_);
    return place_strip(arena);
  }

  int top(int index) const { return static_cast<int>(std::int64_t{map_.height} * index / strips_); }

  void match_strip(int index) const {
    std::fill_n(strip_memory_ + index * strip_bytes_, strip_bytes_, 0);
    const Strip own = strip(index);
    if (fourier_) own.scores.match_rows(top(index), top(index + 1), *fourier_);
    if (own.direct) {
      own.direct->start(top(index));
      own.scores.match_rows(top(index), top(index + 1), *own.direct);
    }
  }

  Op op_;
  MatchItem item_;
  Size map_;
  int threads_;
  int strips_;
  std::optional<FourierProducts<channels>> fourier_;
  std::size_t strip_bytes_;
  std::uint8_t* strip_memory_;
  std::size_t bytes_;
};

}  // namespace fusecv::detail::cpu
