// media.hpp through OpenCV.
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fusecv/interop/opencv.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <system_error>

#include "common/ffmpeg_log.hpp"
#include "common/media.hpp"

namespace examples {
namespace {

/// A failure is reported once, by the exception. Setting the variable brings OpenCV's log back.
void silence_logs() {
  collect_ffmpeg_log();
  if (std::getenv("OPENCV_LOG_LEVEL") == nullptr) {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  }
}

/// FFmpeg takes what precedes a colon for a protocol, unless the name starts as a path does.
std::string for_ffmpeg(const std::string& name) {
  return name.contains("://") ? name : (std::filesystem::path(".") / name).string();
}

class Decoder {
 public:
  explicit Decoder(const std::string& name)
      : camera_(!name.empty() && name.size() < 10 &&
                name.find_first_not_of("0123456789") == std::string::npos),
        name_(camera_ ? "camera " + name : name),
        capture_(camera_ ? cv::VideoCapture(std::stoi(name))
                         : cv::VideoCapture(for_ffmpeg(name), cv::CAP_FFMPEG)) {
    if (!decode_next()) {
      throw std::runtime_error(
          "cannot read " + name_ + ": " +
          (said_.error.empty() ? "it is missing, or not video or a picture" : said_.error));
    }
  }

  fc::Size size() const { return {decoded_.cols, decoded_.rows}; }

  bool live() const {
    std::error_code not_a_path;
    return camera_ || !std::filesystem::is_regular_file(name_, not_a_path);
  }

  double frames_per_second() const {
    const double rate = capture_.get(cv::CAP_PROP_FPS);
    return rate > 0 ? rate : 30;
  }

  bool read(const fc::ImageView<fc::Bgr8>& frame) {
    if (frames_ > 0 && !decode_next()) {
      check_complete();
      return false;
    }
    if (size() != frame.size() || decoded_.type() != CV_8UC3) {
      throw std::runtime_error(name_ + " changes size or format at frame " +
                               std::to_string(frames_));
    }
    decoded_.copyTo(fc::as_mat(frame));
    ++frames_;
    return true;
  }

 private:
  bool decode_next() {
    const bool decoded = capture_.read(decoded_);
    const Complaints said = take_complaints();
    if (said_.missing_data.empty()) said_ = said;
    return decoded;
  }

  void check_complete() const {
    if (camera_) throw std::runtime_error(name_ + " stopped delivering frames");
    if (said_.missing_data.empty()) return;
    const auto declared =
        static_cast<std::int64_t>(std::max(capture_.get(cv::CAP_PROP_FRAME_COUNT), 0.0));
    throw std::runtime_error(name_ + " is damaged or cut off: it ends after " +
                             std::to_string(frames_) +
                             (declared > frames_ ? " of " + std::to_string(declared) : "") +
                             " frames; FFmpeg says: " + said_.missing_data);
  }

  bool camera_;
  std::string name_;
  cv::VideoCapture capture_;
  cv::Mat decoded_;
  std::int64_t frames_ = 0;
  Complaints said_;
};

class OpenCvRecorder : public TrackRecorder {
 public:
  OpenCvRecorder(const std::string& path, cv::Size size, double frames_per_second)
      : path_(path), trail_(size, CV_8U, cv::Scalar(0)) {
    if (!cv::haveImageWriter(path) &&
        !video_.open(for_ffmpeg(path), cv::CAP_FFMPEG, cv::VideoWriter::fourcc('m', 'p', '4', 'v'),
                     frames_per_second, size)) {
      fail();
    }
  }

  void add(const fc::ImageView<fc::Bgr8>& frame, std::optional<fc::Point2d> position,
           const std::vector<fc::Rect>& boxes) override {
    const cv::Scalar green(0, 200, 0);
    fc::as_mat(frame).copyTo(canvas_);
    if (position) {
      const cv::Point here = cv::Point2d(position->x, position->y);
      cv::line(trail_, previous_.value_or(here), here, 255, 2);
      cv::circle(canvas_, here, 12, green, 2);
      previous_ = here;
    } else {
      previous_.reset();
    }
    for (const fc::Rect& box : boxes)
      cv::rectangle(canvas_, cv::Rect(box.x, box.y, box.width, box.height), green, 2);
    canvas_.setTo(green, trail_);
    if (video_.isOpened()) check_written([this] { video_.write(canvas_); });
  }

  void finish() override {
    if (video_.isOpened()) return check_written([this] { video_.release(); });
    if (!canvas_.empty() && !cv::imwrite(path_, canvas_)) fail();
  }

 private:
  /// A VideoWriter reports no failure, but leaves the system's.
  template <class Write>
  void check_written(Write write) const {
    errno = 0;
    write();
    const int code = errno;
    if (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO)
      throw std::system_error(code, std::generic_category(), "cannot write " + path_);
  }

  [[noreturn]] void fail() const {
    throw std::runtime_error("cannot write " + path_ +
                             ": check its folder, its extension and the free space");
  }

  std::string path_;
  cv::VideoWriter video_;
  cv::Mat trail_;
  cv::Mat canvas_;
  std::optional<cv::Point> previous_;
};

}  // namespace

Source<fc::Bgr8> decode(const std::string& name) {
  silence_logs();
  const auto decoder = std::make_shared<Decoder>(name);
  return {decoder->size(), [decoder](const auto& frame) { return decoder->read(frame); },
          decoder->live(), decoder->frames_per_second()};
}

std::unique_ptr<TrackRecorder> record_track(const std::string& path, fc::Size size,
                                            double frames_per_second) {
  silence_logs();
  return std::make_unique<OpenCvRecorder>(path, cv::Size(size.width, size.height),
                                          frames_per_second);
}

}  // namespace examples
