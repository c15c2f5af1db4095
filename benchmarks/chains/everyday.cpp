// Chains as users write them.
#include "jobs/everyday.hpp"

#include "chains/adapter.hpp"

namespace bench {
namespace {

const auto second_bgr = fc::input<Bgr8, 1>();
const auto luma = bgr | fc::cvtColor<Gray8>();

auto motion() {
  const auto smooth = [](const auto& frame) {
    return frame | fc::cvtColor<Gray8>() | fc::GaussianBlur<motion_blur>();
  };
  return fc::absdiff(smooth(bgr), smooth(second_bgr)) | fc::threshold(motion_level, 255) |
         fc::dilate<motion_growth>() | fc::countNonZero();
}

auto unsharp() {
  return fc::addWeighted(bgr, 1 + unsharp_amount, bgr | fc::GaussianBlur<unsharp_blur>(),
                         -unsharp_amount, 0);
}

auto edge_magnitude() {
  return fc::magnitude(luma | fc::Sobel<float>(1, 0), luma | fc::Sobel<float>(0, 1)) |
         fc::convertTo<std::uint8_t>();
}

auto document() {
  return luma | fc::medianBlur<3>() |
         fc::adaptiveThreshold<document_block>(255, fc::THRESH_BINARY, document_margin);
}

auto green_screen() {
  const auto key = bgr | fc::cvtColor<fc::Hsv8>() |
                   fc::inRange(to_fusecv(key_lower), to_fusecv(key_upper)) | fc::dilate<3>();
  return fc::select(key, second_bgr, bgr);
}

auto tophat_defect() {
  return gray | fc::morphologyEx<fc::MORPH_TOPHAT, defect_side>() | fc::minMaxLoc();
}

auto focus() { return luma | fc::filter2D<std::int16_t, 3>(laplacian) | fc::meanStdDev(); }

auto thermal() {
  return fc::multiply(gray16 | fc::convertTo<float>(), fc::input<Gray32f, 1>()) |
         fc::GaussianBlur<5>() | fc::convertTo<std::uint8_t>(display_gain, display_bias);
}

template <class Image>
auto normalized(const Image& image, const Statistics& statistics) {
  return image | fc::cvtColor<fc::Rgb8>() |
         fc::toTensor(1 / 255.0, to_fusecv(statistics.mean), to_fusecv(statistics.deviation));
}

auto crop_normalize(Size frame) {
  return normalized(
      bgr | fc::crop(to_fusecv(centre_crop(frame))) | fc::resize(to_fusecv(classifier_size)),
      imagenet);
}

auto letterbox_tensor() {
  return normalized(bgr | fc::letterbox(to_fusecv(detector_size), padding), unit_range);
}

struct FrameToTensor {
  explicit FrameToTensor(const Setup& /*setup*/) {}

  template <class Call>
  void operator()(const Images& images, Call call) const {
    const Frame& planes = images.out;
    call(view<Bgr8>(images.in[0]),
         fc::tensor<fc::NCHW, 3>(planes.row<float>(0), 1, {planes.width, planes.height / 3}));
  }
};

constexpr Trait staged = Trait::stageable;

const Registration entries("fusecv",
                           {
                               chain<void(Bgr8, Bgr8), staged>("motion", motion()),
                               chain<Bgr8(Bgr8), staged>("unsharp_bgr", unsharp()),
                               chain<Gray8(Bgr8), staged>("edge_magnitude", edge_magnitude()),
                               chain<Gray8(Bgr8), staged>("document", document()),
                               chain<Bgr8(Bgr8, Bgr8), staged>("green_screen", green_screen()),
                               chain<void(Gray8), staged>("tophat_defect", tophat_defect()),
                               chain<void(Bgr8), staged>("focus", focus()),
                               chain<Gray8(Gray16, Gray32f), staged>("thermal", thermal()),
                               chain<FrameToTensor, staged>("crop_normalize", &crop_normalize),
                               chain<FrameToTensor, staged>("letterbox_tensor", letterbox_tensor()),
                           });

}  // namespace
}  // namespace bench
