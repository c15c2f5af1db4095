// A warp's coalesced loads and stores of part of an image row, at any alignment. Global memory is
// touched in aligned 16-byte chunks; shared memory absorbs the shift. No byte outside the row is
// read or written: a chunk that the row only partly covers moves in bytes or words.
#pragma once

#include <fusecv/core/plane.hpp>
#include <fusecv/cuda/run.hpp>
#include <fusecv/cuda/tuning.hpp>

namespace fusecv::detail::cuda {

inline constexpr int chunk = 16;

/// Where a block's buffers are. Those too large for shared memory go to global memory.
enum class Space { shared, global };

FUSECV_DEVICE int lane_index() { return device::thread_index() & (warp_size - 1); }

FUSECV_DEVICE int misalignment(const void* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % chunk);
}

/// Reads a T at `offset` bytes past `aligned`, and perhaps up to 4 bytes beyond it.
template <class T>
FUSECV_DEVICE T load_shifted(const std::uint8_t* aligned, int offset) {
  if ((offset & (vector_bytes<sizeof(T)> - 1)) == 0) return load_vector<T>(aligned + offset);
  const std::uint8_t* first = aligned + (offset & ~3);
  const auto selector = static_cast<Word>(0x3210 + 0x1111 * (offset & 3));
  Array<Word, sizeof(T) / 4> words;
  Word low = load_vector<Word>(first);
  FUSECV_UNROLL
  for (int i = 0; i < words.size; ++i) {
    const Word high = load_vector<Word>(first + 4 * (i + 1));
    words[i] = permute(low, high, selector);
    low = high;
  }
  return bit_cast<T>(words);
}

/// Brings `Pixels` pixels of an image's rows, from column `x`, through buffers of `buffer_bytes`.
/// Pixels outside the row come out undefined. For a row, a warp calls request, commits the copies,
/// calls finish, waits for the copies, meets at a warp barrier, and reads.
template <class P, int Pixels, Space Where = Space::shared>
class RowLoader {
  static constexpr int bytes = Pixels * sizeof(P);
  /// Asynchronous copies move no less than a word, so only rows of whole words end without a wait.
  static constexpr bool in_words = sizeof(typename P::Sample) == 4 && Where == Space::shared;

 public:
  static constexpr int buffer_bytes = bytes + chunk;

  RowLoader() = default;

  FUSECV_DEVICE RowLoader(Plane image, int width, int x)
      : from_x_{device::computed_once(image.data + std::ptrdiff_t{x} * int{sizeof(P)}),
                image.pitch},
        start_(device::computed_once(x * int{sizeof(P)})),
        row_bytes_(width * int{sizeof(P)}) {
    const bool unaligned =
        ((misalignment(image.data) | image.pitch | row_bytes_) & (chunk - 1)) != 0;
    partial_ = device::computed_once(
        unaligned && (start_ < chunk || start_ + buffer_bytes > row_bytes_) ? 1 : 0);
  }

  FUSECV_DEVICE void request(std::uint8_t* buffer, int y) const {
    std::uint8_t* from = from_x_.row(y);
    const int offset = lane_index() * chunk - misalignment(from);
    const std::uint8_t* source = device::computed_once(from + offset);
    std::uint8_t* target = buffer + lane_index() * chunk;
    const auto chunk_starts = static_cast<unsigned>(larger(row_bytes_ - chunk + 1, 0));
    FUSECV_UNROLL
    for (int i = 0; i < buffer_bytes; i += warp_size * chunk) {
      const bool in_buffer = i + warp_size * chunk <= bytes || offset + i < bytes;
      if (!in_buffer || static_cast<unsigned>(start_ + offset + i) >= chunk_starts) continue;
      if constexpr (Where == Space::shared) {
        device::copy_async<chunk>(target + i, source + i);
      } else {
        store_vector(target + i, load_vector<Vector<chunk>>(source + i));
      }
    }
    if constexpr (in_words) {
      if (partial_ == 0) return;
      const Remnant own = remnant<4>(y);
      if (own.place >= 0) device::copy_async<4>(buffer + own.place, own.source);
    }
  }

  /// Starts moving a row toward the cache, before its buffer is free.
  FUSECV_DEVICE void prefetch(int y) const {
    const int at = smaller(larger(start_ + lane_index() * (bytes / warp_size), 0), row_bytes_ - 1);
    device::prefetch(from_x_.row(y) + (at - start_));
  }

  /// Completes up to `Rows` rows, `step` apart in the image and in the buffers, where `wanted(y)`.
  /// All the loads come first, so the warp waits for memory once, and the next `Rows` rows' are
  /// prefetched.
  template <int Rows, class Wanted>
  FUSECV_DEVICE void finish(std::uint8_t* buffer, int first_y, int step, Wanted wanted) const {
    if (in_words || partial_ == 0) return;
    Array<int, Rows> places;
    Array<std::uint8_t, Rows> values{};
    FUSECV_UNROLL
    for (int i = 0; i < Rows; ++i) {
      places[i] = -1;
      if (!wanted(first_y + i * step)) continue;
      const Remnant own = remnant<1>(first_y + i * step);
      if (own.place < 0) continue;
      places[i] = i * step * buffer_bytes + own.place;
      values[i] = *own.source;
      if (wanted(first_y + (i + Rows) * step))
        device::prefetch(own.source + Rows * step * from_x_.pitch);
    }
    FUSECV_UNROLL
    for (int i = 0; i < Rows; ++i) {
      if (places[i] >= 0) buffer[places[i]] = values[i];
    }
  }

  /// The run that starts `column` pixels in.
  template <int Length>
  FUSECV_DEVICE NativeRun<P, Length> read(const std::uint8_t* buffer, int y, int column) const {
    return from_image_order(load_shifted<NativeRun<P, Length>>(buffer + column * int{sizeof(P)},
                                                               misalignment(from_x_.row(y))));
  }

 private:
  struct Remnant {
    const std::uint8_t* source;
    int place;  ///< In the buffer; negative if the lane has nothing to move
  };

  /// This lane's `Unit` bytes of a row's partial chunks: the first chunk, then the last.
  template <int Unit>
  FUSECV_DEVICE Remnant remnant(int y) const {
    const std::uint8_t* row = from_x_.row(y) - start_;
    const int head_end = smaller(-misalignment(row) & (chunk - 1), row_bytes_);
    const int tail_start = larger(row_bytes_ - misalignment(row + row_bytes_), head_end);
    const int own = lane_index() * Unit;
    const int at = own < chunk ? own : tail_start + own - chunk;
    const int place = at - start_ + misalignment(row + start_);
    if (at >= (own < chunk ? head_end : row_bytes_) || static_cast<unsigned>(place) >= buffer_bytes)
      return {nullptr, -1};
    return {row + at, place};
  }

  Plane from_x_;
  int start_;  ///< The offset in a row of pixel `x`
  int row_bytes_;
  int partial_;  ///< Whether some row may have a partial chunk among these pixels
};

template <class P, int Length>
inline constexpr int store_buffer_bytes = warp_size* Length * sizeof(P) + chunk;

template <class T>
FUSECV_DEVICE void store_global(void* aligned, const T& value) {
  device::store_words(aligned, bit_cast<Array<Word, sizeof(T) / 4>>(value));
}

/// Stores the warp's runs, which start at column `x` of `row`, but only columns `begin` to `end`.
template <class P, int Length, class Run>
FUSECV_DEVICE void store_runs(const Run& run, std::uint8_t* buffer, P* row, int x, int begin,
                              int end) {
  constexpr int pixel = sizeof(P);
  constexpr int run_bytes = Length * pixel;
  const auto bytes = to_image_order(run);
  const int lane = lane_index();
  auto* target = reinterpret_cast<std::uint8_t*>(row + begin);
  const int skipped = (begin - x) * pixel;
  const int count = (end - begin) * pixel;

  // Runs of one aligned vector each are coalesced as they are.
  if constexpr (run_bytes == vector_bytes<run_bytes>) {
    if (((misalignment(target) | skipped | count) & (run_bytes - 1)) == 0) {
      const int offset = lane * run_bytes - skipped;
      if (static_cast<unsigned>(offset) < static_cast<unsigned>(count))
        store_global(target + offset, bytes);
      return;
    }
  }

  // Where the runs' own alignment allows, they go into the buffer with the target's.
  const int wanted_shift = (misalignment(target) - skipped) & (chunk - 1);
  const bool congruent = (wanted_shift & (vector_bytes<run_bytes> - 1)) == 0;
  const int first = skipped + (congruent ? wanted_shift : 0);
  store_vector(buffer + (first - skipped) + lane * run_bytes, bytes);
  device::sync_warp();
  const auto store_chunks = [&](std::uint8_t* to, int length, auto chunk_at) {
    std::uint8_t* own = device::computed_once(to + lane * chunk);
    FUSECV_UNROLL
    for (int i = 0; i < warp_size * run_bytes; i += warp_size * chunk) {
      if (i + lane * chunk < length) store_global(own + i, chunk_at(i + lane * chunk));
    }
  };
  if (((misalignment(target) | first | count) & (chunk - 1)) == 0) {
    store_chunks(target, count,
                 [&](int offset) { return load_vector<Vector<chunk>>(buffer + first + offset); });
  } else {
    const int head = smaller(-misalignment(target) & (chunk - 1), count);
    const int body = (count - head) & ~(chunk - 1);
    store_chunks(target + head, body, [&](int offset) {
      return load_shifted<Vector<chunk>>(buffer + offset, first + head);
    });
    const int at = lane < chunk ? lane : head + body + lane - chunk;
    if (at < (lane < chunk ? head : count)) target[at] = buffer[first + at];
  }
  device::sync_warp();
}

}  // namespace fusecv::detail::cuda
