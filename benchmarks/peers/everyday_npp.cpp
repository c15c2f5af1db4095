// The everyday chains in NPP, as nearly as it can do them.
#include "jobs/everyday.hpp"
#include "peers/npp_passes.hpp"

namespace bench::npp {
namespace {

Frame luma(Call& x, const Frame& bgr) {
  const Frame gray = x.temporary(u8c1);
  x(nppiRGBToGray_8u_C3C1R_Ctx, bgr, gray, x.size);
  return gray;
}

/// The result of a pass that keeps the format.
Frame through(Call& x, const Pass& pass, const Frame& from) {
  const Frame to = x.temporary(from.format);
  pass(x, from, to);
  return to;
}

Body motion(const Pass& blur) {
  return [blur, grow = square(nppiFilterMaxBorder_8u_C1R_Ctx, motion_growth)](Call& x) {
    const Frame now = through(x, blur, luma(x, x.a)), before = through(x, blur, luma(x, x.b));
    const Frame change = x.temporary(u8c1), moved = x.temporary(u8c1);
    x(nppiAbsDiff_8u_C1R_Ctx, now, before, change, x.size);
    x(nppiCompareC_8u_C1R_Ctx, change, motion_level, moved, x.size, NPP_CMP_GREATER);
    count_non_zero(x, through(x, grow, moved));
  };
}

void unsharp(Call& x) {
  constexpr int radius = unsharp_blur / 2;
  const double sigma = default_sigma(unsharp_blur);
  int bytes = 0;
  nppiFilterUnsharpGetBufferSize_8u_C3R(radius, sigma, &bytes);
  x(nppiFilterUnsharpBorder_8u_C3R_Ctx, x.a, NppiPoint{}, x.out, x.size, radius, sigma,
    unsharp_amount, 0, NPP_BORDER_REPLICATE, x.buffer(bytes));
}

/// Bytes have no sign, so the detail above the blur and the detail below it go separately.
Body unsharp_by_parts(const Pass& blur) {
  static_assert(unsharp_amount == 0.5, "NPP scales a difference by a power of two.");
  return [blur](Call& x) {
    const Frame blurred = through(x, blur, x.a), detail = x.temporary(u8c3);
    const NppiSize samples = samples_of(x.a);
    x(nppiSub_8u_C1RSfs_Ctx, blurred, x.a, detail, samples, 1);
    x(nppiAdd_8u_C1RSfs_Ctx, x.a, detail, x.out, samples, 0);
    x(nppiSub_8u_C1IRSfs_Ctx, x.a, blurred, samples, 1);
    x(nppiSub_8u_C1IRSfs_Ctx, blurred, x.out, samples, 0);
  };
}

void edge_magnitude(Call& x) {
  const Frame gray = luma(x, x.a), magnitude = x.temporary(s16c1), unwanted{};
  x(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx, gray, x.size, NppiPoint{}, unwanted, unwanted,
    magnitude, unwanted, x.size, NPP_MASK_SIZE_3_X_3, nppiNormL2, NPP_BORDER_REPLICATE);
  x(nppiConvert_16s8u_C1R_Ctx, magnitude, x.out, x.size);
}

Body document(const Pass& binarize) {
  return [binarize, denoise = median(3)](Call& x) {
    binarize(x, through(x, denoise, luma(x, x.a)), x.out);
  };
}

Pass above_separable_mean(int side, int margin) {
  const std::vector<Npp32s> ones(side, 1);
  const Pass mean =
      in_turn(with_taps(nppiFilterRowBorder_8u_C1R_Ctx, ones, side, side / 2, side),
              with_taps(nppiFilterColumnBorder_8u_C1R_Ctx, ones, side, side / 2, side));
  return [=](Call& x, const Frame& from, const Frame& to) {
    const Frame shortfall = through(x, mean, from);
    x(nppiSub_8u_C1IRSfs_Ctx, from, shortfall, x.size, 0);
    x(nppiCompareC_8u_C1R_Ctx, shortfall, margin, to, x.size, NPP_CMP_LESS);
  };
}

void green_screen(Call& x) {
  const Frame hsv = x.temporary(u8c3), key = x.temporary(u8c1);
  x(nppiRGBToHSV_8u_C3R_Ctx, x.a, hsv, x.size);
  in_hsv_range(x, hsv, key, key_lower, key_upper);
  const Frame grown = through(x, square(nppiFilterMaxBorder_8u_C1R_Ctx, 3), key);
  x(nppiCopy_8u_C1R_Ctx, x.a, x.out, samples_of(x.a));
  x(nppiCopy_8u_C3MR_Ctx, x.b, x.out, x.size, grown);
}

Body tophat_defect() {
  const Pass open = in_turn(row_then_column(nppiFilterMinBorder_8u_C1R_Ctx, defect_side),
                            row_then_column(nppiFilterMaxBorder_8u_C1R_Ctx, defect_side));
  return [open](Call& x) {
    const Frame opened = through(x, open, x.a), peaks = x.temporary(u8c1);
    x(nppiSub_8u_C1RSfs_Ctx, opened, x.a, peaks, x.size, 0);
    find_extremes(x, nppiMinMaxIndx_8u_C1R_Ctx, nppiMinMaxIndxGetBufferHostSize_8u_C1R_Ctx, peaks);
  };
}

/// Its own Laplacian, of eight neighbours. The deviation follows from the sum and the norm.
void focus(Call& x) {
  const Frame gray = luma(x, x.a), edges = x.temporary(s16c1);
  x.filter(nppiFilterLaplaceBorder_8u16s_C1R_Ctx, gray, edges, NPP_MASK_SIZE_3_X_3);
  reduce(x, nppiSum_16s_C1R_Ctx, nppiSumGetBufferHostSize_16s_C1R_Ctx, edges);
  reduce(x, nppiNorm_L2_16s_C1R_Ctx, nppiNormL2GetBufferHostSize_16s_C1R_Ctx, edges);
}

void thermal(Call& x) {
  const Frame counts = x.temporary(f32c1), smooth = x.temporary(f32c1);
  x(nppiConvert_16u32f_C1R_Ctx, x.a, counts, x.size);
  x(nppiMul_32f_C1IR_Ctx, x.b, counts, x.size);
  x.filter(nppiFilterGaussBorder_32f_C1R_Ctx, counts, smooth, NPP_MASK_SIZE_5_X_5);
  x(nppiScale_32f8u_C1R_Ctx, smooth, x.out, x.size, -display_bias / display_gain,
    (255 - display_bias) / display_gain);
}

void to_tensor(Call& x, const Frame& bgr, const Statistics& statistics) {
  const Frame bytes = x.temporary(x.out.size(), u8c1);
  Npp8u* reversed[] = {bytes.item(2, 3).data, bytes.item(1, 3).data, bytes.data};
  x(nppiCopy_8u_C3P3R_Ctx, bgr, &reversed[0], bytes.pitch, size_of(bgr));
  const int parts = 3 / statistics.channels_alike();
  for (int c = 0; c < parts; ++c) {
    const Frame part = bytes.item(c, parts);
    x(nppiScale_8u32f_C1R_Ctx, part, x.out.item(c, parts), size_of(part), statistics.offset(c),
      statistics.offset(c) + 255 * statistics.gain(c));
  }
}

void crop_normalize(Call& x) {
  const Frame small = x.temporary(classifier_size, u8c3);
  resize(x, x.a.roi(centre_crop(x.a.size())), small, NPPI_INTER_LINEAR);
  to_tensor(x, small, imagenet);
}

/// Only the first call writes the padding.
Task letterbox_tensor(const Setup& setup) {
  const OwnedFrame box = device_frame(detector_size, u8c3);
  check_cuda(cudaMemset(box.data, padding, box.pitch * box.height), "cudaMemset");
  return task([box](Call& x) {
    resize(x, x.a, box.roi(letterbox_content(x.a.size())), NPPI_INTER_LINEAR);
    to_tensor(x, box, unit_range);
  })(setup);
}

const Registration direct("npp",
                          {
                              job("unsharp_bgr", unsharp),
                              job("edge_magnitude", edge_magnitude),
                              job("document",
                                  document(filter(nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx,
                                                  NppiSize{document_block, document_block},
                                                  document_margin, 255, 0))),
                              job("green_screen", green_screen),
                              job("focus", focus),
                              job("thermal", thermal),
                              job("crop_normalize", crop_normalize),
                              {"letterbox_tensor", letterbox_tensor},
                          });

const Registration two_passes(
    "npp_separable",
    {
        job("motion", motion(separable_gauss(u8c1, motion_blur))),
        job("unsharp_bgr", unsharp_by_parts(separable_gauss(u8c3, unsharp_blur))),
        job("document", document(above_separable_mean(document_block, document_margin))),
        job("tophat_defect", tophat_defect()),
    });

const Registration advanced("npp_advanced",
                            {
                                job("motion",
                                    motion(advanced_gauss(nppiFilterGaussAdvancedBorder_8u_C1R_Ctx,
                                                          motion_blur))),
                            });

}  // namespace
}  // namespace bench::npp
