// multi_camera against OpenCV.
#include <doctest/doctest.h>

#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "multi_camera/scene.hpp"
#include "program.hpp"

namespace example_tests {
namespace {

const std::string cameras = example("multi_camera");

/// Appends one camera's part of a tensor.
void add_planes(std::string& tensor, const cv::Mat& yuv, cv::ColorConversionCodes code,
                cv::Rect crop, cv::Size network) {
  cv::Mat rgb, resized;
  cv::cvtColor(yuv, rgb, code);
  cv::resize(rgb(crop).clone(), resized, network);
  resized.convertTo(resized, CV_32F, 1 / 255.0);
  std::vector<cv::Mat> planes;
  cv::split(resized, planes);
  for (const cv::Mat& plane : planes) tensor += bytes_of(plane);
}

void check_tensors(const Outcome& outcome, const std::string& expected) {
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  REQUIRE(outcome.output.size() == expected.size());
  CHECK((outcome.output == expected));
}

cv::Mat to_nv12(const cv::Mat& i420) {
  cv::Mat nv12 = i420.clone();
  const int rows = i420.rows * 2 / 3;
  const cv::Mat chroma = i420.rowRange(rows, i420.rows).reshape(1, 2).t();
  chroma.reshape(1, rows / 2).copyTo(nv12.rowRange(rows, i420.rows));
  return nv12;
}

TEST_SUITE("multi_camera") {
  TEST_CASE("the generated cameras equal OpenCV") {
    std::vector<examples::Source<fusecv::Nv12>> cards;
    cards.reserve(4);
    for (int camera = 0; camera < 4; ++camera) {
      cards.push_back(examples::test_card({1920, 1080}, 3, camera));
    }
    std::string expected;
    cv::Mat nv12(1620, 1920, CV_8U);
    for (int i = 0; i < 12; ++i) {
      REQUIRE(cards[i % 4].read({nv12.data, 1920, 1080}));
      add_planes(expected, nv12, cv::COLOR_YUV2RGB_NV12, {962, 159, 726, 726}, {416, 416});
    }
    check_tensors(run(cameras + "--frames 3 --output -"), expected);
  }

  TEST_CASE("four files of real video equal OpenCV, in either layout") {
    const Folder folder;
    for (const bool planar : {true, false}) {
      cv::VideoCapture capture(sample("vtest.avi"));
      std::string streams[4];
      std::string expected;
      cv::Mat frame, yuv;
      for (int i = 0; i < 20; ++i) {
        REQUIRE(capture.read(frame));
        cv::cvtColor(frame, yuv, cv::COLOR_BGR2YUV_I420);
        streams[i % 4] += bytes_of(planar ? yuv : to_nv12(yuv));
        add_planes(expected, yuv, cv::COLOR_YUV2RGB_I420, {101, 33, 501, 400}, {224, 160});
      }
      std::string files;
      for (int i = 0; i < 4; ++i) {
        write_file(folder / cv::format("caméra %d", i), streams[i]);
        files += word(folder / cv::format("caméra %d", i));
      }
      check_tensors(
          run(cameras + files +
              "--size 768x576 --crop 101,33,501,400 --network 224x160 --output - --format " +
              (planar ? "i420" : "nv12")),
          expected);
    }
  }

  TEST_CASE("frames of odd size have their chroma rounded up, as ffmpeg writes them") {
    const Folder folder;
    std::string files;
    std::string expected;
    for (int i = 0; i < 2; ++i) {
      cv::Mat even(18, 16, CV_8U);
      cv::RNG(i + 1).fill(even, cv::RNG::UNIFORM, 0, 256);
      write_file(folder / std::to_string(i),
                 bytes_of(even({0, 0, 15, 11})) + bytes_of(even.rowRange(12, 18)));
      files += word(folder / std::to_string(i));
      add_planes(expected, even, cv::COLOR_YUV2RGB_NV12, {0, 0, 15, 11}, {20, 9});
    }
    check_tensors(run(cameras + files + "--size 15x11 --network 20x9 --output -"), expected);
  }

  TEST_CASE("a short or cut-off stream fails after the whole tensors") {
    const Folder folder;
    write_file(folder / "long", std::string(3 * 24, 'a'));
    for (const int extra : {0, 5}) {
      write_file(folder / "short", std::string(2 * 24 + extra, 'b'));
      const Outcome outcome = run(cameras + word(folder / "long") + word(folder / "short") +
                                  "--size 4x4 --network 2x2 --output -");
      check_failure(outcome, extra == 0 ? "1 of them have more than 2 frames" : "short is cut off");
      CHECK(outcome.output.size() == sizeof(float[2][2][3][2][2]));
    }
  }

  TEST_CASE("each mistake is one line") {
    const Folder folder;
    check_failure(run(cameras + word(folder / "missing")), "requires --size");
    check_failure(run(cameras + word(folder / "missing") + "--size 4x4"), "No such file");
    check_failure(run(cameras + "--crop 1200,0,726,726"), "not inside the 1920x1080 frame");
    check_failure(run(cameras + "--output - | head -c 1"), "cannot write to standard output");
  }
}

}  // namespace
}  // namespace example_tests
