// What a tile does with its finished pixels: stores, reductions, histograms and projections.
#pragma once

#include <fusecv/cuda/bit_store.hpp>
#include <fusecv/cuda/block.hpp>
#include <fusecv/cuda/line_sums.hpp>
#include <fusecv/cuda/row_storer.hpp>

namespace fusecv::detail::cuda {

/// Where one of a thread's runs lies.
struct RunPlace {
  Point start;
  int index;    ///< Among the thread's runs of this row
  bool wanted;  ///< Whether the row is the tile's
};

template <class Block>
class Sinks {
  using Plan = typename Block::Plan;
  using Root = typename Block::Root;
  using Kind = ops::Kind;
  static constexpr int run = Plan::run;
  static constexpr int lanes = Plan::lanes;
  static constexpr int stretch = lanes * run;  ///< The columns that a row's threads take at once
  using Counts = PackedRun<Gray8, run>;

 public:
  /// Called by the whole block at the start of a tile.
  FUSECV_DEVICE Sinks(const Block& block, const Tile& tile, const Frame<Root>& frame)
      : block_(block), tile_(tile), frame_(frame) {
    FUSECV_UNROLL
    for (int i = 0; Plan::unrolled && i < Plan::runs; ++i)
      valid_ |= columns_of_tile(i) >> i * Counts::size;
    if constexpr (Plan::unrolled && (Program<Root>::results > 0 || Program<Root>::projects))
      valid_ = static_cast<Word>(device::kept(static_cast<int>(valid_)));
    for_each_step<Root>([&](auto step) { this->template begin<decltype(step)>(); });
  }

  /// Takes one of this thread's runs. The whole warp calls it.
  template <class S, class Run, class... Mask>
  FUSECV_DEVICE void accept(RunPlace place, const Run& pixels, const Mask&... mask) {
    [[maybe_unused]] auto counts = valid(place.index);
    (keep_where(counts, to_native(mask)), ...);
    if constexpr (S::kind == Kind::store) {
      store<S>(place, pixels);
    } else if constexpr (S::kind == Kind::reduction) {
      constexpr bool packed = S::Op::lanewise && is_packed<Run>;
      if (!place.wanted) return;
      block_.template op<S>().add(item<S::result>(totals_), place.start, to_form<packed>(pixels),
                                  to_form<packed>(counts));
    } else if constexpr (S::kind == Kind::histogram) {
      if (place.wanted) count_bins<S>(to_plain(pixels), to_plain(counts));
    } else if constexpr (S::Op::summed == ops::Lines::rows) {
      line_sums<S>().add_to_row(place.start.y, place.wanted, pixels, counts);
    } else {
      line_sums<S>().add_to_columns(place.index, place.wanted, pixels);
    }
  }

  /// Called by the whole block at the end of a tile.
  FUSECV_DEVICE void finish() {
    // Only histograms, which blocks add up in global memory, need the fences of is_last_block.
    constexpr bool posts_all = Program<Root>::results > 0 && !Program<Root>::counts_bins;
    [[maybe_unused]] bool last = false;
    if constexpr (posts_all) last = takes_last_ticket(&counters().arrived, tile_.tiles_of_item);
    for_each_step<Root>([&](auto step) { this->template publish<decltype(step)>(); });
    if constexpr (Program<Root>::projects) {
      device::sync_block();
      for_each_step<Root>([&](auto step) {
        using S = decltype(step);
        if constexpr (S::kind == Kind::projection) this->template line_sums<S>().deliver();
      });
    }
    if constexpr (Program<Root>::results > 0) {
      if (!(posts_all ? device::sync_block_any(last)
                      : is_last_block(&counters().arrived, tile_.tiles_of_item)))
        return;
      for_each_step<Root>([&](auto step) { this->template conclude<decltype(step)>(); });
    }
  }

 private:
  /// What a thread works out once per tile for an image that it stores.
  struct OutputCursor {
    std::uint8_t* own;  ///< Its first unit of the strip, in row 0
    int offset;         ///< Of that unit, from the tile's first byte
    int bytes;          ///< Of a row of the tile
    Word ragged;        ///< Bit `index % 32`: that stretch may not be stored in aligned units
  };

  template <class S>
  static constexpr int bin_words = [] {
    constexpr Needs needs = needs_of<S>();
    return (needs.bins_bytes + needs.column_sum_bytes * Plan::width) / 4;
  }();

  template <class S, class T>
  FUSECV_DEVICE T* bins() const {
    return reinterpret_cast<T*>(block_.template buffer<S>());
  }

  template <class S>
  FUSECV_DEVICE Mailboxes<typename S::Op::Total> mailboxes() const {
    const int tiles = block_.parameters.tiles;
    return {block_.parameters.mailboxes + std::ptrdiff_t{tiles} * mailbox_bytes<Root, S::result>,
            tiles};
  }

  FUSECV_DEVICE ItemCounters<Root>& counters() const {
    return block_.parameters.counters[tile_.item];
  }

  template <class S>
  FUSECV_DEVICE typename S::Output* output_row(int y) const {
    return frame_.planes[S::plane].template row<typename S::Output>(y);
  }

  /// The image column of the strip's first column.
  FUSECV_DEVICE int left() const { return tile_.left - Plan::halo; }

  /// Which pixels of this thread's run number `index` are the tile's own. Each quad's are the top
  /// bits of the bytes, once the quads before it are shifted out.
  FUSECV_DEVICE Word columns_of_tile(int index) const {
    const int x = left() + index * stretch + block_.lane * run;
    const auto below = [](int count) { return (Word{1} << smaller(larger(count, 0), +run)) - 1; };
    const Word bits = below(tile_.x_end - x) & ~below(tile_.x_begin - x);
    Word quads = 0;
    FUSECV_UNROLL
    for (int i = 0; i < Counts::size; ++i)
      quads |= ((bits >> 4 * i & 15) * 0x10204080 & ~lanes::low_seven_bits) >> i;
    return quads;
  }

  /// 255 for those pixels.
  FUSECV_DEVICE Counts valid(int index) const {
    // Windows need the registers more than the few instructions.
    const Word all = Program<Root>::levels > 1 ? device::afresh(valid_) : valid_;
    const Word quads = Plan::unrolled ? all << index * Counts::size : columns_of_tile(index);
    Counts counts;
    FUSECV_UNROLL
    for (int i = 0; i < Counts::size; ++i) counts[i][0] = lanes::spread_top_bits(quads << i);
    return counts;
  }

  template <class Mask>
  FUSECV_DEVICE static void keep_where(Mask& counts, const Mask& mask) {
    FUSECV_UNROLL
    for (int i = 0; i < Mask::size; ++i) counts[i][0] = lanes::bit_and(counts[i][0], mask[i][0]);
  }

  template <class S>
  FUSECV_DEVICE void begin() {
    if constexpr (S::kind == Kind::reduction) {
      const auto& first_pass = block_.parameters.first_pass;
      item<S::result>(totals_) = ops::starting_total(
          block_.template op<S>(),
          first_pass.stride == 0 ? nullptr : &first_pass.template of<S>(tile_.item));
    } else if constexpr (S::kind == Kind::store) {
      if constexpr (!S::Op::packs_bits) outputs_[S::output] = locate_output<S>();
    } else if constexpr (bin_words<S> > 0) {
      for (int i = device::thread_index(); i < bin_words<S>; i += threads) bins<S, Word>()[i] = 0;
      device::sync_block();
    }
  }

  template <class S>
  FUSECV_DEVICE RowStorer<typename S::Output, run, lanes> storer() const {
    return {block_.row_scratch(), block_.lane};
  }

  template <class S>
  FUSECV_DEVICE OutputCursor locate_output() const {
    constexpr int pixel = sizeof(typename S::Output);
    constexpr int partial = decltype(storer<S>())::unit - 1;
    const Plane plane = frame_.planes[S::plane];
    std::uint8_t* first = plane.data + left() * pixel;
    const auto cut_at = [](unsigned column) {
      return Word{(column * pixel & partial) != 0} << column / stretch % 32;
    };
    const bool aligned = ((misalignment(first) | plane.pitch) & partial) == 0 &&
                         !block_.parameters.work.is_covered(S::output, tile_);
    const Word ragged =
        aligned ? cut_at(tile_.x_begin - left()) | cut_at(tile_.x_end - left()) : ~Word{0};
    return {device::kept_global(storer<S>().own_unit(first)),
            device::kept(storer<S>().own_unit((left() - tile_.x_begin) * pixel)),
            device::kept_uniform((tile_.x_end - tile_.x_begin) * pixel),
            static_cast<Word>(device::kept_uniform(static_cast<int>(ragged)))};
  }

  template <class S, class Run>
  FUSECV_DEVICE void store(RunPlace place, const Run& pixels) const {
    if constexpr (S::Op::packs_bits) {
      const int end = place.wanted ? tile_.x_end : 0;
      store_bits<run>(pixels, reinterpret_cast<std::uint8_t*>(output_row<S>(place.start.y)),
                      place.start.x, tile_.x_begin, end, frame_.size.width);
    } else if constexpr (S::Op::planes == 1) {
      store_plane<S>(place, place.start.y, pixels);
    } else {
      FUSECV_UNROLL
      for (int c = 0; c < S::Op::planes; ++c)
        store_plane<S>(place, c * frame_.size.height + place.start.y, channel_of(pixels, c));
    }
  }

  template <class S, class Run>
  FUSECV_DEVICE void store_plane(RunPlace place, int row, const Run& pixels) const {
    const OutputCursor& cursor = outputs_[S::output];
    const int skipped = place.index * stretch * int{sizeof(typename S::Output)};
    std::uint8_t* own = Plane{cursor.own, frame_.planes[S::plane].pitch}.row(row) + skipped;
    if ((cursor.ragged >> place.index % 32 & 1) == 0) {
      storer<S>().store_aligned(pixels, own, cursor.offset + skipped,
                                place.wanted ? cursor.bytes : 0);
      return;
    }
    storer<S>().store(pixels, own, [&](auto part) {
      const int x = device::afresh(left()) + place.index * stretch;
      const int begin = larger(x, tile_.x_begin);
      const int end = smaller(x + stretch, tile_.x_end);
      if (!place.wanted || begin >= end) return;
      block_.parameters.work.visible_parts(S::output, tile_, place.start.y, begin, end,
                                           [&](int from, int to) { part(from - x, to - x); });
    });
  }

  template <class S, class Run, class Mask>
  FUSECV_DEVICE void count_bins(const Run& pixels, const Mask& counts) const {
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i) {
      const int bin =
          S::Op::table_size > 0 ? pixels[i][0] : block_.template op<S>().bin(nullptr, pixels[i][0]);
      const bool counted = counts[i][0] != 0 && bin >= 0;
      if constexpr (bin_words<S> != 0) {
        device::atomic_add(bins<S, std::uint32_t>() + (counted ? bin : block_bins<typename S::Op>),
                           1U);
      } else if (counted) {
        device::atomic_add(&item<S::result>(counters().bins)[bin], std::uint64_t{1});
      }
    }
  }

  template <class S>
  FUSECV_DEVICE LineSums<Block, S> line_sums() const {
    return {block_, tile_, frame_};
  }

  /// Moves the tile's totals to global memory. Ends with a barrier if they are a result's.
  template <class S>
  FUSECV_DEVICE void publish() const {
    [[maybe_unused]] const int thread = device::thread_index();
    if constexpr (S::kind == Kind::reduction) {
      const auto total = block_total(block_.template op<S>(), item<S::result>(totals_));
      if (thread == 0) mailboxes<S>().post(tile_.index, total);
    } else if constexpr (S::kind == Kind::histogram) {
      device::sync_block();
      for (int i = thread; i < block_bins<typename S::Op>; i += threads) {
        const std::uint64_t count = bins<S, std::uint32_t>()[i];
        const int bin = S::Op::table_size > 0 ? block_.template table<S>()[i] : i;
        if (count != 0 && bin >= 0)
          device::atomic_add(&item<S::result>(counters().bins)[bin], count);
      }
      device::sync_block();
    } else if constexpr (S::kind == Kind::projection) {
      line_sums<S>().publish();
    }
  }

  /// Run by the item's last block.
  template <class S>
  FUSECV_DEVICE void conclude() const {
    [[maybe_unused]] const auto& parameters = block_.parameters;
    if constexpr (S::kind == Kind::reduction) {
      const auto total = merge_posted(block_.template op<S>(), mailboxes<S>(), tile_.first_of_item,
                                      tile_.first_of_item + tile_.tiles_of_item);
      if (device::thread_index() == 0) parameters.totals.template of<S>(tile_.item) = total;
    } else if constexpr (S::kind == Kind::histogram) {
      for (int bin = device::thread_index(); bin < S::Op::bins; bin += threads) {
        std::uint64_t& count = item<S::result>(counters().bins)[bin];
        parameters.totals.template of<S>(tile_.item)[bin] = load_fresh(&count);
        count = 0;
      }
    }
  }

  const Block& block_;
  const Tile& tile_;
  const Frame<Root>& frame_;
  Word valid_ = 0;  ///< columns_of_tile of all the runs, if they are unrolled
  Array<OutputCursor, Program<Root>::outputs> outputs_{};
  PerResult<Root, ThreadTotal> totals_;
};

}  // namespace fusecv::detail::cuda
