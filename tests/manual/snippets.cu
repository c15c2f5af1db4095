// The manual's code, apart from what it quotes from the examples. .ci/snippets keeps the two equal.
#include <fusecv/fusecv.hpp>
#include <fusecv/interop/opencv.hpp>
#include <opencv2/imgproc.hpp>

namespace fc = fusecv;

cv::Moments opencv_original(const cv::Mat& frame) {
  // clang-format off
  // [opencv]
  cv::Mat hsv, mask, kept;
  cv::cvtColor(frame, hsv, cv::COLOR_BGR2HSV);
  cv::inRange(hsv, cv::Scalar(0, 50, 0),
              cv::Scalar(20, 255, 255), mask);
  cv::bitwise_and(frame, frame, kept, mask);
  cv::GaussianBlur(kept, kept, {15, 15}, 0);
  cv::threshold(kept, kept, 70, 255,
                cv::THRESH_BINARY);
  // ... then the mean of the non-zero positions
  // [/opencv]
  // clang-format on
  return cv::moments(kept.reshape(1));
}

std::optional<fc::Point2d> fusecv_version(const cv::Mat& mat) {
  // clang-format off
  // [fusecv]
  auto frame = fc::input<fc::Bgr8>();
  auto mask = frame | fc::cvtColor<fc::Hsv8>()
      | fc::inRange({0, 50, 0}, {20, 255, 255});
  fc::Pipeline track{
      fc::bitwise_and(frame, frame, mask)
      | fc::GaussianBlur<15>()
      | fc::threshold(70, 255) | fc::centroid()};

  auto puck = track(fc::view<fc::Bgr8>(mat));
  // [/fusecv]
  // clang-format on
  return puck;
}

double several_outputs(const cv::Mat& now, const cv::Mat& before) {
  // [outputs]
  auto change = fc::absdiff(fc::input<fc::Gray8, 0>(), fc::input<fc::Gray8, 1>());
  auto moved = (change > 25) | fc::morphologyEx<fc::MORPH_OPEN, 3>();
  fc::Pipeline motion{moved, moved | fc::boundingRect(), change | fc::meanStdDev(moved)};

  cv::Mat display(now.size(), CV_8UC1);
  auto [box, statistics] =
      motion(fc::view<fc::Gray8>(now), fc::view<fc::Gray8>(before), fc::view<fc::Gray8>(display));
  // [/outputs]
  return box.width + statistics.mean[0];
}

void foreign_memory(void* pointer, int width, int height, std::ptrdiff_t pitch_bytes) {
  // [in_place]
  fc::Pipeline blur{fc::input<fc::Rgba8>() | fc::GaussianBlur<25>()};
  fc::ImageView<fc::Rgba8> buffer(pointer, width, height, pitch_bytes);
  blur(buffer, buffer);
  // [/in_place]

  // [boxes]
  std::vector<fc::Rect> faces{{10, 10, 80, 80}, {60, 40, 120, 90}};
  blur(fc::boxes(buffer, faces), fc::boxes(buffer, faces));
  // [/boxes]
}

std::uint64_t streams(cudaStream_t stream, fc::ImageView<fc::Gray8> frame,
                      bool (*grab)(fc::ImageView<fc::Gray8>)) {
  // [async]
  fc::Pipeline count{(fc::input<fc::Gray8>() > 70) | fc::countNonZero()};
  decltype(count)::Result result;
  count.warm_up(stream, frame, result);  // optional: loads the kernel, allocates
  count.async(stream, frame, result);    // returns at once
  std::uint64_t lit = result.get();      // waits for the stream
  // [/async]

  // [ring]
  fc::FrameRing<fc::Gray8, decltype(count)::Result> ring({1280, 376}, 3);
  while (grab(ring.next())) {
    ring.submit(count);
    if (ring.full()) lit += ring.receive().outputs.get();
  }
  while (!ring.empty()) lit += ring.receive().outputs.get();
  // [/ring]
  return lit;
}

fc::Point2d network_input(const std::vector<fc::ImageView<fc::Nv12>>& cameras,
                          float* device_tensor) {
  // [tensor]
  fc::Pipeline prepare{fc::input<fc::Nv12>() | fc::cvtColor<fc::Rgb8>(fc::YuvMatrix::bt709) |
                       fc::letterbox({640, 640}) | fc::toTensor(1 / 255.0)};
  prepare(fc::list(cameras), fc::tensor<fc::NCHW, 3>(device_tensor, 4, {640, 640}));
  fc::Point2d in_camera = fc::Letterbox(cameras[0].size(), {640, 640}).to_source({320, 200});
  // [/tensor]
  return in_camera;
}

auto composed() {
  // [compose]
  auto smooth = fc::GaussianBlur<5>() | fc::threshold(70, 255);
  auto unsharp =
      fc::stage([](auto x) { return fc::addWeighted(x, 1.5, x | fc::GaussianBlur<9>(), -0.5, 0); });
  return fc::input<fc::Gray8>() | unsharp | smooth;
  // [/compose]
}

void sweets(const fc::Image<fc::Bgr8>& picture) {
  // [blobs]
  auto mask =
      fc::input<fc::Bgr8>() | fc::cvtColor<fc::Hsv8>() | fc::inRange({170, 100, 0}, {5, 255, 255});
  fc::Pipeline find{mask | fc::blobs<500>(8, 100)};  // 8-connected, of 100 pixels or more

  for (const fc::Blob& blob : find(picture))
    std::printf("%d pixels at %f %f\n", blob.area, blob.centroid.x, blob.centroid.y);
  // [/blobs]
}

fc::Point logo_in(const fc::Image<fc::Gray8>& frame, const fc::Image<fc::Gray8>& logo) {
  // [match]
  auto scores = fc::input<fc::Gray8, 0>() |
                fc::matchTemplate(fc::input<fc::Gray8, 1>(), fc::TM_CCOEFF_NORMED);
  fc::Pipeline locate{scores | fc::minMaxLoc()};

  fc::Point corner = locate(frame, logo).maxLoc;
  // [/match]
  return corner;
}
