// Programs that must not compile. Each `case` line gives the sentence that the compiler must print;
// the build defines MISTAKE as its number.
#include <fusecv/fusecv.hpp>

namespace fc = fusecv;

struct HostOnly {
  fc::Gray8 operator()(fc::Gray8 pixel) const { return pixel; }
};

void misuse(fc::ImageView<fc::Gray8> image) {
  [[maybe_unused]] const auto gray = fc::input<fc::Gray8>();
  [[maybe_unused]] const auto bgr = fc::input<fc::Bgr8>();
#if MISTAKE == 1  // case: cvtColor converts from or to BGR or RGB; go through one of those
  fc::input<fc::Hsv8>() | fc::cvtColor<fc::Gray8>();
#elif MISTAKE == 2   // case: a Gaussian's size must be odd
  fc::GaussianBlur<4>();
#elif MISTAKE == 3   // case: to combine two images use fc::bitwise_or
  gray | fc::threshold(1, 255) | gray;
#elif MISTAKE == 4   // case: wrap your own functor in fc::transform
  gray | HostOnly{};
#elif MISTAKE == 5   // case: both operands must have the same pixel type
  fc::add(bgr, fc::input<fc::Rgb8, 1>());
#elif MISTAKE == 6   // case: a mask must be Gray8
  fc::bitwise_and(bgr, bgr, bgr);
#elif MISTAKE == 7   // case: a reduction or a store ends a chain
  gray | fc::centroid() | fc::threshold(1, 255);
#elif MISTAKE == 8   // case: this reduction takes one channel
  bgr | fc::minMaxLoc();
#elif MISTAKE == 9   // case: an image's pixel type is not that of the pipeline's fc::input
  fc::Pipeline{bgr | fc::centroid()}(image);
#elif MISTAKE == 10  // case: an output image's pixel type is not the one that the chain makes
  fc::Pipeline{gray | fc::convertTo<float>()}(image, image);
  // clang-format off
#elif MISTAKE == 11  // case: call a pipeline with one image per input, then one per stored expression
  // clang-format on
  fc::Pipeline{~gray}(image);
#elif MISTAKE == 12  // case: an output cannot be a view of const pixels
  fc::Pipeline{~gray}(image, fc::ImageView<const fc::Gray8>(image));
#elif MISTAKE == 13  // case: number the inputs 0, 1, 2
  fc::Pipeline{fc::input<fc::Gray8, 1>() | fc::centroid()};
#elif MISTAKE == 14  // case: LUT takes 8-bit pixels
  fc::input<fc::Gray16>() | fc::LUT(std::vector<float>(256));
#elif MISTAKE == 15  // nvcc case: mark_your_functor_FUSECV_HOST_DEVICE
  fc::Pipeline{gray | fc::transform(HostOnly{})}(image, image);
#elif MISTAKE == 16  // nvcc case: mark_your_functor_FUSECV_HOST_DEVICE
  fc::Pipeline{gray | fc::transform([](fc::Gray8 pixel) { return pixel; })}(image, image);
#elif MISTAKE == 17  // case: matchTemplate takes 8-bit pixels
  fc::input<fc::Gray16>() | fc::matchTemplate(fc::input<fc::Gray16, 1>(), fc::TM_CCORR);
#elif MISTAKE == 18  // case: largestBlobs keeps at most 256
  fc::largestBlobs<257>();
#elif MISTAKE == 19  // case: a mask must be Gray8
  bgr | fc::blobs();
#elif MISTAKE == 20  // case: a filter2D kernel in rows is an array .Height..Width.
  const float rows[3][5] = {};
  fc::filter2D<3, 5>(rows);
#else
  fc::Pipeline{~gray}(image, image);
#endif
}
