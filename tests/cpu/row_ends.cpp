// The CPU executor works in the images' own rows, in blocks of 64 pixels. Here its vector loops
// meet widths around those blocks, in images between pages that may not be touched.
#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <fusecv/fusecv.hpp>
#include <fusecv/interop/opencv.hpp>
#include <opencv2/imgproc.hpp>

namespace {

namespace fc = fusecv;
using Mat = const cv::Mat&;

enum class Against { start, end };

/// A copy of a matrix, right against a fence on one side.
class Fenced : public cv::Mat {
 public:
  Fenced(const cv::Mat& pixels, Against side) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t bytes = pixels.total() * pixels.elemSize();
    const std::size_t room = fc::detail::round_up(bytes, page);
    const std::size_t all = room + 2 * page;
    void* pages = mmap(nullptr, all, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    pages_.reset(pages, [all](void* mapped) { munmap(mapped, all); });
    std::uint8_t* inside = static_cast<std::uint8_t*>(pages) + page;
    REQUIRE(mprotect(inside, room, PROT_READ | PROT_WRITE) == 0);
    cv::Mat::operator=(
        {pixels.size(), pixels.type(), inside + (side == Against::end ? room - bytes : 0)});
    pixels.copyTo(*this);
  }

 private:
  std::shared_ptr<void> pages_;
};

cv::Mat noise(cv::Size size, int type) {
  cv::Mat image(size, type);
  cv::randu(image, 0, 256);
  return image;
}

/// Calls `body` with fenced noise of each width, times `scale`.
void for_each_width(int type, const std::function<void(Mat, Against)>& body, int scale = 1) {
  for (const int width : {3, 17, 63, 64, 65, 127, 128, 131, 200}) {
    for (const Against side : {Against::start, Against::end}) {
      INFO("width ", width * scale, ", side ", static_cast<int>(side));
      body(Fenced(noise({width * scale, 12}, type), side), side);
    }
  }
}

void expect_equal(Mat actual, Mat expected, double tolerance = 0) {
  CHECK(cv::norm(actual, expected, cv::NORM_INF) <= tolerance);
}

using Step = std::function<void(Mat, cv::Mat&)>;

void compare(int type, const Step& subject, const Step& twin, double tolerance, int scale) {
  const auto check = [&](Mat in, Against side) {
    cv::Mat expected;
    twin(in, expected);
    Fenced out(noise(expected.size(), expected.type()), side);
    subject(in, out);
    expect_equal(out, expected, tolerance);
  };
  for_each_width(type, check, scale);
}

/// `recipe` makes an expression of the input and its size.
template <class In, class Recipe>
void matches(Recipe recipe, const Step& twin, double tolerance = 0, int scale = 1) {
  const auto subject = [&](Mat in, cv::Mat& out) {
    const auto expression = recipe(fc::input<In>(), fc::Size{in.cols, in.rows});
    using Out = typename decltype(expression)::Output;
    fc::Pipeline{expression}(fc::view<In>(in), fc::view<Out>(out));
  };
  compare(fc::opencv_type<In>, subject, twin, tolerance, scale);
}

template <class In, class Stage>
void stage_matches(Stage stage, const Step& twin, double tolerance = 0) {
  matches<In>([&](auto in, fc::Size /*size*/) { return in | stage; }, twin, tolerance);
}

Step converts(int code) {
  return [=](Mat in, cv::Mat& out) { cv::cvtColor(in, out, code); };
}

/// The view leaves out the first and last columns, so both of its ends split a pair.
template <class Format>
void reads(int code) {
  const fc::Pipeline convert{fc::input<Format>() | fc::cvtColor<fc::Bgr8>()};
  const auto check = [&](Mat frame, Against side) {
    cv::Mat expected;
    cv::cvtColor(frame, expected, code);
    const fc::ImageView<Format> whole(frame.data, expected.cols, expected.rows);
    const Fenced out(noise(expected.size(), CV_8UC3), side);
    convert(whole, fc::view<fc::Bgr8>(out));
    expect_equal(out, expected);

    const cv::Rect part{1, 1, expected.cols - 2, expected.rows - 1};
    const Fenced cut(noise(part.size(), CV_8UC3), side);
    convert(whole.roi({1, 1, part.width, part.height}), fc::view<fc::Bgr8>(cut));
    const int rim = Format::bayer ? 1 : 0;
    const cv::Rect inside{rim, rim, part.width - 2 * rim, part.height - 2 * rim};
    expect_equal(cut(inside), expected(part)(inside));
  };
  for_each_width(Format::packed ? CV_8UC2 : CV_8U, check, 2);
}

const auto gray = fc::input<fc::Gray8>();

TEST_CASE("moving channels") {
  stage_matches<fc::Rgb8>(fc::cvtColor<fc::Bgr8>(), converts(cv::COLOR_RGB2BGR));
  stage_matches<fc::Bgr8>(fc::cvtColor<fc::Rgba8>(), converts(cv::COLOR_BGR2RGBA));
  stage_matches<fc::Rgba8>(fc::cvtColor<fc::Bgr8>(), converts(cv::COLOR_RGBA2BGR));
  stage_matches<fc::Gray8>(fc::cvtColor<fc::Bgr8>(), converts(cv::COLOR_GRAY2BGR));
}

TEST_CASE("HSV of every colour, and a range of it") {
  cv::Mat colors(4096, 4096, CV_8UC3);
  for (int i = 0; i < 1 << 24; ++i) std::memcpy(colors.data + std::ptrdiff_t{3} * i, &i, 3);
  cv::Mat hsv, mask;
  cv::cvtColor(colors, hsv, cv::COLOR_BGR2HSV);
  cv::inRange(hsv, cv::Scalar(31, 50, 7), cv::Scalar(170, 200, 250), mask);
  const auto converted = fc::input<fc::Bgr8>() | fc::cvtColor<fc::Hsv8>();
  cv::Mat out(hsv.size(), hsv.type());
  fc::Pipeline{converted}(fc::view<fc::Bgr8>(colors), fc::view<fc::Hsv8>(out));
  expect_equal(out, hsv);
  out.create(mask.size(), mask.type());
  fc::Pipeline{converted | fc::inRange({31, 50, 7}, {170, 200, 250})}(fc::view<fc::Bgr8>(colors),
                                                                      fc::view<fc::Gray8>(out));
  expect_equal(out, mask);
  stage_matches<fc::Bgr8>(fc::cvtColor<fc::Hsv8>(), converts(cv::COLOR_BGR2HSV));
}

TEST_CASE("arithmetic on interleaved channels, with operands far outside a byte") {
  for (const double far : {255, 256, 510, 511, 512, 40000}) {
    matches<fc::Bgr8>(
        [=](auto in, fc::Size /*size*/) { return in | fc::absdiff({far, -far, 7}); },
        [=](Mat in, cv::Mat& out) { cv::absdiff(in, cv::Scalar(far, -far, 7), out); });
  }
  matches<fc::Gray32f>([](auto in, fc::Size /*size*/) { return fc::magnitude(in, in); },
                       [](Mat in, cv::Mat& out) { cv::magnitude(in, in, out); }, 1e-4);
}

TEST_CASE("an output may be the input of another") {
  const fc::Pipeline both{~gray, gray | fc::add(9)};
  for_each_width(CV_8U, [&](Mat image, Against side) {
    const cv::Mat before = image.clone();
    const Fenced other(before, side);
    both(fc::view<fc::Gray8>(image), fc::view<fc::Gray8>(image), fc::view<fc::Gray8>(other));
    expect_equal(image, ~before);
    expect_equal(other, before + 9);
  });
}

TEST_CASE("window engines on interleaved channels") {
  stage_matches<fc::Bgr8>(fc::GaussianBlur<7, 3>(),
                          [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {7, 3}, 0); });
  stage_matches<fc::Bgr8>(fc::blur<18, 4>(),
                          [](Mat in, cv::Mat& out) { cv::blur(in, out, {18, 4}); });
  for (const int width : {1, 2, 16, 17, 33}) {
    const int height = 1 + width % 7;
    stage_matches<fc::Bgr8>(fc::dilate<33, 7>(fc::Size{width, height}), [=](Mat in, cv::Mat& out) {
      cv::dilate(in, out, cv::Mat::ones(height, width, CV_8U));
    });
  }
  stage_matches<fc::Bgr8>(fc::erode<5>(fc::MORPH_ELLIPSE), [](Mat in, cv::Mat& out) {
    cv::erode(in, out, cv::getStructuringElement(cv::MORPH_ELLIPSE, {5, 5}));
  });
}

TEST_CASE("filters with many float taps") {
  float taps[9 * 8];
  cv::Mat dense(8, 9, CV_32F, taps);
  cv::randu(dense, -0.01, 0.04);
  taps[11] = 0;
  const Step by_dense = [&](Mat in, cv::Mat& out) {
    cv::filter2D(in, out, -1, dense, {-1, -1}, 3);
  };
  stage_matches<fc::Bgr8>(fc::filter2D<9, 8>(taps, 3), by_dense, 1);
  stage_matches<fc::Gray32f>(fc::filter2D<9, 8>(taps, 3), by_dense, 1e-3);
  const Step by_gaussian = [](Mat in, cv::Mat& out) { cv::GaussianBlur(in, out, {13, 5}, 0); };
  stage_matches<fc::Bgr32f>(fc::GaussianBlur<21, 9>(fc::Size{13, 5}), by_gaussian, 1e-3);
}

TEST_CASE("large boxes of floats") {
  for (const int width : {1, 2, 7, 16, 22, 47, 63}) {
    const int height = 1 + width % 9;
    stage_matches<fc::Bgr32f>(
        fc::blur<63, 9>(fc::Size{width, height}),
        [=](Mat in, cv::Mat& out) { cv::blur(in, out, {width, height}); }, 1e-3);
  }
}

TEST_CASE("shrinking by whole factors") {
  for (const int across : {1, 3, 5}) {
    const auto shrink = [=](auto in, fc::Size size) {
      return in | fc::resize({size.width / across, size.height / 4}, fc::INTER_AREA);
    };
    const Step twin = [=](Mat in, cv::Mat& out) {
      cv::resize(in, out, {in.cols / across, in.rows / 4}, 0, 0, cv::INTER_AREA);
    };
    matches<fc::Bgr8>(shrink, twin, 0, across);
    matches<fc::Pixel<std::int16_t, 1>>(shrink, twin, 0, across);
  }
}

TEST_CASE("linear resizes to both ends of a row, of an input and of a computed image") {
  for (const int sixths : {1, 3, 5, 31}) {
    const auto scaled = [=](int length) { return length * sixths / 6; };
    const auto direct = [=](auto in, fc::Size size) {
      return in | fc::resize({scaled(size.width), scaled(size.height)});
    };
    const auto computed = [=](auto in, fc::Size size) { return direct(in | fc::add(0), size); };
    const Step twin = [=](Mat in, cv::Mat& out) {
      cv::resize(in, out, {scaled(in.cols), scaled(in.rows)});
    };
    matches<fc::Gray8>(direct, twin, 0, 2);
    matches<fc::Gray8>(computed, twin, 0, 2);
    matches<fc::Bgr8>(direct, twin, 0, 2);
    matches<fc::Bgr8>(computed, twin, 0, 2);
    matches<fc::Gray32f>(direct, twin, 1e-3, 2);
  }
}

TEST_CASE("reductions of one or two pixels, at every place") {
  const fc::Pipeline find{gray | fc::boundingRect(), gray | fc::minMaxLoc()};
  for_each_width(CV_8U, [&](cv::Mat image, Against /*side*/) {
    for (int x = 0; x < image.cols; ++x) {
      image = 0;
      image.at<std::uint8_t>(4, x) = 9;
      image.at<std::uint8_t>(cv::theRNG().uniform(3, 7), cv::theRNG().uniform(0, image.cols)) =
          8 + x % 3;
      const auto [box, extremes] = find(fc::view<fc::Gray8>(image));
      CHECK(cv::Rect(box.x, box.y, box.width, box.height) == cv::boundingRect(image));
      cv::Point highest;
      cv::minMaxLoc(image, nullptr, nullptr, nullptr, &highest);
      CHECK(cv::Point(extremes.maxLoc.x, extremes.maxLoc.y) == highest);
    }
  });
}

TEST_CASE("sums of bytes, also over a row that would overflow an int") {
  const fc::Pipeline measure{gray | fc::countNonZero(), gray | fc::sum(), gray | fc::meanStdDev()};
  const auto check = [&](Mat image, Against /*side*/) {
    const auto [count, sums, statistics] = measure(fc::view<fc::Gray8>(image));
    const double mean = cv::sum(image)[0] / image.total();
    CHECK(count == cv::countNonZero(image));
    CHECK(sums[0] == cv::sum(image)[0]);
    CHECK(
        statistics.stddev[0] ==
        doctest::Approx(std::sqrt(cv::norm(image, cv::NORM_L2SQR) / image.total() - mean * mean)));
  };
  for_each_width(CV_8U, check);
  check(noise({100001, 2}, CV_8U) | 240, Against::end);
}

TEST_CASE("third-order moments") {
  for (const bool binary : {false, true}) {
    const fc::Pipeline measure{gray | fc::moments<3>(binary)};
    for_each_width(CV_8U, [&](Mat image, Against /*side*/) {
      const auto got = measure(fc::view<fc::Gray8>(image));
      const cv::Moments wanted = cv::moments(image, binary);
      const cv::Mat ratios = cv::Mat(cv::Vec4d(got.m30 / wanted.m30, got.m21 / wanted.m21,
                                               got.m12 / wanted.m12, got.m03 / wanted.m03));
      expect_equal(ratios, cv::Mat::ones(4, 1, CV_64F), 1e-14);
    });
  }
}

TEST_CASE("camera formats") {
  reads<fc::Nv12>(cv::COLOR_YUV2BGR_NV12);
  reads<fc::Uyvy>(cv::COLOR_YUV2BGR_UYVY);
  reads<fc::BayerGrbg8>(cv::COLOR_BayerGB2BGR);
}

TEST_CASE("mirrors") {
  stage_matches<fc::Rgba8>(fc::flip(1), [](Mat in, cv::Mat& out) { cv::flip(in, out, 1); });
  stage_matches<fc::Gray8>(fc::rotate(fc::ROTATE_90_COUNTERCLOCKWISE), [](Mat in, cv::Mat& out) {
    cv::rotate(in, out, cv::ROTATE_90_COUNTERCLOCKWISE);
  });
}

TEST_CASE("parts of quarter turns, which start and end within a band of columns") {
  for (const auto code : {fc::ROTATE_90_CLOCKWISE, fc::ROTATE_90_COUNTERCLOCKWISE}) {
    matches<fc::Bgr8>(
        [=](auto in, fc::Size size) {
          return in | fc::rotate(code) | fc::crop({2, 1, size.height - 3, size.width - 1});
        },
        [=](Mat in, cv::Mat& out) {
          cv::rotate(in, out, code);
          out = out({2, 1, in.rows - 3, in.cols - 1}).clone();
        });
  }
}

TEST_CASE("two spans of one conversion, one of them mirrored") {
  matches<fc::Bgr8>(
      [](auto in, fc::Size size) {
        const auto luma = in | fc::cvtColor<fc::Gray8>();
        return fc::absdiff(luma | fc::crop({0, 0, size.width - 1, 9}),
                           luma | fc::flip(1) | fc::crop({1, 2, size.width - 1, 9})) |
               fc::flip(0);
      },
      [](Mat in, cv::Mat& out) {
        cv::Mat luma, mirrored;
        cv::cvtColor(in, luma, cv::COLOR_BGR2GRAY);
        cv::flip(luma, mirrored, 1);
        cv::absdiff(luma({0, 0, in.cols - 1, 9}), mirrored({1, 2, in.cols - 1, 9}), out);
        cv::flip(out, out, 0);
      });
}

TEST_CASE("letterboxes with bars above and beside, halving or not") {
  for (const cv::Size& more : {cv::Size{0, 5}, cv::Size{71, 0}}) {
    for (const int sixths : {3, 9}) {
      const auto content = [=](int width) { return cv::Size{width * sixths / 6, 2 * sixths}; };
      matches<fc::Bgr8>(
          [&](auto in, fc::Size size) {
            const cv::Size box = content(size.width) + more;
            return in | fc::letterbox({box.width, box.height});
          },
          [&](Mat in, cv::Mat& out) {
            cv::Mat scaled;
            cv::resize(in, scaled, content(in.cols));
            cv::copyMakeBorder(scaled, out, more.height / 2, (more.height + 1) / 2, more.width / 2,
                               (more.width + 1) / 2, cv::BORDER_CONSTANT, cv::Scalar::all(114));
          },
          0, 2);
    }
  }
}

TEST_CASE("part of a warp that reads the first and the last pixels") {
  fc::Affine matrix{1, 0.02, 0.4, -0.01, 1, 0.3};
  matches<fc::Bgr8>(
      [&](auto in, fc::Size size) {
        return in | fc::warpAffine(matrix, {size.width + 2, size.height}) |
               fc::crop({1, 0, size.width, size.height});
      },
      [&](Mat in, cv::Mat& out) {
        cv::warpAffine(in, out, cv::Mat(2, 3, CV_64F, matrix.m), {in.cols + 2, in.rows});
        out = out.colRange(1, in.cols + 1).clone();
      });
}

TEST_CASE("the CPU's vectorisable roundings equal the C library's") {
  std::vector<float> values{0x1p23F, 0x1p23F - 0.5F, 0x1p24F + 2, 3e9F, INFINITY};
  for (int i = 0; i < 40; ++i) values.push_back(0.25F * i);
  for (int i = 0; i < 20000; ++i)
    values.push_back(std::ldexp(cv::theRNG().uniform(1.0F, 2.0F), i % 40 - 5));
  int wrong = 0;
  for (const float size : values) {
    for (const float value : {size, -size}) {
      const float clamped = std::clamp(value, -0x1p30F, 0x1p30F);
      wrong += fc::detail::round_down(value) == std::floor(value) ? 0 : 1;
      wrong += fc::detail::round_within(value, 0x1p30F) == std::lrint(clamped) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
  CHECK(fc::detail::round_within(NAN, 8) == -8);
}

}  // namespace
