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

/// Whether a kernel's blocks may start before the previous kernel ends.
constexpr bool starts_early(int arch) { return arch >= 900; }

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

inline constexpr int narrowest_strip = 4 * lanes_per_row;

/// The width to try if one does not fit shared memory: the next power of two down.
constexpr int narrower(int width) {
  int power = 1;
  while (2 * power < width) power *= 2;
  return power;
}

/// Columns of a strip: 512 to 1024 bytes of the widest pixel, but no more than 768 whose row sums
/// must fit registers. A thread with one run of a row can keep what a sampler works out for it.
constexpr int preferred_width(Contents kernel) {
  if (kernel.only_blends) return narrowest_strip;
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
  bool follows_maps;    ///< It loads maps, and then the pixels that they name
  bool huge_window;     ///< Whose taps alone fill a thread's registers
};

inline constexpr int most_bytes_in_four_blocks = 57000;

/// The blocks per SM that the compiler leaves registers for. A colour blur that keeps its row sums
/// is faster in two blocks than in three that cannot.
constexpr int wanted_blocks_per_sm(Pressure kernel) {
  if (kernel.huge_window) return 1;
  if (kernel.total_bytes > 64 || kernel.matrix_channels > 1 || kernel.arena_bytes > (74 << 10))
    return 2;
  return kernel.windows > 0 || kernel.follows_maps || kernel.arena_bytes > most_bytes_in_four_blocks
             ? 3
             : 4;
}

/// The registers in which a window on the tensor cores may keep its row sums from band to band.
constexpr int registers_for_row_sums(Pressure kernel) {
  return kernel.windows == 1 && wanted_blocks_per_sm(kernel) <= 2 ? 48 - kernel.total_bytes / 4 : 0;
}

/// The products of such a window that the registers left beside its row sums let overlap.
constexpr int matrix_items_at_once(int row_sum_words) {
  return row_sum_words == 0 ? 4 : row_sum_words <= 32 ? 2 : 1;
}

/// A kernel that only streams pixels is fastest in many short tiles, which keep the blocks in
/// flight close together in memory. A tile costs more to start if it blends, and most with maps.
constexpr int fewest_streaming_bands(bool blends, bool follows_maps) {
  return !blends ? 1 : follows_maps ? 8 : 2;
}
inline constexpr int most_streaming_bands = 4;
inline constexpr int streaming_tiles_per_sm = 32;

/// A sampler that slants copies the source under this many bands to shared memory, in a box with
/// room for 64 columns of them at any angle.
inline constexpr int boxed_bands = 4;
inline constexpr int source_box_side = 96;

/// What a tile costs to start and end, in rows. Rows are dear in a kernel that filters, and cheap
/// in one that only reduces.
constexpr int tile_overhead_rows(bool filters, bool reduces, int total_bytes, bool has_bins) {
  if (filters) return 2;
  if (!reduces) return 16;
  return total_bytes > 64 ? 300 : has_bins ? 64 : 24;
}

/// A lone block cannot hide its latency. So an SM takes the time of all its rows, plus this many
/// times that of the rows that follow each other.
inline constexpr double latency_weight = 3;

/// What it costs in a stream of kernels if the next cannot start early.
inline constexpr double late_start_factor = 1.2;

/// The part of a row's time that a narrower strip does not save.
constexpr double fixed_share_of_row(bool direct) { return direct ? 0.15 : 0.5; }

/// The columns that a half-warp of the direct engine takes at once.
inline constexpr int direct_pass = 4 * lanes_per_row;

/// The rows that a thread of the direct engine makes at once, which share loads.
FUSECV_INLINE constexpr int direct_rows(int taps) { return taps <= 9 ? 4 : taps <= 81 ? 2 : 1; }

/// What the direct engine's kernels spend on a byte that they load or store, beside a pass's 1 for
/// each byte under the window.
inline constexpr double direct_byte_cost = 0.01;

/// Strips with windows are narrowed in steps of this many columns, to share out more evenly.
inline constexpr int strip_step = direct_pass;

/// Up to this many rows or columns, their sums are added in scratch, which spares a launch to zero
/// the output.
inline constexpr int most_lines_in_scratch = 16384;

/// Strips start on this boundary of the output where its pitch allows, so that no two blocks write
/// parts of one sector.
inline constexpr int strip_alignment = 64;

}  // namespace fusecv::detail::cuda
