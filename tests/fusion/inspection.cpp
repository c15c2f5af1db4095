// describe, profile, and the pieces for users' own kernels.
#include <numeric>
#include <sstream>

#include "support/harness.hpp"

namespace test {
namespace {

const auto gray = fc::input<fc::Gray8>();

bool has(const std::string& text, const char* words) {
  return text.find(words) != std::string::npos;
}

TEST_SUITE_BEGIN("inspection");

TEST_CASE("describe counts kernels and names stages, halos and engines") {
  const bool on_gpu = backend() == fc::Backend::cuda;
  const auto mask =
      fc::input<fc::Bgr8>() | fc::cvtColor<fc::Hsv8>() | fc::inRange({0, 50, 0}, {20, 255, 255});
  const std::string cleanup =
      pipeline(mask | fc::erode<5>() | fc::dilate<5>() | fc::moments<1>()).describe();
  INFO(cleanup);
  CHECK(has(cleanup, on_gpu ? "back end cuda, 1 kernel\n" : "back end cpu, 1 loop\n"));
  CHECK(has(cleanup, "1: load, cvtColor+inRange, erode, dilate, moments\n"));
  CHECK(has(cleanup, "erode: reaches 2 columns and 2 rows"));
  CHECK(has(cleanup, "halo of 8 columns and 4 rows") == on_gpu);
  CHECK(has(cleanup, "separable engine") == on_gpu);
  CHECK(has(pipeline(gray | fc::blur<3>() | fc::flip(0)).describe(),
            on_gpu ? "2 kernels" : "2 loops"));
}

TEST_CASE("profile times each stage, the fused kernel and the copies") {
  const cv::Mat image = random_image({64, 16}, CV_8U);
  const Placed out(image);
  const fc::Profile profile = pipeline(gray | fc::blur<3>() | fc::threshold(99, 255))
                                  .profile(fc::view<fc::Gray8>(image), out.view<fc::Gray8>());
  REQUIRE(profile.staged.size() == 2);
  REQUIRE(profile.fused.size() == 1);
  CHECK(profile.staged[0].name == "boxFilter");
  CHECK(profile.staged[1].name == "threshold");
  CHECK(profile.bytes_per_microsecond > 0);
  const bool on_gpu = backend() == fc::Backend::cuda;
  for (const fc::KernelProfile& kernel : {profile.staged[0], profile.staged[1], profile.fused[0]}) {
    CHECK(kernel.microseconds > 0);
    CHECK(kernel.bytes == 2 * 64 * 16);
    CHECK((kernel.registers > 0 && kernel.shared_bytes > 0 && kernel.occupancy > 0) == on_gpu);
  }
  CHECK((profile.copy_in_microseconds > 0) == on_gpu);
  CHECK(profile.copy_out_microseconds == 0);

  cv::Mat expected;
  cv::blur(image, expected, {3, 3});
  expect_equal(out.read(), expected > 99);
  std::ostringstream table;
  table << profile;
  CHECK(has(table.str(), "\n  threshold "));
  CHECK(has(table.str(), "\nfused "));
}

TEST_CASE("a point chain is a function of a pixel") {
  const auto hue = fc::input<fc::Bgr8>() | fc::cvtColor<fc::Hsv8>() | fc::extractChannel(0);
  const fc::PixelFunction shifted(fc::add(hue, fc::input<fc::Gray8, 1>()));
  CHECK(shifted(fc::Bgr8{85, 0, 255}, fc::Gray8{5})[0] == 175);
}

#if FUSECV_HAS_CUDA

using Blur = decltype((gray | fc::GaussianBlur<15>()).op);
using Filter = fc::block::TileFilter<Blur>;

struct OwnParameters {
  fc::ImageView<const fc::Bgr8> frame;
  fc::ImageView<fc::Gray8> blurred;
  fc::PixelFunction<decltype(fc::input<fc::Bgr8>() | fc::cvtColor<fc::Gray8>())> to_gray;
  Blur blur;
  fc::ops::Centroid::Total* totals;
  int tiles_across;
};

struct OwnStorage {
  fc::block::Rows<fc::Bgr8>::Storage in;
  fc::block::Rows<fc::Gray8>::Storage out;
  Filter::Storage filter;
};

FUSECV_KERNEL(fc::block::threads, 1) void own_kernel(OwnParameters p) {
  auto& storage = *reinterpret_cast<OwnStorage*>(fc::detail::device::shared_memory());
  const int tile = fc::detail::device::block_index();
  const fc::ops::Centroid centroid;
  fc::block::Reduction<fc::ops::Centroid> sums(centroid);
  Filter::run(
      storage.filter, p.blur, p.frame.size(),
      {tile % p.tiles_across * Filter::width, tile / p.tiles_across * Filter::height},
      [&](fc::Point start) {
        return fc::block::map(fc::block::Rows<fc::Bgr8>(storage.in).load(p.frame, start),
                              p.to_gray);
      },
      [&](fc::Point start, const fc::block::Run<fc::Gray8>& run) {
        fc::block::Rows<fc::Gray8>(storage.out).store(run, p.blurred, start, Filter::margin);
        sums.add(run, p.frame.size(), start, Filter::margin);
      });
  const auto total = sums.total();
  if (fc::detail::device::thread_index() == 0) p.totals[tile] = total;
}

TEST_CASE("a kernel made of the pieces equals OpenCV" * doctest::test_suite("gpu_only")) {
  const cv::Mat frame = random_image({501, 37}, CV_8UC3);
  cv::Mat expected;
  cv::cvtColor(frame, expected, cv::COLOR_BGR2GRAY);
  cv::GaussianBlur(expected, expected, {15, 15}, 0);

  constexpr int across = 3;
  constexpr int tiles = 9;
  constexpr int shared_bytes = 32 << 10;
  static_assert(sizeof(OwnStorage) <= shared_bytes);
  const Placed in(frame, {5, 2});
  const Placed out(expected + 1, {3, 0});
  const fc::detail::Buffer buffer(tiles * sizeof(fc::ops::Centroid::Total), fc::Memory::pinned);
  auto* totals = reinterpret_cast<fc::ops::Centroid::Total*>(buffer.data());
  const OwnParameters parameters{
      in.view<fc::Bgr8>(),
      out.view<fc::Gray8>(),
      fc::PixelFunction(fc::input<fc::Bgr8>() | fc::cvtColor<fc::Gray8>()),
      (gray | fc::GaussianBlur<15>()).op,
      totals,
      across};
  fc::check_cuda(fc::detail::device::launch(&own_kernel, 0, tiles, fc::block::threads, shared_bytes,
                                            cudaStreamPerThread, parameters),
                 "launch");
  expect_equal(out.read(), expected);
  expect_equal(
      numbers(fc::ops::Centroid::value(std::accumulate(totals + 1, totals + tiles, totals[0]))),
      opencv_centroid(expected));
}

#endif

TEST_SUITE_END();

}  // namespace
}  // namespace test
