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

/// Pixels per thread: 16 to 32 bytes of the widest pixel, since starting a row costs as much as a
/// few hundred pixels of it. Two cases take four. A warp's gathered reads then stay close together,
/// and float windows avoid bank conflicts: a 5x5 Gaussian at 4K takes 33 us on an H200, not 42.
constexpr int preferred_run(int widest_pixel_bytes, bool samples, bool filters_floats) {
  if (samples || filters_floats || widest_pixel_bytes > 4) return 4;
  return widest_pixel_bytes == 1 ? 16 : 8;
}

/// Rows per step. Without windows it only sets how many rows a warp has in flight.
constexpr int preferred_band(bool has_windows, int input_bytes_per_run) {
  return has_windows || input_bytes_per_run > 32 ? 2 * warps : 4 * warps;
}

/// The blocks per SM that the compiler leaves registers for.
constexpr int wanted_blocks_per_sm(int arena_bytes, bool heavy, int total_bytes) {
  if (heavy) return 1;
  if (total_bytes > 64) return 2;
  return arena_bytes > (72 << 10) ? 2 : arena_bytes > 57000 ? 3 : 4;
}

/// A kernel that only streams pixels is fastest in many short tiles, which keep the blocks in
/// flight close together in memory: RGB to BGR at 4K takes 15.9 us on an H200, against 18.9 us in
/// one wave.
inline constexpr int shortest_streaming_tile = 16;
inline constexpr int tallest_streaming_tile = 64;
inline constexpr int streaming_tiles_per_sm = 32;

/// What a tile costs to start and end, in rows.
inline constexpr int tile_overhead_rows = 8;
inline constexpr int reduction_overhead_rows = 16;

/// Strips of a small image are narrowed in steps of this many columns, to give every SM a tile.
inline constexpr int strip_step = 32;

/// Up to this many strips, a second launch to zero row sums costs more than taking them in turn.
inline constexpr int most_strips_in_turn = 4;

/// Up to this width, one block copying column sums from scratch beats a second launch to zero them.
inline constexpr int most_columns_in_scratch = 2048;

/// Strips start on this boundary of the output where its pitch allows, so that no two blocks write
/// parts of one sector.
inline constexpr int strip_alignment = 64;

}  // namespace fusecv::detail::cuda
