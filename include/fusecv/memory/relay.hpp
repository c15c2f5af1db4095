// Moves pageable images to and from a discrete GPU through a ring of pinned slots: CPU threads copy
// one band of rows while the link carries another. The driver does the same on one thread.
#pragma once

#include <fusecv/memory/buffer.hpp>
#include <fusecv/memory/team_copy.hpp>

namespace fusecv::detail {
inline namespace FUSECV_MODE {

/// The GPU's side of a copy is scratch, whose rows may be copied with their padding.
class Relay {
 public:
  /// The driver is as fast for small images, and an integrated GPU has no link to keep busy. A
  /// graph must read the caller's memory at every replay.
  static bool suits(Stream stream, Area area, std::ptrdiff_t scratch_pitch) {
    return area.bytes() >= least_bytes && scratch_pitch <= most_slot_bytes &&
           !gpu_is_integrated() && !capturing(stream);
  }

  /// After this, copies of such an image allocate and create nothing.
  void reserve(Stream stream, Area area, std::ptrdiff_t scratch_pitch) {
    const std::ptrdiff_t wanted = smaller(area.rows * scratch_pitch, most_slot_bytes);
    if (wanted <= slot_bytes_) return;
    release();
    ring_ = Buffer(slots * wanted, Memory::pinned);
    for (Event& event : carried_) event.record(stream);
    slot_bytes_ = wanted;
    threads_ = copying_threads();
  }

  /// `from` has been read when this returns.
  void upload(Stream stream, Region from, Region to, Area area) {
    const Bands bands{area, to.pitch, slot_bytes_};
    for (int i = 0; i < bands.count(); ++i) {
      carried_[next_].wait();
      const Region pinned = slot(next_, to.pitch);
      copy_as_team(threads_, bands.in(from, i), pinned, bands.area(i), NextReader::gpu);
      carry(stream, pinned, bands.in(to, i), bands.padded_area(i));
    }
  }

  /// `to` has been written when this returns.
  void download(Stream stream, Region from, Region to, Area area) {
    const Bands bands{area, from.pitch, slot_bytes_};
    int queued = 0;
    for (int i = 0, oldest = next_; i < bands.count(); ++i, oldest = (oldest + 1) % slots) {
      for (; queued < smaller(i + slots, bands.count()); ++queued) {
        carried_[next_].hold_back(stream);
        carry(stream, bands.in(from, queued), slot(next_, from.pitch), bands.padded_area(queued));
      }
      carried_[oldest].wait();
      copy_as_team(threads_, slot(oldest, from.pitch), bands.in(to, i), bands.area(i),
                   NextReader::cpu);
    }
  }

 private:
  // With fewer or smaller slots, the threads and the link wait for each other.
  static constexpr int slots = 4;
  static constexpr std::ptrdiff_t most_slot_bytes = 2 << 20;
  static constexpr std::size_t least_bytes = 256 << 10;

  /// An image cut into as many rows as fit a slot.
  class Bands {
   public:
    Bands(Area whole, std::ptrdiff_t pitch, std::ptrdiff_t slot_bytes)
        : whole_(whole), pitch_(pitch), rows_(static_cast<int>(slot_bytes / pitch)) {}

    int count() const { return divide_up(whole_.rows, rows_); }
    Area area(int i) const { return {whole_.row_bytes, smaller(rows_, whole_.rows - i * rows_)}; }
    Area padded_area(int i) const { return {pitch_, area(i).rows}; }

    Region in(Region image, int i) const {
      image.data += image.pitch * i * rows_;
      return image;
    }

   private:
    Area whole_;
    std::ptrdiff_t pitch_;
    int rows_;
  };

  Region slot(int index, std::ptrdiff_t pitch) const {
    return {ring_.data() + index * slot_bytes_, pitch};
  }

  /// Queues a copy to or from the next slot.
  void carry(Stream stream, Region from, Region to, Area area) {
    try {
      copy_async(stream, from, to, area);
      carried_[next_].record(stream);
    } catch (...) {
      release();  // without its event, nothing would tell when the slot is free
      throw;
    }
    next_ = (next_ + 1) % slots;
  }

  /// Waits for the copies in flight.
  void release() {
    slot_bytes_ = 0;
    ring_ = {};
  }

  Buffer ring_;
  Event carried_[slots];  ///< The end of each slot's last trip over the link
  std::ptrdiff_t slot_bytes_ = 0;
  int next_ = 0;
  int threads_ = 1;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
