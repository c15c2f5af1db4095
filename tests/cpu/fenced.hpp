// The CPU executor works in the images' own rows, in blocks of 64 pixels. These helpers give its
// vector loops widths around those blocks, in images between pages that may not be touched.
#pragma once

#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <fusecv/fusecv.hpp>
#include <fusecv/interop/opencv.hpp>
#include <opencv2/imgproc.hpp>

namespace test {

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

inline cv::Mat noise(cv::Size size, int type) {
  cv::Mat image(size, type);
  const int least = image.depth() == CV_16S ? -32768 : 0;
  cv::randu(image, least, least + (image.elemSize1() == 2 ? 65536 : 256));
  return image;
}

/// Calls `body` with fenced noise of each width, times `scale`.
inline void for_each_width(int type, const std::function<void(Mat, Against)>& body, int scale = 1) {
  for (const int width : {3, 17, 63, 64, 65, 127, 128, 131, 200}) {
    for (const Against side : {Against::start, Against::end}) {
      INFO("width ", width * scale, ", side ", static_cast<int>(side));
      body(Fenced(noise({width * scale, 12}, type), side), side);
    }
  }
}

inline void expect_equal(Mat actual, Mat expected, double tolerance = 0) {
  CHECK(cv::norm(actual, expected, cv::NORM_INF) <= tolerance);
}

using Step = std::function<void(Mat, cv::Mat&)>;

inline void compare(int type, const Step& subject, const Step& twin, double tolerance, int scale) {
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

inline const auto gray = fc::input<fc::Gray8>();

}  // namespace test
