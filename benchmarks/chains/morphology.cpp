// Erosion, dilation and their combinations.
#include "chains/adapter.hpp"

namespace bench {
namespace {

using Unary = Gray8(Gray8);

const Registration entries(
    "fusecv", {
                  chain<Unary>("dilate3", gray | fc::dilate<3>()),
                  chain<Unary>("dilate15", gray | fc::dilate<15>()),
                  chain<Unary>("dilate31", gray | fc::dilate<31>()),
                  chain<Unary>("dilate127", gray | fc::dilate<127>()),
                  chain<Unary>("dilate7_ellipse", gray | fc::dilate<7>(fc::MORPH_ELLIPSE)),
                  chain<Gray32f(Gray32f)>("dilate3_32f", gray32f | fc::dilate<3>()),
                  chain<Unary>("erode5", gray | fc::erode<5>()),
                  chain<Rgba8(Rgba8)>("erode5_rgba", rgba | fc::erode<5>()),
                  chain<Unary>("open5", gray | fc::morphologyEx<fc::MORPH_OPEN, 5>()),
                  chain<Unary>("gradient3", gray | fc::morphologyEx<fc::MORPH_GRADIENT, 3>()),
              });

}  // namespace
}  // namespace bench
