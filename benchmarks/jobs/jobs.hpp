// What each job reads and writes, and at which sizes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/task.hpp"
#include "jobs/scenes.hpp"

namespace bench {

inline constexpr Size vga{640, 480}, hd{1280, 720}, full_hd{1920, 1080}, uhd{3840, 2160};
inline constexpr Size laser_size{1280, 376};
inline const std::vector<Size> video_sizes{vga, full_hd, uhd};

inline double area(Size size) { return static_cast<double>(size.width) * size.height; }

/// Where an unaligned view starts in its frame.
inline constexpr int view_x = 13, view_y = 7;

// Where OpenCV computes in floating point, the order of its sums is its own.
inline constexpr double one_level = 1;
inline constexpr double float_error = 1e-3;

struct Job {
  std::string name;
  std::vector<const Scene*> inputs;
  Format output{};  ///< None for a reduction
  std::vector<Size> sizes = video_sizes;
  std::string work{};  ///< The job whose entry serves an implementation that has none for this one
  int items = 1;
  Size (*output_size)(Size input) = [](Size size) { return size; };  ///< Of one item
  double tolerance = 0;  ///< Of output samples against CPU OpenCV
  bool in_place = false;
  bool gpu_only = false;
  bool retyped =
      false;  ///< `work` has another pixel type, so it serves only OpenCV, which takes any
  std::vector<Size> view_sizes{};  ///< Of the twin job on unaligned views
  std::optional<Size> parent{};    ///< The frame that the images are unaligned views of
  double read_share = 1;           ///< Of the inputs' bytes, that the work needs
  double written_share = 1;
};

/// A job at one size.
struct Case {
  const Job* job;
  Size size;
  std::string name;
  std::optional<Size> parent;

  /// Null if the implementation cannot do this case.
  const Entry* entry(const std::string& implementation) const;
  Frame input(std::size_t index) const;
  /// Of all items together.
  Size output_size() const;
};

const std::vector<Case>& cases();

Case case_of(const std::string& job, Size size);

}  // namespace bench
