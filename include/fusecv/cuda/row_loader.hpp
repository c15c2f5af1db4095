// Coalesced loads of part of an image row, at any alignment. No byte outside the row is read: a
// chunk that the row only partly covers moves in single bytes.
#pragma once

#include <fusecv/cuda/chunks.hpp>

namespace fusecv::detail::cuda {

/// A buffer holds whole cache lines, as the image does: asynchronous copies between lines that are
/// not aligned alike take three times the cycles of shared memory.
constexpr int loader_bytes(int row_bytes) { return round_up(row_bytes, cache_line) + cache_line; }

/// Brings `Pixels` pixels of a row through a buffer of `buffer_bytes`, in runs of `Length`; those
/// outside the row come out undefined. Rows a multiple of 16 apart are aligned alike whatever the
/// pitch, so a thread works out its share once for all of them.
///
/// For a row, its threads call request and fetch_ends, commit the copies and wait for them, call
/// deliver_ends, meet at a warp barrier, and read.
template <class P, int Pixels, int Length, int Lanes, Space Where = Space::shared>
class RowLoader {
  using Run = NativeRun<P, Length>;
  static constexpr int bytes = Pixels * sizeof(P);
  static constexpr int alignment = vector_bytes<sizeof(Run)>;

 public:
  static constexpr int buffer_bytes = loader_bytes(bytes);

  RowLoader() = default;

  /// For the pixels from column `start.x`, in row `start.y` and every 16th from it. The whole warp
  /// calls it.
  FUSECV_DEVICE RowLoader(Plane image, int width, Point start, std::uint8_t* buffer)
      : pitch_(image.pitch), row_bytes_(width * int{sizeof(P)}) {
    const int lane = lane_index<Lanes>();
    const int first = start.x * int{sizeof(P)};
    const int shift = misalignment<cache_line>(image.row(start.y & (chunk - 1)) + first);
    const int of_rows = misalignment(image.data) | static_cast<int>(image.pitch) | row_bytes_;
    const bool shifted = ((misalignment(image.data + first) | image.pitch) & (alignment - 1)) != 0;
    const bool ragged =
        (of_rows & (chunk - 1)) != 0 && (first < chunk || first + bytes + chunk > row_bytes_);
    traits_ = device::kept_uniform((shifted ? is_shifted : 0) | (ragged ? is_ragged : 0));
    offset_ = first - shift + lane * chunk;
    choose_chunks(shift - lane * chunk);
    source_ = device::kept_global(image.data + offset_);
    target_ = kept_in<Where>(buffer + lane * chunk);
    run_offset_ = device::kept(shift + lane * (int{sizeof(Run)} - chunk));
    if (ragged) ends_ = {end_at(0), end_at(row_bytes_)};
  }

  // `slot` is an offset from the buffer, for callers that have several.

  FUSECV_DEVICE void request(int y, bool wanted, int slot = 0) const {
    const std::uint8_t* source = row(y);
    FUSECV_UNROLL
    for (int k = 0; k < chunks; ++k) {
      const int i = k * Lanes * chunk;
      const Word copied = device::joined<1>({wanted ? copied_[k / 32] : 0})[0] & Word{1} << k % 32;
      if constexpr (Where == Space::shared) {
        device::copy_async_if(copied, target_ + slot + i, source + i);
      } else if (copied != 0) {
        store_vector(target_ + slot + i, load_vector<Vector<chunk>>(source + i));
      }
    }
  }

  /// Starts moving a row toward the cache, before its buffer is free.
  FUSECV_DEVICE void prefetch(int y) const {
    const int at = offset_ + lane_index<Lanes>() * (bytes / Lanes - chunk);
    device::prefetch(row(y) + (smaller(larger(at, 0), row_bytes_ - 1) - offset_));
  }

  /// Starts reading the partial chunks into registers; only deliver_ends waits for them.
  FUSECV_DEVICE void fetch_ends(int y, bool wanted) {
    if ((traits_ & is_ragged) == 0 || !wanted) return;
    FUSECV_UNROLL
    for (End& end : ends_) {
      const int place = device::afresh(end.place);
      if (place != End::none) end.value = device::load_byte(row(y) + place);
    }
  }

  FUSECV_DEVICE void deliver_ends(int slot = 0) const {
    if ((traits_ & is_ragged) == 0) return;
    FUSECV_UNROLL
    for (const End& end : ends_) {
      const int place = device::afresh(end.place);
      if (place != End::none) target_[slot + place] = static_cast<std::uint8_t>(end.value);
    }
  }

  /// This thread's run number `index`.
  FUSECV_DEVICE Run read(int index, int slot = 0) const {
    const std::uint8_t* first = target_ + slot + index * Lanes * int{sizeof(Run)};
    const int offset = device::afresh(run_offset_);
    return from_image_order((traits_ & is_shifted) != 0
                                ? load_shifted<Run>(first + (offset & ~3), offset & 3)
                                : load_vector<Run>(first + offset));
  }

 private:
  static constexpr int chunks = divide_up(buffer_bytes / chunk, Lanes);  ///< For each thread
  static constexpr int is_shifted = 1;  ///< Some row's runs are not aligned in the buffer
  static constexpr int is_ragged = 2;   ///< Some row may have a partial chunk among these pixels

  /// One byte of a partial chunk.
  struct End {
    static constexpr int none = highest<int>;

    int place = none;  ///< From this thread's first chunk
    Word value = 0;
  };

  FUSECV_DEVICE std::uint8_t* row(int y) const { return Plane{source_, pitch_}.row(y); }

  /// `lead` is from this thread's first chunk to the first pixel.
  FUSECV_DEVICE void choose_chunks(int lead) {
    copied_ = {};
    FUSECV_UNROLL
    for (int k = 0; k < chunks; ++k) {
      const int i = k * Lanes * chunk;
      bool copied = is_below(offset_ + i, larger(row_bytes_ - chunk + 1, 0));
      if (k == 0) copied &= lead < chunk;
      if (i + Lanes * chunk > bytes) copied &= lead > i - bytes;
      copied_[k / 32] |= Word{copied} << k % 32;
    }
    FUSECV_UNROLL
    for (Word& word : copied_) word = static_cast<Word>(device::kept(static_cast<int>(word)));
  }

  /// This thread's byte of the chunk in which the row starts or ends.
  FUSECV_DEVICE End end_at(int edge) const {
    const int lane = lane_index<Lanes>();
    const int place = ((edge - offset_) & ~(chunk - 1)) + lane;
    const bool moves = ((edge - offset_) & (chunk - 1)) != 0 && lane < chunk &&
                       is_below(place + lane * chunk, buffer_bytes) &&
                       is_below(offset_ + place, row_bytes_);
    return {moves ? place : End::none};
  }

  std::uint8_t* source_;  ///< This thread's first chunk, in row 0
  std::uint8_t* target_;  ///< The same, in the buffer
  std::ptrdiff_t pitch_;
  int row_bytes_;
  int offset_;      ///< Of that chunk in its row
  int run_offset_;  ///< From the first chunk to this thread's first run
  int traits_;
  Array<Word, divide_up(chunks, 32)> copied_;  ///< A bit for each chunk that is whole and needed
  Array<End, 2> ends_;
};

}  // namespace fusecv::detail::cuda
