// Template matching: a score from exact integer sums.
#pragma once

#include <fusecv/core/plane.hpp>
#include <fusecv/stages/statistics.hpp>

namespace fusecv {

enum TemplateMatchMode : int {
  TM_SQDIFF = 0,
  TM_SQDIFF_NORMED = 1,
  TM_CCORR = 2,
  TM_CCORR_NORMED = 3,
  TM_CCOEFF = 4,
  TM_CCOEFF_NORMED = 5,
};

namespace ops {

/// Of a template, or of the part of the image under it.
template <int ChannelCount>
struct PatchSums {
  Array<detail::Word, ChannelCount> samples;
  detail::Word squares;
};

/// Its arguments are the image and the template.
template <class P>
struct MatchTemplate : GlobalOp {
  static constexpr const char* name = "matchTemplate";
  static constexpr int channels = P::channels;
  /// Within this, a sum of products of bytes fits in a word.
  static constexpr int most_samples = 1 << 16;
  static constexpr detail::FormatShape source_shape = detail::shape_of<P>;
  using Output = Gray32f;
  using Sums = PatchSums<channels>;

  explicit MatchTemplate(TemplateMatchMode mode) : method(mode) {
    detail::require(mode >= TM_SQDIFF && mode <= TM_CCOEFF_NORMED, "unknown matching method ",
                    int{mode});
  }

  FUSECV_INLINE static Size output_size(Size image, Size patch) {
    return {image.width - patch.width + 1, image.height - patch.height + 1};
  }

  static void check(Size image, Size patch) {
    detail::require(!output_size(image, patch).empty(), "matchTemplate: the ", patch,
                    " template is larger than the ", image, " image");
    detail::require(patch.area() * channels <= most_samples, "matchTemplate: the ", patch,
                    " template has ", patch.area() * channels, " samples, over the limit of ",
                    most_samples);
  }

  /// `products` is the sum of each sample times the template's. Where a norm is zero, the score is
  /// OpenCV's.
  FUSECV_INLINE float score(detail::Word products, const Sums& image, const Sums& patch,
                            int area) const {
    if (method == TM_CCORR) return static_cast<float>(products);
    if (method < TM_CCOEFF) {
      const auto sum = static_cast<float>(
          method == TM_CCORR_NORMED ? products : image.squares + patch.squares - 2 * products);
      if (method == TM_SQDIFF) return sum;
      if (image.squares == 0 || patch.squares == 0) return method == TM_CCORR_NORMED ? 0 : 1;
      return normed(sum, static_cast<float>(image.squares), static_cast<float>(patch.squares));
    }
    const float covariance = centred(products, image, patch, area);
    if (method == TM_CCOEFF) return quotient(covariance, static_cast<float>(area));
    const float image_variance = centred(image.squares, image, image, area);
    const float patch_variance = centred(patch.squares, patch, patch, area);
    if (patch_variance == 0) return 1;
    return image_variance == 0 ? 0 : normed(covariance, image_variance, patch_variance);
  }

  TemplateMatchMode method;

 private:
  /// `area` times the sum of products, had each channel's mean been taken away.
  FUSECV_INLINE static float centred(detail::Word products, const Sums& a, const Sums& b,
                                     int area) {
    std::uint64_t sum = std::uint64_t{products} * static_cast<detail::Word>(area);
    FUSECV_ALWAYS_UNROLL
    for (int c = 0; c < channels; ++c) sum -= std::uint64_t{a.samples[c]} * b.samples[c];
    return static_cast<float>(static_cast<std::int64_t>(sum));
  }

  // These round correctly even under --use_fast_math.
  FUSECV_INLINE static float quotient(float a, float b) {
#if defined(__CUDA_ARCH__)
    return __fdiv_rn(a, b);
#else
    return a / b;
#endif
  }

  FUSECV_INLINE static float root(float a) {
#if defined(__CUDA_ARCH__)
    return __fsqrt_rn(a);
#else
    return sqrtf(a);
#endif
  }

  FUSECV_INLINE static float normed(float sum, float a, float b) {
    return detail::larger(detail::smaller(quotient(sum, root(a * b)), 1.0F), -1.0F);
  }
};

}  // namespace ops

namespace detail {

using ScoreExtremes = ops::Extremes<float>;

/// Where the matching of one image reads and writes: its scores, or else their extremes.
struct MatchItem {
  Plane image;
  Plane patch;
  Size image_size;
  Size patch_size;
  Plane scores;
  ScoreExtremes::Total* extremes;
};

/// Adds the first `count` of a run of scores.
template <int Length>
FUSECV_INLINE void add_scores(ScoreExtremes::Total& total, Point origin,
                              const Array<Gray32f, Length>& scores, int count) {
  Array<Gray8, Length> counts;
  FUSECV_UNROLL
  for (int i = 0; i < Length; ++i) counts[i][0] = i < count ? 255 : 0;
  ScoreExtremes{}.add(total, origin, scores, counts);
}

}  // namespace detail
}  // namespace fusecv
