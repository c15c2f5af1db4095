// media.hpp for a build without OpenCV.
#include <stdexcept>

#include "common/media.hpp"

namespace examples {

Source<fc::Bgr8> decode(const std::string& name) {
  throw std::runtime_error("cannot decode " + name +
                           " in a build without OpenCV; pass raw frames with --size WxH");
}

std::unique_ptr<TrackRecorder> record_track(const std::string& path, fc::Size /*size*/,
                                            double /*frames_per_second*/) {
  throw std::runtime_error("cannot write " + path + " in a build without OpenCV");
}

}  // namespace examples
