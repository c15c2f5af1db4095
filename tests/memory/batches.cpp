#include "support/harness.hpp"

namespace test {
namespace {

const auto rgba = fc::input<fc::Rgba8>();

cv::Mat blurred(Mat image) {
  cv::Mat out;
  cv::GaussianBlur(image.clone(), out, {9, 9}, 0);
  return out;
}

std::vector<fc::Rect> random_boxes(int count, cv::Size frame) {
  std::vector<fc::Rect> boxes;
  for (int i = 0; i < count; ++i) {
    const fc::Rect box{uniform(0, frame.width - 1), uniform(0, frame.height - 1), uniform(1, 280),
                       uniform(1, 30)};
    boxes.push_back(box & fc::Rect{0, 0, frame.width, frame.height});
  }
  return boxes;
}

TEST_SUITE_BEGIN("batches");

TEST_CASE("a stack gives a result per frame, and windows stay inside it") {
  const auto track = pipeline(puck_chain());
  for (const int count : {1, 2, 7}) {
    const cv::Mat frames = random_image({261, 23 * count}, CV_8UC3);
    const auto found = track(fc::stack(Placed(frames).view<fc::Bgr8>(), count));
    REQUIRE(found.size() == count);
    for (int i = 0; i < count; ++i)
      expect_equal(numbers(found[i]), opencv_puck(frames.rowRange(23 * i, 23 * i + 23).clone()));
  }
}

TEST_CASE("a plain view serves every item") {
  const auto same = fc::input<fc::Gray8, 0>() > fc::input<fc::Gray8, 1>();
  const cv::Mat frames = random_image({70, 36}, CV_8U);
  const cv::Mat reference = random_image({70, 12}, CV_8U);
  const cv::Mat expected = frames > cv::repeat(reference, 3, 1);
  const Placed columns(cv::Mat::ones(3, 70, CV_32S));
  const auto counts = pipeline(same | fc::calcHist<2>(), same | fc::columnSums())(
      fc::stack(fc::view<fc::Gray8>(frames), 3), fc::view<fc::Gray8>(reference),
      fc::stack(columns.view<fc::Gray32s>(), 3));
  for (int i = 0; i < 3; ++i) {
    cv::Mat sums;
    cv::reduce(expected.rowRange(12 * i, 12 * i + 12), sums, 0, cv::REDUCE_SUM, CV_32S);
    expect_equal(columns.read().row(i), sums);
    CHECK(counts.at(i)[1] == cv::sum(sums)[0] / 255);
  }
}

TEST_CASE("a list of images of different sizes, short or long, fused or staged") {
  const auto smooth = rgba | fc::GaussianBlur<9>();
  auto both = pipeline(smooth, smooth | fc::sum());
  for (const auto& [count, staged] :
       {std::pair(3, false), std::pair(60, false), std::pair(3, true)}) {
    both.set_staged(staged);
    Mats images;
    std::vector<Placed> outputs;
    std::vector<fc::ImageView<fc::Rgba8>> in;
    std::vector<fc::ImageView<fc::Rgba8>> out;
    for (int i = 0; i < count; ++i) {
      in.push_back(fc::view<fc::Rgba8>(
          images.emplace_back(random_image({uniform(1, 900 / count), uniform(1, 40)}, CV_8UC4))));
      out.push_back(outputs.emplace_back(images[i]).view<fc::Rgba8>());
    }
    const auto sums = both(fc::list(in), fc::list(out));
    for (int i = 0; i < count; ++i) {
      expect_equal(outputs[i].read(), blurred(images[i]));
      expect_equal(numbers(sums.at(i)), opencv_sum(blurred(images[i])));
    }
  }
}

TEST_CASE("boxes in place read the original, and the last box wins") {
  const cv::Mat image = random_image({400, 60}, CV_8UC4);
  const auto blur = pipeline(rgba | fc::GaussianBlur<9>());
  for (const int count : {1, 12, 50, 70}) {
    const Placement placements[] = {{4, 12, memory()}, {3, 5, memory()}, {4, 12, fc::Memory::host}};
    for (const Placement where : placements) {
      const std::vector<fc::Rect> boxes = random_boxes(count, image.size());
      cv::Mat expected = image.clone();
      for (const fc::Rect& box : boxes) blurred(image(to_cv(box))).copyTo(expected(to_cv(box)));
      const Placed frame(image, where);
      const auto batch = fc::boxes(frame.view<fc::Rgba8>(), boxes);
      blur(batch, batch);
      expect_equal(frame.read(), expected);
    }
  }
}

TEST_CASE("boxes are smoothed and resized into a stack") {
  const cv::Mat image = random_image({400, 60}, CV_8UC4);
  const std::vector<fc::Rect> boxes = random_boxes(5, image.size());
  const Placed patches(cv::Mat::zeros(5 * 16, 24, CV_8UC4));
  pipeline(rgba | fc::GaussianBlur<9>() | fc::resize({24, 16}))(
      fc::boxes(Placed(image).view<fc::Rgba8>(), boxes), fc::stack(patches.view<fc::Rgba8>(), 5));
  for (int i = 0; i < 5; ++i) {
    cv::Mat expected;
    cv::resize(blurred(image(to_cv(boxes[i]))), expected, {24, 16});
    expect_equal(patches.read().rowRange(16 * i, 16 * i + 16), expected);
  }
}

TEST_CASE("an empty batch does nothing, and a bad one throws") {
  const cv::Mat image = random_image({30, 12}, CV_8UC4);
  const Placed placed(image);
  const auto frame = placed.view<fc::Rgba8>();
  const auto blur = pipeline(rgba | fc::GaussianBlur<9>());
  const std::vector<fc::Rect> none;
  blur(fc::boxes(frame, none), fc::boxes(frame, none));
  CHECK(pipeline(puck_chain())(fc::stack(fc::ImageView<fc::Bgr8>(), 0)).empty());

  expect_error("box 1, 9x9 at (25,0), is not inside the 30x12 frame",
               [&] { fc::boxes(frame, {{0, 0, 2, 2}, {25, 0, 9, 9}}); });
  expect_error("item 1 is empty", [&] {
    blur(fc::boxes(frame, {{0, 0, 2, 2}, {}}), fc::boxes(frame, {{0, 0, 2, 2}, {}}));
  });
  expect_error("12 rows does not divide into 5 frames", [&] { fc::stack(frame, 5); });
  expect_error("have 2 and 3 items", [&] { blur(fc::stack(frame, 2), fc::stack(frame, 3)); });
  expect_error("needs an output for each item",
               [&] { blur(fc::stack(frame, 2), frame.roi({0, 0, 30, 6})); });
  expect_equal(placed.read(), image);
}

TEST_CASE("the ring returns every frame, in order") {
  const auto track = pipeline(puck_chain());
  fc::FrameRing<fc::Bgr8, decltype(track)::Result> ring({150, 40}, 3, backend());
  expect_error("ring is empty", [&] { ring.receive(); });
  Mats frames;
  std::int64_t received = 0;
  const auto receive = [&] {
    const auto done = ring.receive();
    CHECK(done.number == received++);
    expect_equal(fc::as_mat(done.frame), frames.at(done.number));
    expect_equal(numbers(done.outputs.get()), opencv_puck(frames.at(done.number)));
  };
  for (int i = 0; i < 8; ++i) {
    if (ring.full()) {
      expect_error("ring is full", [&] { ring.next(); });
      expect_error("ring is full", [&] { ring.submit(track); });
      receive();
    }
    frames.emplace_back(random_image({150, 40}, CV_8UC3)).copyTo(fc::as_mat(ring.next()));
    ring.submit(track);
  }
  while (!ring.empty()) receive();
  CHECK(received == 8);
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
