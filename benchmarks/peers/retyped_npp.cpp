// NPP's functions for the other pixel types. Where channels do not matter, a colour image goes as
// a wider grey one.
#include "jobs/parameters.hpp"
#include "jobs/retyped.hpp"
#include "peers/npp_passes.hpp"

namespace bench::npp {
namespace {

template <class Work>
Entry on(Format input, const char* stage, const Work& work) {
  return job(typed_name(stage, input), work);
}

template <class Function, class... More>
Body sample_by_sample(Function function, More... more) {
  return [=](Call& x) { x(function, x.a, x.b, x.out, samples_of(x.a), more...); };
}

Registration points(Format color) {
  return {"npp",
          {
              on(color, "add", sample_by_sample(nppiAdd_8u_C1RSfs_Ctx, 0)),
              on(color, "bitwise_and", sample_by_sample(nppiAnd_8u_C1R_Ctx)),
              on(color, "compare", sample_by_sample(nppiCompare_8u_C1R_Ctx, NPP_CMP_GREATER)),
              on(color, "threshold",
                 [](Call& x) {
                   x(nppiCompareC_8u_C1R_Ctx, x.a, level, x.out, samples_of(x.a), NPP_CMP_GREATER);
                 }),
              on(color, "convert_to",
                 [](Call& x) { x(nppiConvert_8u32f_C1R_Ctx, x.a, x.out, samples_of(x.a)); }),
          }};
}

/// Its own Sobel gives 16 bits for one channel only.
template <class Function>
Pass sobel(Function function) {
  constexpr std::array<float, 9> taps{1, 0, -1, 2, 0, -2, 1, 0, -1};
  return with_taps(function, taps, NppiSize{3, 3}, NppiPoint{1, 1});
}

template <class Function>
Body shrink(Function function) {
  return [=](Call& x) { resize(x, function, x.a, x.out, NPPI_INTER_LINEAR); };
}

const Registration color_points[] = {points(u8c3), points(u8c4)};

const Registration direct(
    "npp", {
               on(f32c1, "add", binary(nppiAdd_32f_C1R_Ctx)),
               on(f32c1, "bitwise_and", binary(nppiAnd_32s_C1R_Ctx)),
               on(f32c1, "compare", binary(nppiCompare_32f_C1R_Ctx, NPP_CMP_GREATER)),
               on(f32c1, "convert_to", unary(nppiConvert_32f8u_C1R_Ctx, NPP_RND_NEAR)),
               on(u8c4, "gauss5", filter(nppiFilterGaussBorder_8u_C4R_Ctx, NPP_MASK_SIZE_5_X_5)),
               on(u8c3, "box5", square(nppiFilterBoxBorder_8u_C3R_Ctx, 5)),
               on(f32c1, "box5", square(nppiFilterBoxBorder_32f_C1R_Ctx, 5)),
               on(u8c3, "filter2d7", dense7(nppiFilterBorder32f_8u_C3R_Ctx)),
               on(u8c4, "filter2d7", dense7(nppiFilterBorder32f_8u_C4R_Ctx)),
               on(f32c1, "filter2d7", dense7(nppiFilterBorder_32f_C1R_Ctx)),
               on(u8c3, "sobel3", sobel(nppiFilterBorder32f_8u16s_C3R_Ctx)),
               on(u8c4, "sobel3", sobel(nppiFilterBorder32f_8u16s_C4R_Ctx)),
               on(f32c1, "sobel3", filter(nppiFilterSobelVertBorder_32f_C1R_Ctx)),
               on(u8c3, "median3",
                  median(nppiFilterMedianBorder_8u_C3R_Ctx,
                         nppiFilterMedianBorderGetBufferSize_8u_C3R_Ctx, 3)),
               on(u8c4, "median3",
                  median(nppiFilterMedianBorder_8u_C4R_Ctx,
                         nppiFilterMedianBorderGetBufferSize_8u_C4R_Ctx, 3)),
               on(f32c1, "median3",
                  median(nppiFilterMedianBorder_32f_C1R_Ctx,
                         nppiFilterMedianBorderGetBufferSize_32f_C1R_Ctx, 3)),
               on(u8c3, "erode5", square(nppiFilterMinBorder_8u_C3R_Ctx, 5)),
               on(f32c1, "erode5", square(nppiFilterMinBorder_32f_C1R_Ctx, 5)),
               on(u8c1, "resize_linear", shrink(nppiResize_8u_C1R_Ctx)),
               on(u8c4, "resize_linear", shrink(nppiResize_8u_C4R_Ctx)),
               on(f32c1, "resize_linear", shrink(nppiResize_32f_C1R_Ctx)),
               on(u8c4, "sum", sum(nppiSum_8u_C4R_Ctx, nppiSumGetBufferHostSize_8u_C4R_Ctx)),
               on(f32c1, "sum", sum(nppiSum_32f_C1R_Ctx, nppiSumGetBufferHostSize_32f_C1R_Ctx)),
           });

const Registration two_passes(
    "npp_separable",
    {
        on(u8c4, "gauss5", separable_gauss(u8c4, 5)),
        on(u8c3, "sep_filter7",
           separable7(nppiFilterRowBorder32f_8u_C3R_Ctx, nppiFilterColumnBorder32f_8u_C3R_Ctx)),
        on(u8c4, "sep_filter7",
           separable7(nppiFilterRowBorder32f_8u_C4R_Ctx, nppiFilterColumnBorder32f_8u_C4R_Ctx)),
        on(f32c1, "sep_filter7",
           separable7(nppiFilterRowBorder_32f_C1R_Ctx, nppiFilterColumnBorder_32f_C1R_Ctx)),
        on(u8c3, "erode5", row_then_column(nppiFilterMinBorder_8u_C3R_Ctx, 5)),
        on(f32c1, "erode5", row_then_column(nppiFilterMinBorder_32f_C1R_Ctx, 5)),
    });

}  // namespace
}  // namespace bench::npp
