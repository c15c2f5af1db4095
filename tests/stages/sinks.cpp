#include "support/harness.hpp"

namespace test {
namespace {

/// OpenCV sums in double, where fusecv is exact.
constexpr double double_tolerance = 1e-12;

/// The tracker's intent, in plain integers.
cv::Mat trimmed_centroid(Mat image, int k) {
  std::vector<cv::Point> points;
  cv::findNonZero(image, points);
  const auto n = static_cast<long double>(points.size());
  const auto near_mean = [&](int cv::Point::* axis) {
    long double sum = 0;
    long double squares = 0;
    for (const cv::Point& p : points) sum += p.*axis, squares += 1.0L * (p.*axis) * (p.*axis);
    return [=](const cv::Point& p) {
      return std::pow(n * (p.*axis) - sum, 2) <= k * k * (n * squares - sum * sum);
    };
  };
  const auto near_x = near_mean(&cv::Point::x);
  const auto near_y = near_mean(&cv::Point::y);
  cv::Mat kept = cv::Mat::zeros(image.size(), CV_8U);
  for (const cv::Point& p : points) kept.at<std::uint8_t>(p) = near_x(p) && near_y(p) ? 1 : 0;
  return opencv_centroid(kept);
}

struct WeightedByColumn {
  FUSECV_HOST_DEVICE std::uint64_t operator()(fc::Point at, fc::Gray8 pixel) const {
    return std::uint64_t{pixel[0]} * at.x;
  }
};

struct Plus {
  FUSECV_HOST_DEVICE std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
    return a + b;
  }
};

auto projection(int dimension, int depth) {
  return [=](Mat in, cv::Mat& out) { cv::reduce(in, out, dimension, cv::REDUCE_SUM, depth); };
}

const auto gray = fc::input<fc::Gray8>();
const auto mask = fc::input<fc::Gray8, 1>();

TEST_SUITE_BEGIN("sinks");

TEST_CASE("centroid counts each colour channel, but not alpha") {
  matches(gray | fc::centroid(), opencv_centroid);
  matches(fc::input<fc::Bgra8>() | fc::centroid(), opencv_centroid);
  matches(fc::input<fc::Bgr32f>() | fc::centroid(), opencv_centroid);
  gives(gray | fc::centroid(), {cv::Mat::zeros(40, 40, CV_8U)},
        numbers(std::optional<fc::Point2d>()));
}

TEST_CASE("trimmedCentroid") {
  for (const int k : {0, 1, 2}) {
    matches((gray > 200) | fc::trimmedCentroid(k),
            [k](Mat in) { return trimmed_centroid(in > 200, k); });
  }
  cv::Mat two_points = cv::Mat::zeros(9, 30, CV_8U);  // each is exactly one deviation away
  two_points.at<std::uint8_t>(1, 3) = two_points.at<std::uint8_t>(8, 26) = 255;
  gives((gray > 200) | fc::trimmedCentroid(1), {two_points}, numbers(fc::Point2d{14.5, 4.5}));
}

TEST_CASE("moments") {
  for (const bool binary : {false, true}) {
    matches(
        gray | fc::moments<1>(binary), [=](Mat in) { return opencv_moments(in, 1, binary); },
        binary ? double_tolerance : 0);
    matches(
        gray | fc::moments(binary), [=](Mat in) { return opencv_moments(in, 3, binary); },
        double_tolerance);
  }
  matches(gray | fc::moments<2>(), [](Mat in) { return opencv_moments(in, 2); }, double_tolerance);
  matches(
      fc::input<fc::Gray16>() | fc::moments<2>(),
      [](Mat in) { return opencv_moments(cv::Mat_<double>(in), 2); }, double_tolerance);
  matches(fc::input<fc::Gray16s>() | fc::moments<1>(),
          [](Mat in) { return opencv_moments(cv::Mat_<double>(in), 1); });
  matches(
      fc::input<fc::Gray32f>() | fc::moments<1>(), [](Mat in) { return opencv_moments(in, 1); },
      double_tolerance);
}

TEST_CASE("moments of a white 4K frame are exact, every time" * doctest::skip(!runs_at_speed())) {
  const Placed white(cv::Mat(2160, 3840, CV_8U, 255));
  const auto first = pipeline(gray | fc::moments<1>());
  for (int round = 0; round < 100; ++round) {
    expect_equal(numbers(first(white.view<fc::Gray8>())),
                 numbers(std::vector<double>{2115072000.0, 4059880704000.0, 2283220224000.0}));
  }
  const double sum_of_cubes = std::pow(3840.0 * 3839 / 2, 2);  // m30 needs 65 bits
  CHECK(pipeline(gray | fc::moments())(white.view<fc::Gray8>()).m30 ==
        doctest::Approx(255 * 2160 * sum_of_cubes).epsilon(1e-15));
}

TEST_CASE("countNonZero") {
  matches(gray | fc::countNonZero(mask),
          [](Mat in, Mat m) { return numbers(cv::countNonZero((in != 0) & (m != 0))); });
  matches(fc::input<fc::Gray32f>() | fc::countNonZero(),
          [](Mat in) { return numbers(cv::countNonZero(in)); });
}

TEST_CASE("sum") {
  matches(fc::input<fc::Bgra8>() | fc::sum(mask), [](Mat in, Mat m) { return opencv_sum(in, m); });
  const auto bgra = fc::input<fc::Bgra8>();
  matches(bgra | fc::sum(), [](Mat in) { return opencv_sum(in); });
  matches(~bgra | fc::sum(), [](Mat in) { return opencv_sum(~in); });
  gives(bgra | fc::sum(), {cv::Mat(2, 1001, CV_8UC4, cv::Scalar(255, 254, 253, 1))},
        numbers(std::vector<double>{2002 * 255.0, 2002 * 254.0, 2002 * 253.0, 2002}));
  matches(fc::input<fc::Gray16s>() | fc::sum(), [](Mat in) { return opencv_sum(in); });
  matches(
      fc::input<fc::Gray32f>() | fc::sum(), [](Mat in) { return opencv_sum(cv::Mat_<double>(in)); },
      double_tolerance);
}

TEST_CASE("meanStdDev") {
  // The deviation of a flat image is the root of a rounding error.
  constexpr double tolerance = 1e-7;
  matches(
      fc::input<fc::Bgr8>() | fc::meanStdDev(mask),
      [](Mat in, Mat m) { return opencv_mean_std_dev(in, m); }, tolerance);
  matches(
      fc::input<fc::Gray16s>() | fc::meanStdDev(), [](Mat in) { return opencv_mean_std_dev(in); },
      tolerance);
  matches(
      fc::input<fc::Gray32f>() | fc::meanStdDev(), [](Mat in) { return opencv_mean_std_dev(in); },
      tolerance);
}

TEST_CASE("minMaxLoc takes the first of equals") {
  matches(gray | fc::minMaxLoc(mask), [](Mat in, Mat m) { return opencv_min_max(in, m); });
  matches(fc::input<fc::Gray16s>() | fc::minMaxLoc(), [](Mat in) { return opencv_min_max(in); });
  matches(fc::input<fc::Gray32f>() | fc::minMaxLoc(), [](Mat in) { return opencv_min_max(in); });
  const cv::Mat zeros = cv::Mat::zeros(5, 5, CV_8U);
  gives(gray | fc::minMaxLoc(mask), {zeros, zeros},
        numbers(std::vector<double>{0, 0, -1, -1, -1, -1}));
  gives(fc::input<fc::Gray32f>() | fc::minMaxLoc(), {cv::Mat_<float>({1, 4}, {NAN, 3, -2, NAN})},
        numbers(std::vector<double>{-2, 3, 2, 0, 1, 0}));
}

TEST_CASE("boundingRect") {
  const auto twin = [](Mat in) {
    std::vector<cv::Point> points;
    cv::findNonZero(in == 77, points);
    const cv::Rect rect = cv::boundingRect(points);
    return numbers(fc::Rect{rect.x, rect.y, rect.width, rect.height});
  };
  matches((gray == 77) | fc::boundingRect(), twin);
}

TEST_CASE("calcHist") {
  matches(gray | fc::calcHist(), [](Mat in) { return opencv_histogram(in, 256, 0, 256); });
  matches(gray | fc::calcHist<30>(10, 180, mask),
          [](Mat in, Mat m) { return opencv_histogram(in, 30, 10, 180, m); });
  matches(fc::input<fc::Gray16>() | fc::calcHist<16384>(0, 65536),
          [](Mat in) { return opencv_histogram(in, 16384, 0, 65536); });
  matches(fc::input<fc::Gray32f>() | fc::calcHist<7>(0, 0.9),
          [](Mat in) { return opencv_histogram(in, 7, 0, 0.9F); });
}

TEST_CASE("projections") {
  // The last two have too many lines for their sums to be added in scratch.
  const cv::Size sizes[] = {{2100, 9}, {2100, 70}, {16400, 2}, {2, 16400}};
  for (const cv::Size size : sizes) {
    const cv::Mat image = random_image(size, CV_8UC3);
    cv::Mat sums;
    projection(1, CV_32S)(image, sums);
    gives(fc::input<fc::Bgr8>() | fc::rowSums(), {image}, sums);
    projection(0, CV_32S)(image, sums);
    gives(fc::input<fc::Bgr8>() | fc::columnSums(), {image}, sums);
  }
  matches(fc::input<fc::Bgr8>() | fc::rowSums(), projection(1, CV_32S));
  matches(fc::input<fc::Bgr8>() | fc::columnSums(), projection(0, CV_32S));
  matches(fc::input<fc::Gray8>() | fc::columnSums(), projection(0, CV_32S));
  matches(fc::input<fc::Bgra8>() | fc::cvtColor<fc::Gray8>() | fc::columnSums(),
          [](Mat in, cv::Mat& out) {
            cv::cvtColor(in, out, cv::COLOR_BGRA2GRAY);
            projection(0, CV_32S)(out.clone(), out);
          });
  matches(fc::input<fc::Gray16>() | fc::columnSums(), projection(0, CV_64F));
  matches(fc::input<fc::Gray32f>() | fc::rowSums(), projection(1, CV_64F), double_tolerance);
}

TEST_CASE("one pipeline sums columns on two streams") {
  const auto columns = pipeline(fc::input<fc::Bgr8>() | fc::columnSums());
  fc::detail::OwnedStream streams[2];
  for (fc::detail::OwnedStream& stream : streams) {
    if (backend() == fc::Backend::cuda) stream.create();
  }
  const cv::Mat image = random_image({300, 40}, CV_8UC3);
  cv::Mat expected;
  projection(0, CV_32S)(image, expected);
  const Placed in(image);
  const Placed outs[] = {Placed(expected), Placed(expected)};
  for (int i = 0; i < 6; ++i)
    columns.async(streams[i % 2].get(), in.view<fc::Bgr8>(),
                  outs[i % 2].view<fc::Bgr8::With<std::int32_t>>());
  for (int i = 0; i < 2; ++i) {
    fc::detail::synchronize(streams[i].get());
    expect_equal(outs[i].read(), expected);
  }
}

TEST_CASE("a user's reduction") {
  matches(gray | fc::reduce(std::uint64_t{0}, WeightedByColumn{}, Plus{}),
          [](Mat in) { return numbers(static_cast<std::uint64_t>(cv::moments(in).m10)); });
}

TEST_CASE("huge and tall images" * doctest::skip(!runs_at_speed())) {
  const auto count = pipeline(gray | fc::countNonZero());
  CHECK(count(Placed(cv::Mat(1048577, 4, CV_8U, 255)).view<fc::Gray8>()) == 4194308);
  CHECK(count(Placed(cv::Mat(188000, 1280, CV_8U, 255)).view<fc::Gray8>()) == 240640000);

  constexpr std::ptrdiff_t pitch = std::ptrdiff_t{1} << 30;
  const fc::detail::Buffer sparse(2 * pitch + 16, memory());
  const fc::ImageView<fc::Gray8> far_apart(sparse.data(), 16, 3, pitch);
  const cv::Mat rows = random_image({16, 3}, CV_8U);
  const auto move = pipeline(gray);
  const Placed back(cv::Mat::zeros(3, 16, CV_8U));
  move(Placed(rows).view<fc::Gray8>(), far_apart);
  move(far_apart, back.view<fc::Gray8>());
  expect_equal(back.read(), rows);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
