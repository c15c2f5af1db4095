// Gaussian and box filters.
#include "chains/adapter.hpp"

namespace bench {
namespace {

using Unary = Gray8(Gray8);

const Registration entries(
    "fusecv", {
                  chain<Bgr8(Bgr8)>("gauss5_bgr", bgr | fc::GaussianBlur<5>()),
                  chain<Bgr8(Bgr8)>("gauss15_bgr", bgr | fc::GaussianBlur<15>()),
                  chain<Unary>("gauss5", gray | fc::GaussianBlur<5>()),
                  chain<Unary>("gauss31", gray | fc::GaussianBlur<31>()),
                  chain<Unary>("gauss127", gray | fc::GaussianBlur<127>()),
                  chain<Gray16(Gray16)>("gauss5_16u", gray16 | fc::GaussianBlur<5>()),
                  chain<Gray32f(Gray32f)>("gauss5_32f", gray32f | fc::GaussianBlur<5>()),
                  chain<Unary>("box5", gray | fc::blur<5>()),
                  chain<Unary>("box15", gray | fc::blur<15>()),
                  chain<Unary>("box31", gray | fc::blur<31>()),
                  chain<Unary>("box127", gray | fc::blur<127>()),
                  chain<Rgba8(Rgba8)>("box5_rgba", rgba | fc::blur<5>()),
                  chain<Gray32f(Gray8)>("box5_sum", gray | fc::boxFilter<float, 5>(false)),
              });

}  // namespace
}  // namespace bench
