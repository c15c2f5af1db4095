// The files that people have, and the ways that a run ends.
#include <doctest/doctest.h>

#include <opencv2/imgcodecs.hpp>

#include "program.hpp"

namespace example_tests {
namespace {

const std::string tracker = example("puck_tracker");
const std::string laser = example("laser_profile");

/// Has every level, at an odd size.
cv::Mat ramp() {
  cv::Mat levels(3, 257, CV_8U);
  levels.forEach<std::uint8_t>(
      [](std::uint8_t& level, const int* at) { level = std::min(at[1], 255); });
  return levels;
}

Row first_verdict(const std::string& current, const std::string& reference) {
  return parse_csv(run(laser + current + reference).output).at(1);
}

TEST_SUITE("files") {
  TEST_CASE("a cut-off file fails in any container, and the whole one does not") {
    const Folder folder;
    const std::pair<const char*, const char*> formats[] = {
        {"a.mkv", "-c:v libx264"},
        {"a.webm", "-c:v libvpx -g 1"},
        {"a.ts", "-c:v mpeg2video"},
        {"a.mpg", ""},
        {"a.flv", ""},
        {"a.avi", "-c:v mjpeg"},
        {"a.mp4", "-c:v libx264 -movflags faststart"},
        {"a.h264", ""},
        {"a.mjpeg", ""},
        {"a.jpg", "-frames:v 1"}};
    std::string encode =
        "ffmpeg -nostdin -f lavfi -i testsrc2=d=0.4:s=160x120,noise=alls=40:allf=t";
    for (const auto& [name, options] : formats)
      encode += std::string(" ") + options + word(folder / name);
    REQUIRE(run(encode).status == 0);

    for (const auto& format : formats) {
      const Path path = folder / format.first;
      INFO(path);
      const Outcome whole = run(tracker + word(path));
      CHECK(whole.status == 0);
      resize_file(path, file_size(path) * 3 / 4);
      const Outcome cut = run(tracker + word(path));
      check_failure(cut, "is damaged or cut off");
      CHECK(parse_csv(cut.output).size() > 1);
    }
  }

  TEST_CASE("an MP4 that was never finished is refused in FFmpeg's words") {
    const Folder folder;
    REQUIRE(run(tracker + "--frames 5 --size 64x48 --save" + word(folder / "a.mp4")).status == 0);
    const std::string bytes = read_file(folder / "a.mp4");
    write_file(folder / "a.mp4", bytes.substr(0, bytes.find("moov") - 4));
    check_failure(run(tracker + word(folder / "a.mp4")), "moov atom not found");
  }

  TEST_CASE("a cut-off reference is refused before any verdict") {
    const Folder folder;
    const std::string photo = read_file(sample("fruits.jpg"));
    write_file(folder / "cut.jpg", photo.substr(0, photo.size() / 2));
    const Outcome outcome = run(laser + word(sample("fruits.jpg")) + word(folder / "cut.jpg"));
    check_failure(outcome, "cut.jpg is damaged or cut off");
    CHECK(parse_csv(outcome.output).size() == 1);
  }

  TEST_CASE("grey, 16-bit and alpha pictures keep their levels") {
    const Folder folder;
    const std::string white = word(folder / "blanc cassé.png");
    REQUIRE(cv::imwrite(folder / "blanc cassé.png", cv::Mat(ramp().size(), CV_8U, 255)));
    for (const int channels : {1, 3, 4}) {
      for (const int depth : {CV_8U, CV_16U}) {
        INFO(cv::typeToString(CV_MAKETYPE(depth, channels)));
        cv::Mat picture;
        cv::merge(std::vector<cv::Mat>(channels, ramp()), picture);
        picture.convertTo(picture, depth, depth == CV_8U ? 1 : 257);
        cv::Mat levels;  // FFmpeg rounds 16 bits to the nearest 256th
        cv::extractChannel(picture, levels, 0);
        levels.convertTo(levels, CV_8U, depth == CV_8U ? 1 : 1 / 256.0);
        const Path path = folder / "100% d'été.png";
        REQUIRE(cv::imwrite(path, picture));
        CHECK(first_verdict(word(path), white).at(1) ==
              std::to_string(cv::countNonZero(levels >= 70)));
        CHECK(first_verdict(white, word(path)).at(2) ==
              std::to_string(cv::countNonZero(levels == 255)));
      }
    }
  }

  TEST_CASE("a closed pipe stops the laser profiler") {
    check_failure(run(laser + "--frames 100000 --size 8x8 | head -n 1"),
                  "cannot write to standard output");
  }

  TEST_CASE("a video that does not fit the disk is an error") {
    const Folder folder;
    create_symlink(Path("/dev/full"), folder / "track.avi");
    check_failure(run(tracker + "--frames 5 --save" + word(folder / "track.avi")), "No space left");
  }

  TEST_CASE("options that would give quietly wrong output are refused") {
    const Folder folder;
    check_failure(run(laser + "--min-share nan"), "--min-share is not a number");
    check_failure(run(tracker + "--trim nan"), "must be finite");
    check_failure(run(laser + "--frames 1 --mask" + word(folder / "out") + "--profile" +
                      word(folder / "out")),
                  "overwritten");
  }

  TEST_CASE("SIGTERM, as from a service manager, ends a run in order") {
    const Folder folder;
    Command command("echo $$ >" + word(folder / "pid") + "; exec" + tracker +
                    "--frames 1000000000 --size 64x48");
    CHECK(command.wait_for_lines(3));
    CHECK(run("kill -TERM " + read_file(folder / "pid")).status == 0);
    const Outcome outcome = command.finish();
    CHECK(outcome.status == 143);
    CHECK(outcome.errors.find("back end ") == 0);
  }
}

}  // namespace
}  // namespace example_tests
