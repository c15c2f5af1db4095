// Labels, blobs and contours.
#include <numeric>

#include "support/pictures.hpp"

#if defined(FUSECV_DEVICE_HEADER)
#include "lockstep/posing.hpp"
#elif defined(__CUDACC__)
#include "support/graph.hpp"
#endif

namespace test {
namespace {

using fc::Gray32s;
using fc::Gray8;
constexpr int any_area = std::numeric_limits<int>::max();
const auto gray = fc::input<Gray8>();

cv::Mat noise(cv::Size size, int percent) {
  cv::Mat levels(size, CV_8U);
  cv::Mat values(size, CV_8U);
  rng().fill(levels, cv::RNG::UNIFORM, 0, 100);
  rng().fill(values, cv::RNG::UNIFORM, 1, 256);
  return values & (levels < percent);
}

cv::Mat checkerboard(cv::Size size) {
  cv::Mat_<std::uint8_t> board(size);
  board.forEach([](std::uint8_t& pixel, const int* at) { pixel = (at[0] + at[1] + 1) % 2; });
  return board;
}

/// One line, a pixel wide, that winds to the middle.
cv::Mat spiral(cv::Size size) {
  cv::Mat mask = cv::Mat::zeros(size, CV_8U);
  for (int i = 0; 2 * i + 2 < std::min(size.width, size.height); i += 2) {
    const int right = size.width - 1 - i;
    const int bottom = size.height - 1 - i;
    const std::vector<cv::Point> turn{
        {i - 2, i}, {right, i}, {right, bottom}, {i, bottom}, {i, i + 2}};
    cv::polylines(mask, turn, false, 255);
  }
  return mask;
}

cv::Mat clouds(cv::Size size) {
  cv::Mat smooth;
  cv::GaussianBlur(noise(size, 100), smooth, {9, 9}, 0);
  return smooth > 127;
}

cv::Mat thresholded(const std::string& name) {
  cv::Mat levels;
  cv::cvtColor(picture(name), levels, cv::COLOR_BGR2GRAY);
  return levels > 110;
}

/// Masks of every kind, which cross the edges of words and tiles.
Mats masks() {
  const auto odd = [](int least, int most) { return uniform(least / 2, most / 2) * 2 + 1; };
  const auto size = [&] { return cv::Size(odd(257, 330), odd(65, 140)); };
  Mats all{cv::Mat::zeros(1, 1, CV_8U),
           cv::Mat::ones(1, 1, CV_8U),
           noise({1, 77}, 70),
           noise({odd(500, 600), 1}, 70),
           noise({128, 9}, 50),
           cv::Mat::zeros(size(), CV_8U),
           cv::Mat::ones(size(), CV_8U),
           noise(size(), 40),
           noise(size(), 60),
           spiral(size()),
           checkerboard({259, 131}),
           clouds(size()),
           thresholded("baboon.jpg"),
           ~thresholded("smarties.png")};
  if (!runs_at_speed()) return all;
  for (int i = 0; i < 40; ++i) all.push_back(noise({odd(1, 700), odd(1, 150)}, uniform(1, 99)));
  all.insert(all.end(), {noise({1921, 1081}, 45), spiral({3840, 2160}), clouds({3001, 1777}),
                         checkerboard({1023, 517}), noise({3, 70001}, 80)});
  return all;
}

/// A row per blob: area, box, centroid.
struct Components {
  cv::Mat labels;
  cv::Mat table;
};

/// OpenCV's, numbered by their first pixels.
Components opencv_components(Mat mask, int connectivity, int min_area = 0,
                             int max_area = any_area) {
  cv::Mat_<int> labels;
  cv::Mat_<int> stats;
  cv::Mat_<double> centroids;
  std::vector<int> numbers(
      cv::connectedComponentsWithStats(mask, labels, stats, centroids, connectivity));
  cv::Mat table(0, 7, CV_64F);
  for (int& label : labels) {
    const int* s = stats[label];
    const int area = s[cv::CC_STAT_AREA];
    if (label != 0 && numbers[label] == 0 && area >= min_area && area <= max_area) {
      table.push_back(cv::Mat(cv::Matx<double, 1, 7>(area, s[0], s[1], s[2], s[3],
                                                     centroids(label, 0), centroids(label, 1))));
      numbers[label] = table.rows;
    }
    label = numbers[label];
  }
  return {labels, table};
}

cv::Mat largest_first(Mat table) {
  std::vector<int> order(table.rows);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return table.at<double>(a, 0) > table.at<double>(b, 0); });
  cv::Mat sorted(0, table.cols, CV_64F);
  for (const int row : order) sorted.push_back(table.row(row));
  return sorted;
}

template <int Capacity>
void expect_blobs(const fc::Blobs<Capacity>& blobs, Mat table, bool all_wanted = true) {
  REQUIRE(blobs.found == table.rows);
  REQUIRE(blobs.kept == std::min(table.rows, Capacity));
  CHECK(blobs.overflowed == (all_wanted && table.rows > Capacity));
  cv::Mat actual(0, table.cols, CV_64F);
  for (int i = 0; i < blobs.kept; ++i) {
    const auto& [area, box, centroid] = blobs.items[i];
    actual.push_back(cv::Mat(
        cv::Matx<double, 1, 7>(area, box.x, box.y, box.width, box.height, centroid.x, centroid.y)));
  }
  if (blobs.kept > 0) expect_equal(actual, table.rowRange(0, blobs.kept));
}

void expect_contours(const fc::Contours& actual, Mat mask, int mode, int method) {
  std::vector<std::vector<cv::Point>> expected;
  cv::findContours(mask, expected, mode, method);
  REQUIRE(actual.size() == expected.size());
  const auto same = [](const auto& ours, const auto& theirs) {
    return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                      [](fc::Point a, cv::Point b) { return a.x == b.x && a.y == b.y; });
  };
  const auto differing = std::mismatch(actual.begin(), actual.end(), expected.begin(), same).first;
  CHECK_MESSAGE(differing == actual.end(), "contour ", differing - actual.begin(), " differs");
}

Placed label_image(cv::Size size) { return Placed(cv::Mat(size, CV_32S, -7)); }

}  // namespace

TEST_SUITE_BEGIN("objects");

TEST_CASE("labels and blobs equal OpenCV's") {
  auto label = pipeline(gray | fc::connectedComponentsWithStats<4096>());
  for (Mat mask : masks()) {
    for (const int connectivity : {4, 8}) {
      const bool filters = uniform(0, 2) == 0;
      const int least = filters ? uniform(2, 6) : 0;
      const int most = filters ? uniform(6, 900) : any_area;
      INFO(mask.size(), ", connectivity ", connectivity, ", areas ", least, " to ", most);
      label.retune(gray | fc::connectedComponentsWithStats<4096>(connectivity, least, most));
      const Components expected = opencv_components(mask, connectivity, least, most);
      const Placed labels = label_image(mask.size());
      expect_blobs(label(Placed(mask).view<Gray8>(), labels.view<Gray32s>()), expected.table);
      expect_equal(labels.read(), expected.labels);
    }
  }
}

TEST_CASE("labels count on from one group of spans to the next") {
  cv::Mat tall = cv::Mat::zeros({33, 8400}, CV_8U);
  for (const int y : {0, 600, 8180}) noise({33, 40}, 20).copyTo(tall.rowRange(y, y + 40));
  const Components expected = opencv_components(tall, 8);
  const Placed labels = label_image(tall.size());
  CHECK(pipeline(gray | fc::connectedComponents())(
            Placed(tall).view<Gray8>(), labels.view<Gray32s>()) == expected.table.rows + 1);
  expect_equal(labels.read(), expected.labels);
}

TEST_CASE("the largest blobs come first, and equal ones in row order") {
  auto few = pipeline(gray | fc::largestBlobs<5>());
  auto many = pipeline(gray | fc::largestBlobs<256>(4));
  bool in_turn = false;
  for (Mat mask : masks()) {
    INFO(mask.size());
    const Placed placed(mask);
    const int most = uniform(0, 1) == 0 ? any_area : uniform(1, 50);
    few.retune(gray | fc::largestBlobs<5>(8, 0, most));
    in_turn = !in_turn;
    if (runs_at_speed() || in_turn)
      expect_blobs(many(placed.view<Gray8>()), largest_first(opencv_components(mask, 4).table),
                   false);
    if (runs_at_speed() || !in_turn)
      expect_blobs(few(placed.view<Gray8>()),
                   largest_first(opencv_components(mask, 8, 0, most).table), false);
  }
  // Enough words for the lists to be merged in two rounds.
  const cv::Mat tall = noise({33, 8400}, 3);
  few.retune(gray | fc::largestBlobs<5>());
  expect_blobs(few(Placed(tall).view<Gray8>()), largest_first(opencv_components(tall, 8).table),
               false);
}

TEST_CASE("contours have OpenCV's points in OpenCV's order") {
  auto trace = pipeline(gray | fc::findContours(fc::RETR_LIST, fc::CHAIN_APPROX_NONE));
  for (Mat mask : masks()) {
    const Placed placed(mask);
    for (const auto mode : {fc::RETR_EXTERNAL, fc::RETR_LIST}) {
      for (const auto method : {fc::CHAIN_APPROX_NONE, fc::CHAIN_APPROX_SIMPLE}) {
        INFO(mask.size(), ", mode ", mode, ", method ", method);
        trace.retune(gray | fc::findContours(mode, method));
        expect_contours(trace(placed.view<Gray8>()), mask, mode, method);
      }
    }
  }
}

TEST_CASE("a checkerboard is 113 blobs or one, and too little room is reported") {
  const Placed board(checkerboard({15, 15}));
  const auto view = board.view<Gray8>();
  CHECK(pipeline(gray | fc::blobs<113>(4))(view).size() == 113);
  CHECK(pipeline(gray | fc::blobs<113>())(view)[0].area == 113);
  CHECK(pipeline(gray | fc::connectedComponents(4))(view, label_image({15, 15}).view<Gray32s>()) ==
        114);

  const auto cut = pipeline(gray | fc::blobs<112>(4))(view);
  CHECK(cut.overflowed);
  CHECK(cut.found == 113);
  CHECK(cut.items[111].box == fc::Rect{12, 14, 1, 1});
  expect_error("113 blobs, but room for only 112", [&] { cut.end(); });
  expect_error("113 blobs, but room for only 112", [&] { cut[0]; });
}

TEST_CASE("the chain before a mask's sink is fused, and staged it gives the same") {
  const cv::Mat sweets = picture("smarties.png");
  cv::Mat mask;
  cv::cvtColor(sweets, mask, cv::COLOR_BGR2GRAY);
  cv::GaussianBlur(mask, mask, {5, 5}, 0);
  mask = mask <= 200;
  const Components expected = opencv_components(mask, 8, 20);
  REQUIRE(expected.table.rows > 1);

  auto find = pipeline(fc::input<fc::Bgr8>() | fc::cvtColor<Gray8>() | fc::GaussianBlur<5>() |
                       fc::threshold(200, 255, fc::THRESH_BINARY_INV) | fc::blobs<113>(8, 20));
  CHECK(find.describe().find(", 1 global stage\n") != std::string::npos);
  CHECK(find.describe().find("threshold, store bits\n") != std::string::npos);
  const Placed placed(sweets);
  expect_blobs(find(placed.view<fc::Bgr8>()), expected.table);
  find.set_staged(true);
  expect_blobs(find(placed.view<fc::Bgr8>()), expected.table);
}

TEST_CASE("a profile has a line for the mask and one for the global stage") {
  const Placed board(checkerboard({64, 4}));
  const fc::Profile report = pipeline(gray | fc::blobs<113>()).profile(board.view<Gray8>());
  REQUIRE(report.fused.size() == 2);
  CHECK(report.fused[0].bytes == 64 * 4 + 8 * 4);
  CHECK(report.fused[1].name == "blobs");
  CHECK(report.fused[1].bytes == 8 * 4);
  CHECK(report.fused[1].microseconds > 0);
}

TEST_CASE("runs of four pixels are packed across lanes and strips") {
  const cv::Mat mask = noise({301, 37}, 10);
  cv::Mat grown;
  cv::flip(mask, grown, 1);
  cv::dilate(grown, grown, cv::Mat());
  const auto find = pipeline(gray | fc::flip(1) | fc::dilate<3>() |
                             fc::findContours(fc::RETR_LIST, fc::CHAIN_APPROX_NONE));
  expect_contours(find(Placed(mask).view<Gray8>()), grown, cv::RETR_LIST, cv::CHAIN_APPROX_NONE);
}

TEST_CASE("batches and several sinks give a result per item") {
  const cv::Mat frames = noise({290, 3 * 67}, 45);
  const Placed placed(frames);
  const auto find = pipeline(gray | fc::connectedComponentsWithStats<4096>(4, 2),
                             gray | fc::findContours(fc::RETR_EXTERNAL, fc::CHAIN_APPROX_SIMPLE),
                             gray | fc::largestBlobs<5>());
  const auto check = [&](const std::vector<fc::Rect>& rects, auto batch_of) {
    const Placed labels = label_image(frames.size());
    decltype(find)::Result result;
    find.async(nullptr, batch_of(placed.view<Gray8>()), batch_of(labels.view<Gray32s>()), result);
    REQUIRE(result.size() == rects.size());
    for (int i = 0; i < result.size(); ++i) {
      const cv::Mat mask = frames(to_cv(rects[i])).clone();
      const auto [blobs, contours, largest] = result.get(i);
      const Components expected = opencv_components(mask, 4, 2);
      expect_blobs(blobs, expected.table);
      expect_equal(labels.read()(to_cv(rects[i])), expected.labels);
      expect_contours(contours, mask, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
      expect_blobs(largest, largest_first(opencv_components(mask, 8).table), false);
    }
  };
  check({{0, 0, 290, 67}, {0, 67, 290, 67}, {0, 134, 290, 67}},
        [](const auto& view) { return fc::stack(view, 3); });
  const std::vector<fc::Rect> boxes{{3, 1, 40, 9}, {11, 20, 270, 71}, {100, 99, 1, 1}};
  check(boxes, [&](const auto& view) { return fc::boxes(view, boxes); });
}

TEST_CASE("bad arguments for objects are refused before anything is written") {
  expect_error("must be 4 or 8, but is 6", [] { fc::blobs(6); });
  expect_error("minArea <= maxArea, but has 9 and 3", [] { fc::largestBlobs<5>(8, 9, 3); });
  expect_error("but has -1", [] { fc::connectedComponents(8, -1); });
  expect_error("the mode is 3",
               [] { fc::findContours(fc::RetrievalMode{3}, fc::CHAIN_APPROX_NONE); });
  expect_error("the method is 4",
               [] { fc::findContours(fc::RETR_LIST, fc::ContourApproximation{4}); });

  const Placed mask(noise({9, 9}, 50));
  const Placed labels = label_image({9, 8});
  expect_error("is 9x8, but the chain makes 9x9", [&] {
    pipeline(gray | fc::connectedComponents())(mask.view<Gray8>(), labels.view<Gray32s>());
  });
  CHECK(cv::countNonZero(labels.read() != -7) == 0);
  const fc::ImageView<Gray8> huge(mask.view<Gray8>().data(), 1 << 16, 1 << 15);
  expect_error("over the limit for labelling", [&] { pipeline(gray | fc::blobs<113>())(huge); });
  expect_error("there is no blob 0", [] { fc::Blobs<1>{}[0]; });
}

#if defined(FUSECV_DEVICE_HEADER)
TEST_CASE_FIXTURE(Posing, "after warm_up, finding objects only launches, and can be captured") {
  const cv::Mat mask = noise({70, 20}, 40);
  const Placed placed(mask);
  const Placed labels = label_image(mask.size());
  const auto sinks = [](int least) {
    return std::tuple(gray | fc::connectedComponentsWithStats<4096>(4, least),
                      gray | fc::findContours(fc::RETR_EXTERNAL, fc::CHAIN_APPROX_SIMPLE),
                      gray | fc::largestBlobs<5>());
  };
  auto find = std::apply([](auto... each) { return pipeline(each...); }, sinks(0));
  decltype(find)::Result result;
  find.warm_up(nullptr, placed.view<Gray8>(), labels.view<Gray32s>(), result);
  CHECK(cv::countNonZero(labels.read() != -7) == 0);

  std::apply([&](auto... each) { find.retune(each...); }, sinks(3));
  gpu.capturing = true;
  const auto capture = [&] {
    find.async(nullptr, placed.view<Gray8>(), labels.view<Gray32s>(), result);
  };
  capture();  // gives the graph its scratch
  const Calls calls = calls_of(capture);
  gpu.capturing = false;
  CHECK(calls == Calls(calls.size(), "cudaLaunchKernel"));
  expect_blobs(std::get<0>(result.get()), opencv_components(mask, 4, 3).table);
}
#elif defined(__CUDACC__)
TEST_CASE("a graph that finds objects replays on new pixels") {
  if (backend() != fc::Backend::cuda) return;
  const OwnStream stream;
  const cv::Size size(1001, 303);
  const Placed placed(noise(size, 50));
  const Placed labels = label_image(size);
  const auto find = pipeline(gray | fc::connectedComponentsWithStats<4096>(4, 9),
                             gray | fc::findContours(fc::RETR_EXTERNAL, fc::CHAIN_APPROX_SIMPLE),
                             gray | fc::largestBlobs<5>());
  decltype(find)::Result result;
  find.warm_up(stream.get(), placed.view<Gray8>(), labels.view<Gray32s>(), result);
  const Graph graph(stream.get(), [&] {
    find.async(stream.get(), placed.view<Gray8>(), labels.view<Gray32s>(), result);
  });
  for (const int percent : {20, 45, 70}) {
    const cv::Mat mask = noise(size, percent);
    fc::copy(fc::view<Gray8>(mask), placed.view<Gray8>());
    graph.replay();
    const auto [blobs, contours, largest] = result.get();
    expect_blobs(blobs, opencv_components(mask, 4, 9).table);
    expect_contours(contours, mask, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    expect_blobs(largest, largest_first(opencv_components(mask, 8).table), false);
  }
}
#endif

TEST_SUITE_END();

}  // namespace test
