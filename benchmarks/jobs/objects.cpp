#include "jobs/objects.hpp"

#include <algorithm>

namespace bench {
namespace {

Scene::Color lit(bool on) { return {on ? 255.0F : 0.0F}; }

/// One line, a pixel wide: nested rings, each opened below its top left corner and led into the
/// next.
Scene::Color spiral_line(int x, int y, Size size) {
  const int ring = std::min({x, y, size.width - 1 - x, size.height - 1 - y});
  return lit((ring % 2 == 0) != (x == ring && y == ring + 1));
}

Scene::Color squares(int x, int y, Size /*size*/) { return lit((x + y) % 2 == 0); }

Scene::Color coin_tosses(int x, int y, Size size) {
  return lit(scenes::laser.paint(x, y, size)[0] >= 128);
}

const Scene spiral{u8c1, spiral_line};
const Scene checkerboard{u8c1, squares};
const Scene noise{u8c1, coin_tosses};

/// The job on a thresholded photo, and on the hardest masks.
void add_mask_job(std::deque<Job>& jobs, const std::string& name, Format output,
                  const std::vector<Size>& sizes) {
  jobs.push_back({name, {&scenes::mask}, output, sizes});
  jobs.push_back({name + "_spiral", {&spiral}, output, {uhd}, name});
  jobs.push_back({name + "_checkerboard", {&checkerboard}, output, {uhd}, name});
  jobs.push_back({name + "_noise", {&noise}, output, {uhd}, name});
}

template <int Side>
void add_match_job(std::deque<Job>& jobs, const char* name, const Scene& scene,
                   const std::vector<Size>& sizes) {
  Job& job = jobs.emplace_back(Job{name, {&scene}, f32c1, sizes});
  job.output_size = [](Size size) { return Size{size.width - Side + 1, size.height - Side + 1}; };
  job.tolerance = 5e-3;  // OpenCV multiplies in float, through a Fourier transform
}

}  // namespace

void add_object_jobs(std::deque<Job>& jobs) {
  add_mask_job(jobs, "labels", s32c1, {vga, full_hd, uhd});
  add_mask_job(jobs, "blobs", {}, {vga, full_hd, uhd});
  add_mask_job(jobs, "blobs4", {}, {uhd});
  add_mask_job(jobs, "largest16", {}, {uhd});
  add_mask_job(jobs, "contours", {}, {vga, full_hd, uhd});
  add_mask_job(jobs, "contours_external", {}, {vga, full_hd, uhd});

  add_match_job<32>(jobs, "match32", scenes::gray, {vga, full_hd, uhd});
  add_match_job<32>(jobs, "match32_bgr", scenes::bgr, {full_hd});
  add_match_job<64>(jobs, "match64", scenes::gray, {full_hd});
  add_match_job<256>(jobs, "match256", scenes::gray, {full_hd});
  jobs.push_back({"match32_best", {&scenes::gray}, {}, {full_hd}});
}

}  // namespace bench
