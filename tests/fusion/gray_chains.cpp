// Fused = staged = OpenCV, for chains of many shapes on one channel.
#include "support/chain.hpp"

namespace test {
namespace {

constexpr fc::MorphType erode = fc::MORPH_ERODE;
constexpr fc::MorphType dilate = fc::MORPH_DILATE;

const auto gray = source<fc::Gray8>();
const auto other = source<fc::Gray8, 1>();

TEST_SUITE_BEGIN("gray_chains");

TEST_CASE("window, point") { holds(gray | gaussian<5>() | threshold()); }

TEST_CASE("point, window, reduction") { holds(gray | threshold() | box<3>() | centroid()); }

TEST_CASE("blur, threshold, erode, dilate") {
  holds(gray | box<3>() | threshold() | morph<erode, 3>() | morph<dilate, 3>());
}

TEST_CASE("two windows back to back") { holds(gray | gaussian<5>() | gaussian<5>()); }

TEST_CASE("windows on three engines") {
  holds(gray | median() | gaussian<5>() | morph<dilate, 3>() | total());
}

TEST_CASE("a branch rejoins across a window") { holds(absdiff(gray, gray | gaussian<9>())); }

TEST_CASE("windows of two sizes side by side") {
  holds(absdiff(gray | gaussian<5>(), gray | gaussian<9>()) | threshold());
}

TEST_CASE("windows of one type with different parameters") {
  holds(absdiff(gray | gaussian<5>(), gray | gaussian<5>()));
}

TEST_CASE("one window used twice") {
  const auto smooth = gray | gaussian<5>();
  holds(add(smooth | threshold(), smooth));
}

TEST_CASE("one window used at two depths") {
  const auto smooth = gray | box<3>();
  holds(absdiff(smooth, smooth | morph<erode, 3>()));
}

TEST_CASE("shared and distinct stages of one type") {
  const auto first = gray | threshold();
  const auto second = gray | threshold();
  holds(absdiff(add(first, second), add(second, second)));
}

TEST_CASE("two inputs meet before a window") {
  holds(absdiff(gray, other) | gaussian<5>() | threshold() | centroid());
}

TEST_CASE("two inputs meet after windows") { holds(absdiff(gray | box<3>(), other | median())); }

TEST_CASE("inputs at three depths") {
  holds(add(absdiff(gray | box<3>(), other) | morph<dilate, 3>(), gray));
}

TEST_CASE("Sobel x and y after a blur") {
  const auto smooth = gray | gaussian<5>();
  holds(add(smooth | sobel<std::int16_t>(1, 0) | scale_abs(),
            smooth | sobel<std::int16_t>(0, 1) | scale_abs()));
}

TEST_CASE("a mask from a window") {
  holds(masked(gray, other | morph<erode, 3>() | threshold()) | total());
}

TEST_CASE("wide windows in a row, with a strip of several segments") {
  holds(gray | gaussian<127, 3>() | gaussian<127, 3>() | gaussian<127, 3>() | centroid());
}

TEST_CASE("a tall window beside a short one") {
  holds(absdiff(gray | gaussian<1, 41>(), gray | box<3>()) | box<3>());
}

TEST_CASE("point, sampler, window") { holds(gray | threshold() | resize() | box<3>()); }

TEST_CASE("a window below a sampler splits the kernel") {
  holds(gray | gaussian<5>() | resize() | threshold());
}

TEST_CASE("a sampler of a sampler, beside its source") {
  holds(absdiff(gray | flip() | threshold() | flip(), gray));
}

TEST_CASE("two splits") {
  holds(absdiff(gray | box<3>() | flip() | box<3>() | flip(), other | median() | flip()));
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
