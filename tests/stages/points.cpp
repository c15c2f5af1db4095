#include <array>

#include "support/harness.hpp"

namespace test {
namespace {

using Two8 = fc::Pixel<std::uint8_t, 2>;

template <class P>
void thresholds(std::initializer_list<double> levels, double maxval) {
  for (int type = 0; type <= 4; ++type) {
    for (const double level : levels) {
      INFO("type ", type, ", threshold ", level);
      matches(fc::input<P>() | fc::threshold(level, maxval, static_cast<fc::ThresholdType>(type)),
              [=](Mat in, cv::Mat& out) { cv::threshold(in, out, level, maxval, type); });
    }
  }
}

template <class P>
void comparisons(std::initializer_list<double> numbers) {
  for (int type = 0; type < 6; ++type) {
    INFO("comparison ", type);
    const auto cmp = static_cast<fc::CmpType>(type);
    matches(fc::compare(fc::input<P, 0>(), fc::input<P, 1>(), cmp),
            [=](Mat a, Mat b, cv::Mat& out) { cv::compare(a, b, out, type); });
    for (const double number : numbers) {
      INFO("with ", number);
      matches(fc::compare(number, fc::input<P>(), cmp), [=](Mat in) {
        cv::Mat out;
        cv::compare(cv::Mat(in.size(), CV_64FC(in.channels()), cv::Scalar::all(number)),
                    cv::Mat_<cv::Vec<double, P::channels>>(in), out, type);
        return out;
      });
    }
  }
}

/// Checks several outputs of one launch, which costs one kernel to compile.
template <class P>
void arithmetic(double tolerance) {
  const auto a = fc::input<P, 0>();
  const auto b = fc::input<P, 1>();
  const auto all =
      pipeline(fc::add(a, b), fc::subtract(a, b), fc::absdiff(a, b), fc::min(a, b), fc::max(a, b),
               fc::multiply(a, b), fc::multiply(a, b, 0.013), fc::addWeighted(a, 0.7, b, -0.4, 3));
  const cv::Mat x = random_image({301, 23}, fc::opencv_type<P>);
  const cv::Mat y = random_image(x.size(), x.type());
  Mats expected(8);
  cv::add(x, y, expected[0]);
  cv::subtract(x, y, expected[1]);
  cv::absdiff(x, y, expected[2]);
  cv::min(x, y, expected[3]);
  cv::max(x, y, expected[4]);
  cv::multiply(x, y, expected[5]);
  cv::multiply(x, y, expected[6], 0.013);
  cv::addWeighted(x, 0.7, y, -0.4, 3, expected[7]);
  std::vector<Placed> out;
  out.reserve(8);
  for (int i = 0; i < 8; ++i) out.emplace_back(random_image(x.size(), x.type()));
  all(Placed(x).view<P>(), Placed(y).view<P>(), out[0].view<P>(), out[1].view<P>(),
      out[2].view<P>(), out[3].view<P>(), out[4].view<P>(), out[5].view<P>(), out[6].view<P>(),
      out[7].view<P>());
  for (int i = 0; i < 8; ++i) {
    INFO("output ", i, " of ", cv::typeToString(x.type()));
    expect_equal(out[i].read(), expected[i], i < 6 ? 0 : tolerance);
  }
}

TEST_SUITE_BEGIN("points");

TEST_CASE("threshold") {
  thresholds<fc::Bgr8>({-3, 0, 70.9, 128, 255, 300}, 200.6);
  thresholds<fc::Gray16s>({-40000, -5.5, 32767}, -7);
  thresholds<fc::Gray16>({30000}, 70000);
  thresholds<fc::Gray32f>({0, 0.3}, 2.5);
}

TEST_CASE("a threshold whose zeros alone matter") {
  cv::Mat ramp(256, 256, CV_8U, 0.0);  // so that a count says which levels survive
  for (int level = 0; level < 256; ++level) ramp.row(level).colRange(0, level + 1) = level;
  for (int type = fc::THRESH_BINARY; type <= fc::THRESH_TOZERO_INV; ++type) {
    for (const double thresh : {-1, 0, 1, 127, 128, 254, 255}) {
      for (const double maxval : {0, 3}) {
        INFO("type ", type, ", thresh ", thresh, ", maxval ", maxval);
        cv::Mat kept;
        cv::threshold(ramp, kept, thresh, maxval, type);
        gives(fc::input<fc::Gray8>() |
                  fc::threshold(thresh, maxval, static_cast<fc::ThresholdType>(type)) |
                  fc::countNonZero(),
              {ramp}, numbers(static_cast<std::uint64_t>(cv::countNonZero(kept))));
      }
    }
  }
}

TEST_CASE("inRange") {
  for (const fc::Scalar lower :
       {fc::Scalar(0, 50, 0, 9), fc::Scalar(-9, 99.5, 128), fc::Scalar(300), fc::Scalar(201)}) {
    matches(fc::input<fc::Bgra8>() | fc::inRange(lower, {200, 255, 999, 250}),
            [&](Mat in, cv::Mat& out) {
              cv::inRange(in, cv::Scalar(lower[0], lower[1], lower[2], lower[3]),
                          cv::Scalar(200, 255, 999, 250), out);
            });
  }
  matches(fc::input<fc::Gray16s>() | fc::inRange(-100, 20000),
          [](Mat in, cv::Mat& out) { cv::inRange(in, -100, 20000, out); });
  matches(fc::input<fc::Gray32f>() | fc::inRange(0.25, 1),
          [](Mat in, cv::Mat& out) { cv::inRange(in, 0.25, 1, out); });
}

TEST_CASE("compare") {
  comparisons<Two8>({-1, 0, 127.5, 128, 255, 256});
  comparisons<fc::Gray16s>({-32768, 0});
  comparisons<fc::Gray32f>({0, 0.5, 1});
}

TEST_CASE("operators") {
  const auto a = fc::input<fc::Gray8, 0>();
  const auto b = fc::input<fc::Gray8, 1>();
  matches(((a == 255) & (b >= 70)) ^ ~((a != b) & (100 < b)) ^ (a <= b) ^ (a > 9) ^ (b & 0x3C),
          [](Mat x, Mat y) -> cv::Mat {
            return ((x == 255) & (y >= 70)) ^ ~((x != y) & (100 < y)) ^ (x <= y) ^ (x > 9) ^
                   (y & 0x3C);
          });
}

TEST_CASE("bitwise operations write zero outside their mask") {
  matches(
      fc::bitwise_or(fc::input<fc::Bgr8, 0>(), fc::input<fc::Bgr8, 1>(), fc::input<fc::Gray8, 2>()),
      [](Mat a, Mat b, Mat mask, cv::Mat& out) { cv::bitwise_or(a, b, out, mask); });
  matches(
      fc::bitwise_not(fc::input<fc::Gray16>() | fc::bitwise_xor(0x1234), fc::input<fc::Gray8, 1>()),
      [](Mat a, Mat mask, cv::Mat& out) { cv::bitwise_not(a ^ 0x1234, out, mask); });
  matches(fc::input<fc::Gray32f, 0>() & fc::input<fc::Gray32f, 1>(),
          [](Mat a, Mat b, cv::Mat& out) { cv::bitwise_and(a, b, out); });

  const auto frame = fc::input<fc::Bgr8>();
  cv::Mat kept(1, 4, CV_8UC3, cv::Scalar());
  kept.colRange(1, 3) = cv::Scalar(10, 20, 30);
  gives(fc::bitwise_and(frame, frame, fc::input<fc::Gray8, 1>()),
        {cv::Mat(1, 4, CV_8UC3, cv::Scalar(10, 20, 30)),
         cv::Mat_<std::uint8_t>({1, 4}, {0, 255, 1, 0})},
        kept);
}

TEST_CASE_TEMPLATE("unaligned views leave their guard bytes alone", P, fc::Gray8, fc::Bgr8) {
  const auto both = pipeline(fc::input<P, 0>() & fc::input<P, 1>());
  for (int width = 16; width <= 19; ++width) {
    for (int i = 0; i < 12; ++i) {
      const auto filled = [&](int value) {
        return cv::Mat(3, width, fc::opencv_type<P>, cv::Scalar::all(value));
      };
      const Placement place{i / 2 * P::channels, i % 2 * (128 - width * P::channels)};
      const Placed out(filled(0), place);
      both(Placed(filled(0xF0), place).view<P>(), Placed(filled(0x3C), place).view<P>(),
           out.view<P>());
      expect_equal(out.read(), filled(0x30));
    }
  }
}

TEST_CASE("arithmetic on two images") {
  arithmetic<fc::Bgr8>(1);
  arithmetic<fc::Gray16>(1);
  arithmetic<fc::Gray16s>(1);
  arithmetic<fc::Gray32f>(float_tolerance);
}

TEST_CASE("arithmetic with numbers") {
  const auto frame = fc::input<fc::Bgr8>();
  matches(fc::subtract({300, 200, 100}, frame | fc::add({-20.5, 7, 1e12})) | fc::absdiff(77) |
              fc::max(9) | fc::min(150),
          [](Mat in) {
            cv::Mat out;
            cv::add(in, cv::Scalar(-20.5, 7, 255), out);
            cv::subtract(cv::Scalar(300, 200, 100), out, out);
            cv::absdiff(out, cv::Scalar::all(77), out);
            return cv::Mat(cv::min(cv::max(out.reshape(1), 9), 150)).reshape(3);
          });
  matches(
      frame | fc::multiply({0.5, 1.37, 3}),
      [](Mat in, cv::Mat& out) { cv::multiply(in, cv::Scalar(0.5, 1.37, 3), out); }, 1);
}

TEST_CASE("conversions") {
  matches(fc::input<fc::Bgr8>() | fc::convertTo<float>(1 / 255.0),
          [](Mat in, cv::Mat& out) { in.convertTo(out, CV_32F, 1 / 255.0); });
  matches(fc::input<fc::Gray16>() | fc::convertTo<fc::Gray16s>(),
          [](Mat in, cv::Mat& out) { in.convertTo(out, CV_16S); });
  matches(fc::input<fc::Gray32f>() | fc::convertTo<std::uint8_t>(512),
          [](Mat in, cv::Mat& out) { in.convertTo(out, CV_8U, 512); });
  matches(fc::input<fc::Gray16s>() | fc::convertScaleAbs(1 / 64.0, 3),
          [](Mat in, cv::Mat& out) { cv::convertScaleAbs(in, out, 1 / 64.0, 3); });
  matches(
      fc::magnitude(fc::input<fc::Gray32f, 0>(), fc::input<fc::Gray32f, 1>()),
      [](Mat x, Mat y, cv::Mat& out) { cv::magnitude(x, y, out); }, float_tolerance);
}

TEST_CASE("floats become bytes with ties to even, and NaN becomes zero") {
  const cv::Mat floats = cv::Mat_<float>(
      {1, 10}, {0.5F, 1.5F, 2.5F, 254.5F, 255.5F, -0.6F, 3e9F, -INFINITY, INFINITY, NAN});
  gives(fc::input<fc::Gray32f>() | fc::convertTo<std::uint8_t>(), {floats},
        cv::Mat_<std::uint8_t>({1, 10}, {0, 2, 2, 254, 255, 0, 255, 0, 255, 0}));
}

TEST_CASE("LUT") {
  const cv::Mat shared = random_image({256, 1}, CV_8U);
  matches(fc::input<fc::Bgr8>() | fc::LUT(std::vector<std::uint8_t>(shared)),
          [&](Mat in, cv::Mat& out) { cv::LUT(in, shared, out); });
  std::array<fc::Pixel<float, 2>, 256> entries{};
  const cv::Mat each(1, 256, CV_32FC2, entries.data());
  random_image(each.size(), each.type()).copyTo(each);
  matches(fc::input<Two8>() | fc::LUT(entries),
          [&](Mat in, cv::Mat& out) { cv::LUT(in, each, out); });
}

TEST_CASE("channels, select and constants") {
  const auto frame = fc::input<fc::Bgra8>();
  const auto merged = fc::merge<fc::Bgr8>(frame | fc::extractChannel(3), fc::constant<fc::Gray8>(7),
                                          frame | fc::extractChannel(1));
  matches(fc::select(frame | fc::extractChannel(0), merged, fc::constant<fc::Bgr8>({1, 2, 3})),
          [](Mat in) {
            Mats planes;
            cv::split(in, planes);
            cv::Mat chosen;
            cv::merge(Mats{planes[3], cv::Mat(in.size(), CV_8U, 7), planes[1]}, chosen);
            return chosen.setTo(cv::Scalar(1, 2, 3), planes[0] == 0);
          });
}

struct Invert {
  template <class Pixel>
  FUSECV_HOST_DEVICE Pixel operator()(Pixel p) const {
    return fc::per_channel(p, [](std::uint8_t v) { return static_cast<std::uint8_t>(255 - v); });
  }
};

TEST_CASE("a user's functor or lambda") {
  matches(fc::input<fc::Bgr8>() | fc::transform(Invert{}), [](Mat in) -> cv::Mat { return ~in; });

  int period = 7;
  const auto stripes = [period] FUSECV_HOST_DEVICE(fc::Point at, fc::Gray8 a, fc::Gray16 b) {
    return (at.x + 2 * at.y + a[0] + b[0]) % period == 0;
  };
  matches(fc::transformAt(stripes, fc::input<fc::Gray8, 0>(), fc::input<fc::Gray16, 1>()),
          [&](Mat a, Mat b) {
            cv::Mat_<std::uint8_t> out(a.size());
            for (auto pixel = out.begin(); pixel != out.end(); ++pixel) {
              const cv::Point at = pixel.pos();
              *pixel =
                  (at.x + 2 * at.y + a.at<std::uint8_t>(at) + b.at<std::uint16_t>(at)) % period == 0
                      ? 255
                      : 0;
            }
            return out;
          });
}

TEST_CASE("bad parameters throw") {
  const auto gray = fc::input<fc::Gray8>();
  expect_error("the threshold is NaN", [&] { gray | fc::threshold(NAN, 255); });
  expect_error("unknown threshold type 7",
               [&] { gray | fc::threshold(1, 255, static_cast<fc::ThresholdType>(7)); });
  expect_error("a lower bound is NaN", [&] { gray | fc::inRange(NAN, 3); });
  expect_error("no channel 1", [&] { gray | fc::extractChannel(1); });
  expect_error("alpha must be finite", [&] { gray | fc::convertTo<float>(INFINITY); });
  expect_error("256 entries, not 3", [&] { fc::LUT(std::vector<std::uint8_t>(3)); });
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
