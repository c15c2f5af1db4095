#include "jobs/everyday.hpp"

namespace bench {
namespace {

using namespace scenes;

/// The share of a frame that a linear resize of `part` reads: at most two rows for each it writes.
double resized_share(Size frame, Size part, int rows) {
  return area({part.width, std::min(part.height, 2 * rows)}) / area(frame);
}

template <const Size& Plane>
Job tensor_job(const char* name, Size frame, double read_share) {
  Job job{name, {&bgr}, f32c1, {frame}};
  job.output_size = [](Size) { return Size{Plane.width, 3 * Plane.height}; };
  job.tolerance = 1e-6;  // a few roundings of a float below 3
  job.read_share = read_share;
  return job;
}

}  // namespace

void add_everyday_jobs(std::deque<Job>& jobs) {
  jobs.push_back({"motion", {&bgr, &other_bgr}, {}, video_sizes});
  jobs.push_back({"unsharp_bgr", {&bgr}, u8c3, video_sizes});
  jobs.push_back({"edge_magnitude", {&bgr}, u8c1, video_sizes});
  jobs.push_back({"document", {&bgr}, u8c1, video_sizes});
  jobs.push_back({"green_screen", {&bgr, &other_bgr}, u8c3, video_sizes});
  jobs.push_back({"tophat_defect", {&gray}, {}, video_sizes});
  jobs.push_back({"focus", {&bgr}, {}, video_sizes});
  jobs.push_back({"thermal", {&gray16, &flat_field}, u8c1, video_sizes});
  jobs.back().tolerance = one_level;

  for (const Size frame : video_sizes) {
    const Rect crop = centre_crop(frame);
    const double share = resized_share(frame, {crop.width, crop.height}, classifier_size.height);
    jobs.push_back(tensor_job<classifier_size>("crop_normalize", frame, share));
  }
  for (const Size frame : video_sizes) {
    const double share = resized_share(frame, frame, letterbox_content(frame).height);
    jobs.push_back(tensor_job<detector_size>("letterbox_tensor", frame, share));
  }
}

}  // namespace bench
