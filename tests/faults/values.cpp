// NaN and infinity in every parameter that is a real number, and views that cannot be right.
#include "support/harness.hpp"

namespace test {
namespace {

const auto gray = fc::input<fc::Gray8>();
const auto bgr = fc::input<fc::Bgr8>();
const auto real = fc::input<fc::Gray32f>();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// A stage with one parameter left open, and the words that name that parameter.
struct Parameter {
  const char* name;
  std::function<void(double)> build;
};

fc::Border filled(double value) { return {fc::BORDER_CONSTANT, value}; }

TEST_SUITE_BEGIN("values");

TEST_CASE("a factor, a tap or a position must be finite") {
  const Parameter parameters[] = {
      {"multiply's scale", [](double v) { fc::multiply(gray, gray, v); }},
      {"multiply's scale", [](double v) { fc::multiply(gray, 2, v); }},
      {"addWeighted's alpha", [](double v) { fc::addWeighted(gray, v, gray, 1, 1); }},
      {"addWeighted's beta", [](double v) { fc::addWeighted(gray, 1, gray, v, 1); }},
      {"addWeighted's gamma", [](double v) { fc::addWeighted(gray, 1, gray, 1, v); }},
      {"alpha", [](double v) { gray | fc::convertTo<float>(v); }},
      {"beta", [](double v) { gray | fc::convertTo<float>(1, v); }},
      {"alpha", [](double v) { gray | fc::convertScaleAbs(v); }},
      {"beta", [](double v) { gray | fc::convertScaleAbs(1, v); }},
      {"sigma", [](double v) { gray | fc::GaussianBlur<5>(v); }},
      {"sigma", [](double v) { real | fc::GaussianBlur<5>(1, std::abs(v)); }},
      {"tap", [](double v) { gray | fc::sepFilter2D<2>({v, 1.0}, {1, 1}); }},
      {"tap", [](double v) { gray | fc::sepFilter2D<2>({1, 1}, {1.0, v}); }},
      {"delta", [](double v) { gray | fc::sepFilter2D<2>({1, 1}, {1, 1}, v); }},
      {"tap", [](double v) { gray | fc::filter2D<2, 1>({1.0, v}); }},
      {"delta", [](double v) { gray | fc::filter2D<2, 1>({1, 1}, v); }},
      {"scale", [](double v) { gray | fc::Sobel<float>(1, 0, v); }},
      {"delta", [](double v) { gray | fc::Scharr<float>(1, 0, 1.0, v); }},
      {"affine matrix", [](double v) { gray | fc::warpAffine({v, 0, 0, 0, 1, 0}, {4, 4}); }},
      {"affine matrix", [](double v) { gray | fc::warpAffine({1, 0, 0, 0, 1, v}, {4, 4}); }},
      {"toTensor's scale", [](double v) { bgr | fc::toTensor(v); }},
      {"toTensor's mean", [](double v) { bgr | fc::toTensor(1, {0, 0, v}); }},
      {"trimmedCentroid's k", [](double v) { fc::trimmedCentroid(v); }},
      {"calcHist needs a finite range", [](double v) { gray | fc::calcHist(v, 256); }},
      {"calcHist needs a finite range", [](double v) { gray | fc::calcHist(0, v); }}};
  for (const Parameter& parameter : parameters) {
    for (const double value : {std::nan(""), infinity, -infinity})
      expect_error(parameter.name, [&] { parameter.build(value); });
  }
}

TEST_CASE("a level may be infinite, but not NaN") {
  const Parameter parameters[] = {
      {"the threshold", [](double v) { gray | fc::threshold(v, 255); }},
      {"maxval", [](double v) { real | fc::threshold(1, v); }},
      {"a lower bound", [](double v) { bgr | fc::inRange({0, 0, v}, {9, 9, 9}); }},
      {"an upper bound", [](double v) { real | fc::inRange(0, v); }},
      {"the number to compare with", [](double v) { fc::compare(gray, v, fc::CMP_GT); }},
      {"a constant", [](double v) { fc::constant<fc::Bgr8>({0, v, 0}); }},
      {"a constant", [](double v) { fc::add(gray, v); }},
      {"a constant", [](double v) { fc::bitwise_and(gray, v); }},
      {"a constant", [](double v) { fc::multiply(real, v); }},
      {"the border value", [](double v) { gray | fc::blur<3>(filled(v)); }},
      {"the border value", [](double v) { real | fc::erode<3>(filled(v)); }},
      {"the border value",
       [](double v) {
         gray | fc::warpAffine({1, 0, 0, 0, 1, 0}, {4, 4}, fc::INTER_LINEAR, filled(v));
       }},
      {"the border value",
       [](double v) { gray | fc::remap(real, real, fc::INTER_LINEAR, filled(v)); }},
      {"the padding", [](double v) { bgr | fc::letterbox({4, 4}, v); }},
      {"maxValue", [](double v) { fc::adaptiveThreshold<3>(v, fc::THRESH_BINARY, 0); }},
      {"adaptiveThreshold's C",
       [](double v) { fc::adaptiveThreshold<3>(1, fc::THRESH_BINARY, v); }},
      {"deviation", [](double v) { bgr | fc::toTensor(1, 0, v); }}};
  for (const Parameter& parameter : parameters) {
    expect_error(parameter.name, [&] { parameter.build(std::nan("")); });
    CHECK_NOTHROW(parameter.build(infinity));
    CHECK_NOTHROW(parameter.build(-infinity));
  }
}

TEST_CASE("an infinite level is beyond every sample") {
  for (const std::uint8_t sample : {0, 255}) {
    const auto at = [sample](const auto& chain) {
      return fc::PixelFunction(chain)(fc::Gray8{sample})[0];
    };
    CHECK(at(gray | fc::threshold(infinity, 9)) == 0);
    CHECK(at(gray | fc::threshold(-infinity, infinity)) == 255);
    CHECK(at(gray | fc::threshold(infinity, 0, fc::THRESH_TRUNC)) == sample);
    CHECK(at(gray | fc::inRange(-infinity, infinity)) == 255);
    CHECK(at(gray | fc::inRange(infinity, infinity)) == 0);
    CHECK(at(gray < infinity) == 255);
    CHECK(at(gray > infinity) == 0);
    CHECK(at(gray != -infinity) == 255);
    CHECK(at(fc::add(gray, infinity)) == 255);
    CHECK(at(fc::subtract(gray, infinity)) == 0);
    CHECK(at(fc::absdiff(gray, -infinity)) == 255);
    CHECK(at(fc::min(gray, infinity)) == sample);
  }
}

TEST_CASE("a NaN sample is not hidden by the deviation") {
  const auto op = (real | fc::meanStdDev()).op;
  auto total = op.identity();
  op.add(total, {}, fc::Array<fc::Gray32f, 1>{{{NAN}}}, fc::Array<fc::Gray8, 1>{{{255}}});
  CHECK(std::isnan(op.value(total).stddev[0]));
}

TEST_CASE("a size over the limit is refused at once, wherever it is given") {
  constexpr int most = std::numeric_limits<int>::max();
  float samples[4] = {};
  for (const fc::Size size :
       {fc::Size{fc::max_image_side + 2, 2}, fc::Size{2, fc::max_image_side + 2},
        fc::Size{1 << 16, (1 << 16) + 2}, fc::Size{most - 1, most - 1}}) {
    const char* refusal = "over the limit";
    expect_error(refusal, [&] { fc::Image<fc::Gray8>{size}; });
    expect_error(refusal, [&] { fc::ImageView<fc::Bgr8>(samples, size.width, size.height); });
    expect_error(refusal, [&] { fc::ImageView<fc::Nv12>(samples, size.width, size.height); });
    expect_error(refusal, [&] { fc::tensor<fc::NCHW, 4>(samples, most, size); });
    expect_error(refusal, [&] { gray | fc::resize(size); });
    expect_error(refusal, [&] { gray | fc::letterbox(size); });
  }
}

TEST_CASE("an empty view computes nothing from its pointer or its pitch") {
  constexpr std::ptrdiff_t wild = std::numeric_limits<std::ptrdiff_t>::min();
  fc::Gray8 pixel{};
  CHECK(fc::ImageView<fc::Gray8>(&pixel, 0, 12, wild).roi({0, 11, 0, 1}).data() == &pixel);
  CHECK(fc::ImageView<fc::Bgr8>(nullptr, 12, 0).roi({11, 0, 1, 0}).data() == nullptr);
  CHECK(fc::ImageView<fc::Nv12>(&pixel, 0, 22, wild).plane(1).data() == nullptr);
}

TEST_CASE("a copy refuses planes that cross") {
  std::uint8_t bytes[64] = {};
  const fc::ImageView<fc::Nv12> upper(bytes, 4, 4);
  expect_error("overlap", [&] { fc::copy(upper, fc::ImageView<fc::Nv12>(bytes + 16, 4, 4)); });
  CHECK_NOTHROW(fc::copy(upper, fc::ImageView<fc::Nv12>(bytes + 24, 4, 4)));
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
