// Moving channels, and looking samples up.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv::ops {

struct ExtractChannel : LanewiseOp {
  static constexpr const char* name = "extractChannel";

  ExtractChannel(int index, int channels) : channel(index) {
    detail::require(index >= 0 && index < channels, "extractChannel: there is no channel ", index,
                    " in a pixel of ", channels);
  }

  template <class P>
  FUSECV_INLINE auto operator()(const P& p) const {
    // Selecting, not indexing: a run-time index would move the pixel out of registers.
    Pixel<typename P::Sample, 1> result{p[0]};
    FUSECV_ALWAYS_UNROLL
    for (int c = 1; c < P::channels; ++c) {
      const auto sample = p[c];
      if (channel == c) result[0] = sample;
    }
    return result;
  }

  int channel;
};

template <Color Space>
struct Merge : LanewiseOp {
  static constexpr const char* name = "merge";

  template <class First, class... Rest>
  FUSECV_INLINE auto operator()(const First& first, const Rest&... rest) const {
    return Pixel<typename First::Sample, 1 + sizeof...(Rest), Space>{first[0], rest[0]...};
  }
};

/// A table of 256 pixels: of one channel, to serve all channels, or of the image's channels.
template <class TablePixel>
struct Lookup : PointOp {
  static constexpr const char* name = "LUT";
  static constexpr int table_size = 256;
  using Entry = TablePixel;

  FUSECV_INLINE Entry entry(int i) const { return entries[i]; }

  template <class Table, class P>
  FUSECV_INLINE auto operator()(Table table, const P& p) const {
    typename P::template With<typename Entry::Sample> result;
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < P::channels; ++c) result[c] = table[p[c]][Entry::channels == 1 ? 0 : c];
    return result;
  }

  Array<Entry, table_size> entries{};
};

}  // namespace fusecv::ops
