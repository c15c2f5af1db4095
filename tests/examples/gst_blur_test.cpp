// The element fusecvblur against OpenCV.
#include <doctest/doctest.h>
#include <gst/video/video.h>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "program.hpp"

namespace example_tests {
namespace {

/// The frames of a file, one below the other, with `stride` pixels to a row.
cv::Mat read_rgba(const Path& path, int stride) {
  std::string bytes = read_file(path);
  REQUIRE(!bytes.empty());
  return cv::Mat(static_cast<int>(bytes.size()) / 4 / stride, stride, CV_8UC4, bytes.data())
      .clone();
}

/// Each box is a whole image, is read from before any blur, and covers the boxes before it.
cv::Mat blurred(const cv::Mat& frames, int height, const std::vector<cv::Rect>& boxes,
                double sigma = 0) {
  cv::Mat result = frames.clone();
  for (int top = 0; top < frames.rows; top += height) {
    for (const cv::Rect& box : boxes) {
      const cv::Rect place = box + cv::Point(0, top);
      cv::Mat part;
      cv::GaussianBlur(frames(place).clone(), part, {25, 25}, sigma);
      part.copyTo(result(place));
    }
  }
  return result;
}

void check_file(const Path& path, const cv::Mat& expected) {
  const cv::Mat written = read_rgba(path, expected.cols);
  REQUIRE(written.size() == expected.size());
  CHECK(cv::norm(written, expected, cv::NORM_INF) == 0);
}

void launch(const std::string& pipeline, const Path& output) {
  const Outcome outcome = run("gst-launch-1.0 -q --gst-plugin-load" + word(BLUR_PLUGIN) + pipeline +
                              " ! filesink" + word("location=" + output.string()));
  REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
}

std::string test_source(int width, int height) {
  return cv::format("videotestsrc num-buffers=3 ! video/x-raw,format=RGBA,width=%d,height=%d",
                    width, height);
}

GstPadProbeReturn attach_boxes(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer boxes) {
  GstBuffer* buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
  for (const cv::Rect& box : *static_cast<std::vector<cv::Rect>*>(boxes)) {
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", box.x, box.y, box.width,
                                                 box.height);
  }
  GST_PAD_PROBE_INFO_DATA(info) = buffer;
  return GST_PAD_PROBE_OK;
}

/// No stock element attaches given boxes, so this runs the pipeline itself, as the detector.
void launch_with_boxes(const std::string& source, std::vector<cv::Rect> boxes, const Path& output) {
  gst_init(nullptr, nullptr);
  GstPlugin* plugin = gst_plugin_load_file(BLUR_PLUGIN, nullptr);
  REQUIRE(plugin != nullptr);
  const std::string text = source +
                           " ! fusecvblur name=blur boxes-only=true ! filesink location=\"" +
                           output.string() + "\"";
  GstElement* pipeline = gst_parse_launch(text.c_str(), nullptr);
  REQUIRE(pipeline != nullptr);
  GstElement* blur = gst_bin_get_by_name(GST_BIN(pipeline), "blur");
  GstPad* pad = gst_element_get_static_pad(blur, "sink");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, attach_boxes, &boxes, nullptr);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  GstMessage* last =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), 60 * GST_SECOND,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  REQUIRE(last != nullptr);
  CHECK(GST_MESSAGE_TYPE(last) == GST_MESSAGE_EOS);
  gst_message_unref(last);
  for (gpointer object : std::initializer_list<gpointer>{pad, blur, pipeline, plugin})
    gst_object_unref(object);
}

TEST_SUITE("gst_blur") {
  TEST_CASE("whole frames equal OpenCV") {
    const Folder folder;
    for (const cv::Size& size : {cv::Size(1280, 720), cv::Size(33, 7)}) {
      const std::string source = test_source(size.width, size.height);
      launch(source, folder / "plain");
      launch(source + " ! fusecvblur", folder / "blurred");
      const cv::Mat plain = read_rgba(folder / "plain", size.width);
      REQUIRE(plain.rows == 3 * size.height);
      check_file(folder / "blurred", blurred(plain, size.height, {{{}, size}}));
    }
  }

  TEST_CASE("a photo in a padded buffer equals OpenCV, and the padding is untouched") {
    const Folder folder;
    cv::Mat photo, padded;
    cv::cvtColor(cv::imread(sample("smarties.png")), photo, cv::COLOR_BGR2RGBA);
    cv::copyMakeBorder(photo, padded, 0, 0, 0, 11, cv::BORDER_CONSTANT, {1, 2, 3, 4});
    write_file(folder / "padded", bytes_of(padded));
    launch("filesrc" + word("location=" + (folder / "padded").string()) +
               cv::format("! rawvideoparse format=rgba width=%d height=%d 'plane-strides=<%d>' "
                          "'plane-offsets=<0>' frame-size=%d ! fusecvblur sigma=2.5",
                          photo.cols, photo.rows, 4 * padded.cols, 4 * padded.cols * padded.rows),
           folder / "blurred");
    check_file(folder / "blurred", blurred(padded, photo.rows, {{{}, photo.size()}}, 2.5));
  }

  TEST_CASE("boxes are clipped to the frame, and the rest is untouched") {
    const Folder folder;
    const std::string source = test_source(321, 240);
    launch(source, folder / "plain");
    const cv::Mat plain = read_rgba(folder / "plain", 321);

    launch_with_boxes(source,
                      {{31, 120, 101, 90},
                       {80, 150, 77, 60},
                       {290, 200, 100, 100},
                       {-10, -5, 70, 30},
                       {400, 0, 10, 10},
                       {5, 5, 0, 0}},
                      folder / "boxes");
    const cv::Mat expected = blurred(
        plain, 240, {{31, 120, 101, 90}, {80, 150, 77, 60}, {290, 200, 31, 40}, {0, 0, 60, 25}});
    REQUIRE(cv::norm(expected, plain, cv::NORM_INF) > 0);
    check_file(folder / "boxes", expected);

    launch(source + " ! fusecvblur boxes-only=true", folder / "no boxes");
    check_file(folder / "no boxes", plain);
  }
}

}  // namespace
}  // namespace example_tests
