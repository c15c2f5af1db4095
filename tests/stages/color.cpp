#include "support/harness.hpp"

namespace test {
namespace {

template <class From, class To>
void converts(int code, double tolerance = 0) {
  INFO("cv::ColorConversionCodes ", code);
  matches(
      fc::input<From>() | fc::cvtColor<To>(),
      [code](Mat in, cv::Mat& out) { cv::cvtColor(in, out, code); }, tolerance);
}

/// All 2^24 colours, or every 251st where speed is short.
cv::Mat all_colors() {
  const int step = runs_at_speed() ? 1 : 251;
  cv::Mat_<cv::Vec3b> colors(4096 / step, 4096);
  int color = 0;
  for (cv::Vec3b& pixel : colors) {
    pixel = cv::Vec3b(color & 255, color >> 8 & 255, color >> 16);
    color += step;
  }
  return cv::Mat(colors);
}

cv::Mat converted(Mat image, int code) {
  cv::Mat out;
  cv::cvtColor(image, out, code);
  return out;
}

cv::Mat in_wrapping_range(Mat hsv, const fc::Scalar& lower, const fc::Scalar& upper) {
  const auto within = [&](double from, double to) {
    cv::Mat mask;
    cv::inRange(hsv, cv::Scalar(from, lower[1], lower[2]), cv::Scalar(to, upper[1], upper[2]),
                mask);
    return mask;
  };
  return lower[0] <= upper[0] ? within(lower[0], upper[0])
                              : cv::Mat(within(lower[0], 255) | within(0, upper[0]));
}

template <class Op>
std::vector<typename Op::Entry> table_of(const Op& op) {
  std::vector<typename Op::Entry> table(Op::table_size);
  for (int i = 0; i < Op::table_size; ++i) table[i] = op.entry(i);
  return table;
}

/// An op's one-pixel form, run directly: on x86-64 the CPU executor divides in place of its table.
template <class Out, class Op>
cv::Mat by_table(const Op& op, Mat bgr) {
  const auto table = table_of(op);
  cv::Mat out(bgr.size(), fc::opencv_type<Out>);
  std::transform(bgr.ptr<fc::Bgr8>(), bgr.ptr<fc::Bgr8>() + bgr.total(), out.ptr<Out>(),
                 [&](const fc::Bgr8& pixel) { return op(table.data(), pixel); });
  return out;
}

/// The rewrite's four-pixel form, which only the GPU executor uses, run directly.
cv::Mat in_range_by_quads(Mat bgr, const fc::Scalar& lower, const fc::Scalar& upper) {
  const fc::ops::InHsvRange op({lower, upper});
  const auto table = table_of(op);
  Mats planes;
  cv::split(bgr, planes);
  cv::Mat mask(bgr.size(), CV_8U);
  for (std::size_t i = 0; i < bgr.total() / 4; ++i) {
    fc::Bgr8::With<fc::lanes::Quad> quads;
    for (int c = 0; c < 3; ++c) std::memcpy(&quads[c], planes[c].data + 4 * i, 4);
    const auto inside = op(table.data(), quads);
    std::memcpy(mask.data + 4 * i, &inside, 4);
  }
  return mask;
}

TEST_SUITE_BEGIN("color");

TEST_CASE("channels reorder, with alpha kept or made opaque") {
  converts<fc::Bgr8, fc::Rgb8>(cv::COLOR_BGR2RGB);
  converts<fc::Rgb8, fc::Bgra8>(cv::COLOR_RGB2BGRA);
  converts<fc::Bgra8, fc::Rgba8>(cv::COLOR_BGRA2RGBA);
  converts<fc::Bgrx8, fc::Bgr8>(cv::COLOR_BGRA2BGR);
  converts<fc::Gray8, fc::Bgr8>(cv::COLOR_GRAY2BGR);
  converts<fc::Bgr16, fc::Rgba16>(cv::COLOR_BGR2RGBA);
  converts<fc::Gray32f, fc::Bgra32f>(cv::COLOR_GRAY2BGRA);
}

TEST_CASE("grey") {
  converts<fc::Bgr8, fc::Gray8>(cv::COLOR_BGR2GRAY);
  converts<fc::Rgba8, fc::Gray8>(cv::COLOR_RGBA2GRAY);
  converts<fc::Rgb16, fc::Gray16>(cv::COLOR_RGB2GRAY);
  converts<fc::Bgr32f, fc::Gray32f>(cv::COLOR_BGR2GRAY, float_tolerance);
}

TEST_CASE("HSV") {
  converts<fc::Rgba8, fc::Hsv8>(cv::COLOR_RGB2HSV);
  converts<fc::Hsv8, fc::Rgb8>(cv::COLOR_HSV2RGB, 1);
  converts<fc::Bgr32f, fc::Hsv32f>(cv::COLOR_BGR2HSV, float_tolerance);
  const cv::Mat hsv = converted(random_image({97, 41}, CV_32FC3), cv::COLOR_BGR2HSV);
  gives(fc::input<fc::Hsv32f>() | fc::cvtColor<fc::Bgr32f>(), {hsv},
        converted(hsv, cv::COLOR_HSV2BGR), float_tolerance);
}

TEST_CASE("YCrCb") {
  converts<fc::Bgr8, fc::YCrCb8>(cv::COLOR_BGR2YCrCb);
  converts<fc::YCrCb8, fc::Rgb8>(cv::COLOR_YCrCb2RGB);
  converts<fc::Rgb16, fc::YCrCb16>(cv::COLOR_RGB2YCrCb);
  converts<fc::YCrCb16, fc::Bgr16>(cv::COLOR_YCrCb2BGR);
  converts<fc::Bgr32f, fc::YCrCb32f>(cv::COLOR_BGR2YCrCb, float_tolerance);
  converts<fc::YCrCb32f, fc::Bgr32f>(cv::COLOR_YCrCb2BGR, float_tolerance);
}

TEST_CASE("every colour converts as in OpenCV") {
  const cv::Mat colors = all_colors();
  const auto bgr = fc::input<fc::Bgr8>();
  const cv::Mat hsv = converted(colors, cv::COLOR_BGR2HSV);
  gives(bgr | fc::cvtColor<fc::Hsv8>(), {colors}, hsv);
  expect_equal(by_table<fc::Hsv8>(fc::ops::ToHsv8{}, colors), hsv);
  gives(bgr | fc::cvtColor<fc::Gray8>(), {colors}, converted(colors, cv::COLOR_BGR2GRAY));
  gives(bgr | fc::cvtColor<fc::YCrCb8>(), {colors}, converted(colors, cv::COLOR_BGR2YCrCb));
}

TEST_CASE("the HSV range test is exact on every colour") {
  const cv::Mat colors = all_colors();
  const cv::Mat hsv = converted(colors, cv::COLOR_BGR2HSV);
  const std::pair<fc::Scalar, fc::Scalar> ranges[] = {
      {{0, 50, 0}, {20, 255, 255}},     {{170, 1, 30}, {10, 254, 200}},
      {{90, 0, 0}, {150, 17, 255}},     {{0, 0, 0}, {255, 255, 255}},
      {{151, 100, 0}, {179, 100, 255}}, {{0, 200, 9}, {179, 100, 255}}};
  for (const auto& [lower, upper] : ranges) {
    const cv::Mat expected = in_wrapping_range(hsv, lower, upper);
    gives(fc::input<fc::Bgr8>() | fc::cvtColor<fc::Hsv8>() | fc::inRange(lower, upper), {colors},
          expected);
    expect_equal(in_range_by_quads(colors, lower, upper), expected);
    expect_equal(by_table<fc::Gray8>(fc::ops::InHsvRange({lower, upper}), colors), expected);
  }
}

TEST_CASE("the HSV range test is exact at every bound") {
  // H depends only on the differences between the primaries, and S on the greatest and the least.
  // So colours with a zero primary, and those with two equal ones, reach every case of each.
  std::vector<cv::Vec3b> hues;
  std::vector<cv::Vec3b> saturations;
  const int step = runs_at_speed() ? 1 : 37;
  for (int i = 0; i < 65536; i += 1) {
    const auto a = static_cast<std::uint8_t>(i);
    const auto b = static_cast<std::uint8_t>(i >> 8);
    hues.insert(hues.end(), {{0, a, b}, {a, 0, b}, {a, b, 0}});
    saturations.emplace_back(a, b, b);
  }
  for (int level = 0; level < 256; level += step) {
    INFO("level ", level);
    const auto check = [](Mat colors, const fc::Scalar& lower, const fc::Scalar& upper) {
      const cv::Mat expected =
          in_wrapping_range(converted(colors, cv::COLOR_BGR2HSV), lower, upper);
      CHECK(cv::countNonZero(in_range_by_quads(colors, lower, upper) != expected) == 0);
    };
    check(cv::Mat(hues).reshape(3, 256), {0, 0, 0}, {level, 255, 255});
    check(cv::Mat(hues).reshape(3, 256), {level, 0, 0}, {181, 255, 255});
    check(cv::Mat(saturations).reshape(3, 256), {0, level, 0}, {255, level, 255});
  }
}

TEST_CASE("red wraps round") {
  const cv::Mat reds =
      (cv::Mat_<cv::Vec3b>(1, 6) << cv::Vec3b(0, 0, 255), cv::Vec3b(1, 0, 255),
       cv::Vec3b(85, 0, 255), cv::Vec3b(94, 0, 255), cv::Vec3b(0, 85, 255), cv::Vec3b(0, 94, 255));
  const cv::Mat kept = cv::Mat_<std::uint8_t>({1, 6}, {255, 255, 255, 0, 255, 0});
  const auto hsv = fc::input<fc::Bgr8>() | fc::cvtColor<fc::Hsv8>();
  const auto red = fc::inRange({170, 0, 0}, {10, 255, 255});
  gives(hsv | fc::extractChannel(0), {reds},
        cv::Mat_<std::uint8_t>({1, 6}, {0, 0, 170, 169, 10, 11}));
  gives(hsv | red, {reds}, kept);
  gives(fc::input<fc::Hsv8>() | red, {converted(reds, cv::COLOR_BGR2HSV)}, kept);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
