#include "support/harness.hpp"

namespace test {
namespace {

template <class P, fc::Interpolation Method>
void resizes(fc::InterpolationFlag<Method> method, int flag, double tolerance = 0) {
  for (const fc::Size size : {fc::Size{1, 1}, fc::Size{37, 19}, fc::Size{300, 45}}) {
    INFO("to ", size, " by method ", flag);
    matches(
        fc::input<P>() | fc::resize(size, method),
        [=](Mat in, cv::Mat& out) { cv::resize(in, out, {size.width, size.height}, 0, 0, flag); },
        tolerance);
  }
}

template <class P, fc::Interpolation Method>
void warps(fc::InterpolationFlag<Method> method, int flag, double tolerance = 0) {
  for (int border = 0; border <= 4; ++border) {
    INFO("border ", border, ", method ", flag);
    const fc::Border extension(static_cast<fc::BorderType>(border), {1, 0, 1});
    fc::Affine matrix{0.83, 0.41, -3.7, -0.35, 1.21, 9.3};
    matches(
        fc::input<P>() | fc::warpAffine(matrix, {140, 33}, method, extension),
        [&](Mat in, cv::Mat& out) {
          cv::warpAffine(in, out, cv::Mat(2, 3, CV_64F, matrix.m), {140, 33}, flag, border,
                         {1, 0, 1});
        },
        tolerance);
  }
}

template <class Element, fc::TensorLayout Layout, class E>
cv::Mat to_tensor(const E& chain, Mat image, fc::Size size) {
  const int depth = sizeof(Element) == 2 ? CV_16U : CV_32F;
  const Placed out(cv::Mat::zeros(3 * size.height, size.width, depth), {});
  auto* data = reinterpret_cast<Element*>(out.view<fc::Gray8>().data());
  pipeline(chain)(Placed(image).view<fc::Bgr8>(), fc::tensor<Layout, 3>(data, 1, size));
  return out.read();
}

const auto frame = fc::input<fc::Bgr8>();

/// Turns and scales an image about a point near its middle.
fc::Affine turned(cv::Size size, double degrees, double scale) {
  const double c = scale * std::cos(degrees * CV_PI / 180);
  const double s = scale * std::sin(degrees * CV_PI / 180);
  const double x = 0.47 * size.width;
  const double y = 0.52 * size.height;
  return {c, s, x - c * x - s * y, -s, c, y + s * x - c * y};
}

/// Checks a chain's output for an image whose rows are aligned alike, at several offsets.
template <class Source, class P, class E>
void gives_from_pitched(const E& chain, Mat image, Mat expected) {
  const auto run = pipeline(chain);
  const int padding = -static_cast<int>(image.cols * image.elemSize()) & 15;
  for (const int offset : {0, 4, 13}) {
    INFO("offset ", offset);
    const Placed out(cv::Mat::zeros(expected.size(), expected.type()));
    run(Placed(image, {offset, padding}).view<Source>(), out.view<P>());
    expect_equal(out.read(), expected);
  }
}

template <class P>
void warps_at_any_angle() {
  const cv::Mat image = random_image({173, 150}, fc::opencv_type<P>);
  int border = 0;
  const std::pair<double, double> tilts[] = {{0.0, 1.0},  {-7.0, 1.0},  {45.0, 1.0},
                                             {90.0, 1.0}, {160.0, 2.3}, {20.0, 0.3}};
  for (const auto& turn : tilts) {
    INFO(turn.first, " degrees, scale ", turn.second);
    fc::Affine matrix = turned(image.size(), turn.first, turn.second);
    border = (border + 4) % 5;
    cv::Mat expected;
    cv::warpAffine(image, expected, cv::Mat(2, 3, CV_64F, matrix.m), image.size(), cv::INTER_LINEAR,
                   border, {9, 200, 1, 77});
    const fc::Border extension(static_cast<fc::BorderType>(border), {9, 200, 1, 77});
    gives_from_pitched<P, P>(fc::input<P>() | fc::warpAffine(matrix, {image.cols, image.rows},
                                                             fc::INTER_LINEAR, extension),
                             image, expected);
  }
}

TEST_SUITE_BEGIN("samplers");

TEST_CASE("resize") {
  resizes<fc::Bgr8>(fc::INTER_LINEAR, cv::INTER_LINEAR);
  resizes<fc::Gray8>(fc::INTER_LINEAR, cv::INTER_LINEAR);
  resizes<fc::Gray16>(fc::INTER_LINEAR, cv::INTER_LINEAR, 1);
  resizes<fc::Rgba8>(fc::INTER_NEAREST, cv::INTER_NEAREST);
  resizes<fc::Bgr8>(fc::INTER_AREA, cv::INTER_AREA, 1);
  resizes<fc::Gray32f>(fc::INTER_AREA, cv::INTER_AREA, 1e-4);
}

TEST_CASE("area resize by whole factors is exact") {
  const cv::Mat image = random_image({120, 60}, CV_8UC3);
  for (const cv::Size& size : {cv::Size(60, 30), cv::Size(40, 20), cv::Size(30, 30),
                               cv::Size(120, 60), cv::Size(360, 120)}) {
    cv::Mat expected;
    cv::resize(image, expected, size, 0, 0, cv::INTER_AREA);
    gives(frame | fc::resize({size.width, size.height}, fc::INTER_AREA), {image}, expected);
  }
}

TEST_CASE("linear halving of 16-bit samples rounds ties as OpenCV does") {
  const auto halves = [](auto in) {
    const cv::Mat image = random_image({280, 60}, fc::opencv_type<typename decltype(in)::Output>);
    cv::Mat expected;
    cv::resize(image, expected, {140, 30});
    gives(in | fc::resize({140, 30}), {image}, expected);
    cv::copyMakeBorder(expected.clone(), expected, 2, 2, 0, 0, cv::BORDER_CONSTANT,
                       cv::Scalar::all(114));
    gives(in | fc::letterbox({140, 34}), {image}, expected);
  };
  halves(fc::input<fc::Gray16>());
  halves(fc::input<fc::Pixel<std::int16_t, 2>>());
  halves(fc::input<fc::Pixel<std::int16_t, 3>>());
}

TEST_CASE("a sampler reads whole words of colour, through point stages, up to each edge") {
  matches(fc::input<fc::Bgra8>() | fc::cvtColor<fc::Rgb8>() | fc::resize({211, 37}),
          [](Mat in, cv::Mat& out) {
            cv::cvtColor(in, out, cv::COLOR_BGRA2RGB);
            cv::resize(out.clone(), out, {211, 37});
          });
}

TEST_CASE("a letterbox of a frame that already fits only pads it") {
  const cv::Mat image = random_image({131, 20}, CV_8UC3);
  for (const cv::Size& margin : {cv::Size(0, 0), cv::Size(0, 5), cv::Size(7, 0)}) {
    cv::Mat expected;
    cv::copyMakeBorder(image, expected, margin.height, margin.height, margin.width, margin.width,
                       cv::BORDER_CONSTANT, cv::Scalar::all(114));
    gives(frame | fc::letterbox({expected.cols, expected.rows}), {image}, expected);
  }
}

TEST_CASE("the resize grid") {
  const cv::Mat ramp = cv::Mat_<std::uint8_t>({1, 4}, {0, 80, 160, 240});
  const auto gray = fc::input<fc::Gray8>();
  gives(gray | fc::resize({2, 1}), {ramp}, cv::Mat_<std::uint8_t>({1, 2}, {40, 200}));
  gives(gray | fc::resize({8, 1}), {ramp},
        cv::Mat_<std::uint8_t>({1, 8}, {0, 20, 60, 100, 140, 180, 220, 240}));
}

TEST_CASE("crop, flip and rotate") {
  for (const int code : {-1, 0, 1}) {
    matches(frame | fc::flip(code), [=](Mat in, cv::Mat& out) { cv::flip(in, out, code); });
    matches(frame | fc::rotate(static_cast<fc::RotateCode>(code + 1)),
            [=](Mat in, cv::Mat& out) { cv::rotate(in, out, code + 1); });
  }
  const cv::Mat image = random_image({50, 40}, CV_8UC3);
  gives(frame | fc::crop({7, 3, 21, 37}), {image}, image({7, 3, 21, 37}));
  expect_error("crop 21x38 at (7,3) is not inside the 50x40",
               [&] { gives(frame | fc::crop({7, 3, 21, 38}), {image}, image); });
}

TEST_CASE("long rows are cropped and flipped, alone and before a window") {
  const cv::Mat image = random_image({701, 40}, CV_8UC3);
  const cv::Rect areas[] = {{0, 0, 701, 40}, {2, 1, 640, 33}, {61, 7, 640, 33}};
  for (const cv::Rect& area : areas)
    gives(frame | fc::crop({area.x, area.y, area.width, area.height}), {image}, image(area));
  const auto mirrored = [](Mat in, cv::Mat& out) { cv::flip(in, out, 1); };
  matches(fc::input<fc::Rgba8>() | fc::flip(1), mirrored);
  matches(fc::input<fc::Gray8>() | fc::flip(1) | fc::GaussianBlur<5>(), [&](Mat in, cv::Mat& out) {
    mirrored(in, out);
    cv::GaussianBlur(out, out, {5, 5}, 0);
  });
}

TEST_CASE("warpAffine") {
  warps<fc::Bgr8>(fc::INTER_LINEAR, cv::INTER_LINEAR);
  warps<fc::Gray16>(fc::INTER_NEAREST, cv::INTER_NEAREST);
  warps<fc::Gray32f>(fc::INTER_LINEAR, cv::INTER_LINEAR, float_tolerance);
  expect_error("no inverse", [] { frame | fc::warpAffine({1, 2, 0, 2, 4, 0}, {5, 5}); });
}

TEST_CASE("warpAffine at any angle and scale, with every border") {
  warps_at_any_angle<fc::Gray8>();
  warps_at_any_angle<fc::Bgr8>();
  warps_at_any_angle<fc::Rgba8>();
}

TEST_CASE("warpAffine is exact a million pixels from the origin") {
  const cv::Mat image = random_image({1'000'000, 3}, CV_8UC1);
  const int left = 999'000;
  const auto shifted = [](double x) { return fc::Affine{1, 0, -x - 0.3, 0, 1, 0.4}; };
  fc::Affine near = shifted(0);
  cv::Mat expected;
  cv::warpAffine(image.colRange(left, left + 900).clone(), expected, cv::Mat(2, 3, CV_64F, near.m),
                 {800, 4});
  gives(fc::input<fc::Gray8>() | fc::warpAffine(shifted(left), {800, 4}), {image}, expected);
}

TEST_CASE("a warp's border is not taken through the stages before it") {
  const cv::Mat image = random_image({150, 140}, CV_8UC3);
  fc::Affine matrix = turned(image.size(), 30, 1);
  cv::Mat expected;
  cv::warpAffine(~image, expected, cv::Mat(2, 3, CV_64F, matrix.m), image.size());
  gives(~frame | fc::warpAffine(matrix, {150, 140}), {image}, expected);
}

TEST_CASE("a warped frame is compared with another") {
  const cv::Mat image = random_image({160, 210}, CV_8UC3);
  const cv::Mat other = random_image(image.size(), CV_8UC3);
  fc::Affine matrix = turned(image.size(), 3, 1.02);
  cv::Mat expected;
  cv::warpAffine(image, expected, cv::Mat(2, 3, CV_64F, matrix.m), image.size());
  cv::absdiff(expected, other, expected);
  const auto difference =
      pipeline(fc::absdiff(frame | fc::warpAffine(matrix, {160, 210}), fc::input<fc::Bgr8, 1>()) |
               fc::sum());
  expect_equal(
      numbers(difference(Placed(image, {}).view<fc::Bgr8>(), Placed(other).view<fc::Bgr8>())),
      opencv_sum(expected));
}

TEST_CASE("quarter turns of many tiles, stored and reduced") {
  const cv::Mat image = random_image({301, 270}, CV_8UC3);
  cv::Mat gray;
  cv::cvtColor(image, gray, cv::COLOR_BGR2GRAY);
  for (const fc::RotateCode code : {fc::ROTATE_90_CLOCKWISE, fc::ROTATE_90_COUNTERCLOCKWISE}) {
    cv::Mat expected;
    cv::rotate(image, expected, code);
    gives_from_pitched<fc::Bgr8, fc::Bgr8>(frame | fc::rotate(code), image, expected);
    cv::rotate(gray, expected, code);
    gives_from_pitched<fc::Bgr8, fc::Gray8>(frame | fc::cvtColor<fc::Gray8>() | fc::rotate(code),
                                            image, expected);
    gives(fc::input<fc::Gray8>() | fc::rotate(code) | fc::moments<1>(), {gray},
          opencv_moments(expected, 1));
  }
}

TEST_CASE("remap") {
  const cv::Mat image = random_image({61, 47}, CV_8UC3);
  const cv::Mat xs = random_image({150, 20}, CV_32F) * 90 - 15;
  const cv::Mat ys = random_image(xs.size(), CV_32F) * 70 - 10;
  cv::Mat both;
  cv::merge(Mats{xs, ys}, both);
  cv::Mat expected;
  cv::remap(image, expected, xs, ys, cv::INTER_LINEAR);
  gives(frame | fc::remap(fc::input<fc::Gray32f, 1>(), fc::input<fc::Gray32f, 2>()),
        {image, xs, ys}, expected);
  cv::remap(image, expected, both, cv::noArray(), cv::INTER_NEAREST, cv::BORDER_REFLECT);
  gives(
      frame | fc::remap(fc::input<fc::Pixel<float, 2>, 1>(), fc::INTER_NEAREST, fc::BORDER_REFLECT),
      {image, both}, expected);
}

TEST_CASE("letterbox to a planar tensor, and the way back") {
  const int scale = runs_at_speed() ? 1 : 10;
  const fc::Size source{1920 / scale, 1080 / scale};
  const fc::Size target{640 / scale, 640 / scale};
  const cv::Mat red(source.height, source.width, CV_8UC3, cv::Scalar(0, 0, 255));
  cv::Mat expected(3 * target.height, target.width, CV_32F, 0.44706);
  for (int c = 0; c < 3; ++c)
    expected.rowRange((640 * c + 140) / scale, (640 * c + 500) / scale) = c == 0 ? 1 : 0;
  const auto chain =
      frame | fc::cvtColor<fc::Rgb8>() | fc::letterbox(target) | fc::toTensor(1 / 255.0);
  expect_equal(to_tensor<float, fc::NCHW>(chain, red, target), expected, 1e-5);

  const fc::Letterbox box({1920, 1080}, {640, 640});
  CHECK(box.content == fc::Rect{0, 140, 640, 360});
  CHECK(box.to_source({640, 500}) == fc::Point2d{1920, 1080});
  CHECK(fc::Letterbox({1, 5000}, {64, 64}).content == fc::Rect{31, 0, 1, 64});
  expect_error("cannot fit 0x0 into 64x64", [] { return fc::Letterbox({}, {64, 64}); });
}

TEST_CASE("an NHWC tensor of halves, with mean and deviation") {
  const cv::Mat image = random_image({45, 12}, CV_8UC3);
  cv::Mat expected;
  image.convertTo(expected, CV_32F, 1 / 256.0);
  cv::divide(expected - cv::Scalar(0.5, 0.25, 0), cv::Scalar(0.25, 0.5, 4096), expected);
  expected.convertTo(expected, CV_16F);
  const auto chain =
      frame | fc::toTensor<fc::Half, fc::NHWC>(1 / 256.0, {0.5, 0.25, 0}, {0.25, 0.5, 4096});
  expect_equal(to_tensor<fc::Half, fc::NHWC>(chain, image, {45, 12}),
               cv::Mat(36, 45, CV_16U, expected.data));
}

TEST_CASE("Half rounds as OpenCV does") {
  std::vector<float> values{65504, 65520, 1e9F, -1e-9F, 0x1p-25F, 0x1.8p-24F, INFINITY};
  for (int i = 0; i < 20000; ++i)
    values.push_back(std::ldexp(rng().uniform(-2.0F, 2.0F), uniform(-27, 17)));
  int wrong = 0;
  for (const float value : values) {
    wrong += static_cast<float>(fc::Half::from(value)) == static_cast<float>(cv::float16_t(value))
                 ? 0
                 : 1;
  }
  CHECK(wrong == 0);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
