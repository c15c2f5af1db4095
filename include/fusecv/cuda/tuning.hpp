// Every number that was chosen for speed.
#pragma once

#include <fusecv/core/containers.hpp>

namespace fusecv::detail::cuda {

inline constexpr int warp_size = 32;
inline constexpr int warps = 8;
inline constexpr int threads = warps * warp_size;

/// A block takes a band of rows at a time, and each thread stays with one row of the band.
inline constexpr int band = 16;
inline constexpr int lanes_per_row = threads / band;

inline constexpr int cache_line = 128;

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

/// What decides the shape of a kernel's strip.
struct Contents {
  int widest_pixel_bytes;
  bool samples;
  bool only_moves;     ///< It has no window, and its samplers only move pixels
  bool only_blends;    ///< It has no window, and a sampler blends
  bool four_matrices;  ///< A window takes four channels through the tensor cores
};

/// Pixels that a thread takes at once: 16 bytes of the widest pixel, or the nearest that shared
/// memory serves without bank conflicts. Samplers take few, to keep a warp's reads close together.
constexpr int preferred_run(Contents kernel) {
  if (kernel.widest_pixel_bytes >= 4) return 4;
  if (kernel.samples) return kernel.only_moves ? 8 : 4;
  return kernel.widest_pixel_bytes == 1 ? 16 : 8;
}

/// Columns of a strip: 512 to 1024 bytes of the widest pixel, but no more than 768 whose row sums
/// must fit registers. A thread with one run of a row can keep what a sampler works out for it.
constexpr int preferred_width(Contents kernel) {
  if (kernel.only_blends) return 4 * lanes_per_row;
  if (kernel.samples || kernel.widest_pixel_bytes > 4) return 128;
  if (kernel.four_matrices) return 192;
  return kernel.widest_pixel_bytes == 1 ? 512 : 256;
}

/// Bands of input in flight. With windows, one arrives while the block filters the one before.
constexpr int preferred_depth(bool has_windows, int input_row_bytes) {
  return has_windows || input_row_bytes > 1024 ? 1 : 2;
}

/// A thread's runs of a row, and a window's channels, are unrolled up to this much work.
inline constexpr int most_unrolled_steps = 16;
inline constexpr int most_unrolled_taps = 256;

/// What decides how many registers a kernel needs.
struct Pressure {
  int arena_bytes;
  int windows;
  int matrix_channels;  ///< Of its widest window on the tensor cores
  int total_bytes;      ///< Of its reductions, in each thread
  bool huge_window;     ///< Whose taps alone fill a thread's registers
};

/// The blocks per SM that the compiler leaves registers for. A colour blur that keeps its row sums
/// is faster in two blocks than in three that cannot.
constexpr int wanted_blocks_per_sm(Pressure kernel) {
  if (kernel.huge_window) return 1;
  if (kernel.total_bytes > 64 || kernel.matrix_channels > 1 || kernel.arena_bytes > (74 << 10))
    return 2;
  return kernel.windows > 0 || kernel.arena_bytes > 57000 ? 3 : 4;
}

/// The registers in which a window on the tensor cores may keep its row sums from band to band.
constexpr int registers_for_row_sums(Pressure kernel) {
  return kernel.windows == 1 && wanted_blocks_per_sm(kernel) <= 2 ? 48 - kernel.total_bytes / 4 : 0;
}

/// A kernel that only streams pixels is fastest in many short tiles, which keep the blocks in
/// flight close together in memory. A tile costs more to start if it blends, and most with maps.
constexpr int fewest_streaming_bands(bool blends, bool loads) {
  return !blends ? 1 : loads ? 4 : 2;
}
inline constexpr int most_streaming_bands = 4;
inline constexpr int streaming_tiles_per_sm = 32;

/// What a tile costs to start and end, in rows. Rows are cheap in a kernel that only reduces.
constexpr int tile_overhead_rows(bool only_reduces, int total_bytes, bool has_bins) {
  if (!only_reduces) return 8;
  return total_bytes > 64 ? 200 : has_bins ? 48 : 16;
}

/// A lone block cannot hide its latency. So an SM takes the time of all its rows, plus this many
/// times that of the rows that follow each other.
inline constexpr double latency_weight = 1.5;

/// The columns that a warp of the direct engine takes at once.
inline constexpr int direct_pass = 4 * warp_size;

/// What the direct engine's kernels spend on a byte that they load or store, beside a pass's 1 for
/// each byte under the window.
inline constexpr double direct_byte_cost = 0.04;

/// Strips of a small image are narrowed in steps of this many columns, to give every SM a tile.
inline constexpr int strip_step = 32;

/// Up to this many rows or columns, their sums are added in scratch, which spares a launch to zero
/// the output.
inline constexpr int most_lines_in_scratch = 16384;

/// Strips start on this boundary of the output where its pitch allows, so that no two blocks write
/// parts of one sector.
inline constexpr int strip_alignment = 64;

}  // namespace fusecv::detail::cuda
