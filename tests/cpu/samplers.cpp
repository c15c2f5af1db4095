// The CPU's vector loops for samplers and camera formats.
#include "fenced.hpp"

namespace test {
namespace {

/// The view leaves out the first and last columns, so both of its ends split a pair.
template <class Format>
void reads(int code) {
  const fc::Pipeline convert{fc::input<Format>() | fc::cvtColor<fc::Bgr8>()};
  const auto check = [&](Mat frame, Against side) {
    cv::Mat expected;
    cv::cvtColor(frame, expected, code);
    const fc::ImageView<Format> whole(frame.data, expected.cols, expected.rows);
    const Fenced out(noise(expected.size(), CV_8UC3), side);
    convert(whole, fc::view<fc::Bgr8>(out));
    expect_equal(out, expected);

    const cv::Rect part{1, 1, expected.cols - 2, expected.rows - 1};
    const Fenced cut(noise(part.size(), CV_8UC3), side);
    convert(whole.roi({1, 1, part.width, part.height}), fc::view<fc::Bgr8>(cut));
    const int rim = Format::bayer ? 1 : 0;
    const cv::Rect inside{rim, rim, part.width - 2 * rim, part.height - 2 * rim};
    expect_equal(cut(inside), expected(part)(inside));
  };
  for_each_width(Format::packed ? CV_8UC2 : CV_8U, check, 2);
}

TEST_CASE("shrinking by whole factors") {
  for (const int across : {1, 3, 5}) {
    const auto shrink = [=](auto in, fc::Size size) {
      return in | fc::resize({size.width / across, size.height / 4}, fc::INTER_AREA);
    };
    const Step twin = [=](Mat in, cv::Mat& out) {
      cv::resize(in, out, {in.cols / across, in.rows / 4}, 0, 0, cv::INTER_AREA);
    };
    matches<fc::Bgr8>(shrink, twin, 0, across);
    matches<fc::Pixel<std::int16_t, 1>>(shrink, twin, 0, across);
  }
}

TEST_CASE("linear resizes to both ends of a row, of an input and of a computed image") {
  for (const int sixths : {1, 3, 5, 31}) {
    const auto scaled = [=](int length) { return length * sixths / 6; };
    const auto direct = [=](auto in, fc::Size size) {
      return in | fc::resize({scaled(size.width), scaled(size.height)});
    };
    const auto computed = [=](auto in, fc::Size size) { return direct(in | fc::add(0), size); };
    const Step twin = [=](Mat in, cv::Mat& out) {
      cv::resize(in, out, {scaled(in.cols), scaled(in.rows)});
    };
    matches<fc::Gray8>(direct, twin, 0, 2);
    matches<fc::Gray8>(computed, twin, 0, 2);
    matches<fc::Bgr8>(direct, twin, 0, 2);
    matches<fc::Bgr8>(computed, twin, 0, 2);
    matches<fc::Gray32f>(direct, twin, 1e-3, 2);
  }
}

TEST_CASE("INTER_AREA by any factor gives the op's own floats, as the GPU computes them") {
  for (const cv::Size& sevenths :
       {cv::Size{3, 5}, cv::Size{7, 2}, cv::Size{11, 9}, cv::Size{4, 14}}) {
    const auto scaled = [=](int width, int height) {
      return fc::Size{width * sevenths.width / 7, height * sevenths.height / 7};
    };
    const auto resize = [=](auto in, fc::Size size) {
      return in | fc::resize(scaled(size.width, size.height), fc::INTER_AREA);
    };
    matches<fc::Bgr32f>(resize, [=](Mat in, cv::Mat& out) {
      const fc::Size size = scaled(in.cols, in.rows);
      const fc::ops::ResizeGrid grid({in.cols, in.rows}, size);
      const auto source = [&](fc::Point at) { return in.ptr<fc::Bgr32f>(at.y)[at.x]; };
      out.create(size.height, size.width, CV_32FC3);
      for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x)
          out.ptr<fc::Bgr32f>(y)[x] =
              grid.sample<fc::Bgr32f, fc::Interpolation::area>({x, y}, source);
      }
    });
    matches<fc::Gray8>(
        resize,
        [=](Mat in, cv::Mat& out) {
          const fc::Size size = scaled(in.cols, in.rows);
          cv::resize(in, out, {size.width, size.height}, 0, 0, cv::INTER_AREA);
        },
        1);
  }
}

TEST_CASE("camera formats") {
  reads<fc::Nv12>(cv::COLOR_YUV2BGR_NV12);
  reads<fc::Uyvy>(cv::COLOR_YUV2BGR_UYVY);
  reads<fc::BayerGrbg8>(cv::COLOR_BayerGB2BGR);
}

TEST_CASE("mirrors") {
  stage_matches<fc::Rgba8>(fc::flip(1), [](Mat in, cv::Mat& out) { cv::flip(in, out, 1); });
  stage_matches<fc::Gray8>(fc::rotate(fc::ROTATE_90_COUNTERCLOCKWISE), [](Mat in, cv::Mat& out) {
    cv::rotate(in, out, cv::ROTATE_90_COUNTERCLOCKWISE);
  });
}

TEST_CASE("parts of quarter turns, which start and end within a band of columns") {
  for (const auto code : {fc::ROTATE_90_CLOCKWISE, fc::ROTATE_90_COUNTERCLOCKWISE}) {
    matches<fc::Bgr8>(
        [=](auto in, fc::Size size) {
          return in | fc::rotate(code) | fc::crop({2, 1, size.height - 3, size.width - 1});
        },
        [=](Mat in, cv::Mat& out) {
          cv::rotate(in, out, code);
          out = out({2, 1, in.rows - 3, in.cols - 1}).clone();
        });
  }
}

TEST_CASE("two spans of one conversion, one of them mirrored") {
  matches<fc::Bgr8>(
      [](auto in, fc::Size size) {
        const auto luma = in | fc::cvtColor<fc::Gray8>();
        return fc::absdiff(luma | fc::crop({0, 0, size.width - 1, 9}),
                           luma | fc::flip(1) | fc::crop({1, 2, size.width - 1, 9})) |
               fc::flip(0);
      },
      [](Mat in, cv::Mat& out) {
        cv::Mat luma, mirrored;
        cv::cvtColor(in, luma, cv::COLOR_BGR2GRAY);
        cv::flip(luma, mirrored, 1);
        cv::absdiff(luma({0, 0, in.cols - 1, 9}), mirrored({1, 2, in.cols - 1, 9}), out);
        cv::flip(out, out, 0);
      });
}

TEST_CASE("letterboxes with bars above and beside, halving or not") {
  for (const cv::Size& more : {cv::Size{0, 5}, cv::Size{71, 0}}) {
    for (const int sixths : {3, 9}) {
      const auto content = [=](int width) { return cv::Size{width * sixths / 6, 2 * sixths}; };
      matches<fc::Bgr8>(
          [&](auto in, fc::Size size) {
            const cv::Size box = content(size.width) + more;
            return in | fc::letterbox({box.width, box.height});
          },
          [&](Mat in, cv::Mat& out) {
            cv::Mat scaled;
            cv::resize(in, scaled, content(in.cols));
            cv::copyMakeBorder(scaled, out, more.height / 2, (more.height + 1) / 2, more.width / 2,
                               (more.width + 1) / 2, cv::BORDER_CONSTANT, cv::Scalar::all(114));
          },
          0, 2);
    }
  }
}

TEST_CASE("part of a warp that reads the first and the last pixels") {
  fc::Affine matrix{1, 0.02, 0.4, -0.01, 1, 0.3};
  matches<fc::Bgr8>(
      [&](auto in, fc::Size size) {
        return in | fc::warpAffine(matrix, {size.width + 2, size.height}) |
               fc::crop({1, 0, size.width, size.height});
      },
      [&](Mat in, cv::Mat& out) {
        cv::warpAffine(in, out, cv::Mat(2, 3, CV_64F, matrix.m), {in.cols + 2, in.rows});
        out = out.colRange(1, in.cols + 1).clone();
      });
}

TEST_CASE("samplers read a crop of a crop where it lies, and nothing around it") {
  const auto cropped = [](auto in, fc::Size size) {
    return in | fc::crop({1, 1, size.width - 1, 11}) | fc::crop({0, 2, size.width - 2, 8});
  };
  const auto part = [](Mat in) { return in({1, 3, in.cols - 2, 8}).clone(); };
  fc::Affine matrix{1, 0.2, 0.4, -0.01, 1, 0.3};
  matches<fc::Bgr8>(
      [&](auto in, fc::Size size) { return cropped(in, size) | fc::warpAffine(matrix, size); },
      [&](Mat in, cv::Mat& out) {
        cv::warpAffine(part(in), out, cv::Mat(2, 3, CV_64F, matrix.m), in.size());
      });
  matches<fc::Bgr8>(
      [&](auto in, fc::Size size) {
        return cropped(in, size) | fc::rotate(fc::ROTATE_90_CLOCKWISE);
      },
      [&](Mat in, cv::Mat& out) { cv::rotate(part(in), out, cv::ROTATE_90_CLOCKWISE); });
  matches<fc::Gray8>(
      [&](auto in, fc::Size size) {
        return cropped(in, size) | fc::resize({size.width / 2 - 1, 4});
      },
      [&](Mat in, cv::Mat& out) { cv::resize(part(in), out, {in.cols / 2 - 1, 4}); }, 0, 2);
}

}  // namespace
}  // namespace test
