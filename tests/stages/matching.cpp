// Template matching.
#include "support/pictures.hpp"

namespace test {
namespace {

using fc::Gray32f;
using fc::Gray8;

constexpr fc::TemplateMatchMode methods[] = {fc::TM_SQDIFF, fc::TM_SQDIFF_NORMED,
                                             fc::TM_CCORR,  fc::TM_CCORR_NORMED,
                                             fc::TM_CCOEFF, fc::TM_CCOEFF_NORMED};

template <class P>
auto scores(fc::TemplateMatchMode method) {
  return fc::input<P>() | fc::matchTemplate(fc::input<P, 1>(), method);
}

template <class P>
cv::Mat matched(Mat image, Mat patch, fc::TemplateMatchMode method) {
  const Placed map(cv::Mat(image.size() - patch.size() + cv::Size(1, 1), CV_32F, -7));
  pipeline(scores<P>(method))(Placed(image).view<P>(), Placed(patch).view<P>(),
                              map.view<Gray32f>());
  return map.read();
}

cv::Mat opencv_scores(Mat image, Mat patch, int method) {
  cv::Mat map;
  cv::matchTemplate(image, patch, map, method);
  return map;
}

/// The method's definition, in double. The norms must not be zero.
double defined_score(Mat under, Mat patch, int method) {
  cv::Mat a;
  cv::Mat b;
  under.convertTo(a, CV_64F);
  patch.convertTo(b, CV_64F);
  if (method >= cv::TM_CCOEFF) a -= cv::mean(a), b -= cv::mean(b);
  const double sum = method <= cv::TM_SQDIFF_NORMED ? cv::norm(a, b, cv::NORM_L2SQR) : a.dot(b);
  return method % 2 == 0 ? sum : std::min(sum / std::sqrt(a.dot(a) * b.dot(b)), 1.0);
}

/// OpenCV multiplies in float through a Fourier transform, so its error goes with the norms. At
/// some places, the scores are also held to the definition, to within the rounding of a float.
template <class P>
void check_scores(Mat image, Mat patch, fc::TemplateMatchMode method) {
  INFO(image.size(), " by ", patch.size(), ", method ", method, ", channels ", P::channels);
  const cv::Mat map = matched<P>(image, patch, method);
  const double allowed = method % 2 == 1 ? 2e-3 : 2e-6 * 255 * 255 * patch.total() * P::channels;
  CHECK(cv::checkRange(map));
  CHECK(cv::norm(map, opencv_scores(image, patch, method), cv::NORM_INF) <= allowed);
  for (int i = 0; i < 30; ++i) {
    const cv::Point at(uniform(0, map.cols - 1), uniform(0, map.rows - 1));
    const double defined = defined_score(image({at, patch.size()}), patch, method);
    if (method <= fc::TM_CCORR && method % 2 == 0) {
      CHECK(map.at<float>(at) == static_cast<float>(defined));
    } else {
      CHECK(std::abs(map.at<float>(at) - defined) <= 3e-7 * std::abs(defined) + 1e-7);
    }
  }
}

cv::Mat noise(cv::Size size, int type, int least = 0) {
  cv::Mat image(size, type);
  rng().fill(image, cv::RNG::UNIFORM, least, 256);
  return image;
}

cv::Mat gray_picture(const std::string& name) {
  cv::Mat levels;
  cv::cvtColor(picture(name), levels, cv::COLOR_BGR2GRAY);
  return levels;
}

}  // namespace

TEST_SUITE_BEGIN("matching");

TEST_CASE("every method scores as OpenCV does, for templates of any shape") {
  const cv::Size patches[] = {{32, 32}, {33, 5}, {3, 35}, {7, 4}, {64, 64}, {31, 2}};
  for (int round = 0; round < (runs_at_speed() ? 6 : 1); ++round) {
    for (int i = 0; i < 6; ++i) {
      const cv::Size patch = patches[(i + round) % 6];
      const cv::Size more = runs_at_speed() ? cv::Size(uniform(0, 400), uniform(0, 150))
                            : i % 2 == 1    ? cv::Size(uniform(128, 140), uniform(32, 40))
                                            : cv::Size(uniform(0, 127), uniform(0, 31));
      check_scores<Gray8>(noise(patch + more, CV_8U), noise(patch, CV_8U), methods[i]);
      const cv::Size small = patches[runs_at_speed() ? (i + round) % 6 : 3];
      check_scores<fc::Bgr8>(noise(small + more, CV_8UC3), noise(small, CV_8UC3), methods[i]);
    }
  }
  check_scores<fc::Rgba8>(noise({40, 9}, CV_8UC4), noise({35, 3}, CV_8UC4), fc::TM_CCOEFF_NORMED);
  check_scores<Gray8>(noise({9, 5}, CV_8U), noise({1, 1}, CV_8U), fc::TM_SQDIFF);
  check_scores<Gray8>(noise({9, 5}, CV_8U), noise({9, 5}, CV_8U), fc::TM_CCOEFF_NORMED);
}

TEST_CASE("odd and even widths of image and template") {
  for (const int image_width : {35, 36}) {
    for (const int patch_width : {2, 3, 4, 5}) {
      check_scores<fc::Bgr8>(noise({image_width, 4}, CV_8UC3), noise({patch_width, 2}, CV_8UC3),
                             fc::TM_SQDIFF);
    }
  }
}

TEST_CASE("the largest template does not overflow") {
  for (const auto method : {fc::TM_CCORR, fc::TM_SQDIFF, fc::TM_CCORR_NORMED}) {
    check_scores<Gray8>(noise({270, 260}, CV_8U, 254), noise({256, 256}, CV_8U, 254), method);
    if (!runs_at_speed()) break;
  }
}

TEST_CASE("a large template scores exactly at every place, and its best place is found") {
  if (!runs_at_speed()) return;
  // Squared differences ignore an offset. Without it, OpenCV's error is far below a half.
  const cv::Mat image = noise({700, 530}, CV_8U, 254);
  const auto find = pipeline(scores<Gray8>(fc::TM_SQDIFF) | fc::minMaxLoc());
  for (const cv::Rect cut : {cv::Rect(401, 263, 256, 256), cv::Rect(7, 490, 93, 40)}) {
    cv::Mat expected;
    opencv_scores(image - 254, image(cut) - 254, cv::TM_SQDIFF).convertTo(expected, CV_32S);
    expected.convertTo(expected, CV_32F);
    expect_equal(matched<Gray8>(image, image(cut), fc::TM_SQDIFF), expected);
    CHECK(find(Placed(image).view<Gray8>(), Placed(image(cut)).view<Gray8>()).minLoc ==
          fc::Point{cut.x, cut.y});
  }
}

TEST_CASE("a piece of a photograph is found where it was cut, without a map of scores") {
  const cv::Mat color = picture("baboon.jpg");
  const cv::Mat image = gray_picture("baboon.jpg");
  const cv::Rect cut(141, 37, 21, 13);
  if (runs_at_speed()) {
    for (const auto method : methods) check_scores<fc::Bgr8>(color, color(cut).clone(), method);
  }
  const auto find = pipeline(scores<Gray8>(fc::TM_CCOEFF_NORMED) | fc::minMaxLoc());
  const fc::MinMaxLoc best = find(Placed(image).view<Gray8>(), Placed(image(cut)).view<Gray8>());
  CHECK(best.maxLoc == fc::Point{cut.x, cut.y});
  CHECK(best.maxVal == 1);
  if (backend() == fc::Backend::cuda) CHECK(find.scratch_bytes() == 0);
  CHECK(find.describe().find("global stage: matchTemplate, minMaxLoc\n") != std::string::npos);
  expect_equal(numbers(best),
               opencv_min_max(matched<Gray8>(image, image(cut), fc::TM_CCOEFF_NORMED)));
}

TEST_CASE("flat regions score as in OpenCV") {
  const cv::Mat flat(4, 5, CV_8U, 90);
  const cv::Mat textured = noise(flat.size(), CV_8U);
  for (const auto method : {fc::TM_SQDIFF_NORMED, fc::TM_CCORR_NORMED, fc::TM_CCOEFF_NORMED}) {
    cv::Mat image = noise({30, 9}, CV_8U);
    image.colRange(0, 10) = 0;
    image.colRange(10, 20) = 200;
    for (const cv::Mat& patch : Mats{textured, flat, flat * 0})
      expect_equal(matched<Gray8>(image, patch, method), opencv_scores(image, patch, method), 1e-4);
  }
}

TEST_CASE("matching takes chains, feeds chains, and runs staged and in batches") {
  const cv::Mat frames = noise({150, 2 * 20}, CV_8U);
  const cv::Mat patch = noise({6, 5}, CV_8U);
  const Placed placed_frames(frames);
  const Placed placed_patch(patch);
  const auto map = fc::matchTemplate(~fc::input<Gray8>(), fc::input<Gray8, 1>(), fc::TM_SQDIFF);
  const float level = 300000;
  auto find = pipeline(map | fc::minMaxLoc(), map < level, map);

  const auto check = [&](const std::vector<fc::Rect>& rects, const auto& batch, auto outputs_of) {
    const Placed near(cv::Mat(32, 145, CV_8U, 7));
    const Placed stored(cv::Mat(32, 145, CV_32F, 7));
    const auto all = find(batch, placed_patch.view<Gray8>(), outputs_of(near.view<Gray8>()),
                          outputs_of(stored.view<Gray32f>()));
    REQUIRE(all.size() == rects.size());
    for (int i = 0; i < 2; ++i) {
      const cv::Mat expected = matched<Gray8>(~frames(to_cv(rects[i])), patch, fc::TM_SQDIFF);
      const cv::Rect place({0, 16 * i}, expected.size());
      expect_equal(numbers(all[i]), opencv_min_max(expected));
      expect_equal(near.read()(place), expected < level);
      expect_equal(stored.read()(place), expected);
    }
  };
  const auto halves = [](const auto& view) { return fc::stack(view, 2); };
  for (const bool staged : {false, true}) {
    find.set_staged(staged);
    check({{0, 0, 150, 20}, {0, 20, 150, 20}}, halves(placed_frames.view<Gray8>()), halves);
  }
  find.set_staged(false);
  const std::vector<fc::Rect> boxes{{3, 1, 40, 9}, {7, 11, 141, 20}};
  const std::vector<fc::Rect> places{{0, 0, 35, 5}, {0, 16, 136, 16}};
  check(boxes, fc::boxes(placed_frames.view<Gray8>(), boxes),
        [&](const auto& view) { return fc::boxes(view, places); });
}

TEST_CASE("bad templates are refused before anything is written") {
  const auto match = pipeline(scores<Gray8>(fc::TM_CCORR));
  const Placed image(noise({300, 260}, CV_8U));
  const Placed map(cv::Mat(3, 3, CV_32F, -7));
  const auto refuses = [&](const char* words, fc::Size size, fc::Size patch) {
    const auto view = image.view<Gray8>();
    expect_error(words, [&] {
      match(view.roi({0, 0, size.width, size.height}), view.roi({0, 0, patch.width, patch.height}),
            map.view<Gray32f>());
    });
  };
  refuses("the 9x3 template is larger than the 8x8 image", {8, 8}, {9, 3});
  refuses("the 9x9 template is larger than the 8x8 image", {8, 8}, {9, 9});
  refuses("is empty", {8, 8}, {0, 3});
  refuses("over the limit of 65536", {259, 258}, {257, 256});
  refuses("is 3x3, but the chain makes 4x3", {8, 8}, {5, 6});
  CHECK(cv::countNonZero(map.read() != -7) == 0);
  expect_error("unknown matching method 6", [] { scores<Gray8>(fc::TemplateMatchMode{6}); });
}

TEST_SUITE_END();

}  // namespace test
