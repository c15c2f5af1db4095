// Colour conversions and the stages that move channels.
#include "chains/shared.hpp"

namespace bench {
namespace {

using fc::Bgra8;
using fc::Hsv8;
using fc::Rgb8;
using fc::YCrCb8;

template <class From, class To>
Entry conversion(const char* job) {
  return chain<To(From)>(job, fc::input<From>() | fc::cvtColor<To>());
}

const auto third_gray = fc::input<Gray8, 2>();

const Registration entries(
    "fusecv",
    {
        conversion<Rgb8, Bgr8>("rgb2bgr"),
        conversion<Bgr8, Gray8>("bgr2gray"),
        conversion<Bgr8, Hsv8>("bgr2hsv"),
        conversion<Hsv8, Bgr8>("hsv2bgr"),
        conversion<Bgr8, YCrCb8>("bgr2ycrcb"),
        conversion<YCrCb8, Bgr8>("ycrcb2bgr"),
        conversion<Bgr8, Bgra8>("bgr2bgra"),
        conversion<Rgba8, Gray8>("rgba2gray"),
        conversion<fc::Nv12, Bgr8>("nv12_to_bgr"),
        conversion<fc::Yuyv, Bgr8>("yuyv_to_bgr"),
        conversion<fc::BayerRggb8, Bgr8>("bayer_to_bgr"),
        chain<Gray8(Bgr8)>("in_range", bgr | in_color_range()),
        chain<Gray8(Bgr8)>("extract_channel", bgr | fc::extractChannel(green)),
        chain<Bgr8(Gray8, Gray8, Gray8)>("merge", fc::merge<Bgr8>(gray, second_gray, third_gray)),
    });

}  // namespace
}  // namespace bench
