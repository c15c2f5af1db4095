// Sums by key, on their way to atomics. One large component would otherwise take an atomic from
// every run of the image, all at one address.
#pragma once

#include <fusecv/cuda/collectives.hpp>
#include <fusecv/cuda/chunks.hpp>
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

/// Hands `deliver(key, sum)` fewer and larger sums than it is given.
template <class Part, class Deliver>
class Combiner {
 public:
  FUSECV_DEVICE Combiner(Part nothing, Deliver deliver) : sum_(nothing), deliver_(deliver) {}

  FUSECV_DEVICE void add(Word key, const Part& part) {
    if (key != key_ && key_ != unwanted) {
      deliver_(key_, sum_);
      sum_ = {};
    }
    key_ = key;
    sum_ += part;
  }

  /// Called by the whole warp. The lanes that hold its lowest key deliver as one.
  FUSECV_DEVICE void finish() {
    const Word lowest_key = ~device::max_of_lanes(~key_);
    if (lowest_key == unwanted) return;
    const bool shares = key_ == lowest_key;
    const Part shared = over_lanes(shares ? sum_ : Part{});
    const bool leads = lane_index() == lowest_bit(device::lanes_where(shares));
    if (shares) sum_ = shared;
    if (shares ? leads : key_ != unwanted) deliver_(key_, sum_);
  }

 private:
  Word key_ = unwanted;
  Part sum_;
  Deliver deliver_;
};

template <class Part, class Deliver>
FUSECV_DEVICE Combiner<Part, Deliver> combiner(Deliver deliver) {
  return {Part{}, deliver};
}

}  // namespace fusecv::detail::cuda
