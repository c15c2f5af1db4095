// Sums by key, on their way to atomics. One large component would otherwise take an atomic from
// every run of the image, all at one address.
#pragma once

#include <fusecv/cuda/chunks.hpp>
#include <fusecv/cuda/collectives.hpp>
#include <fusecv/stages/forest.hpp>

namespace fusecv::detail::cuda {

using TileSums = ops::BlobSums<Word>;

FUSECV_DEVICE Word over_lanes(Word part) { return device::sum_of_lanes(part); }

FUSECV_DEVICE TileSums over_lanes(const TileSums& part) {
  TileSums all{over_lanes(part.x), over_lanes(part.y), over_lanes(part.area), {}};
  FUSECV_UNROLL
  for (int i = 0; i < all.bounds.size; ++i) all.bounds[i] = device::max_of_lanes(part.bounds[i]);
  return all;
}

template <class Sum>
FUSECV_DEVICE void add_atomically(ops::BlobSums<Sum>& sums, const ops::BlobSums<Sum>& part) {
  device::atomic_add(&sums.x, part.x);
  device::atomic_add(&sums.y, part.y);
  device::atomic_add(&sums.area, part.area);
  FUSECV_UNROLL
  for (int i = 0; i < part.bounds.size; ++i) device::raise_to(&sums.bounds[i], part.bounds[i]);
}

/// Adds up words by key, and hands `deliver(key, measure(sum))` fewer sums than it is given. The
/// words may be areas, or sets of a cell's pixels that have none in common.
template <class Measure, class Deliver>
class Combiner {
 public:
  FUSECV_DEVICE Combiner(Measure measure, Deliver deliver) : measure_(measure), deliver_(deliver) {}

  FUSECV_DEVICE void add(Word key, Word part) {
    if (key != key_ && key_ != unwanted) {
      deliver_(key_, measure_(sum_));
      sum_ = 0;
    }
    key_ = key;
    sum_ += part;
  }

  /// Called by the whole warp. The lanes that hold its lowest key deliver as one.
  FUSECV_DEVICE void finish() {
    using Part = decltype(measure_(sum_));
    const Word lowest_key = ~device::max_of_lanes(~key_);
    if (lowest_key == unwanted) return;
    const bool shares = key_ == lowest_key;
    Part part = key_ != unwanted ? measure_(sum_) : Part{};
    const Part shared = over_lanes(shares ? part : Part{});
    const bool leads = lane_index() == lowest_bit(device::lanes_where(shares));
    if (shares) part = shared;
    if (shares ? leads : key_ != unwanted) deliver_(key_, part);
  }

 private:
  Word key_ = unwanted;
  Word sum_ = 0;
  Measure measure_;
  Deliver deliver_;
};

}  // namespace fusecv::detail::cuda
