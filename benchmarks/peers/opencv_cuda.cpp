// The applications and single stages that cv::cuda can do.
#include "peers/opencv_cuda_call.hpp"

namespace bench::opencv_cuda {
namespace {

template <class Make>
Entry filter(const char* name, const Make& make) {
  return job(name, [make](Call& x) { x.filter(0, x.a, x.out, make); });
}

template <class Make>
Entry adaptive(const char* name, const Make& make) {
  return job(name, [make](Call& x) { above_mean(x, 0, x.a, make, adaptive_margin); });
}

/// For a filter that takes four channels but not three.
template <class Make>
Body with_alpha(const Make& make) {
  return [make](Call& x) {
    gpu::cvtColor(x.a, x.t[0], cv::COLOR_BGR2BGRA, 0, x.s);
    x.filter(0, x.t[0], x.t[1], make);
    gpu::cvtColor(x.t[1], x.out, cv::COLOR_BGRA2BGR, 0, x.s);
  };
}

const auto dense7 = dense(to_matrix(dense_taps(), 7));

void first_moments(Call& x, const GpuMat& mask) {
  gpu::spatialMoments(mask, x.totals, true, gpu::FIRST_ORDER_MOMENTS, CV_64F, x.s);
}

void in_color_range(Call& x, const GpuMat& image, GpuMat& mask) {
  gpu::inRange(image, to_opencv(hsv_lower), to_opencv(hsv_upper), mask, x.s);
}

void color_mask(Call& x, GpuMat& hsv, GpuMat& mask) {
  gpu::cvtColor(x.a, hsv, cv::COLOR_BGR2HSV, 0, x.s);
  in_color_range(x, hsv, mask);
}

void puck(Call& x) {
  auto& [hsv, mask, masked, blurred, bright, unused] = x.t;
  color_mask(x, hsv, mask);
  masked.create(x.a.size(), x.a.type());
  masked.setTo(cv::Scalar(), x.s);
  x.a.copyTo(masked, mask, x.s);
  x.filter(0, masked, blurred, gauss(15));
  gpu::threshold(blurred.reshape(1), bright, level, 255, cv::THRESH_BINARY, x.s);
  first_moments(x, bright);
}

void mask_cleanup(Call& x) {
  color_mask(x, x.t[0], x.t[1]);
  x.filter(0, x.t[1], x.t[2], morphology(cv::MORPH_OPEN, 5));
  first_moments(x, x.t[2]);
}

/// A filter per box, since a shared one would allocate whenever the size changes.
Task blur_boxes(const Setup& setup) {
  return task([boxes = face_boxes(setup.size())](Call& x) {
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      GpuMat face = x.out(to_opencv(boxes[i]));
      x.filter(i, face, face, gauss(25));
    }
  })(setup);
}

void laser(Call& x) {
  gpu::compare(x.a, cv::Scalar(level), x.t[0], cv::CMP_GE, x.s);
  gpu::compare(x.b, cv::Scalar(255), x.t[1], cv::CMP_EQ, x.s);
  gpu::bitwise_and(x.t[0], x.t[1], x.out, cv::noArray(), x.s);
}

void extract_channel(Call& x) {
  GpuMat planes[] = {x.t[0], x.out, x.t[1]};
  gpu::split(x.a, planes, x.s);
  x.t[0] = planes[0];
  x.t[1] = planes[2];
}

void merge(Call& x) {
  const GpuMat planes[] = {x.a, x.b, x.c};
  gpu::merge(planes, 3, x.out, x.s);
}

void select(Call& x) {
  x.b.copyTo(x.out, x.s);
  x.a.copyTo(x.out, x.c, x.s);
}

Task lut(const Setup& setup) {
  const auto table = gpu::createLookUpTable(to_matrix(gamma_table()));
  return task([table](Call& x) { table->transform(x.a, x.out, x.s); })(setup);
}

void convert_scale_abs(Call& x) {
  gpu::abs(x.a, x.t[0], x.s);
  x.t[0].convertTo(x.out, CV_8U, gain, x.s);
}

void rotate(Call& x) {
  gpu::transpose(x.a, x.t[0], x.s);
  gpu::flip(x.t[0], x.out, 1, x.s);
}

void warp_affine(Call& x) {
  gpu::warpAffine(x.a, x.out, to_matrix(tilt({x.a.cols, x.a.rows}), 2), x.out.size(),
                  cv::INTER_LINEAR, cv::BORDER_CONSTANT, {}, x.s);
}

Body color(int code) {
  return [=](Call& x) { gpu::cvtColor(x.a, x.out, code, 0, x.s); };
}
Body threshold(int type) {
  return [=](Call& x) { gpu::threshold(x.a, x.out, level, 255, type, x.s); };
}
Body sums(int axis) {
  return [=](Call& x) { gpu::reduce(x.a, x.totals, axis, cv::REDUCE_SUM, CV_32S, x.s); };
}
Body resize(int method) {
  return [=](Call& x) { gpu::resize(x.a, x.out, x.out.size(), 0, 0, method, x.s); };
}

void add(Call& x) { gpu::add(x.a, x.b, x.out, cv::noArray(), -1, x.s); }
void multiply(Call& x) { gpu::multiply(x.a, x.b, x.out, 1, -1, x.s); }
void sum(Call& x) { gpu::calcSum(x.a, x.totals, cv::noArray(), x.s); }
void moments(Call& x) { first_moments(x, x.a); }
void min_max_loc(Call& x) { gpu::findMinMaxLoc(x.a, x.totals, x.t[0], cv::noArray(), x.s); }

// The bitwise functions and calcHist read 32-bit words without looking at the pointer.
constexpr Trait words = Trait::aligned_only;

const Registration entries(
    "opencv_cuda",
    {
        job("puck", puck),
        {"puck_batch32", item_by_item(task(puck))},
        filter("gauss25_rgba", gauss(25)),
        {"blur_boxes32", blur_boxes},
        job("laser500", laser, words),
        job("mask_cleanup", mask_cleanup),

        job("rgb2bgr", color(cv::COLOR_RGB2BGR)),
        job("bgr2gray", color(cv::COLOR_BGR2GRAY)),
        job("bgr2hsv", color(cv::COLOR_BGR2HSV)),
        job("hsv2bgr", color(cv::COLOR_HSV2BGR)),
        job("bgr2ycrcb", color(cv::COLOR_BGR2YCrCb)),
        job("ycrcb2bgr", color(cv::COLOR_YCrCb2BGR)),
        job("bgr2bgra", color(cv::COLOR_BGR2BGRA)),
        job("rgba2gray", color(cv::COLOR_RGBA2GRAY)),
        job("bayer_to_bgr", color(cv::COLOR_BayerRGGB2BGR), words),
        job("in_range", [](Call& x) { in_color_range(x, x.a, x.out); }),
        job("extract_channel", extract_channel),
        job("merge", merge),

        job(
            "bitwise_and", [](Call& x) { gpu::bitwise_and(x.a, x.b, x.out, cv::noArray(), x.s); },
            words),
        job(
            "bitwise_or", [](Call& x) { gpu::bitwise_or(x.a, x.b, x.out, cv::noArray(), x.s); },
            words),
        job(
            "bitwise_xor", [](Call& x) { gpu::bitwise_xor(x.a, x.b, x.out, cv::noArray(), x.s); },
            words),
        job(
            "bitwise_not", [](Call& x) { gpu::bitwise_not(x.a, x.out, cv::noArray(), x.s); },
            words),
        job("min", [](Call& x) { gpu::min(x.a, x.b, x.out, x.s); }),
        job("max", [](Call& x) { gpu::max(x.a, x.b, x.out, x.s); }),
        job("compare", [](Call& x) { gpu::compare(x.a, x.b, x.out, cv::CMP_GT, x.s); }),
        job("compare_scalar",
            [](Call& x) { gpu::compare(x.a, cv::Scalar(level), x.out, cv::CMP_GE, x.s); }),
        job("threshold", threshold(cv::THRESH_BINARY)),
        job("threshold_32f", threshold(cv::THRESH_TRUNC)),
        {"lut", lut},
        job("select", select),

        job("add", add),
        job("add_16u", add),
        job("add_scalar",
            [](Call& x) { gpu::add(x.a, cv::Scalar(brightening), x.out, cv::noArray(), -1, x.s); }),
        job("subtract", [](Call& x) { gpu::subtract(x.a, x.b, x.out, cv::noArray(), -1, x.s); }),
        job("absdiff", [](Call& x) { gpu::absdiff(x.a, x.b, x.out, x.s); }),
        job("multiply", multiply),
        job("multiply_32f", multiply),
        job("add_weighted",
            [](Call& x) { gpu::addWeighted(x.a, gain, x.b, 1 - gain, bias, x.out, -1, x.s); }),
        job("magnitude", [](Call& x) { gpu::magnitude(x.a, x.b, x.out, x.s); }),
        job("convert_to", [](Call& x) { x.a.convertTo(x.out, x.out.depth(), x.s); }),
        job("convert_scale_abs", convert_scale_abs),

        filter("gauss5_bgr", gauss(5)),
        filter("gauss15_bgr", gauss(15)),
        filter("gauss5", gauss(5)),
        filter("gauss31", gauss(31)),
        filter("gauss5_16u", gauss(5)),
        filter("gauss5_32f", gauss(5)),
        filter("box5", box(5)),
        filter("box15", box(15)),
        filter("box31", box(31)),
        filter("box127", box(127)),
        filter("box5_bgr", separable_mean(5)),
        filter("box5_rgba", box(5)),
        filter("box5_sum", separable(cv::Mat(1, 5, CV_32F, cv::Scalar(1)), CV_32FC1)),
        filter("sep_filter7", separable(to_matrix(separable_taps), CV_8UC1)),
        filter("filter2d7", dense7),
        job("filter2d7_bgr", with_alpha(dense7)),
        job("sobel3", [](Call& x) { x.filter(0, x.a, x.out, sobel(x.out.type(), 1, 0)); }),
        filter("scharr", [](int type) { return gpu::createScharrFilter(type, CV_16SC1, 1, 0); }),
        filter("median3", median(3)),
        filter("median5", median(5)),
        adaptive("adaptive_mean15", box(15)),
        adaptive("adaptive_gauss15", gauss(15)),

        filter("dilate3", morphology(cv::MORPH_DILATE, 3)),
        filter("dilate15", morphology(cv::MORPH_DILATE, 15)),
        filter("dilate31", morphology(cv::MORPH_DILATE, 31)),
        filter("dilate127", morphology(cv::MORPH_DILATE, 127)),
        filter("dilate7_ellipse", morphology(cv::MORPH_DILATE, 7, cv::MORPH_ELLIPSE)),
        filter("dilate3_32f", morphology(cv::MORPH_DILATE, 3)),
        filter("erode5", morphology(cv::MORPH_ERODE, 5)),
        job("erode5_bgr", with_alpha(morphology(cv::MORPH_ERODE, 5))),
        filter("erode5_rgba", morphology(cv::MORPH_ERODE, 5)),
        filter("open5", morphology(cv::MORPH_OPEN, 5)),
        filter("gradient3", morphology(cv::MORPH_GRADIENT, 3)),

        job("centroid", moments),
        job("moments", moments),
        job("moments3",
            [](Call& x) {
              gpu::spatialMoments(x.a, x.totals, false, gpu::THIRD_ORDER_MOMENTS, CV_64F, x.s);
            }),
        job("count_non_zero", [](Call& x) { gpu::countNonZero(x.a, x.totals, x.s); }),
        job("sum", sum),
        job("sum_bgr", sum),
        job("mean_std_dev", [](Call& x) { gpu::meanStdDev(x.a, x.totals, x.s); }),
        job("min_max_loc", min_max_loc),
        job("min_max_loc_32f", min_max_loc),
        job(
            "calc_hist", [](Call& x) { gpu::calcHist(x.a, x.totals, x.s); }, words),
        job("row_sums", sums(1)),
        job("column_sums", sums(0)),

        job("resize_linear_bgr", resize(cv::INTER_LINEAR)),
        job("resize_nearest_bgr", resize(cv::INTER_NEAREST)),
        job("resize_area_bgr", resize(cv::INTER_AREA)),
        job("flip_bgr", [](Call& x) { gpu::flip(x.a, x.out, 1, x.s); }),
        job("rotate", rotate),
        job("warp_affine_bgr", warp_affine),
        job("remap_bgr",
            [](Call& x) {
              gpu::remap(x.a, x.out, x.b, x.c, cv::INTER_LINEAR, cv::BORDER_CONSTANT, {}, x.s);
            }),
    });

}  // namespace
}  // namespace bench::opencv_cuda
