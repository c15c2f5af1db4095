// OpenCV's sample pictures, as decode_picture left them.
#pragma once

#include <cstdlib>
#include <fstream>

#include "support/harness.hpp"

namespace test {

/// BGR. Where large images are not affordable, the middle of it.
inline cv::Mat picture(const std::string& name) {
  const char* folder = std::getenv("FUSECV_TEST_PICTURES");
  REQUIRE_MESSAGE(folder != nullptr, "ctest sets FUSECV_TEST_PICTURES to the decoded pictures");
  const std::string path = std::string(folder) + "/" + name + ".bgr";
  std::ifstream file(path, std::ios::binary);
  cv::Size size;
  file >> size.width >> size.height;
  cv::Mat pixels(size, CV_8UC3);
  file.ignore().read(reinterpret_cast<char*>(pixels.data), std::streamsize{size.area()} * 3);
  REQUIRE_MESSAGE(file.good(), "cannot read ", path);
  if (runs_at_speed()) return pixels;
  return pixels(cv::Rect(size.width / 2 - 135, size.height / 2 - 35, 271, 71)).clone();
}

}  // namespace test
