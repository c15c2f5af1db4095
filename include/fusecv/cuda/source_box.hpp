// A rectangle of a sampler's source, in shared memory, for samplers whose rows cross the source's.
// Read from global memory, each lane's pixel would lie in a cache line of its own.
#pragma once

#include <fusecv/cuda/word_loads.hpp>

namespace fusecv::detail::cuda {

/// With a chunk at each end of a row for alignment.
constexpr int source_box_bytes(int pixel_bytes) {
  return source_box_side * (source_box_side * pixel_bytes + 2 * chunk);
}

/// Places are the source's, and may lie outside it. The whole block loads a box, and then waits for
/// its copies and meets at a barrier.
template <class P>
class SourceBox {
  static constexpr int pixel = sizeof(P);
  static constexpr int bytes = source_box_bytes(pixel);
  static constexpr bool in_words = pixel % 4 == 0;

 public:
  /// Loads an area, if it fits. The rows of an `image` are copied, if it has data and they are
  /// aligned alike; the border and their ragged ends are `pixel_at(place)`. With `AnySource`, so is
  /// all of an area that cannot be copied.
  template <bool AnySource, class PixelAt>
  FUSECV_DEVICE void load(Rect area, std::uint8_t* buffer, Plane image, Size size,
                          PixelAt pixel_at) {
    const bool copies = image.data != nullptr && image.pitch % chunk == 0 &&
                        (!in_words || misalignment<4>(image.data) == 0);
    place(copies || AnySource ? area : Rect{}, copies ? misalignment(image.data) : 0, buffer);
    if (!is_loaded()) return;
    const Rect part = copies ? in_chunks(image, size, area) : Rect{};
    if (part.size() != area.size()) {
      fill<AnySource ? 4 : 1>(area, part, pixel_at);
      device::sync_block();  // the chunks overwrite some of those pixels
    }
    if (!part.empty()) copy(image, part);
  }

  FUSECV_DEVICE bool is_loaded() const { return pitch_ != 0; }

  /// The pixel `steps` times as far from `first` as its neighbour `second` is.
  FUSECV_DEVICE P along(Point first, Point second, int steps) const {
    return pixel_by_offset(offset_of(first) + steps * (offset_of(second) - offset_of(first)));
  }

  FUSECV_DEVICE auto square(Point corner) const {
    const int upper = offset_of(corner);
    if constexpr (packs_squares<P>) {
      using Row = WordLoad<2 * pixel>;
      const int skipped = in_words ? 0 : upper;
      const std::uint8_t* word = buffer_ + (in_words ? upper : upper & ~3);
      return packed_square<P>({Row(word, skipped), Row(word + pitch_, skipped)});
    } else {
      const P* pixels = &pixel_by_offset(upper);
      const P* below = &pixel_by_offset(upper + pitch_);
      return ops::Square<P>{pixels[0], pixels[1], below[0], below[1]};
    }
  }

 private:
  /// Lays the area out as in an image whose rows start `lead` bytes into a chunk, if it fits.
  FUSECV_DEVICE void place(Rect area, int lead, std::uint8_t* buffer) {
    const int first = (lead + area.x * pixel) & (chunk - 1);
    const int row_bytes = first + area.width * pixel;
    const auto fitting = [&](int pitch) {
      return multiply_wide(pitch, area.height) <= bytes - chunk ? pitch : 0;
    };
    // Rows an odd number of chunks apart lie in different banks. Five suits the most angles.
    const int best = fitting(((row_bytes + 3 * chunk - 1) & -cache_line) + 5 * chunk);
    buffer_ = buffer;
    const int least = fitting(((row_bytes + chunk - 1) & -chunk) | chunk);
    pitch_ = device::kept_uniform(area.empty() ? 0 : larger(best, least));
    origin_ = static_cast<Word>(first - area.x * pixel) - static_cast<Word>(area.y) * pitch_;
  }

  /// The part of an area that lies in whole chunks of an image's rows; perhaps none.
  FUSECV_DEVICE static Rect in_chunks(Plane image, Size size, Rect area) {
    const int lead = misalignment(image.data);
    const auto pixels_in = [](int partial) {
      return static_cast<int>(divide_up<unsigned>(partial & (chunk - 1), pixel));
    };
    const int left = larger(area.x, pixels_in(-lead));
    const int right =
        smaller(area.x + area.width, size.width - pixels_in(lead + size.width * pixel));
    const int top = larger(area.y, 0);
    return {left, top, larger(right - left, 0), smaller(area.y + area.height, size.height) - top};
  }

  /// Starts copying that part, and the rest of its chunks.
  FUSECV_DEVICE void copy(Plane image, Rect part) const {
    const int first_row = part.y + device::thread_index() / lanes_per_row;
    const int left = part.x * pixel - ((misalignment(image.data) + part.x * pixel) & (chunk - 1));
    FUSECV_NO_UNROLL
    for (int x = left + lane_index<lanes_per_row>() * chunk; x < (part.x + part.width) * pixel;
         x += lanes_per_row * chunk) {
      FUSECV_NO_UNROLL
      for (int y = first_row; y < part.y + part.height; y += band)
        device::copy_async_if(1, buffer_ + offset_of(x, y), image.row(y) + x);
    }
  }

  /// Stores `pixel_at(place)` in the area, but for its `part`. A thread reads `AtOnce` at a time.
  template <int AtOnce, class PixelAt>
  FUSECV_DEVICE void fill(Rect area, Rect part, PixelAt pixel_at) const {
    const int first_row = area.y + device::thread_index() / lanes_per_row;
    FUSECV_NO_UNROLL
    for (int y = first_row; y < area.y + area.height; y += band) {
      const int skipped = y >= part.y && y < part.y + part.height ? part.width : 0;
      const int end = area.x + area.width - skipped;
      const auto place = [&](int i) { return Point{i < part.x ? i : i + skipped, y}; };
      FUSECV_NO_UNROLL
      for (int i = area.x + lane_index<lanes_per_row>(); i < end; i += AtOnce * lanes_per_row) {
        Array<P, AtOnce> pixels;
        FUSECV_UNROLL
        for (int k = 0; k < AtOnce; ++k)
          pixels[k] = pixel_at(place(smaller(i + k * lanes_per_row, end - 1)));
        FUSECV_UNROLL
        for (int k = 0; k < AtOnce; ++k) {
          if (i + k * lanes_per_row < end)
            pixel_by_offset(offset_of(place(i + k * lanes_per_row))) = pixels[k];
        }
      }
    }
  }

  FUSECV_DEVICE int offset_of(int byte, int y) const {
    return static_cast<int>(origin_ + static_cast<Word>(y) * pitch_ + byte);
  }
  FUSECV_DEVICE int offset_of(Point at) const { return offset_of(at.x * pixel, at.y); }

  FUSECV_DEVICE P& pixel_by_offset(int offset) const {
    return *reinterpret_cast<P*>(buffer_ + offset);
  }

  std::uint8_t* buffer_;
  Word origin_;  ///< The offset of place (0, 0), which wraps round
  int pitch_;
};

}  // namespace fusecv::detail::cuda
