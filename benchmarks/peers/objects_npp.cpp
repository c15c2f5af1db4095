// The jobs that find objects, in NPP. It labels the background's regions too, and leaves gaps in
// the numbering.
#include "jobs/objects.hpp"
#include "peers/npp_call.hpp"

namespace bench::npp {
namespace {

void labels(Call& x) {
  int bytes = 0;
  nppiLabelMarkersUFGetBufferSize_32u_C1R(x.size, &bytes);
  const Frame out = x.out.empty() ? x.temporary(s32c1) : x.out;
  x(nppiLabelMarkersUF_8u32u_C1R_Ctx, x.a, out, x.size, nppiNormInf, x.buffer(bytes));
}

template <class Function, class Query>
Body match(Function function, Query query, int side) {
  return [=](Call& x) {
    const Frame patch = x.a.roi(template_in(x.a.size(), side));
    // For colour it gives a score per channel.
    const Size map{x.size.width - side + 1, x.size.height - side + 1};
    const Frame out = x.out.format.channels == x.a.format.channels
                          ? x.out
                          : x.temporary(map, {Depth::f32, x.a.format.channels});
    x(function, x.a, x.size, patch, size_of(patch), out, x.scratch(query));
  };
}

Body match_gray(int side) {
  return match(nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx,
               nppiValidNormLevelGetBufferHostSize_8u32f_C1R_Ctx, side);
}

const Registration entries("npp",
                           {
                               {"labels", task(labels)},
                               {"blobs", task(labels)},
                               {"match32", task(match_gray(32))},
                               {"match32_best", task(match_gray(32))},
                               {"match64", task(match_gray(64))},
                               {"match256", task(match_gray(256))},
                               {"match32_bgr",
                                task(match(nppiCrossCorrValid_NormLevel_8u32f_C3R_Ctx,
                                           nppiValidNormLevelGetBufferHostSize_8u32f_C3R_Ctx, 32))},
                           });

}  // namespace
}  // namespace bench::npp
