// What .ci/toolchains gives each compiler: a reduction, a chain of windows, a sampler, a batch and
// the global stages. It prints their results, which must not depend on the compiler or the
// processor.
#include <fusecv/fusecv.hpp>
#include <iomanip>
#include <iostream>
#include <random>

#if defined(__CUDACC__)
#include <fusecv/interop/egl.hpp>
#endif

namespace fc = fusecv;

namespace {

template <class P>
fc::Image<P> noise(int width, int height) {
  std::minstd_rand random(width);
  fc::Image<P> image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (std::uint8_t& sample : image(x, y).samples) sample = static_cast<std::uint8_t>(random());
    }
  }
  return image;
}

template <class P>
std::uint64_t checksum(const fc::ImageView<P>& image) {
  std::uint64_t sum = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      for (const std::uint8_t sample : image(x, y).samples) sum = 31 * sum + sample;
    }
  }
  return sum;
}

void puck() {
  const auto frame = fc::input<fc::Bgr8>();
  const auto mask = frame | fc::cvtColor<fc::Hsv8>() | fc::inRange({0, 50, 0}, {20, 255, 255});
  const fc::Pipeline track{fc::bitwise_and(frame, frame, mask) | fc::GaussianBlur<15>() |
                           fc::threshold(20, 255) | fc::centroid()};
  std::cout << "puck " << track(noise<fc::Bgr8>(321, 200)).value() << '\n';
}

void morphology() {
  const fc::Pipeline clean{fc::input<fc::Gray8>() | fc::threshold(60, 255) | fc::erode<3>() |
                           fc::dilate<5>()};
  const auto image = noise<fc::Gray8>(203, 99);
  clean(image, image);
  std::cout << "morphology " << checksum(image) << '\n';
}

void sampler() {
  const fc::Pipeline shrink{fc::input<fc::Nv12>() | fc::cvtColor<fc::Rgb8>() |
                            fc::resize({50, 41})};
  const auto bytes = noise<fc::Gray8>(128, 150);
  const fc::Image<fc::Rgb8> small(50, 41);
  shrink(fc::ImageView<fc::Nv12>(bytes.data(), 128, 100, bytes.pitch()), small);
  std::cout << "sampler " << checksum(small) << '\n';
}

void batch() {
  const fc::Pipeline count{(fc::input<fc::Gray8>() >= 70) | fc::countNonZero()};
  const auto frames = noise<fc::Gray8>(77, 90);
  for (const std::uint64_t lit : count(fc::stack(frames, 3))) std::cout << "batch " << lit << '\n';
}

void objects() {
  const auto gray = fc::input<fc::Gray8>();
  const auto image = noise<fc::Gray8>(131, 70);
  const fc::Pipeline find{gray | fc::largestBlobs<1>(),
                          gray | fc::findContours(fc::RETR_LIST, fc::CHAIN_APPROX_SIMPLE)};
  const auto [blobs, contours] = find(image);
  std::cout << "objects " << blobs[0].centroid << ' ' << contours.size() << '\n';
  const fc::Pipeline match{
      gray | fc::matchTemplate(fc::input<fc::Gray8, 1>(), fc::TM_CCOEFF_NORMED) | fc::minMaxLoc()};
  std::cout << "match " << match(image, image.roi({5, 6, 7, 8})).minVal << '\n';
}

}  // namespace

int main() try {
  std::cout << std::setprecision(17);
  puck();
  morphology();
  sampler();
  batch();
  objects();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
