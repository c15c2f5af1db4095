// Every number that was chosen for speed.
#pragma once

#include <fusecv/core/containers.hpp>

namespace fusecv::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr int warps = 8;
inline constexpr int threads = warps * warp_size;

/// What code compiled for one architecture may assume of every GPU that can run it.
struct Target {
  bool tensor_cores;
  /// A block's dynamic shared memory: the smallest limit among those GPUs, less 3 KiB for CUB.
  int shared_bytes;
};

inline namespace FUSECV_MODE {

constexpr Target target_of(int arch) {
#if defined(FUSECV_FORCE_DP4A)
  constexpr bool allow_tensor_cores = false;
#else
  constexpr bool allow_tensor_cores = true;
#endif
  if (arch >= 800) return {allow_tensor_cores, 96 << 10};
  return {false, (arch >= 700 ? 61 : 45) << 10};
}

}  // namespace FUSECV_MODE

/// Pixels per thread: about 16 to 32 bytes of the widest pixel. Gathering threads take four, so
/// that a warp's reads stay close together.
constexpr int preferred_run(int widest_pixel_bytes, bool samples) {
  if (samples || widest_pixel_bytes > 4) return 4;
  return widest_pixel_bytes == 1 ? 16 : 8;
}

/// Rows per step. Without windows it only sets how many rows a warp has in flight.
constexpr int preferred_band(bool has_windows, int input_bytes_per_run) {
  return has_windows || input_bytes_per_run > 32 ? 2 * warps : 4 * warps;
}

/// The blocks per SM that the compiler leaves registers for.
constexpr int wanted_blocks_per_sm(int arena_bytes, bool heavy) {
  if (heavy) return 1;
  return arena_bytes > (72 << 10) ? 2 : arena_bytes > 57000 ? 3 : 4;
}

/// A kernel that only streams pixels is fastest in short tiles, which keep the blocks in flight
/// close together in memory: RGB to BGR at 4K takes 15.9 us on an H200, against 18.9 us in one
/// wave.
inline constexpr int streaming_tile_rows = 16;

/// How many tiles to cut each of `strips` strips into, when each is `units` tall. Short tiles fill
/// the GPU; each costs `extra_units` of halo and start-up.
inline int cuts_per_strip(int units, std::int64_t strips, double extra_units, int sms,
                          int blocks_per_sm) {
  // A wave of k blocks per SM takes k + 1 times a tile: a lone block cannot hide its own latency.
  int best_cuts = 1;
  double best_time = 1e300;
  for (int per_sm = 1; per_sm <= 6 * blocks_per_sm; ++per_sm) {
    const auto cuts = static_cast<int>(
        smaller<std::int64_t>(larger<std::int64_t>(std::int64_t{per_sm} * sms / strips, 1), units));
    const auto tiles = divide_up<std::int64_t>(strips * cuts, sms);
    const auto waves = divide_up<std::int64_t>(tiles, blocks_per_sm);
    const double time =
        static_cast<double>(tiles) * (static_cast<double>(units) / cuts + extra_units) +
        static_cast<double>(waves) * (divide_up(units, cuts) + extra_units);
    if (time < best_time) best_time = time, best_cuts = cuts;
  }
  return best_cuts;
}

}  // namespace fusecv::detail::cuda
