// General linear filters, derivatives, medians and adaptive thresholds.
#include "chains/adapter.hpp"

namespace bench {
namespace {

using Unary = Gray8(Gray8);

template <fc::AdaptiveMethod Method>
Entry adaptive(const char* job) {
  return chain<Unary>(
      job, gray | fc::adaptiveThreshold<15, Method>(255, fc::THRESH_BINARY, adaptive_margin));
}

const Registration entries(
    "fusecv",
    {
        chain<Unary>("sep_filter7", gray | fc::sepFilter2D<7>(separable_taps, separable_taps)),
        chain<Unary>("filter2d7", gray | fc::filter2D<7>(dense_taps())),
        chain<fc::Gray16s(Gray8)>("sobel3", gray | fc::Sobel<std::int16_t>(1, 0)),
        chain<fc::Gray16s(Gray8)>("scharr", gray | fc::Scharr<std::int16_t>(1, 0)),
        chain<Unary>("median3", gray | fc::medianBlur<3>()),
        chain<Unary>("median5", gray | fc::medianBlur<5>()),
        adaptive<fc::ADAPTIVE_THRESH_MEAN_C>("adaptive_mean15"),
        adaptive<fc::ADAPTIVE_THRESH_GAUSSIAN_C>("adaptive_gauss15"),
    });

}  // namespace
}  // namespace bench
