// The stages that change an image's geometry.
#include "chains/adapter.hpp"

namespace bench {
namespace {

template <class Method>
Entry resize(const char* job, Size (*scaled)(Size), Method method) {
  return chain<Bgr8(Bgr8)>(
      job, [=](Size size) { return bgr | fc::resize(to_fusecv(scaled(size)), method); });
}

auto tilted(Size size) {
  const auto m = tilt(size);
  return bgr | fc::warpAffine({{m[0], m[1], m[2], m[3], m[4], m[5]}}, to_fusecv(size));
}

const Registration entries(
    "fusecv",
    {
        resize("resize_linear_bgr", two_thirds, fc::INTER_LINEAR),
        resize("resize_nearest_bgr", two_thirds, fc::INTER_NEAREST),
        resize("resize_area_bgr", halved, fc::INTER_AREA),
        chain<Bgr8(Bgr8)>("flip_bgr", bgr | fc::flip(1)),
        chain<Gray8(Gray8)>("rotate", gray | fc::rotate(fc::ROTATE_90_CLOCKWISE)),
        chain<Bgr8(Bgr8)>("warp_affine_bgr", &tilted),
        chain<Bgr8(Bgr8, Gray32f, Gray32f)>("remap_bgr", bgr | fc::remap(fc::input<Gray32f, 1>(),
                                                                         fc::input<Gray32f, 2>())),
    });

}  // namespace
}  // namespace bench
