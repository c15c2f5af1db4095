// Coalesced stores of neighbouring threads' runs, at any alignment. No byte outside the wanted
// columns is written. The whole warp makes each call.
#pragma once

#include <fusecv/cuda/chunks.hpp>

namespace fusecv::detail::cuda {

/// `Lanes` threads hold a run of `Length` pixels each. Places in the image are given as `own_unit`.
template <class P, int Length, int Lanes>
struct RowStorer {
  static constexpr int pixel = sizeof(P);
  static constexpr int run_bytes = Length * pixel;
  /// What store_aligned moves at a time.
  static constexpr int unit = vector_bytes<run_bytes>;

  std::uint8_t* buffer;  ///< For all the runs, and a chunk more
  int lane;

  /// This thread's first unit, if the first thread's run goes to `first`.
  template <class Place>
  FUSECV_DEVICE Place own_unit(Place first) const {
    return first + lane * unit;
  }

  /// Stores the units that lie in a range of `count` bytes; this thread's first is `offset` into
  /// it. Those two and the address are multiples of the unit.
  template <class Run>
  FUSECV_DEVICE void store_aligned(const Run& run, std::uint8_t* own, int offset, int count) const {
    if constexpr (run_bytes == unit) {
      store_global_if(is_below(offset, count), own, to_image_order(run));
    } else {
      stage(run);
      FUSECV_UNROLL
      for (int i = 0; i < Lanes * run_bytes; i += Lanes * unit)
        store_global_if(is_below(offset + i, count), own + i,
                        load_vector<Vector<unit>>(own_unit(buffer) + i));
      device::sync_warp();
    }
  }

  /// Calls `parts(store)`, which calls `store(begin, end)` for any ranges of the runs' pixels.
  template <class Run, class Parts>
  FUSECV_DEVICE void store(const Run& run, std::uint8_t* own, Parts parts) const {
    stage(run);
    parts([&](int begin, int end) {
      copy_out(own - lane * unit, begin * pixel, (end - begin) * pixel);
    });
    device::sync_warp();
  }

 private:
  template <class Run>
  FUSECV_DEVICE void stage(const Run& run) const {
    store_vector(buffer + lane * run_bytes, to_image_order(run));
    device::sync_warp();
  }

  /// Whole chunks of the target, and a byte per thread of the partial ones at each end.
  FUSECV_DEVICE void copy_out(std::uint8_t* first, int skipped, int count) const {
    const int head = smaller(-misalignment(first + skipped) & (chunk - 1), count);
    const int body = (count - head) & ~(chunk - 1);
    const int own = skipped + head + lane * chunk;
    FUSECV_UNROLL
    for (int i = 0; i < Lanes * run_bytes; i += Lanes * chunk) {
      if (lane * chunk + i < body)
        store_global(first + own + i,
                     load_shifted<Vector<chunk>>(buffer + (own & ~3) + i, own & 3));
    }
    const int tail = skipped + head + body + lane;
    if (lane < head) first[skipped + lane] = buffer[skipped + lane];
    if (tail < skipped + count) first[tail] = buffer[tail];
  }
};

}  // namespace fusecv::detail::cuda
