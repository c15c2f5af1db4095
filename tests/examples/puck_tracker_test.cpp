// puck_tracker against the OpenCV chain that it replaces.
#include <doctest/doctest.h>

#include <fusecv/interop/opencv.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "program.hpp"
#include "puck_tracker/scene.hpp"

namespace example_tests {
namespace {

const std::string tracker = example("puck_tracker");
const std::string header = "frame,x,y\n";

struct Chain {
  cv::Scalar lower{0, 50, 0};
  cv::Scalar upper{20, 255, 255};
  int threshold = 70;

  cv::Mat pixels(const cv::Mat& frame) const {
    cv::Mat hsv, mask, kept;
    cv::cvtColor(frame, hsv, cv::COLOR_BGR2HSV);
    cv::inRange(hsv, lower, upper, mask);
    cv::bitwise_and(frame, frame, kept, mask);
    cv::GaussianBlur(kept, kept, {15, 15}, 0);
    cv::threshold(kept, kept, threshold, 255, cv::THRESH_BINARY);
    return kept;
  }

  /// A point for each non-zero sample, as NumPy's nonzero gives.
  std::vector<cv::Point> points(const cv::Mat& frame) const {
    std::vector<cv::Point> samples;
    cv::findNonZero(pixels(frame).reshape(1), samples);
    for (cv::Point& point : samples) point.x /= 3;
    return samples;
  }
};

std::vector<cv::Point> trimmed(const std::vector<cv::Point>& points, double k) {
  if (points.empty()) return {};
  cv::Scalar mean, deviation;
  cv::meanStdDev(points, mean, deviation);
  std::vector<cv::Point> near;
  for (const cv::Point& point : points) {
    if (std::abs(point.x - mean[0]) <= k * deviation[0] &&
        std::abs(point.y - mean[1]) <= k * deviation[1]) {
      near.push_back(point);
    }
  }
  return near;
}

std::string row(int frame, const std::vector<cv::Point>& points) {
  if (points.empty()) return cv::format("%d,,\n", frame);
  cv::Point2d sum;
  for (const cv::Point& point : points) sum += cv::Point2d(point);
  const auto count = static_cast<double>(points.size());
  return cv::format("%d,%.6f,%.6f\n", frame, sum.x / count, sum.y / count);
}

const std::string blobs_header = "frame,rank,x,y,area,left,top,width,height\n";

/// The `count` largest objects, which must differ in area.
std::string blob_rows(int frame, const cv::Mat& pixels, int count) {
  cv::Mat empty, labels;
  cv::Mat_<int> stats, order;
  cv::Mat_<double> centroids;
  cv::inRange(pixels, cv::Scalar::all(0), cv::Scalar::all(0), empty);
  REQUIRE(cv::connectedComponentsWithStats(~empty, labels, stats, centroids) > count);
  cv::sortIdx(stats.col(cv::CC_STAT_AREA).rowRange(1, stats.rows), order,
              cv::SORT_EVERY_COLUMN | cv::SORT_DESCENDING);
  std::string rows;
  for (int rank = 0; rank < count; ++rank) {
    const int label = order(rank) + 1;
    const int* s = stats[label];
    rows += cv::format("%d,%d,%.6f,%.6f,%d,%d,%d,%d,%d\n", frame, rank, centroids(label, 0),
                       centroids(label, 1), s[cv::CC_STAT_AREA], s[0], s[1], s[2], s[3]);
  }
  return rows;
}

void check_track(const Outcome& outcome, const std::string& expected) {
  INFO(outcome.errors);
  CHECK(outcome.status == 0);
  CHECK(outcome.errors.find("back end ") == 0);
  CHECK(outcome.output == expected);
}

/// An odd-sized frame with an orange disc, left of the middle.
cv::Mat disc(int x = 30) {
  cv::Mat frame(61, 101, CV_8UC3, cv::Scalar::all(200));
  cv::circle(frame, {x, 25}, 12, {20, 90, 230}, cv::FILLED);
  return frame;
}

void check_vtest(const std::string& options, cv::Rect roi) {
  const std::string video = sample("vtest.avi");
  Command raw(tracker + "- --size 768x576" + options);
  Command raw_trimmed(tracker + "- --size 768x576 --trim 1" + options);
  std::string expected = header;
  std::string expected_trimmed = header;
  int frames = 0;
  int matches = 0;
  cv::VideoCapture capture(video);
  for (cv::Mat frame; capture.read(frame); ++frames) {
    const std::vector<cv::Point> points = Chain().points(frame(roi).clone());
    matches += points.empty() ? 0 : 1;
    expected += row(frames, points);
    expected_trimmed += row(frames, trimmed(points, 1));
    raw.feed(bytes_of(frame));
    raw_trimmed.feed(bytes_of(frame));
  }
  REQUIRE(frames == 795);
  REQUIRE(matches > frames / 2);
  REQUIRE(expected != expected_trimmed);
  check_track(raw.finish(), expected);
  check_track(raw_trimmed.finish(), expected_trimmed);
  check_track(run(tracker + word(video) + options), expected);
  check_track(run(tracker + word(video) + "--trim 1" + options), expected_trimmed);
}

TEST_SUITE("puck_tracker_vtest") {
  TEST_CASE("every frame of vtest.avi equals OpenCV") { check_vtest("", {0, 0, 768, 576}); }
}

TEST_SUITE("puck_tracker_vtest_roi") {
  TEST_CASE("every frame of a region of vtest.avi equals OpenCV") {
    check_vtest(" --roi 301,23,411,302", {301, 23, 411, 302});
  }
}

TEST_SUITE("puck_tracker") {
  TEST_CASE("the generated game equals OpenCV, and finds the puck where it was drawn") {
    const Outcome outcome = run(tracker + "--frames 60");
    auto game = examples::air_hockey({640, 480}, 60);
    cv::Mat frame(480, 640, CV_8UC3);
    std::string expected = header;
    for (int i = 0; game.read(fusecv::view<fusecv::Bgr8>(frame)); ++i) {
      expected += row(i, Chain().points(frame));
    }
    check_track(outcome, expected);
    const std::vector<Row> rows = parse_csv(outcome.output);
    REQUIRE(rows.size() == 61);
    for (int i = 0; i < 60; ++i) {
      const fusecv::Point2d drawn = examples::puck_position({640, 480}, i);
      CHECK(std::hypot(stod(rows[i + 1][1]) - drawn.x, stod(rows[i + 1][2]) - drawn.y) < 0.5);
    }
  }

  TEST_CASE("the colour range and the threshold are options") {
    const cv::Mat photo = cv::imread(sample("smarties.png"));
    const auto points = Chain{{35, 60, 40}, {130, 250, 255}, 33}.points(photo);
    REQUIRE(row(0, points) != row(0, Chain().points(photo)));
    check_track(run(tracker + "--lower 35,60,40 --upper 130,250,255 --threshold 33 --backend cpu" +
                    word(sample("smarties.png"))),
                header + row(0, points));
  }

  TEST_CASE("the largest sweets of a colour each get a row, and a box") {
    const Folder folder;
    const cv::Rect roi(9, 5, 400, 350);
    const cv::Mat sweets = Chain{{90, 100, 0}, {130, 255, 255}}.pixels(
        cv::imread(sample("smarties.png"))(roi).clone());
    const Outcome outcome =
        run(tracker + word(sample("smarties.png")) +
            "--blobs 3 --lower 90,100,0 --upper 130,255,255 --roi 9,5,400,350 --save" +
            word(folder / "boxes.png"));
    check_track(outcome, blobs_header + blob_rows(0, sweets, 3));
    const Row first = parse_csv(outcome.output).at(1);
    const cv::Point corner = roi.tl() + cv::Point(stoi(first[5]), stoi(first[6]));
    CHECK(cv::imread(folder / "boxes.png").at<cv::Vec3b>(corner) == cv::Vec3b(0, 200, 0));
  }

  TEST_CASE("a frame may have fewer objects than were asked for, or none") {
    const std::string frames = bytes_of(disc()) + bytes_of(cv::Mat::zeros(61, 101, CV_8UC3));
    check_track(run(tracker + "- --size 101x61 --blobs 64", frames),
                blobs_header + blob_rows(0, Chain().pixels(disc()), 1) + "1,,,,,,,,\n");
  }

  TEST_CASE("grey, 16-bit and alpha PNGs") {
    const Folder folder;
    cv::Mat grey, deep, alpha;
    cv::cvtColor(disc(), grey, cv::COLOR_BGR2GRAY);
    disc().convertTo(deep, CV_16U, 257);
    cv::cvtColor(disc(), alpha, cv::COLOR_BGR2BGRA);
    alpha.colRange(0, 30) -= cv::Scalar(0, 0, 0, 200);
    const Chain any_dark_colour{{0, 0, 0}, {179, 255, 150}};
    for (const cv::Mat& picture : {grey, deep, alpha}) {
      const Path path = folder / "l'été 01.png";
      REQUIRE(cv::imwrite(path, picture));
      const bool is_grey = picture.channels() == 1;
      const auto points = (is_grey ? any_dark_colour : Chain()).points(cv::imread(path));
      REQUIRE(!points.empty());
      check_track(run(tracker + word(path) + (is_grey ? "--lower 0,0,0 --upper 179,255,150" : "")),
                  header + row(0, points));
    }
  }

  TEST_CASE("a pipe gets each row before it sends the next frame") {
    Command command(tracker + "- --size 101x61");
    command.feed(bytes_of(disc()));
    CHECK(command.wait_for_lines(2));
    command.feed(bytes_of(cv::Mat::zeros(61, 101, CV_8UC3)));
    CHECK(command.wait_for_lines(3));
    check_track(command.finish(), header + row(0, Chain().points(disc())) + "1,,\n");
  }

  TEST_CASE("a cut-off raw frame fails after the rows of the whole ones") {
    const Folder folder;
    std::string frames;
    std::string expected = header;
    for (int i = 0; i < 3; ++i) {
      frames += bytes_of(disc(30 + i));
      expected += row(i, Chain().points(disc(30 + i)));
    }
    frames += std::string(1000, '\0');
    write_file(folder / "cut.bgr", frames);
    for (const Outcome& outcome : {run(tracker + "- --size 101x61", frames),
                                   run(tracker + "- --size 101x61 <" + word(folder / "cut.bgr"))}) {
      check_failure(outcome, "frame 3 has 1000 of its 18483 bytes");
      CHECK(outcome.output == expected);
    }
  }

  TEST_CASE("a truncated video fails after the rows of what can be decoded") {
    const Folder folder;
    write_file(folder / "cut.avi", read_file(sample("vtest.avi")).substr(0, 400000));
    std::string expected = header;
    int frames = 0;
    cv::VideoCapture capture(folder / "cut.avi");
    for (cv::Mat frame; capture.read(frame);) expected += row(frames++, Chain().points(frame));
    REQUIRE(frames > 5);
    const Outcome outcome = run(tracker + word(folder / "cut.avi"));
    check_failure(outcome, cv::format("cut off: it ends after %d of 795 frames", frames));
    CHECK(outcome.output == expected);
  }

  TEST_CASE("a whole video with skipped frames is not taken for a truncated one") {
    CHECK(run(tracker + word(sample("tree.avi"))).status == 0);
    CHECK(run(tracker + word(sample("Megamind.avi")) + "--roi 0,0,8,8").status == 0);
  }

  TEST_CASE("a trimmed MP4, which stores frames that it does not show, is whole") {
    const Folder folder;
    REQUIRE(run("ffmpeg -nostdin -f lavfi -i testsrc=d=4:s=64x48:r=10 -c:v mpeg4 -g 100" +
                word(folder / "long.mp4") + "&& ffmpeg -nostdin -ss 2 -i" +
                word(folder / "long.mp4") + "-c copy" + word(folder / "trimmed.mp4"))
                .status == 0);
    REQUIRE(cv::VideoCapture(folder / "trimmed.mp4").get(cv::CAP_PROP_FRAME_COUNT) == 40);
    const Outcome outcome = run(tracker + word(folder / "trimmed.mp4"));
    CHECK(outcome.status == 0);
    CHECK(parse_csv(outcome.output).size() == 21);
  }

  TEST_CASE("a video whose sound outlasts its picture is whole") {
    const Folder folder;
    for (const char* name : {"long_sound.mkv", "long_sound.mp4"}) {
      REQUIRE(run("ffmpeg -nostdin -f lavfi -i testsrc=d=1:s=64x48:r=10 -f lavfi -i sine=d=4 -c:v "
                  "mpeg4" +
                  word(folder / name))
                  .status == 0);
      const Outcome outcome = run(tracker + word(folder / name));
      CHECK(outcome.status == 0);
      CHECK(parse_csv(outcome.output).size() == 11);
    }
  }

  TEST_CASE("a file's name may have a colon") {
    const Folder folder;
    REQUIRE(cv::imwrite(folder / "12:30.png", disc()));
    check_track(run("cd" + word(folder / "") + "&&" + tracker + "12:30.png --save 12:30.avi"),
                header + row(0, Chain().points(disc())));
    CHECK(exists(folder / "12:30.avi"));
  }

  TEST_CASE("a closed pipe stops it") {
    const Outcome outcome = run(tracker + "--frames 1000000000 --size 64x48 | head -n 1");
    check_failure(outcome, "cannot write to standard output");
    CHECK(outcome.output == header);
  }

  TEST_CASE("each mistake is one line") {
    const Folder folder;
    write_file(folder / "noise.avi", std::string(5000, 'x'));
    write_file(folder / "half.png", read_file(sample("smarties.png")).substr(0, 30));
    write_file(folder / "whole.png", read_file(sample("smarties.png")));
    const std::pair<std::string, std::string> mistakes[] = {
        {word(folder / "missing.avi"), "cannot read"},
        {word(folder / "noise.avi"), "cannot read"},
        {word(folder / "half.png"), "cannot read"},
        {word(folder / ""), "cannot read"},
        {word(folder / "missing.bgr") + "--size 4x4", "No such file"},
        {"-", "needs --size"},
        {"- --size 4x4", "standard input has no frames"},
        {"- --size 0x4", "expected WxH"},
        {"- --size 4", "expected WxH"},
        {"--roi 600,0,41,10", "not inside the 640x480 frame"},
        {"--roi 0,0,0,10", "empty"},
        {"--roi 1,2,3,4,5", "expected x,y,w,h"},
        {"--lower 0,0,256", "expected h,s,v"},
        {"--threshold many", "--threshold"},
        {"--trim=-1", "must not be negative"},
        {"--blobs 0", "--blobs"},
        {"--blobs 65", "--blobs"},
        {"--blobs 2 --trim 1", "excludes"},
        {"--backend opencl", "--backend"},
        {"--colour red", "--colour"},
        {"--save" + word(folder / "missing/track.avi"), "cannot write"},
        {"--frames 1 --save" + word(folder / "missing/track.png"), "cannot write"},
        {word(folder / "whole.png") + "--save" + word(folder / "whole.png"), "overwritten"}};
    for (const auto& [arguments, phrase] : mistakes)
      check_failure(run(tracker + arguments), phrase);
    check_failure(run("CUDA_VISIBLE_DEVICES=" + tracker + "--backend cuda"), "CUDA back end needs");
  }

  TEST_CASE("the track is saved on a picture or a video, in the frame's coordinates") {
    const Folder folder;
    for (const char* name : {"track.png", "track.avi", "track.mp4"}) {
      REQUIRE(
          run(tracker + "--frames 20 --roi 50,30,590,450 --save" + word(folder / name)).status ==
          0);
      cv::VideoCapture saved(folder / name);
      cv::Mat last;
      int frames = 0;
      for (cv::Mat frame; saved.read(frame); ++frames) last = frame.clone();
      REQUIRE(frames == (Path(name).extension() == ".png" ? 1 : 20));
      const fusecv::Point2d passed = examples::puck_position({640, 480}, 5);
      const cv::Vec3b trail = last.at<cv::Vec3b>(cv::Point2d(passed.x, passed.y));
      CHECK(trail[1] > trail[0] + 50);
      CHECK(trail[1] > trail[2] + 50);
    }
  }

  TEST_CASE("Ctrl-C leaves a complete video") {
    const Folder folder;
    Command command("echo $$ >" + word(folder / "pid") + "; exec" + tracker +
                    "--frames 1000000000 --save" + word(folder / "track.mp4"));
    CHECK(command.wait_for_lines(5));
    CHECK(run("kill -INT " + read_file(folder / "pid")).status == 0);
    const Outcome outcome = command.finish();
    CHECK(outcome.status == 130);
    CHECK(cv::VideoCapture(folder / "track.mp4").get(cv::CAP_PROP_FRAME_COUNT) ==
          parse_csv(outcome.output).size() - 1);
  }
}

}  // namespace
}  // namespace example_tests
