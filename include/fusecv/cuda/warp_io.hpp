// A warp's coalesced loads and stores of part of an image row, at any alignment. Global memory is
// touched in aligned 16-byte chunks; shared memory absorbs the shift. No byte outside the row is
// read or written: a chunk that the row only partly covers moves byte by byte.
#pragma once

#include <fusecv/cuda/run.hpp>
#include <fusecv/cuda/tuning.hpp>

namespace fusecv::detail::cuda {

inline constexpr int chunk = 16;

/// Where a block's buffers are. Those too large for shared memory go to global memory.
enum class Space { shared, global };

FUSECV_DEVICE int lane_index() { return device::thread_index() % warp_size; }

FUSECV_DEVICE int misalignment(const void* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % chunk);
}

/// Reads a T at `offset` bytes past `aligned`, and perhaps up to 4 bytes beyond it.
template <class T>
FUSECV_DEVICE T load_shifted(const std::uint8_t* aligned, int offset) {
  if (offset % vector_bytes<sizeof(T)> == 0) return load_vector<T>(aligned + offset);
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

/// Brings `Pixels` pixels of a row, from column `x`, through a buffer of `buffer_bytes`. Pixels
/// outside the row come out undefined. Call request, wait for the copies, then finish and read.
template <class P, int Pixels, Space Where = Space::shared>
class RowLoader {
  static constexpr int bytes = Pixels * sizeof(P);

 public:
  static constexpr int buffer_bytes = bytes + chunk;

  FUSECV_DEVICE RowLoader(std::uint8_t* buffer, const void* row, int width, int x)
      : buffer_(buffer),
        row_(static_cast<const std::uint8_t*>(row)),
        row_bytes_(width * int{sizeof(P)}),
        shift_((misalignment(row) + x * int{sizeof(P)}) & (chunk - 1)),
        first_(x * int{sizeof(P)} - shift_) {}

  FUSECV_DEVICE void request() const {
    const int end = smaller(row_bytes_, first_ + bytes + (shift_ > 0 ? chunk : 0));
    FUSECV_UNROLL
    for (int base = 0; base < buffer_bytes; base += warp_size * chunk) {
      const int offset = base + lane_index() * chunk;
      if (first_ + offset < 0 || first_ + offset + chunk > end) continue;
      if constexpr (Where == Space::shared) {
        device::copy_async(buffer_ + offset, row_ + first_ + offset);
      } else {
        store_vector(buffer_ + offset, load_vector<Vector<chunk>>(row_ + first_ + offset));
      }
    }
    if (has_partial_chunk()) device::prefetch(row_ + (lane_index() < chunk ? 0 : row_bytes_ - 1));
  }

  /// Half the lanes fetch the row's partial first chunk, and half its partial last one.
  FUSECV_DEVICE void finish() const {
    if (!has_partial_chunk()) return;
    const int head_end = smaller(-misalignment(row_) & (chunk - 1), row_bytes_);
    const int tail_start = larger(row_bytes_ - misalignment(row_ + row_bytes_), head_end);
    const bool in_head = lane_index() < chunk;
    const int at = in_head ? lane_index() : tail_start + lane_index() - chunk;
    if (at < (in_head ? head_end : row_bytes_) && at >= first_ && at < first_ + buffer_bytes) {
      buffer_[at - first_] = row_[at];
    }
  }

  /// The run that starts `column` pixels in. A warp barrier must follow finish.
  template <int Length>
  FUSECV_DEVICE NativeRun<P, Length> read(int column) const {
    return from_image_order(
        load_shifted<NativeRun<P, Length>>(buffer_ + column * sizeof(P), shift_));
  }

 private:
  FUSECV_DEVICE bool has_partial_chunk() const {
    return ((misalignment(row_) | row_bytes_) & (chunk - 1)) != 0 &&
           (first_ < 0 || first_ + buffer_bytes > row_bytes_);
  }

  std::uint8_t* buffer_;
  const std::uint8_t* row_;
  int row_bytes_;
  int shift_;  ///< Of pixel `x` in the buffer
  int first_;  ///< The offset in the row of the buffer's first byte
};

template <class P, int Length>
inline constexpr int store_buffer_bytes = warp_size* Length * sizeof(P) + chunk;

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
      if (offset >= 0 && offset < count) store_vector(target + offset, bytes);
      return;
    }
  }

  store_vector(buffer + lane * run_bytes, bytes);
  device::sync_warp();
  const int head = smaller(-misalignment(target) & (chunk - 1), count);
  const int tail_start = count - (count - head) % chunk;
  FUSECV_UNROLL
  for (int base = 0; base < warp_size * run_bytes; base += warp_size * chunk) {
    const int offset = base + lane * chunk;
    if (head + offset >= tail_start) continue;
    store_vector(target + head + offset,
                 load_shifted<Vector<chunk>>(buffer + offset, skipped + head));
  }
  const int at = lane < chunk ? lane : tail_start + lane - chunk;
  if (at < (lane < chunk ? head : count)) target[at] = buffer[skipped + at];
  device::sync_warp();
}

}  // namespace fusecv::detail::cuda
