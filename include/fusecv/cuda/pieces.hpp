// The executor's loaders, filters and reductions, for use inside your own kernels. As in CUB, each
// has a Storage to declare __shared__. Blocks are one-dimensional, of block::threads threads.
#pragma once

#include <fusecv/cuda/block_filter.hpp>
#include <fusecv/cuda/grid_reduce.hpp>
#include <fusecv/cuda/row_loader.hpp>
#include <fusecv/cuda/row_storer.hpp>
#include <fusecv/memory/view.hpp>

namespace fusecv::block {

using detail::cuda::threads;
using detail::cuda::warps;

/// A warp holds `row_width` neighbouring pixels of one row: a run of `run_length` in each lane.
inline constexpr int run_length = 8;
inline constexpr int row_width = detail::cuda::warp_size * run_length;

template <class P>
using Run = Array<P, run_length>;

FUSECV_DEVICE int warp() { return detail::device::thread_index() / detail::cuda::warp_size; }

/// Where this thread's run starts in its warp's row.
FUSECV_DEVICE int column() { return detail::cuda::lane_index() * run_length; }

/// Applies a function of a pixel, such as a PixelFunction, to a run.
template <class P, class Function>
FUSECV_DEVICE auto map(const Run<P>& run, const Function& function) {
  Run<decltype(function(run[0]))> result;
  FUSECV_UNROLL
  for (int i = 0; i < run_length; ++i) result[i] = function(run[i]);
  return result;
}

/// Coalesced loads and stores at any alignment. A whole warp makes each call.
template <class P>
class Rows {
  using Loader = detail::cuda::RowLoader<P, row_width, run_length, detail::cuda::warp_size>;
  using Storer = detail::cuda::RowStorer<P, run_length, detail::cuda::warp_size>;

 public:
  struct alignas(16) Storage {
    std::uint8_t bytes[warps][Loader::buffer_bytes];
  };

  FUSECV_DEVICE explicit Rows(Storage& storage) : buffer_(storage.bytes[warp()]) {}

  /// The pixels from `start`, whose x may be outside the image. Pixels outside are undefined.
  FUSECV_DEVICE Run<P> load(ImageView<const P> image, Point start) const {
    Loader loader({reinterpret_cast<std::uint8_t*>(const_cast<P*>(image.data())), image.pitch()},
                  image.width(), start, buffer_);
    loader.request(start.y, true);
    loader.fetch_ends(start.y, true);
    detail::device::commit_copies();
    detail::device::wait_for_copies<0>();
    loader.deliver_ends();
    detail::device::sync_warp();
    const auto run = loader.read(0);
    detail::device::sync_warp();
    return detail::cuda::to_plain(run);
  }

  /// Stores the pixels from `start`, leaving out `margin` at each end and those outside the image.
  FUSECV_DEVICE void store(const Run<P>& run, ImageView<P> image, Point start,
                           int margin = 0) const {
    const int begin = detail::larger(start.x + margin, 0);
    const int end = detail::smaller(start.x + row_width - margin, image.width());
    if (begin >= end) return;
    const Storer storer{buffer_, detail::cuda::lane_index()};
    storer.store(run,
                 storer.own_unit(reinterpret_cast<std::uint8_t*>(image.row(start.y) + start.x)),
                 [&](auto part) { part(begin - start.x, end - start.x); });
  }

 private:
  std::uint8_t* buffer_;
};

inline namespace FUSECV_MODE {

/// Any window on a tile of `width` x `height` outputs. `Op` is the type of an expression's `.op`.
template <class Op>
class TileFilter {
  struct Shape {
    static constexpr int width = row_width;
    static constexpr int lanes = detail::cuda::warp_size;
    static constexpr int run = run_length;
    static constexpr int spare_registers = 0;
    static constexpr bool tensor_cores = detail::cuda::target_of(FUSECV_ARCH).tensor_cores;
    static constexpr detail::cuda::Space space = detail::cuda::Space::shared;
  };
  using Filter = detail::cuda::BlockFilter<Op, Shape>;

 public:
  /// The pixels at each end of a warp's row that are inputs only.
  static constexpr int margin = detail::round_up(Op::radius_x, run_length);
  static constexpr int width = row_width - 2 * margin;
  static constexpr int height = detail::cuda::band;

  struct alignas(16) Storage {
    std::uint8_t buffers[Filter::bytes];
  };

  /// Filters the tile whose first output is `corner`; the whole block calls it. Each warp calls
  /// `source(start)` for the runs of some rows, and then `sink(start, run)` with filtered ones.
  /// Both starts are `margin` left of the corner, and in rows of the image.
  template <class Source, class Sink>
  FUSECV_DEVICE static void run(Storage& storage, const Op& op, Size image, Point corner,
                                Source source, Sink sink) {
    const Filter filter(storage.buffers);
    const int left = corner.x - margin;
    const int bottom = detail::smaller(corner.y + height, image.height);
    const auto border = Filter::border_of(op, left, image.width);
    filter.prepare(op);
    filter.locate_rows(op, corner.y, image.height, detail::device::thread_index());
    for (int y = detail::larger(corner.y - Op::radius_y, 0) + warp();
         y < detail::smaller(bottom + Op::radius_y, image.height); y += warps) {
      filter.put(y, column(), source(Point{left, y}));
      filter.extend(op, y, true, border);
    }
    detail::device::sync_block();
    typename Filter::Carry carry{};
    filter.filter(op, warp(), detail::device::thread_index(), image.width - left, carry);
    detail::device::sync_block();
    for (int y = corner.y + warp(); y < bottom; y += warps) {
      sink(Point{left, y}, detail::cuda::to_plain(filter.get(op, y - corner.y, column())));
    }
  }
};

}  // namespace FUSECV_MODE

/// Any reduction, such as a centroid or moments, within one block.
template <class Op>
class Reduction {
 public:
  using Total = typename Op::Total;

  FUSECV_DEVICE explicit Reduction(const Op& op) : op_(op), total_(op.identity()) {}

  /// Takes what Rows::store would store.
  template <class P>
  FUSECV_DEVICE void add(const Run<P>& run, Size image, Point start, int margin = 0) {
    const int x = start.x + column();
    const int skipped = detail::larger(start.x + margin, 0) - x;
    const int end = detail::smaller(start.x + row_width - margin, image.width) - x;
    Run<Gray8> counts;
    FUSECV_UNROLL
    for (int i = 0; i < run_length; ++i) counts[i][0] = i >= skipped && i < end ? 255 : 0;
    op_.add(total_, {x, start.y}, run, counts);
  }

  /// The whole block calls it; the answer is valid in thread 0.
  FUSECV_DEVICE Total total() const { return detail::cuda::block_total(op_, total_); }

 private:
  const Op& op_;
  Total total_;
};

}  // namespace fusecv::block
