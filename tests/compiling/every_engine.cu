// Reaches each engine, sink and kind of work, for compiling with other architectures.
#include <fusecv/fusecv.hpp>

namespace fc = fusecv;

void every_engine(fc::ImageView<fc::Bgr8> image, fc::ImageView<fc::Gray64f> sums,
                  const std::vector<fc::ImageView<fc::Nv12>>& cameras, fc::Half* tensor) {
  const auto frame = fc::input<fc::Bgr8>();
  const auto mask = frame | fc::cvtColor<fc::Hsv8>() | fc::inRange({0, 50, 0}, {20, 255, 255});
  fc::Pipeline{fc::bitwise_and(frame, frame, mask) | fc::GaussianBlur<15>() |
               fc::threshold(70, 255) | fc::centroid()}(image);

  const auto clean = mask | fc::erode<5>() | fc::medianBlur<3>();
  fc::Pipeline{clean | fc::calcHist<2>(), clean | fc::convertTo<float>() | fc::rowSums()}(image,
                                                                                          sums);

  fc::Pipeline{fc::input<fc::Nv12>() | fc::cvtColor<fc::Rgb8>() | fc::letterbox({64, 64}) |
               fc::toTensor<fc::Half>()}(fc::list(cameras),
                                         fc::tensor<fc::NCHW, 3>(tensor, 4, {64, 64}));
}
