// Arithmetic and conversions of depth.
#include "chains/adapter.hpp"

namespace bench {
namespace {

using Binary = Gray8(Gray8, Gray8);
using FloatBinary = Gray32f(Gray32f, Gray32f);

const auto second_gray32f = fc::input<Gray32f, 1>();

const Registration entries(
    "fusecv",
    {
        chain<Binary>("add", fc::add(gray, second_gray)),
        chain<Gray8(Gray8)>("add_scalar", gray | fc::add(brightening)),
        chain<Gray16(Gray16, Gray16)>("add_16u", fc::add(gray16, fc::input<Gray16, 1>())),
        chain<Binary>("subtract", fc::subtract(gray, second_gray)),
        chain<Binary>("absdiff", fc::absdiff(gray, second_gray)),
        chain<Binary>("multiply", fc::multiply(gray, second_gray)),
        chain<FloatBinary>("multiply_32f", fc::multiply(gray32f, second_gray32f)),
        chain<Binary>("add_weighted", fc::addWeighted(gray, gain, second_gray, 1 - gain, bias)),
        chain<FloatBinary>("magnitude", fc::magnitude(gray32f, second_gray32f)),
        chain<Gray32f(Gray8)>("convert_to", gray | fc::convertTo<float>()),
        chain<Gray8(fc::Gray16s)>("convert_scale_abs",
                                  fc::input<fc::Gray16s>() | fc::convertScaleAbs(gain)),
    });

}  // namespace
}  // namespace bench
