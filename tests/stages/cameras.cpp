#include "support/harness.hpp"

namespace test {
namespace {

const fc::Size size{152, 38};
const fc::Rect odd_part{5, 3, 131, 29};
const fc::Rect even_part{10, 1, 142, 36};

/// A frame in one block, as OpenCV keeps it.
template <class Format>
cv::Mat random_frame() {
  const int rows = Format::semi_planar || Format::planar ? size.height * 3 / 2 : size.height;
  return random_image({size.width, rows}, Format::packed ? CV_8UC2 : CV_8U);
}

template <class To, class E, class View>
cv::Mat output_of(const E& chain, const View& view) {
  const Placed out(cv::Mat::zeros(view.size().height, view.size().width, fc::opencv_type<To>));
  pipeline(chain)(view, out.view<To>());
  return out.read();
}

template <class Format, class To = fc::Bgr8>
void reads(int code) {
  INFO("cv::ColorConversionCodes ", code);
  const cv::Mat frame = random_frame<Format>();
  cv::Mat expected;
  cv::cvtColor(frame, expected, code);
  const auto chain = fc::input<Format>() | fc::cvtColor<To>();
  const Placed placed(frame, {3});
  const fc::ImageView<Format> view(placed.view<fc::Gray8>().data(), size.width, size.height);
  expect_equal(output_of<To>(chain, view), expected);

  const Placed aligned(frame, {});
  const fc::ImageView<Format> in_words(aligned.view<fc::Gray8>().data(), size.width, size.height);
  const fc::ImageView<Format> pageable(frame.data, size.width, size.height);
  expect_equal(output_of<To>(chain, in_words), expected);

  // A Bayer view's own edge is not interpolated, so only its inside is the whole frame's.
  const int rim = Format::bayer ? 1 : 0;
  for (const fc::Rect part : {odd_part, even_part}) {
    const cv::Rect inside(rim, rim, part.width - 2 * rim, part.height - 2 * rim);
    for (const fc::ImageView<Format>& whole : {view, in_words, pageable})
      expect_equal(output_of<To>(chain, whole.roi(part))(inside), expected(to_cv(part))(inside));
  }
}

const auto nv12 = fc::input<fc::Nv12>();

TEST_SUITE_BEGIN("cameras");

TEST_CASE("each format equals OpenCV, also at an odd offset") {
  reads<fc::Nv12>(cv::COLOR_YUV2BGR_NV12);
  reads<fc::Nv21, fc::Rgba8>(cv::COLOR_YUV2RGBA_NV21);
  reads<fc::I420>(cv::COLOR_YUV2BGR_I420);
  reads<fc::Yv12>(cv::COLOR_YUV2BGR_YV12);
  reads<fc::Yuyv>(cv::COLOR_YUV2BGR_YUYV);
  reads<fc::Uyvy>(cv::COLOR_YUV2BGR_UYVY);
  reads<fc::Uyvy, fc::Gray8>(cv::COLOR_YUV2GRAY_UYVY);
  reads<fc::BayerRggb8>(cv::COLOR_BayerBG2BGR);
  reads<fc::BayerBggr8>(cv::COLOR_BayerRG2BGR);
  reads<fc::BayerGrbg8>(cv::COLOR_BayerGB2BGR);
  reads<fc::BayerGbrg8, fc::Rgb8>(cv::COLOR_BayerGR2RGB);
}

TEST_CASE("black and white in 4:2:2") {
  const cv::Mat expected = (cv::Mat_<cv::Vec3b>(1, 2) << cv::Vec3b::all(0), cv::Vec3b::all(255));
  const std::uint8_t uyvy[] = {128, 16, 128, 235};
  const std::uint8_t yuyv[] = {16, 128, 235, 128};
  expect_equal(output_of<fc::Bgr8>(fc::input<fc::Uyvy>() | fc::cvtColor<fc::Bgr8>(),
                                   fc::ImageView<fc::Uyvy>(uyvy, 2, 1)),
               expected);
  expect_equal(output_of<fc::Bgr8>(fc::input<fc::Yuyv>() | fc::cvtColor<fc::Bgr8>(),
                                   fc::ImageView<fc::Yuyv>(yuyv, 2, 1)),
               expected);
}

TEST_CASE("matrix and range") {
  const std::uint8_t bytes[] = {120, 120, 120, 120, 100, 170};
  const auto check = [&](fc::YuvMatrix matrix, fc::YuvRange range, int r, int g, int b) {
    expect_equal(output_of<fc::Bgr8>(nv12 | fc::cvtColor<fc::Bgr8>(matrix, range),
                                     fc::ImageView<fc::Nv12>(bytes, 2, 2)),
                 cv::Mat(2, 2, CV_8UC3, cv::Scalar(b, g, r)), 1);
  };
  check(fc::YuvMatrix::bt601, fc::YuvRange::limited, 188, 98, 65);
  check(fc::YuvMatrix::bt601, fc::YuvRange::full, 179, 100, 70);
  check(fc::YuvMatrix::bt709, fc::YuvRange::limited, 196, 105, 62);
  check(fc::YuvMatrix::bt709, fc::YuvRange::full, 186, 106, 68);
}

TEST_CASE("planes with their own pitch, and odd sizes") {
  cv::Mat block(1, 4096 + 256, CV_8U, 0xFF);
  cv::Mat luma(4, 6, CV_8U, block.data, 256);
  luma = 16;
  luma.col(2) = 235;
  cv::Mat(2, 6, CV_8U, block.data + 4096, 128) = 128;
  const Placed placed(block, {});
  const fc::Gray8* bytes = placed.view<fc::Gray8>().data();
  for (const fc::Size part : {fc::Size{6, 4}, fc::Size{5, 3}}) {
    cv::Mat expected = cv::Mat::zeros(part.height, part.width, CV_8UC3);
    expected.col(2) = cv::Scalar::all(255);
    const fc::ImageView<fc::Nv12> view(part.width, part.height,
                                       {{bytes, 256}, {bytes + 4096, 128}});
    expect_equal(output_of<fc::Bgr8>(nv12 | fc::cvtColor<fc::Bgr8>(), view), expected);
  }
  expect_error("needs an even size", [&] { fc::ImageView<fc::Nv12>(bytes, 5, 4); });
  expect_error("needs an even size", [&] { fc::ImageView<fc::Yuyv>(bytes, 5, 4); });
  expect_error("has 3 planes, not 1", [&] { fc::ImageView<fc::I420>(4, 4, {{bytes, 4}}); });
  expect_error("at least 3x3", [&] {
    output_of<fc::Bgr8>(fc::input<fc::BayerRggb8>() | fc::cvtColor<fc::Bgr8>(),
                        fc::ImageView<fc::BayerRggb8>(bytes, 2, 8));
  });
}

TEST_CASE("four cameras to one tensor") {
  const fc::Size side{24, 20};
  std::vector<fc::Image<fc::Nv12>> cameras;
  Mats planes;
  for (int i = 0; i < 4; ++i) {
    const cv::Mat frame = random_frame<fc::Nv12>();
    fc::copy(fc::ImageView<fc::Nv12>(frame.data, size.width, size.height),
             cameras.emplace_back(size, memory()));
    cv::Mat rgb;
    cv::cvtColor(frame, rgb, cv::COLOR_YUV2RGB_NV12);
    cv::resize(rgb(to_cv(odd_part)).clone(), rgb, {side.width, side.height});
    rgb.convertTo(rgb, CV_32F, 1 / 255.0);
    for (int c = 0; c < 3; ++c) cv::extractChannel(rgb, planes.emplace_back(), c);
  }
  cv::Mat expected;
  cv::vconcat(planes, expected);
  const Placed out(cv::Mat::zeros(expected.size(), CV_32F), {});
  pipeline(nv12 | fc::cvtColor<fc::Rgb8>() | fc::crop(odd_part) | fc::resize(side) |
           fc::toTensor(1 / 255.0))(
      fc::list(cameras),
      fc::tensor<fc::NCHW, 3>(reinterpret_cast<float*>(out.view<fc::Gray32f>().data()), 4, side));
  expect_equal(out.read(), expected);
}

#if FUSECV_HAS_CUDA

using OwnedArray = std::unique_ptr<cudaArray, cudaError_t (*)(cudaArray_t)>;

OwnedArray array_of(Mat pixels) {
  const auto bits = [&](int channel) {
    return channel < pixels.channels() ? 8 * static_cast<int>(pixels.elemSize1()) : 0;
  };
  const cudaChannelFormatDesc channels{
      bits(0), bits(1), bits(2), bits(3),
      pixels.depth() == CV_32F ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
  cudaArray_t array = nullptr;
  fc::check_cuda(cudaMallocArray(&array, &channels, pixels.cols, pixels.rows), "cudaMallocArray");
  fc::check_cuda(
      cudaMemcpy2DToArray(array, 0, 0, pixels.data, pixels.step, pixels.cols * pixels.elemSize(),
                          pixels.rows, cudaMemcpyDefault),
      "cudaMemcpy2DToArray");
  fc::check_cuda(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
  return {array, cudaFreeArray};
}

TEST_CASE("CUDA arrays" * doctest::test_suite("gpu_only")) {
  const cv::Mat frame = random_frame<fc::Nv12>();
  cv::Mat expected;
  cv::cvtColor(frame, expected, cv::COLOR_YUV2BGR_NV12);
  const OwnedArray luma = array_of(frame.rowRange(0, size.height));
  const OwnedArray chroma = array_of(frame.rowRange(size.height, frame.rows).reshape(2));
  const fc::ArrayImage<fc::Nv12> image({luma.get(), chroma.get()}, size);
  const auto chain = fc::input<fc::Texture<fc::Nv12>>() | fc::cvtColor<fc::Bgr8>();
  expect_equal(output_of<fc::Bgr8>(chain, image), expected);
  expect_equal(output_of<fc::Bgr8>(chain, image.roi(odd_part)), expected(to_cv(odd_part)));

  const cv::Mat reals = random_image({size.width, size.height}, CV_32FC4);
  const OwnedArray array = array_of(reals);
  expect_equal(
      output_of<fc::Rgba32f>(fc::input<fc::Texture<fc::Rgba32f>>(),
                             fc::ArrayImage<fc::Rgba32f>({array.get()}, size).roi(odd_part)),
      reals(to_cv(odd_part)));

  expect_error("not this format's",
               [&] { fc::ArrayImage<fc::Nv12>({luma.get(), luma.get()}, size); });
  expect_error("holds a 500x38 frame", [&] { fc::ArrayImage<fc::Gray8>({luma.get()}, {500, 38}); });
  fc::Pipeline on_cpu{chain};
  on_cpu.set_backend(fc::Backend::cpu);
  expect_error("texture", [&] { on_cpu(image, fc::view<fc::Bgr8>(expected)); });
}

#endif

TEST_SUITE_END();

}  // namespace
}  // namespace test
