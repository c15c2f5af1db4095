// Runs of inputs in camera formats. They are read in words, without branches, so that all the loads
// of a run are in flight together; and pixel by pixel at the image's edges.
#pragma once

#include <fusecv/cuda/prefetch.hpp>
#include <fusecv/cuda/word_loads.hpp>

namespace fusecv::detail::cuda {

/// The part of a camera's plane under one run, in registers; a Source for ops::Reader.
template <int Rows, int Words>
struct PlanePatch {
  Array<Array<Word, Words>, Rows> rows;

  template <class Element>
  FUSECV_DEVICE static Element fetch(const PlanePatch& patch, int x, int y) {
    return element_of<Element>(patch.rows[y], x);
  }
};

/// Whether an input is a Bayer mosaic, whose runs come packed.
template <class S>
inline constexpr bool is_mosaic = S::Output::color == Color::demosaiced;

template <class Root, class Tables, int Length>
class CameraReader : Gatherer<Root, Tables> {
  using Pixels = Gatherer<Root, Tables>;
  using Pixels::frame_;
  static constexpr int run = Length;

  template <class S>
  using Run = PlainRun<typename S::Output, run>;

 public:
  using Pixels::Pixels;

  /// This thread's run of an input in a camera format.
  template <class S>
  FUSECV_DEVICE auto read(Point at) const {
    if constexpr (shape_of<typename S::Op::Format>.opaque) {
      return to_form<is_mosaic<S>>(read_by_pixel<S>(at));
    } else if constexpr (is_mosaic<S>) {
      return in_whole_words<S>(at.x) ? read_in_words<S>(at) : to_native(read_by_pixel<S>(at));
    } else {
      // As bytes, the samples from either of two branches would each be masked again.
      const auto convert = [](const auto& pixels, auto sample) {
        Array<decltype(per_channel(pixels[0], sample)), run> result;
        FUSECV_UNROLL
        for (int i = 0; i < run; ++i) result[i] = per_channel(pixels[i], sample);
        return result;
      };
      const auto widen = [](Word sample) { return device::joined<1>({sample})[0]; };
      const auto wide = in_whole_words<S>(at.x) ? convert(read_in_words<S>(at), widen)
                                                : convert(read_by_pixel<S>(at), widen);
      return convert(wide, [](Word sample) { return known_byte(sample); });
    }
  }

  /// Starts moving a pixel of a level's camera inputs toward the cache.
  template <int Level>
  FUSECV_DEVICE void prefetch(Point at) const {
    [[maybe_unused]] const Point pixel = nearest_pixel(frame_.size, at.x, at.y);
    for_each_step<Root>([&](auto step) {
      using S = decltype(step);
      if constexpr (S::kind == ops::Kind::input && S::gathered && S::level == Level)
        prefetch_pixel<S>(this->tree_, this->frame_, pixel);
    });
  }

 private:
  template <class S>
  FUSECV_DEVICE Run<S> read_by_pixel(Point at) const {
    Run<S> pixels;
    FUSECV_UNROLL
    for (int i = 0; i < run; ++i)
      pixels[i] = this->template gather<S>(nearest_pixel(frame_.size, at.x + i, at.y));
    return pixels;
  }

  /// Bayer pixels read their neighbours, which words of this many bytes at each side cover.
  template <class S>
  static constexpr int apron = is_mosaic<S> ? 4 : 0;

  template <class S>
  FUSECV_DEVICE bool in_whole_words(int x) const {
    const Extent extent = frame_.inputs[S::Op::index];
    constexpr int planes = shape_of<typename S::Op::Format>.planes;
    bool aligned = ((extent.phase.x | x) & 7) == 0 && run % 8 == 0;
    FUSECV_UNROLL
    for (int i = 0; i < planes; ++i)
      aligned &= rows_are_whole_words(frame_.planes[S::plane + i], 0);
    const int margin = aligned ? apron<S> : 8;
    return ((extent.phase.x + x) & 1) == 0 && x >= margin && x + run + margin <= extent.size.width;
  }

  /// A run in row `Row` of the pattern, two pixels of one colour at a time.
  template <class S, int Row, class Patch>
  FUSECV_DEVICE static auto demosaic(const Patch& patch) {
    const auto pair = [&](int x) {
      const auto sample = [&](int dx, int dy) {
        const auto word_at = [&](int k) { return patch.rows[1 + dy][k]; };
        return static_cast<int>(pair_at(word_at, apron<S> + x + dx).bits);
      };
      return ops::Reader<typename S::Op::Format>::template demosaic<0x10001>(sample, x, Row);
    };
    PackedRun<typename S::Output, run> quads;
    FUSECV_UNROLL
    for (int i = 0; i < quads.size; ++i) {
      quads[i] = per_channel(pair(4 * i), pair(4 * i + 1),
                             [](Word even, Word odd) { return Quad{permute(even, odd, 0x6240)}; });
    }
    return quads;
  }

  template <class S>
  FUSECV_DEVICE auto read_in_words(Point at) const {
    using Format = typename S::Op::Format;
    constexpr FormatShape shape = shape_of<Format>;
    constexpr int reach = apron<S> != 0 ? 1 : 0;
    using Patch = PlanePatch<2 * reach + 1, (2 * run + 2 * apron<S>) / 4>;
    const Extent extent = frame_.inputs[S::Op::index];
    const int y = smaller(larger(at.y, reach), extent.size.height - 1 - reach);
    Array<Patch, shape.planes> patches;
    for_each(FirstInts<shape.planes>{}, [&](auto index) {
      constexpr int i = decltype(index)::value;
      constexpr PlaneShape plane = shape_of<Format>.plane[i];
      FUSECV_UNROLL
      for (int row = 0; row <= 2 * reach; ++row) {
        const WordLoad<(run >> plane.shift_x) * plane.bytes + 2 * apron<S>> load(
            element_address<S, i>(frame_, {at.x, y + row - reach}) - apron<S>);
        const auto words = load.words();
        FUSECV_UNROLL
        for (int k = 0; k < words.size; ++k) patches[i].rows[row][k] = words[k];
      }
    });
    if constexpr (is_mosaic<S>) {
      // A warp's rows are of one kind, so it takes only one of these ways.
      return ((extent.phase.y + y) & 1) == 0 ? demosaic<S, 0>(patches[0])
                                             : demosaic<S, 1>(patches[0]);
    } else {
      Run<S> pixels;
      FUSECV_UNROLL
      for (int i = 0; i < run; ++i)
        pixels[i] = ops::Reader<Format, Patch>::read(patches.begin(), {{run, 1}, {}}, {i, 0});
      return pixels;
    }
  }
};

}  // namespace fusecv::detail::cuda
