// What FFmpeg says while OpenCV decodes with it. OpenCV passes none of it on, and ends a cut-off
// file as it does a whole one.
#pragma once

#include <string>

namespace examples {

/// Each is empty if FFmpeg said nothing of the kind.
struct Complaints {
  std::string error;         ///< The first error. Whole files can have harmless ones
  std::string missing_data;  ///< The first report that a file ends or breaks inside a frame
};

/// From now on the log is collected instead of printed.
void collect_ffmpeg_log();

/// What was said since the last call.
Complaints take_complaints();

}  // namespace examples
