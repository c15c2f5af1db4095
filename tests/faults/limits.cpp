// Images at the size limits, against sums worked out by formula.
#include "support/harness.hpp"

namespace test {
namespace {

const auto gray = fc::input<fc::Gray8>();
const auto deep = fc::input<fc::Gray16>();
constexpr int side = fc::max_image_side;

/// The sum of i^power for i from 0 to count - 1.
long double power_sum(int count, int power) {
  const long double n = count;
  const long double linear = n * (n - 1) / 2;
  const long double sums[] = {n, linear, linear * (2 * n - 1) / 3, linear * linear};
  return sums[power];
}

/// To the precision of a double.
void check_moments(const fc::Moments<3>& m, fc::Size size, double level) {
  const double found[4][4] = {
      {m.m00, m.m01, m.m02, m.m03}, {m.m10, m.m11, m.m12}, {m.m20, m.m21}, {m.m30}};
  for (int p = 0; p <= 3; ++p) {
    for (int q = 0; p + q <= 3; ++q) {
      const auto wanted =
          static_cast<double>(level * power_sum(size.width, p) * power_sum(size.height, q));
      CHECK_MESSAGE(std::abs(found[p][q] - wanted) <= wanted * 1e-15, "m", p, q, " of ", size);
    }
  }
}

/// Every sample is `level`. It is filled by doubling, so no second image of its size is needed.
template <class P>
fc::Image<P> flat_image(fc::Size size, int level) {
  fc::Image<P> image(size, memory());
  const cv::Mat row(1, size.width, fc::opencv_type<P>, cv::Scalar::all(level));
  fc::copy(fc::view<P>(row), image.roi({0, 0, size.width, 1}));
  for (int done = 1; done < size.height; done *= 2) {
    const int rows = std::min(done, size.height - done);
    fc::copy(image.roi({0, 0, size.width, rows}), image.roi({0, done, size.width, rows}));
  }
  return image;
}

template <class P>
cv::Mat download(const fc::ImageView<P>& image) {
  cv::Mat pixels(image.height(), image.width(), fc::opencv_type<P>);
  fc::copy(image, fc::view<P>(pixels));
  return pixels;
}

/// White but for its last pixel, so a sum needs every bit and the far corner must be reached.
void check_bytes(fc::Size size) {
  INFO(size);
  const auto image = flat_image<fc::Gray8>(size, 255);
  const cv::Mat dim(1, 1, CV_8U, 1);
  fc::copy(fc::view<fc::Gray8>(dim), image.roi({size.width - 1, size.height - 1, 1, 1}));
  const fc::Image<fc::Gray32s> rows(1, size.height, memory());
  const fc::Image<fc::Gray32s> columns(size.width, 1, memory());
  const auto white = gray | fc::dilate<3>();
  const auto [moments, centre, count, extremes, box, bins] =
      pipeline(white | fc::moments(), gray | fc::centroid(), gray | fc::countNonZero(),
               gray | fc::minMaxLoc(), gray | fc::boundingRect(), gray | fc::calcHist<2>(),
               white | fc::rowSums(), white | fc::columnSums())(image, rows, columns);
  check_moments(moments, size, 255);
  CHECK(centre == fc::Point2d{(size.width - 1) / 2.0, (size.height - 1) / 2.0});
  CHECK(count == size.area());
  CHECK(extremes.minLoc == fc::Point{size.width - 1, size.height - 1});
  CHECK(box == fc::Rect{0, 0, size.width, size.height});
  CHECK(bins[0] == 1);
  CHECK(bins[1] == size.area() - 1);
  CHECK(cv::countNonZero(download(rows) != 255.0 * size.width) == 0);
  CHECK(cv::countNonZero(download(columns) != 255.0 * size.height) == 0);
}

void check_words(fc::Size size) {
  INFO(size);
  const auto [moments, statistics, centre] =
      pipeline(deep | fc::moments(), deep | fc::meanStdDev(),
               deep | fc::trimmedCentroid(1))(flat_image<fc::Gray16>(size, 65535));
  check_moments(moments, size, 65535);
  CHECK(statistics.mean[0] == 65535);
  CHECK(statistics.stddev[0] == 0);
  CHECK(centre == fc::Point2d{(size.width - 1) / 2.0, (size.height - 1) / 2.0});
}

/// The value of a reduction over `max_image_area` pixels that all lie in the farthest run: more
/// than any image can give.
template <class P, class Stage>
auto worst_case(Stage stage, int level) {
  constexpr int length = 64;
  const auto op = (fc::input<P>() | stage).op;
  fc::Array<P, length> run;
  fc::Array<fc::Gray8, length> mask;
  for (P& pixel : run) std::fill_n(pixel.samples, P::channels, level);
  for (fc::Gray8& counts : mask) counts = {255};
  auto total = op.identity();
  op.add(total, {side - length, side - 1}, run, mask);
  for (std::int64_t pixels = length; pixels < fc::max_image_area; pixels *= 2)
    total = op.merge(total, total);
  return op.value(total);
}

TEST_SUITE_BEGIN("limits");

TEST_CASE("no total overflows") {
  constexpr auto area = static_cast<double>(fc::max_image_area);
  constexpr double y = side - 1;
  CHECK(worst_case<fc::Gray8>(fc::moments<1>(), 255).m01 == 255 * area * y);
  CHECK(worst_case<fc::Gray8>(fc::moments(), 255).m03 == doctest::Approx(255 * area * y * y * y));
  CHECK(worst_case<fc::Gray8>(fc::moments(), 255).m30 ==
        doctest::Approx(255 * area * y * y * y).epsilon(2e-5));
  CHECK(worst_case<fc::Gray16>(fc::moments<1>(), 65535).m01 == 65535 * area * y);
  CHECK(worst_case<fc::Gray16s>(fc::moments(), -32768).m03 ==
        doctest::Approx(-32768 * area * y * y * y));
  CHECK(worst_case<fc::Pixel<std::uint8_t, 4>>(fc::centroid(), 255) == fc::Point2d{side - 32.5, y});
  CHECK(worst_case<fc::Gray16>(fc::sum(), 65535)[0] == 65535 * area);
  CHECK(worst_case<fc::Gray16>(fc::meanStdDev(), 65535).stddev[0] == 0);
  CHECK(worst_case<fc::Gray8>(fc::countNonZero(), 1) == fc::max_image_area);
}

TEST_CASE("the widest image" * doctest::skip(!runs_at_speed())) {
  check_bytes({side, 2});
  check_words({side, 2});
}

TEST_CASE("one blob as wide as an image can be" * doctest::skip(!runs_at_speed())) {
  const auto found = pipeline(gray | fc::blobs<1>())(flat_image<fc::Gray8>({side, 2}, 255));
  CHECK(found[0].area == 2 * side);
  CHECK(found[0].box == fc::Rect{0, 0, side, 2});
  CHECK(found[0].centroid == fc::Point2d{(side - 1) / 2.0, 0.5});
}

TEST_CASE("an area resize by a large whole factor is exact" * doctest::skip(!runs_at_speed())) {
  const cv::Mat level(1080, 1920, CV_8U, 100);
  gives(gray | fc::resize({2, 1}, fc::INTER_AREA), {level}, cv::Mat(1, 2, CV_8U, 100));
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("largest");

/// These need 9 GB, and minutes of a CPU.
const bool large = std::getenv("FUSECV_TEST_LARGE") != nullptr;

TEST_CASE("the most pixels, as wide and as tall as they can be" * doctest::skip(!large)) {
  for (const fc::Size size :
       {fc::Size{side, 512}, fc::Size{512, side}, fc::Size{1 << 16, 1 << 16}}) {
    check_bytes(size);
    check_words(size);
  }
}

TEST_CASE("6,000 laser frames in one image" * doctest::skip(!large)) {
  constexpr fc::Size frame{1280, 376};
  const fc::Size size{frame.width, 6000 * frame.height};
  const auto current = flat_image<fc::Gray8>(size, 70);
  const auto reference = flat_image<fc::Gray8>(size, 255);
  const cv::Mat dark(1, 7, CV_8U, 69);
  fc::copy(fc::view<fc::Gray8>(dark), current.roi({size.width - 7, size.height - 1, 7, 1}));

  const auto lit = (fc::input<fc::Gray8, 1>() == 255) & (gray >= 70);
  const auto still_lit = pipeline(lit, lit | fc::countNonZero());
  const auto counts =
      still_lit(fc::stack(current, 6000), fc::stack(reference, 6000), fc::stack(current, 6000));
  CHECK(std::count(counts.begin(), counts.end(), frame.area()) == 5999);
  CHECK(counts.back() == frame.area() - 7);
  CHECK(still_lit(reference, current, reference) == size.area() - 7);  // `current` is now the mask
}

TEST_CASE("a pitch beyond 32 bits" * doctest::skip(!large)) {
  constexpr std::ptrdiff_t pitch = (std::ptrdiff_t{1} << 32) + 16;
  const fc::detail::Buffer sparse(pitch + 16, memory());
  const fc::ImageView<fc::Gray8> far_apart(sparse.data(), 16, 2, pitch);
  const cv::Mat rows = random_image({16, 2}, CV_8U);
  fc::copy(fc::view<fc::Gray8>(rows), far_apart);
  const auto lit = (fc::input<fc::Gray8, 1>() == 255) & (gray >= 70);
  const cv::Mat white(rows.size(), CV_8U, 255);
  CHECK(pipeline(lit, lit | fc::countNonZero())(far_apart, fc::view<fc::Gray8>(white), far_apart) ==
        cv::countNonZero(rows >= 70));
  expect_equal(download(far_apart), rows >= 70);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
