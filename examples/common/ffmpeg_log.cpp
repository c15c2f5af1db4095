#include "common/ffmpeg_log.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <utility>

extern "C" {
#include <libavutil/log.h>
}

namespace examples {
namespace {

/// How the demuxers, the JPEG decoder and the video decoders report missing data.
constexpr std::string_view reports_of_missing_data[] = {
    "Packet corrupt", "File ended prematurely", "partial file", "EOI missing", "concealing"};

std::mutex mutex;  // decoders log from their own threads
Complaints complaints;

void collect(void* /*source*/, int level, const char* format, std::va_list arguments) {
  if (level > AV_LOG_INFO) return;
  char text[256];
  std::vsnprintf(text, sizeof(text), format, arguments);
  const std::string_view line(text, std::string_view(text).find_last_not_of('\n') + 1);

  const std::lock_guard<std::mutex> lock(mutex);
  if (level <= AV_LOG_ERROR && complaints.error.empty()) complaints.error = line;
  for (const std::string_view report : reports_of_missing_data) {
    const bool found = std::string_view(format).contains(report);
    if (found && complaints.missing_data.empty()) complaints.missing_data = line;
  }
}

}  // namespace

void collect_ffmpeg_log() {
  // With either of these, OpenCV would put a callback of its own in place of this one.
  unsetenv("OPENCV_FFMPEG_DEBUG");
  unsetenv("OPENCV_FFMPEG_LOGLEVEL");
  av_log_set_callback(collect);
}

Complaints take_complaints() {
  const std::lock_guard<std::mutex> lock(mutex);
  return std::exchange(complaints, {});
}

}  // namespace examples
