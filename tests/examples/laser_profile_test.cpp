// laser_profile against OpenCV.
#include <doctest/doctest.h>

#include <fusecv/interop/opencv.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "laser_profile/scene.hpp"
#include "program.hpp"

namespace example_tests {
namespace {

using Stack = std::vector<cv::Mat>;

const std::string laser = example("laser_profile");

struct Reports {
  std::string verdicts = "frame,lit,expected,share,verdict\n";
  std::string masks;
  std::string profiles;
};

cv::Mat green(const cv::Mat& frame) {
  cv::Mat channel;
  cv::extractChannel(frame, channel, frame.channels() == 3 ? 1 : 0);
  return channel;
}

Reports with_opencv(const Stack& frames, const Stack& references, int threshold = 70,
                    double min_share = 0.9) {
  Reports reports;
  for (int i = 0; i < static_cast<int>(frames.size()); ++i) {
    const cv::Mat frame = green(frames[i]);
    const cv::Mat expected = green(references[i % references.size()]) == 255;
    const cv::Mat mask = expected & (frame >= threshold);
    reports.masks += bytes_of(mask);

    const int lit = cv::countNonZero(mask);
    const int all = cv::countNonZero(expected);
    const double share = static_cast<double>(lit) / std::max(all, 1);
    reports.verdicts += all == 0 ? cv::format("%d,0,0,,\n", i)
                                 : cv::format("%d,%d,%d,%.6f,%s\n", i, lit, all, share,
                                              share < min_share ? "changed" : "unchanged");

    const cv::Mat line = frame & (frame >= threshold);
    reports.profiles += std::to_string(i);
    for (int x = 0; x < line.cols; ++x) {
      const cv::Moments column = cv::moments(line.col(x).clone());
      reports.profiles += column.m00 > 0 ? cv::format(",%.6f", column.m01 / column.m00) : ",";
    }
    reports.profiles += "\n";
  }
  return reports;
}

Outcome check_reports(const std::string& arguments, const Reports& expected) {
  const Folder folder;
  Outcome outcome = run(laser + arguments + " --mask" + word(folder / "masks") + "--profile" +
                        word(folder / "profiles"));
  INFO(arguments, ": ", outcome.errors);
  CHECK(outcome.output == expected.verdicts);
  CHECK((read_file(folder / "masks") == expected.masks));
  CHECK((read_file(folder / "profiles") == expected.profiles));
  return outcome;
}

Stack render(int frames, examples::Part part) {
  auto scan = examples::laser_scan({1280, 376}, frames, part);
  Stack stack;
  for (cv::Mat frame(376, 1280, CV_8U); scan.read(fusecv::view<fusecv::Gray8>(frame));)
    stack.push_back(frame.clone());
  return stack;
}

/// Odd-sized noise in which many samples are saturated. One column is dark.
Stack noise(int frames, int type, std::uint64_t seed) {
  cv::RNG random(seed);
  Stack stack(frames);
  for (cv::Mat& frame : stack) {
    frame.create(37, 131, type);
    random.fill(frame, cv::RNG::NORMAL, 180, 90);
    frame.col(5) = cv::Scalar::all(0);
  }
  return stack;
}

std::string raw_file(const Path& path, const Stack& stack, const std::string& tail = "") {
  std::string bytes;
  for (const cv::Mat& frame : stack) bytes += bytes_of(frame);
  write_file(path, bytes + tail);
  return word(path);
}

TEST_SUITE("laser_profile") {
  TEST_CASE("the generated scan equals OpenCV, and shows the dent and the line that were drawn") {
    constexpr auto dented = examples::Part::dented;
    const Reports expected = with_opencv(render(20, dented), render(20, examples::Part::sound));
    CHECK(check_reports("--frames 20 --stack 8", expected).status == 0);

    const std::vector<Row> verdicts = parse_csv(expected.verdicts);
    const std::vector<Row> profiles = parse_csv(expected.profiles);
    for (int i = 0; i < 20; ++i) {
      CHECK(verdicts[i + 1][4] == (i >= 8 && i < 12 ? "changed" : "unchanged"));
      for (int x = 0; x < 1280; x += 53) {
        CHECK(std::abs(stod(profiles[i][x + 1]) -
                       examples::laser_row({1280, 376}, 20, dented, i, x)) < 0.25);
      }
    }
  }

  TEST_CASE("raw grey and BGR stacks, with references that start again, for any stack size") {
    const Folder folder;
    for (const int type : {CV_8UC1, CV_8UC3}) {
      const Stack frames = noise(11, type, 1);
      Stack references = noise(4, type, 2);
      references[2] = cv::Scalar::all(254);
      const Reports expected = with_opencv(frames, references, 100, 0.81);
      for (const char* stack : {"1", "3", "11", "100"}) {
        CHECK(check_reports(raw_file(folder / "now", frames) +
                                raw_file(folder / "then", references) +
                                "--size 131x37 --threshold 100 --min-share 0.81 --stack " + stack +
                                (type == CV_8UC3 ? " --bgr" : ""),
                            expected)
                  .status == 0);
      }
    }
  }

  TEST_CASE("numbered PNGs against one reference picture") {
    const Folder folder;
    for (const int type : {CV_8UC1, CV_8UC3}) {
      const Stack frames = noise(5, type, 3);
      const Stack reference = noise(1, type, 4);
      for (int i = 0; i < 5; ++i)
        REQUIRE(cv::imwrite(folder / cv::format("pièce %02d.png", i), frames[i]));
      REQUIRE(cv::imwrite(folder / "sound.png", reference[0]));
      CHECK(
          check_reports(word(folder / "pièce %02d.png") + word(folder / "sound.png") + "--stack 2",
                        with_opencv(frames, reference))
              .status == 0);
    }
  }

  TEST_CASE("a cut-off stack fails after the reports of its whole frames") {
    const Folder folder;
    const Stack frames = noise(5, CV_8U, 5);
    const std::string files =
        raw_file(folder / "now", frames, "abc") + raw_file(folder / "then", frames);
    check_failure(check_reports(files + "--size 131x37 --stack 3", with_opencv(frames, frames)),
                  "frame 5 has 3 of its 4847 bytes");
  }

  TEST_CASE("each mistake is one line") {
    const Folder folder;
    const std::string whole = raw_file(folder / "whole", noise(2, CV_8U, 6));
    const std::string size = "--size 131x37";
    check_failure(run(laser + whole), "requires reference");
    check_failure(run(laser + whole + word(folder / "missing") + size), "No such file");
    check_failure(run(laser + whole + raw_file(folder / "empty", {}) + size), "has no frames");
    check_failure(run(laser + whole + raw_file(folder / "cut", {}, "abc") + size), "is cut off");
    check_failure(run(laser + whole + whole + size + " --mask" + whole), "overwritten");
    check_failure(run(laser + whole + whole + size + " --mask /dev/full"), "No space left");
    check_failure(run(laser + word(sample("smarties.png")) + word(sample("box.png"))),
                  "but the references 324x223");
  }
}

}  // namespace
}  // namespace example_tests
