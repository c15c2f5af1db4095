// The jobs that NPP can do, or nearly: it replicates borders, rounds in its own way, has its own
// hue scale and no moments. Where it has several ways, each is an implementation.
#include <cmath>

#include "jobs/parameters.hpp"
#include "peers/npp_passes.hpp"

namespace bench::npp {
namespace {

Body advanced_box(int side) {
  return [=](Call& x) {
    int bytes = 0;
    nppiFilterBoxBorderAdvancedGetDeviceBufferSize(x.size, 1, &bytes);
    x(nppiFilterBoxBorderAdvanced_8u_C1R_Ctx, x.a, x.size, NppiPoint{}, x.out, x.size,
      NppiSize{side, side}, NppiPoint{side / 2, side / 2}, NPP_BORDER_REPLICATE, x.buffer(bytes));
  };
}

std::vector<Npp8u> disc(int side) {
  std::vector<Npp8u> cells(static_cast<std::size_t>(side) * side);
  for (int i = 0; i < side * side; ++i)
    cells[i] = std::hypot(i % side - side / 2, i / side - side / 2) < side / 2.0;
  return cells;
}

void in_color_range(Call& x, const Frame& from, const Frame& to) {
  in_hsv_range(x, from, to, hsv_lower, hsv_upper);
}

Frame color_mask(Call& x) {
  const Frame hsv = x.temporary(u8c3), mask = x.temporary(u8c1);
  x(nppiRGBToHSV_8u_C3R_Ctx, x.a, hsv, x.size);
  in_color_range(x, hsv, mask);
  return mask;
}

Factory puck(const Pass& blur) {
  return task([blur](Call& x) {
    const Frame mask = color_mask(x);
    const Frame masked = x.temporary(u8c3), blurred = x.temporary(u8c3), bright = x.temporary(u8c3);
    check_cuda(cudaMemsetAsync(masked.data, 0, masked.pitch * masked.height, x.stream()),
               "cudaMemsetAsync");
    x(nppiCopy_8u_C3MR_Ctx, x.a, masked, x.size, mask);
    blur(x, masked, blurred);
    x(nppiCompareC_8u_C1R_Ctx, blurred, level, bright, samples_of(blurred), NPP_CMP_GREATER);
  });
}

const Pass erode5 = square(nppiFilterMinBorder_8u_C1R_Ctx, 5);
const Pass open5 = in_turn(erode5, square(nppiFilterMaxBorder_8u_C1R_Ctx, 5));
const Pass dilate3 = square(nppiFilterMaxBorder_8u_C1R_Ctx, 3);
const Pass gauss15 = filter(nppiFilterGaussBorder_8u_C3R_Ctx, NPP_MASK_SIZE_15_X_15);
const Pass separable_gauss15 = separable_gauss(u8c3, 15);
const Pass separable_gauss25 = separable_gauss(u8c4, 25);

void mask_cleanup(Call& x) {
  const Frame mask = color_mask(x);
  open5(x, mask, x.temporary(u8c1));
}

Task blur_boxes(const Setup& setup) {
  return task([boxes = face_boxes(setup.size())](Call& x) {
    for (const Rect& box : boxes) separable_gauss25(x, x.a.roi(box), x.out.roi(box));
  })(setup);
}

void laser(Call& x) {
  const Frame lit = x.temporary(u8c1), expected = x.temporary(u8c1);
  x(nppiCompareC_8u_C1R_Ctx, x.a, level, lit, x.size, NPP_CMP_GREATER_EQ);
  x(nppiCompareC_8u_C1R_Ctx, x.b, 255, expected, x.size, NPP_CMP_EQ);
  x(nppiAnd_8u_C1R_Ctx, lit, expected, x.out, x.size);
}

Body resize(int method) {
  return [=](Call& x) { resize(x, x.a, x.out, method); };
}

/// Converts the part of an NV12 frame from the chroma block that holds (left, top).
template <class Function>
void from_nv12(Call& x, Function function, const Frame& frame, int left, int top, const Frame& to) {
  const Npp8u* planes[] = {frame.row(top & ~1) + (left & ~1),
                           frame.row(frame.height * 2 / 3 + top / 2) + (left & ~1)};
  x(function, &planes[0], frame.pitch, to, size_of(to));
}

void cameras(Call& x) {
  const Frame rgb = x.temporary({camera_crop.width, camera_crop.height}, u8c3);
  const Frame small = x.temporary(network_size, u8c3);
  const Frame planar = x.temporary(x.out.size(), u8c1);
  for (int i = 0; i < x.items; ++i) {
    from_nv12(x, nppiNV12ToRGB_8u_P2C3R_Ctx, x.a.item(i, x.items), camera_crop.x, camera_crop.y,
              rgb);
    resize(x, rgb, small, NPPI_INTER_LINEAR);
    Npp8u* planes[3];
    for (int c = 0; c < 3; ++c) planes[c] = planar.item(3 * i + c, 3 * x.items).data;
    x(nppiCopy_8u_C3P3R_Ctx, small, &planes[0], planar.pitch, size_of(small));
  }
  x(nppiScale_8u32f_C1R_Ctx, planar, x.out, size_of(planar), 0.0F, 1.0F);
}

void extract_channel(Call& x) {
  Frame channel = x.a;
  channel.data += green;
  x(nppiCopy_8u_C3C1R_Ctx, channel, x.out, x.size);
}

void merge(Call& x) {
  const Npp8u* planes[] = {x.a.data, x.b.data, x.c.data};
  x(nppiCopy_8u_P3C3R_Ctx, &planes[0], x.a.pitch, x.out, x.size);
}

void select(Call& x) {
  x(nppiCopy_8u_C1R_Ctx, x.b, x.out, x.size);
  x(nppiCopy_8u_C1MR_Ctx, x.a, x.out, x.size, x.c);
}

/// NPP has these only in place.
template <class Function>
Body extreme(Function function) {
  return [=](Call& x) {
    x(nppiCopy_8u_C1R_Ctx, x.b, x.out, x.size);
    x(function, x.a, x.out, x.size);
  };
}

Body compare_to_level(NppCmpOp comparison) {
  return [=](Call& x) { x(nppiCompareC_8u_C1R_Ctx, x.a, level, x.out, x.size, comparison); };
}

void add_weighted(Call& x) {
  const Npp8u alpha = std::lround(255 * gain);
  x(nppiAlphaCompC_8u_C1R_Ctx, x.a, alpha, x.b, 255 - alpha, x.out, x.size, NPPI_OP_ALPHA_PLUS);
}

void gradient3(Call& x) {
  const Frame eroded = x.temporary(u8c1);
  square(nppiFilterMinBorder_8u_C1R_Ctx, 3)(x, x.a, eroded);
  dilate3(x, x.a, x.out);
  x(nppiSub_8u_C1IRSfs_Ctx, eroded, x.out, x.size, 0);
}

template <class Function, class Query>
Body min_max_loc(Function function, Query query) {
  return [=](Call& x) { find_extremes(x, function, query, x.a); };
}

void mean_std_dev(Call& x) {
  const Address scratch = x.scratch(nppiMeanStdDevGetBufferHostSize_8u_C1R_Ctx);
  const Address mean = total(x), deviation = total(x);
  x(nppiMean_StdDev_8u_C1R_Ctx, x.a, x.size, scratch, mean, deviation);
}

void calc_hist(Call& x) {
  constexpr int edges = 257;
  const Address scratch = x.scratch(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx, edges);
  x(nppiHistogramEven_8u_C1R_Ctx, x.a, x.size, total(x), edges, 0, 256, scratch);
}

// The geometric functions take the source's size between its pointer and its step.
void rotate(Call& x) {
  x(nppiRotate_8u_C1R_Ctx, x.a.data, x.size, x.a.pitch, whole(x.a), x.out, whole(x.out), -90.0,
    x.a.height - 1.0, 0.0, NPPI_INTER_NN);
}

void warp_affine(Call& x) {
  const auto m = tilt(x.a.size());
  const double rows[2][3] = {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}};
  x(nppiWarpAffine_8u_C3R_Ctx, x.a.data, x.size, x.a.pitch, whole(x.a), x.out, whole(x.out),
    &rows[0], NPPI_INTER_LINEAR);
}

void remap(Call& x) {
  x(nppiRemap_8u_C3R_Ctx, x.a.data, x.size, x.a.pitch, whole(x.a), x.b, x.c, x.out, x.size,
    NPPI_INTER_LINEAR);
}

constexpr int reversed[] = {2, 1, 0};
constexpr int with_alpha[] = {0, 1, 2, 3};

const Fact version("npp_version", [] {
  const NppLibraryVersion* library = nppGetLibVersion();
  return std::to_string(library->major) + '.' + std::to_string(library->minor);
});

const Registration direct(
    "npp",
    {
        {"puck", puck(gauss15)},
        {"puck_batch32", item_by_item(puck(gauss15))},
        job("laser500", laser),
        job("cameras4", cameras),
        job("mask_cleanup", mask_cleanup),

        job("rgb2bgr", unary(nppiSwapChannels_8u_C3R_Ctx, reversed)),
        job("bgr2gray", unary(nppiRGBToGray_8u_C3C1R_Ctx)),
        job("bgr2hsv", unary(nppiRGBToHSV_8u_C3R_Ctx)),
        job("hsv2bgr", unary(nppiHSVToRGB_8u_C3R_Ctx)),
        job("bgr2ycrcb", unary(nppiRGBToYCbCr_8u_C3R_Ctx)),
        job("ycrcb2bgr", unary(nppiYCbCrToRGB_8u_C3R_Ctx)),
        job("bgr2bgra", unary(nppiSwapChannels_8u_C3C4R_Ctx, with_alpha, 255)),
        job("rgba2gray", unary(nppiRGBToGray_8u_AC4C1R_Ctx)),
        job("nv12_to_bgr",
            [](Call& x) { from_nv12(x, nppiNV12ToBGR_8u_P2C3R_Ctx, x.a, 0, 0, x.out); }),
        job("yuyv_to_bgr", unary(nppiYCbCr422ToBGR_8u_C2C3R_Ctx)),
        job("bayer_to_bgr",
            [](Call& x) {
              x(nppiCFAToRGB_8u_C1C3R_Ctx, x.a, x.size, whole(x.a), x.out, NPPI_BAYER_RGGB,
                NPPI_INTER_UNDEFINED);
            }),
        job("in_range", in_color_range),
        job("extract_channel", extract_channel),
        job("merge", merge),

        job("bitwise_and", binary(nppiAnd_8u_C1R_Ctx)),
        job("bitwise_or", binary(nppiOr_8u_C1R_Ctx)),
        job("bitwise_xor", binary(nppiXor_8u_C1R_Ctx)),
        job("bitwise_not", unary(nppiNot_8u_C1R_Ctx)),
        job("min", extreme(nppiMinEvery_8u_C1IR_Ctx)),
        job("max", extreme(nppiMaxEvery_8u_C1IR_Ctx)),
        job("compare", binary(nppiCompare_8u_C1R_Ctx, NPP_CMP_GREATER)),
        job("compare_scalar", compare_to_level(NPP_CMP_GREATER_EQ)),
        job("threshold", compare_to_level(NPP_CMP_GREATER)),
        job("threshold_32f", unary(nppiThreshold_GT_32f_C1R_Ctx, level)),
        job("lut",
            [table = gamma_table()](Call& x) {
              x(nppiLUTPalette_8u_C1R_Ctx, x.a, x.out, x.size, x.constant(table), 8);
            }),
        job("select", select),

        job("add", binary(nppiAdd_8u_C1RSfs_Ctx, 0)),
        job("add_16u", binary(nppiAdd_16u_C1RSfs_Ctx, 0)),
        job("add_scalar",
            [](Call& x) { x(nppiAddC_8u_C1RSfs_Ctx, x.a, brightening, x.out, x.size, 0); }),
        job("subtract", binary(nppiSub_8u_C1RSfs_Ctx, 0)),
        job("absdiff", binary(nppiAbsDiff_8u_C1R_Ctx)),
        job("multiply", binary(nppiMul_8u_C1RSfs_Ctx, 0)),
        job("multiply_32f", binary(nppiMul_32f_C1R_Ctx)),
        job("add_weighted", add_weighted),
        job("convert_to", unary(nppiConvert_8u32f_C1R_Ctx)),

        job("gauss5_bgr", filter(nppiFilterGaussBorder_8u_C3R_Ctx, NPP_MASK_SIZE_5_X_5)),
        job("gauss15_bgr", gauss15),
        job("gauss5", filter(nppiFilterGaussBorder_8u_C1R_Ctx, NPP_MASK_SIZE_5_X_5)),
        job("gauss5_16u", filter(nppiFilterGaussBorder_16u_C1R_Ctx, NPP_MASK_SIZE_5_X_5)),
        job("gauss5_32f", filter(nppiFilterGaussBorder_32f_C1R_Ctx, NPP_MASK_SIZE_5_X_5)),
        job("box5", square(nppiFilterBoxBorder_8u_C1R_Ctx, 5)),
        job("box15", square(nppiFilterBoxBorder_8u_C1R_Ctx, 15)),
        job("box5_rgba", square(nppiFilterBoxBorder_8u_C4R_Ctx, 5)),
        job("filter2d7", dense7(nppiFilterBorder32f_8u_C1R_Ctx)),
        job("sobel3", filter(nppiFilterSobelVertBorder_8u16s_C1R_Ctx, NPP_MASK_SIZE_3_X_3)),
        job("scharr", filter(nppiFilterScharrVertBorder_8u16s_C1R_Ctx)),
        job("median3", median(3)),
        job("median5", median(5)),
        job("adaptive_mean15", filter(nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx,
                                      NppiSize{15, 15}, adaptive_margin, 255, 0)),

        job("dilate3", dilate3),
        job("dilate15", square(nppiFilterMaxBorder_8u_C1R_Ctx, 15)),
        job("dilate7_ellipse",
            with_taps(nppiDilateBorder_8u_C1R_Ctx, disc(7), NppiSize{7, 7}, NppiPoint{3, 3})),
        job("dilate3_32f", square(nppiFilterMaxBorder_32f_C1R_Ctx, 3)),
        job("erode5", erode5),
        job("erode5_rgba", square(nppiFilterMinBorder_8u_C4R_Ctx, 5)),
        job("open5", open5),
        job("gradient3", gradient3),

        job("count_non_zero", [](Call& x) { count_non_zero(x, x.a); }),
        job("sum", sum(nppiSum_8u_C1R_Ctx, nppiSumGetBufferHostSize_8u_C1R_Ctx)),
        job("sum_bgr", sum(nppiSum_8u_C3R_Ctx, nppiSumGetBufferHostSize_8u_C3R_Ctx)),
        job("mean_std_dev", mean_std_dev),
        job("min_max_loc",
            min_max_loc(nppiMinMaxIndx_8u_C1R_Ctx, nppiMinMaxIndxGetBufferHostSize_8u_C1R_Ctx)),
        job("min_max_loc_32f",
            min_max_loc(nppiMinMaxIndx_32f_C1R_Ctx, nppiMinMaxIndxGetBufferHostSize_32f_C1R_Ctx)),
        job("calc_hist", calc_hist),

        job("resize_linear_bgr", resize(NPPI_INTER_LINEAR)),
        job("resize_nearest_bgr", resize(NPPI_INTER_NN)),
        job("resize_area_bgr", resize(NPPI_INTER_SUPER)),
        job("flip_bgr", unary(nppiMirror_8u_C3R_Ctx, NPP_VERTICAL_AXIS)),
        job("rotate", rotate),
        job("warp_affine_bgr", warp_affine),
        job("remap_bgr", remap),
    });

const Registration two_passes(
    "npp_separable", {
                         {"puck", puck(separable_gauss15)},
                         {"puck_batch32", item_by_item(puck(separable_gauss15))},
                         job("gauss25_rgba", separable_gauss25),
                         {"blur_boxes32", blur_boxes},
                         job("gauss5_bgr", separable_gauss(u8c3, 5)),
                         job("gauss15_bgr", separable_gauss15),
                         job("gauss31", separable_gauss(u8c1, 31)),
                         job("gauss127", separable_gauss(u8c1, 127)),
                         job("box15", row_then_column(nppiFilterBoxBorder_8u_C1R_Ctx, 15)),
                         job("box31", row_then_column(nppiFilterBoxBorder_8u_C1R_Ctx, 31)),
                         job("box127", row_then_column(nppiFilterBoxBorder_8u_C1R_Ctx, 127)),
                         job("sep_filter7", separable7(nppiFilterRowBorder32f_8u_C1R_Ctx,
                                                       nppiFilterColumnBorder32f_8u_C1R_Ctx)),
                         job("dilate15", row_then_column(nppiFilterMaxBorder_8u_C1R_Ctx, 15)),
                         job("dilate31", row_then_column(nppiFilterMaxBorder_8u_C1R_Ctx, 31)),
                         job("dilate127", row_then_column(nppiFilterMaxBorder_8u_C1R_Ctx, 127)),
                     });

const Registration advanced("npp_advanced",
                            {
                                job("gauss31",
                                    advanced_gauss(nppiFilterGaussAdvancedBorder_8u_C1R_Ctx, 31)),
                                job("box15", advanced_box(15)),
                                job("box31", advanced_box(31)),
                                job("box127", advanced_box(127)),
                            });

}  // namespace
}  // namespace bench::npp
