// The applications and single stages in CPU OpenCV, which is both a peer and the oracle.
#include "harness/row.hpp"
#include "peers/opencv_cpu_call.hpp"

namespace bench::opencv_cpu {
namespace {

/// The pixels of a mask of 0 and 255 in each column (`axis` 0) or row, over all channels.
std::vector<double> profile(const Mat& mask, int axis) {
  Mat sums;
  cv::reduce(mask, sums, axis, cv::REDUCE_SUM, CV_32S);
  std::vector<double> counts(sums.total());
  const int channels = sums.channels();
  for (std::size_t i = 0; i < counts.size() * channels; ++i) {
    counts[i / channels] += sums.ptr<int>()[i] / 255.0;
  }
  return counts;
}

/// The sum of count * position^power.
double moment(const std::vector<double>& counts, int power, double origin = 0) {
  double sum = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) sum += counts[i] * std::pow(i - origin, power);
  return sum;
}

Numbers centroid(const Mat& mask, cv::Point origin = {}) {
  const auto columns = profile(mask, 0), rows = profile(mask, 1);
  const double count = moment(rows, 0);
  if (count == 0) return {};
  return {moment(columns, 1, -origin.x) / count, moment(rows, 1, -origin.y) / count};
}

cv::Range near_the_mean(const std::vector<double>& counts) {
  const double mean = moment(counts, 1) / moment(counts, 0);
  const double reach = trim_deviations * std::sqrt(moment(counts, 2, mean) / moment(counts, 0));
  return cv::Range(cvCeil(mean - reach), cvFloor(mean + reach) + 1) & cv::Range(0, counts.size());
}

void trimmed_centroid(Call& x) {
  const cv::Range columns = near_the_mean(profile(x.a, 0)), rows = near_the_mean(profile(x.a, 1));
  x.numbers = centroid(x.a(rows, columns), {columns.start, rows.start});
}

Numbers first_moments(const Mat& mask) {
  const cv::Moments m = cv::moments(mask, true);
  return {m.m00, m.m10, m.m01};
}

void in_color_range(const Mat& image, Mat& mask) {
  cv::inRange(image, to_opencv(hsv_lower), to_opencv(hsv_upper), mask);
}

void color_mask(const Mat& bgr, Mat& hsv, Mat& mask) {
  cv::cvtColor(bgr, hsv, cv::COLOR_BGR2HSV);
  in_color_range(hsv, mask);
}

void puck(Call& x) {
  auto& [hsv, mask, masked, blurred, bright, unused] = x.t;
  color_mask(x.a, hsv, mask);
  masked = Mat::zeros(x.a.size(), x.a.type());
  x.a.copyTo(masked, mask);
  cv::GaussianBlur(masked, blurred, {15, 15}, 0);
  cv::threshold(blurred, bright, level, 255, cv::THRESH_BINARY);
  x.numbers = centroid(bright);
}

void mask_cleanup(Call& x) {
  color_mask(x.a, x.t[0], x.t[1]);
  cv::morphologyEx(x.t[1], x.t[2], cv::MORPH_OPEN, Mat::ones(5, 5, CV_8U));
  x.numbers = first_moments(x.t[2]);
}

void blur_boxes(Call& x) {
  for (const Rect& box : face_boxes({x.a.cols, x.a.rows})) {
    // A copy, because OpenCV would read the pixels around a ROI.
    cv::GaussianBlur(x.a(to_opencv(box)).clone(), x.out(to_opencv(box)), {25, 25}, 0);
  }
}

void laser(Call& x) {
  cv::compare(x.a, level, x.t[0], cv::CMP_GE);
  cv::compare(x.b, 255, x.t[1], cv::CMP_EQ);
  cv::bitwise_and(x.t[0], x.t[1], x.out);
}

void camera(Call& x) {
  // Converts only the chroma blocks that the crop touches.
  const cv::Rect crop = to_opencv(camera_crop);
  const cv::Rect blocks(crop.tl() - cv::Point(crop.x % 2, crop.y % 2),
                        crop.br() + cv::Point(crop.br().x % 2, crop.br().y % 2));
  const Mat chroma = x.a.rowRange(x.a.rows * 2 / 3, x.a.rows).reshape(2);
  cv::cvtColorTwoPlane(x.a(blocks), chroma(cv::Rect(blocks.tl() / 2, blocks.size() / 2)), x.t[0],
                       cv::COLOR_YUV2RGB_NV12);
  cv::resize(x.t[0](crop - blocks.tl()), x.t[1], to_opencv(network_size));
  cv::split(x.t[1], &x.t[2]);
  for (int c = 0; c < 3; ++c) {
    x.t[2 + c].convertTo(x.out.rowRange(c * network_size.height, (c + 1) * network_size.height),
                         CV_32F, 1 / 255.0);
  }
}

void select(Call& x) {
  x.b.copyTo(x.out);
  x.a.copyTo(x.out, x.c);
}

void third_moments(Call& x) {
  const cv::Moments m = cv::moments(x.a);
  x.numbers = {m.m00, m.m10, m.m01, m.m20, m.m11, m.m02, m.m30, m.m21, m.m12, m.m03};
}

void sum(Call& x) {
  const cv::Scalar sums = cv::sum(x.a);
  x.numbers = {sums[0], sums[1], sums[2], sums[3]};
}

void mean_std_dev(Call& x) { x.numbers = mean_and_deviation(x.a); }
void min_max_loc(Call& x) { x.numbers = extremes(x.a); }

void bounding_rect(Call& x) {
  const cv::Rect2d box = cv::boundingRect(x.a);
  x.numbers = {box.x, box.y, box.width, box.height};
}

void calc_hist(Call& x) {
  cv::calcHist(std::vector<Mat>{x.a}, {0}, cv::noArray(), x.t[0], {256}, {0, 256});
  x.numbers.assign(x.t[0].begin<float>(), x.t[0].end<float>());
}

Body color(int code) {
  return [=](Call& x) { cv::cvtColor(x.a, x.out, code); };
}
Body gauss(int side) {
  return [=](Call& x) { cv::GaussianBlur(x.a, x.out, {side, side}, 0); };
}
Body box(int side) {
  return [=](Call& x) { cv::blur(x.a, x.out, {side, side}); };
}
Body median(int side) {
  return [=](Call& x) { cv::medianBlur(x.a, x.out, side); };
}
Body threshold(int type) {
  return [=](Call& x) { cv::threshold(x.a, x.out, level, 255, type); };
}
Body sums(int axis) {
  return [=](Call& x) { cv::reduce(x.a, x.out, axis, cv::REDUCE_SUM, CV_32S); };
}
Body resize(int method) {
  return [=](Call& x) { cv::resize(x.a, x.out, x.out.size(), 0, 0, method); };
}

Body adaptive(int method) {
  return [=](Call& x) {
    cv::adaptiveThreshold(x.a, x.out, 255, method, cv::THRESH_BINARY, 15, adaptive_margin);
  };
}

Body morphology(int type, int side, int shape = cv::MORPH_RECT) {
  return [=](Call& x) {
    cv::morphologyEx(x.a, x.out, type, cv::getStructuringElement(shape, {side, side}));
  };
}

void add(Call& x) { cv::add(x.a, x.b, x.out); }
void multiply(Call& x) { cv::multiply(x.a, x.b, x.out); }

const Fact version("opencv_version", [] { return cv::getVersionString(); });

const Registration entries(
    "opencv_cpu",
    {
        job("puck", puck),
        {"puck_batch32", item_by_item(task(puck))},
        job("gauss25_rgba", gauss(25)),
        job("blur_boxes32", blur_boxes),
        {"laser500", item_by_item(task(laser))},
        {"cameras4", item_by_item(task(camera))},
        job("mask_cleanup", mask_cleanup),

        job("rgb2bgr", color(cv::COLOR_RGB2BGR)),
        job("bgr2gray", color(cv::COLOR_BGR2GRAY)),
        job("bgr2hsv", color(cv::COLOR_BGR2HSV)),
        job("hsv2bgr", color(cv::COLOR_HSV2BGR)),
        job("bgr2ycrcb", color(cv::COLOR_BGR2YCrCb)),
        job("ycrcb2bgr", color(cv::COLOR_YCrCb2BGR)),
        job("bgr2bgra", color(cv::COLOR_BGR2BGRA)),
        job("rgba2gray", color(cv::COLOR_RGBA2GRAY)),
        job("nv12_to_bgr", color(cv::COLOR_YUV2BGR_NV12)),
        job("yuyv_to_bgr", color(cv::COLOR_YUV2BGR_YUYV)),
        job("bayer_to_bgr", color(cv::COLOR_BayerRGGB2BGR)),
        job("in_range", [](Call& x) { in_color_range(x.a, x.out); }),
        job("extract_channel", [](Call& x) { cv::extractChannel(x.a, x.out, green); }),
        job("merge", [](Call& x) { cv::merge(std::vector<Mat>{x.a, x.b, x.c}, x.out); }),

        job("bitwise_and", [](Call& x) { cv::bitwise_and(x.a, x.b, x.out); }),
        job("bitwise_or", [](Call& x) { cv::bitwise_or(x.a, x.b, x.out); }),
        job("bitwise_xor", [](Call& x) { cv::bitwise_xor(x.a, x.b, x.out); }),
        job("bitwise_not", [](Call& x) { cv::bitwise_not(x.a, x.out); }),
        job("min", [](Call& x) { cv::min(x.a, x.b, x.out); }),
        job("max", [](Call& x) { cv::max(x.a, x.b, x.out); }),
        job("compare", [](Call& x) { cv::compare(x.a, x.b, x.out, cv::CMP_GT); }),
        job("compare_scalar", [](Call& x) { cv::compare(x.a, level, x.out, cv::CMP_GE); }),
        job("threshold", threshold(cv::THRESH_BINARY)),
        job("threshold_32f", threshold(cv::THRESH_TRUNC)),
        job("lut", [table = to_matrix(gamma_table())](Call& x) { cv::LUT(x.a, table, x.out); }),
        job("select", select),

        job("add", add),
        job("add_16u", add),
        job("add_scalar", [](Call& x) { cv::add(x.a, brightening, x.out); }),
        job("subtract", [](Call& x) { cv::subtract(x.a, x.b, x.out); }),
        job("absdiff", [](Call& x) { cv::absdiff(x.a, x.b, x.out); }),
        job("multiply", multiply),
        job("multiply_32f", multiply),
        job("add_weighted",
            [](Call& x) { cv::addWeighted(x.a, gain, x.b, 1 - gain, bias, x.out); }),
        job("magnitude", [](Call& x) { cv::magnitude(x.a, x.b, x.out); }),
        job("convert_to", [](Call& x) { x.a.convertTo(x.out, x.out.depth()); }),
        job("convert_scale_abs", [](Call& x) { cv::convertScaleAbs(x.a, x.out, gain); }),

        job("gauss5_bgr", gauss(5)),
        job("gauss15_bgr", gauss(15)),
        job("gauss5", gauss(5)),
        job("gauss31", gauss(31)),
        job("gauss127", gauss(127)),
        job("gauss5_16u", gauss(5)),
        job("gauss5_32f", gauss(5)),
        job("box5", box(5)),
        job("box15", box(15)),
        job("box31", box(31)),
        job("box127", box(127)),
        job("box5_rgba", box(5)),
        job("box5_sum",
            [](Call& x) { cv::boxFilter(x.a, x.out, CV_32F, {5, 5}, {-1, -1}, false); }),
        job("sep_filter7",
            [](Call& x) { cv::sepFilter2D(x.a, x.out, -1, separable_taps, separable_taps); }),
        job("filter2d7",
            [taps = to_matrix(dense_taps(), 7)](Call& x) { cv::filter2D(x.a, x.out, -1, taps); }),
        job("sobel3", [](Call& x) { cv::Sobel(x.a, x.out, x.out.depth(), 1, 0); }),
        job("scharr", [](Call& x) { cv::Scharr(x.a, x.out, CV_16S, 1, 0); }),
        job("median3", median(3)),
        job("median5", median(5)),
        job("adaptive_mean15", adaptive(cv::ADAPTIVE_THRESH_MEAN_C)),
        job("adaptive_gauss15", adaptive(cv::ADAPTIVE_THRESH_GAUSSIAN_C)),

        job("dilate3", morphology(cv::MORPH_DILATE, 3)),
        job("dilate15", morphology(cv::MORPH_DILATE, 15)),
        job("dilate31", morphology(cv::MORPH_DILATE, 31)),
        job("dilate127", morphology(cv::MORPH_DILATE, 127)),
        job("dilate7_ellipse", morphology(cv::MORPH_DILATE, 7, cv::MORPH_ELLIPSE)),
        job("dilate3_32f", morphology(cv::MORPH_DILATE, 3)),
        job("erode5", morphology(cv::MORPH_ERODE, 5)),
        job("erode5_rgba", morphology(cv::MORPH_ERODE, 5)),
        job("open5", morphology(cv::MORPH_OPEN, 5)),
        job("gradient3", morphology(cv::MORPH_GRADIENT, 3)),

        job("centroid", [](Call& x) { x.numbers = centroid(x.a); }),
        job("trimmed_centroid", trimmed_centroid),
        job("moments", [](Call& x) { x.numbers = first_moments(x.a); }),
        job("moments3", third_moments),
        job("count_non_zero", [](Call& x) { x.numbers = {1.0 * cv::countNonZero(x.a)}; }),
        job("sum", sum),
        job("sum_bgr", sum),
        job("mean_std_dev", mean_std_dev),
        job("min_max_loc", min_max_loc),
        job("min_max_loc_32f", min_max_loc),
        job("bounding_rect", bounding_rect),
        job("calc_hist", calc_hist),
        job("row_sums", sums(1)),
        job("column_sums", sums(0)),

        job("resize_linear_bgr", resize(cv::INTER_LINEAR)),
        job("resize_nearest_bgr", resize(cv::INTER_NEAREST)),
        job("resize_area_bgr", resize(cv::INTER_AREA)),
        job("flip_bgr", [](Call& x) { cv::flip(x.a, x.out, 1); }),
        job("rotate", [](Call& x) { cv::rotate(x.a, x.out, cv::ROTATE_90_CLOCKWISE); }),
        job("warp_affine_bgr",
            [](Call& x) {
              cv::warpAffine(x.a, x.out, to_matrix(tilt({x.a.cols, x.a.rows}), 2), x.out.size());
            }),
        job("remap_bgr", [](Call& x) { cv::remap(x.a, x.out, x.b, x.c, cv::INTER_LINEAR); }),
    });

}  // namespace
}  // namespace bench::opencv_cpu
