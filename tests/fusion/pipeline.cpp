// The calls of a Pipeline: outputs, overlap, retuning, threads and errors.
#include <atomic>
#include <thread>

#include "support/harness.hpp"

namespace test {
namespace {

const auto gray = fc::input<fc::Gray8>();

cv::Mat blurred(Mat image, int taps) {
  cv::Mat out;
  cv::GaussianBlur(image.clone(), out, {taps, taps}, 0);
  return out;
}

TEST_SUITE_BEGIN("pipeline");

TEST_CASE("the calls of the README's tour") {
  auto frame = fc::input<fc::Bgr8>();
  auto mask = frame | fc::cvtColor<fc::Hsv8>() | fc::inRange({0, 50, 0}, {20, 255, 255});
  fc::Pipeline track{fc::bitwise_and(frame, frame, mask) | fc::GaussianBlur<15>() |
                     fc::threshold(70, 255) | fc::centroid()};
  CHECK(track.backend() == fc::detail::default_backend());
  track.set_backend(backend());

  fc::Image<fc::Bgr8> image(640, 480, fc::Memory::pinned);
  cv::Mat mat = fc::as_mat(image);
  mat = cv::Scalar();
  CHECK_FALSE(track(image.roi({40, 20, 560, 440})));
  mat({100, 50, 41, 41}) = cv::Scalar(0, 0, 255);
  CHECK(track(image.roi({40, 20, 560, 440})) == fc::Point2d{80, 50});
  CHECK(track(fc::view<fc::Bgr8>(mat.clone())) == fc::Point2d{120, 70});

  auto current = fc::input<fc::Gray8, 0>();
  auto reference = fc::input<fc::Gray8, 1>();
  const auto still_lit = pipeline(((reference == 255) & (current >= 70)) | fc::countNonZero());
  const cv::Mat now = random_image({90, 30}, CV_8U);
  const cv::Mat before = random_image(now.size(), CV_8U);
  const std::uint64_t n = still_lit(fc::view<fc::Gray8>(now),
                                    fc::ImageView<const fc::Gray8>(fc::view<fc::Gray8>(before)));
  CHECK(n == cv::countNonZero((before == 255) & (now >= 70)));
}

TEST_CASE("several outputs and results from one launch") {
  const auto smooth = fc::GaussianBlur<5>() | fc::threshold(100, 255);
  const auto mask = gray | smooth;
  auto all = pipeline(mask, mask | fc::trimmedCentroid(1e3), ~gray,
                      gray | fc::calcHist<8>(0, 256, mask), mask | fc::rowSums());
  const cv::Mat image = random_image({531, 70}, CV_8U);
  const cv::Mat expected = blurred(image, 5) > 100;
  cv::Mat rows;
  cv::reduce(expected, rows, 1, cv::REDUCE_SUM, CV_32S);
  for (const bool staged : {false, true}) {
    all.set_staged(staged);
    const Placed in_place(image);
    const Placed inverse(image);
    const Placed sums(rows + 1);
    const auto [centre, counts] = all(in_place.view<fc::Gray8>(), in_place.view<fc::Gray8>(),
                                      inverse.view<fc::Gray8>(), sums.view<fc::Gray32s>());
    expect_equal(in_place.read(), expected);
    expect_equal(inverse.read(), ~image);
    expect_equal(sums.read(), rows);
    expect_equal(numbers(centre), opencv_centroid(expected));
    expect_equal(numbers(counts), opencv_histogram(image, 8, 0, 256, expected));
  }
}

TEST_CASE("a value used twice is computed once, and equal types stay distinct") {
  const auto twins = [](const auto&... expressions) {
    const auto tree = fc::detail::root_of(expressions...);
    const auto first = fc::detail::find_twins(tree);
    int count = 0;
    fc::detail::for_each_step<std::decay_t<decltype(tree)>>(
        [&](auto step) { count += fc::detail::is_twin<decltype(step)>(first) ? 1 : 0; });
    return count;
  };
  const auto mask = [](int level) {
    return gray | fc::GaussianBlur<5>() | fc::threshold(level, 255) | fc::erode<3>();
  };
  CHECK(twins(mask(1), mask(1) | fc::centroid()) == 3);
  CHECK(twins(mask(1), mask(2) | fc::centroid()) == 1);
}

TEST_CASE("overlap gives the out-of-place result with one frame of scratch") {
  const cv::Size size = runs_at_speed() ? cv::Size(1280, 720) : cv::Size(288, 50);
  const cv::Mat image = random_image({size.width, size.height + 1}, CV_8UC4);
  const auto blur = pipeline(fc::input<fc::Rgba8>() | fc::GaussianBlur<25>());
  for (const auto& [from, to] : {std::pair(0, 0), std::pair(0, 1), std::pair(1, 0)}) {
    const Placed frame(image);
    const auto rows = [&](int top) { return fc::Rect{0, top, size.width, size.height}; };
    blur(frame.view<fc::Rgba8>().roi(rows(from)), frame.view<fc::Rgba8>().roi(rows(to)));
    cv::Mat expected = image.clone();
    blurred(image(to_cv(rows(from))), 25).copyTo(expected(to_cv(rows(to))));
    expect_equal(frame.read(), expected);
    CHECK(blur.scratch_bytes() == size.area() * sizeof(fc::Rgba8));
  }
}

TEST_CASE("point chains need no scratch in place or side by side") {
  const cv::Mat image = random_image({512, 40}, CV_8U);
  const auto difference = pipeline(fc::absdiff(gray, fc::input<fc::Gray8, 1>()));
  const Placed frame(image);
  const auto part = [&](int x) { return frame.view<fc::Gray8>().roi({x, 0, 256, 40}); };
  const auto cv_part = [](Mat from, int x) { return from.colRange(x, x + 256); };
  cv::Mat expected = image.clone();

  difference(part(0), part(256), part(0));
  cv::absdiff(cv_part(image, 0), cv_part(image, 256), cv_part(expected, 0));
  expect_equal(frame.read(), expected);
  CHECK(difference.scratch_bytes() == 0);

  difference(part(0), part(9), part(5));
  const cv::Mat before = expected.clone();
  cv::absdiff(cv_part(before, 0), cv_part(before, 9), cv_part(expected, 5));
  expect_equal(frame.read(), expected);
  CHECK(difference.scratch_bytes() == 256 * 40);
}

TEST_CASE("two images can swap in place") {
  const cv::Mat first = random_image({90, 20}, CV_8U);
  const cv::Mat second = random_image(first.size(), CV_8U);
  const Placed a(first);
  const Placed b(second);
  pipeline(gray, fc::input<fc::Gray8, 1>())(a.view<fc::Gray8>(), b.view<fc::Gray8>(),
                                            b.view<fc::Gray8>(), a.view<fc::Gray8>());
  expect_equal(a.read(), second);
  expect_equal(b.read(), first);
}

TEST_CASE("every kind of memory works") {
  const cv::Mat image = random_image({77, 31}, CV_8U);
  const auto blur = pipeline(gray | fc::GaussianBlur<5>());
  for (const fc::Memory from : {fc::Memory::host, fc::Memory::pinned, memory()}) {
    for (const fc::Memory to : {fc::Memory::host, fc::Memory::pinned, memory()}) {
      const Placed out(image, {5, 9, to});
      blur(Placed(image, {3, 0, from}).view<fc::Gray8>(), out.view<fc::Gray8>());
      expect_equal(out.read(), blurred(image, 5));
    }
  }
}

TEST_CASE("retuning reaches every copy of a stage") {
  const auto chain = [](int first, int second) {
    return fc::add(gray | fc::threshold(first, 1), gray | fc::threshold(second, 1)) | fc::sum();
  };
  const cv::Mat image = random_image({64, 20}, CV_8U);
  const Placed placed(image);
  auto count = pipeline(chain(10, 10));
  for (const auto& [first, second] : {std::pair(200, 200), std::pair(50, 100), std::pair(7, 7)}) {
    count.retune(chain(first, second));
    CHECK(count(placed.view<fc::Gray8>())[0] ==
          cv::countNonZero(image > first) + cv::countNonZero(image > second));
  }
}

TEST_CASE("threads share nothing, and may share a pipeline") {
  const auto chain = [](double sigma) {
    return gray | fc::GaussianBlur<15>(sigma) | fc::threshold(128, 255) | fc::centroid();
  };
  const Placed image(random_image({200, 30}, CV_8U));
  const auto view = image.view<fc::Gray8>();
  const auto shared = pipeline(chain(3));
  const auto shared_answer = shared(view);
  std::vector<std::thread> threads;
  std::atomic<int> wrong{0};
  for (const double sigma : {0.5, 1.0, 2.0, 4.0}) {
    auto made = pipeline(chain(sigma));
    const auto serial = made(view);
    threads.emplace_back([&, serial, own = std::move(made)] {
      fc::detail::OwnedStream stream;
      if (backend() == fc::Backend::cuda) stream.create();
      decltype(shared)::Result first;
      decltype(shared)::Result second;
      for (int round = 0; round < (runs_at_speed() ? 500 : 3); ++round) {
        own.async(stream.get(), view, first);
        shared.async(stream.get(), view, second);
        wrong +=
            first.get() == serial && second.get() == shared_answer && shared(view) == shared_answer
                ? 0
                : 1;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
}

TEST_CASE("mistakes throw before anything is written") {
  const cv::Mat image = random_image({20, 10}, CV_8U);
  const Placed placed(image);
  const auto whole = placed.view<fc::Gray8>();
  const auto part = whole.roi({0, 0, 19, 10});
  const auto difference = pipeline(fc::absdiff(gray, fc::input<fc::Gray8, 1>()));
  expect_error("absdiff: the images must have one size, but are 20x10 and 19x10",
               [&] { difference(whole, part, whole); });
  expect_error("output 0 of item 0 is 19x10, but the chain makes 20x10",
               [&] { difference(whole, whole, part); });
  expect_error("input 0 of item 0 is empty",
               [&] { difference(whole.roi({}), whole.roi({}), whole.roi({})); });
  expect_error("two outputs overlap",
               [&] { pipeline(gray, ~gray)(part, part, whole.roi({1, 0, 19, 10})); });
  expect_equal(placed.read(), image);

  auto moved = pipeline(gray | fc::countNonZero());
  decltype(moved)::Result unfilled;
  expect_error("not been filled", [&] { unfilled.get(); });
  const auto taker = std::move(moved);
  CHECK(taker(whole) == cv::countNonZero(image));
  expect_error("moved from", [&] { moved(whole); });  // NOLINT(bugprone-use-after-move)
}

TEST_CASE("bad views throw") {
  float samples[8] = {};
  expect_error("pointer is null", [] { fc::ImageView<fc::Gray8>(nullptr, 2, 2); });
  expect_error("pitch of 5 bytes is less than a row's 6",
               [&] { fc::ImageView<fc::Bgr8>(samples, 2, 2, 5); });
  expect_error("cannot be negative", [&] { fc::ImageView<fc::Gray8>(samples, -2, 2); });
  expect_error("over the limit", [] { fc::Image<fc::Gray8>(1 << 17, 1 << 16); });
  expect_error("overflows",
               [&] { fc::ImageView<fc::Gray8>(samples, 1, 9, std::ptrdiff_t{1} << 62); });
  expect_error("aligned to its 4-byte samples",
               [&] { fc::ImageView<fc::Gray32f>(samples, 1, 2, 6); });
  expect_error("2x2 at (1,0) is not inside the 2x2 image",
               [&] { fc::ImageView<fc::Gray8>(samples, 2, 2).roi({1, 0, 2, 2}); });
  expect_error("is CV_8UC1, but the view needs CV_8UC3",
               [] { fc::view<fc::Bgr8>(cv::Mat(2, 2, CV_8U)); });
  expect_error("matrix is empty", [] { fc::view<fc::Bgr8>(cv::Mat()); });
  CHECK(fc::view<fc::Gray32f>(cv::cuda::GpuMat(2, 3, CV_32F, samples, 16)).pitch() == 16);
}

TEST_CASE("a new thread uses bare pointers where they are, though it has no context yet") {
  const auto invert = pipeline(~fc::input<fc::Gray8>());
  const cv::Mat pixels =
      random_image(runs_at_speed() ? cv::Size(2500, 1500) : cv::Size(9, 9), CV_8U);
  const Placed image(pixels);
  std::thread([&] { invert(image.view<fc::Gray8>(), image.view<fc::Gray8>()); }).join();
  CHECK(invert.scratch_bytes() == 0);
  expect_equal(image.read(), ~pixels);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
