#include "jobs/jobs.hpp"

#include <deque>
#include <stdexcept>

#include "jobs/everyday.hpp"
#include "jobs/objects.hpp"
#include "jobs/parameters.hpp"
#include "jobs/retyped.hpp"

namespace bench {
namespace {

using namespace scenes;

/// A deque, so that a job can be adjusted after others are added.
struct Table : std::deque<Job> {
  Job& add(const Job& job) { return emplace_back(job); }

  /// Single stages, aligned and not.
  void stages(const std::vector<const Scene*>& inputs, Format output,
              std::initializer_list<const char*> names, double tolerance = 0) {
    for (const char* name : names) {
      Job& job = add({name, inputs, output});
      job.tolerance = tolerance;
      job.view_sizes = {vga, uhd};
    }
  }
};

void add_applications(Table& jobs) {
  jobs.add({"puck", {&crowded}, {}, video_sizes});
  jobs.add({"puck_table", {&table}, {}, video_sizes, "puck"});
  jobs.add({"puck_dp4a", {&crowded}, {}, video_sizes, "puck"}).gpu_only = true;
  jobs.add({"puck_roi", {&crowded}, {}, {{3001, 1777}}, "puck"}).parent = uhd;
  jobs.add({"puck_huge", {&crowded}, {}, {{12160, 6840}}, "puck"}).gpu_only = true;
  jobs.add({"puck_batch32", {&crowded}, {}, {full_hd}}).items = 32;
  jobs.add({"gauss25_rgba", {&rgba}, u8c4, {hd, full_hd, uhd}});
  jobs.add({"gauss25_rgba_inplace", {&rgba}, u8c4, {hd}, "gauss25_rgba"}).in_place = true;
  jobs.add({"laser500", {&laser, &laser_reference}, u8c1, {laser_size}}).items = 500;
  jobs.add({"mask_cleanup", {&crowded}, {}, {uhd}});

  Job& boxes = jobs.add({"blur_boxes32", {&rgba}, u8c4, {full_hd}});
  boxes.in_place = true;
  double covered = 0;
  for (const Rect& box : face_boxes(full_hd)) covered += area({box.width, box.height});
  boxes.read_share = boxes.written_share = covered / area(full_hd);

  Job& cameras = jobs.add({"cameras4", {&nv12}, f32c1, {full_hd}});
  cameras.items = 4;
  cameras.output_size = [](Size) { return Size{network_size.width, 3 * network_size.height}; };
  cameras.read_share = area({camera_crop.width, camera_crop.height}) / area(full_hd);
}

void add_points(Table& jobs) {
  jobs.stages({&bgr}, u8c3, {"rgb2bgr", "bgr2hsv", "bgr2ycrcb", "ycrcb2bgr"});
  jobs.stages({&bgr}, u8c3, {"hsv2bgr"}, one_level);
  jobs.stages({&bgr}, u8c1, {"bgr2gray", "in_range", "extract_channel"});
  jobs.stages({&bgr}, u8c4, {"bgr2bgra"});
  jobs.stages({&rgba}, u8c1, {"rgba2gray"});
  jobs.stages({&gray}, u8c1, {"threshold", "bitwise_not", "compare_scalar", "add_scalar", "lut"});
  jobs.stages({&gray, &other_gray}, u8c1,
              {"bitwise_and", "bitwise_or", "bitwise_xor", "min", "max", "compare", "add",
               "subtract", "absdiff", "multiply", "add_weighted"});
  jobs.stages({&gray, &other_gray, &mask}, u8c1, {"select"});
  jobs.stages({&gray, &other_gray, &mask}, u8c3, {"merge"});
  jobs.stages({&gray}, f32c1, {"convert_to"});
  jobs.stages({&gradient16s}, u8c1, {"convert_scale_abs"});
  jobs.stages({&gray16, &other_gray16}, u16c1, {"add_16u"});
  jobs.stages({&gray32f}, f32c1, {"threshold_32f"});
  jobs.stages({&gray32f, &other_gray32f}, f32c1, {"multiply_32f"});
  jobs.stages({&gray32f, &other_gray32f}, f32c1, {"magnitude"}, float_error);
}

void add_windows(Table& jobs) {
  jobs.stages({&bgr}, u8c3, {"gauss5_bgr", "gauss15_bgr"});
  jobs.stages({&gray}, u8c1,
              {"gauss5", "gauss31", "gauss127", "box5", "box15", "box31", "box127", "median3",
               "median5", "adaptive_mean15", "dilate3", "dilate15", "dilate31", "dilate127",
               "dilate7_ellipse", "erode5", "open5", "gradient3"});
  jobs.stages({&gray}, u8c1, {"sep_filter7", "filter2d7"}, one_level);
  jobs.stages({&gray}, u8c1, {"adaptive_gauss15"});
  jobs.stages({&gray}, s16c1, {"sobel3", "scharr"});
  jobs.stages({&gray}, f32c1, {"box5_sum"});
  jobs.stages({&rgba}, u8c4, {"box5_rgba", "erode5_rgba"});
  jobs.stages({&gray16}, u16c1, {"gauss5_16u"}, one_level);
  jobs.stages({&gray32f}, f32c1, {"gauss5_32f"}, float_error);
  jobs.stages({&gray32f}, f32c1, {"dilate3_32f"});
}

void add_sinks(Table& jobs) {
  jobs.stages({&mask}, {},
              {"centroid", "trimmed_centroid", "moments", "count_non_zero", "bounding_rect"});
  jobs.stages({&gray}, {}, {"moments3", "sum", "mean_std_dev", "min_max_loc", "calc_hist"});
  jobs.stages({&bgr}, {}, {"sum_bgr"});
  jobs.stages({&gray32f}, {}, {"min_max_loc_32f"});
  jobs.stages({&gray}, s32c1, {"row_sums"});
  jobs.back().output_size = [](Size size) { return Size{1, size.height}; };
  jobs.stages({&gray}, s32c1, {"column_sums"});
  jobs.back().output_size = [](Size size) { return Size{size.width, 1}; };
}

void add_samplers(Table& jobs) {
  jobs.add({"resize_linear_bgr", {&bgr}, u8c3}).output_size = two_thirds;
  jobs.add({"resize_nearest_bgr", {&bgr}, u8c3}).output_size = two_thirds;
  jobs.back().read_share = 2.0 / 3;  // every third row is skipped
  jobs.add({"resize_area_bgr", {&bgr}, u8c3}).output_size = halved;
  jobs.add({"flip_bgr", {&bgr}, u8c3});
  jobs.add({"rotate", {&gray}, u8c1}).output_size = [](Size size) {
    return Size{size.height, size.width};
  };
  jobs.add({"warp_affine_bgr", {&bgr}, u8c3});
  jobs.add({"remap_bgr", {&bgr, &lens_x, &lens_y}, u8c3});
  jobs.add({"nv12_to_bgr", {&nv12}, u8c3});
  jobs.add({"yuyv_to_bgr", {&yuyv}, u8c3});
  jobs.add({"bayer_to_bgr", {&gray}, u8c3});
}

const Table& all_jobs() {
  static const Table all = [] {
    Table jobs;
    for (auto add : {add_applications, add_points, add_windows, add_sinks, add_samplers}) add(jobs);
    add_retyped_jobs(jobs);
    add_everyday_jobs(jobs);
    add_object_jobs(jobs);
    return jobs;
  }();
  return all;
}

}  // namespace

const Entry* Case::entry(const std::string& implementation) const {
  const Entry* found = find_entry(implementation, job->name);
  const bool shares_work = !job->retyped || implementation.starts_with("opencv");
  if (found == nullptr && shares_work) found = find_entry(implementation, job->work);
  return found != nullptr && parent && found->trait == Trait::aligned_only ? nullptr : found;
}

Frame Case::input(std::size_t index) const {
  return index < job->inputs.size() ? render(*job->inputs[index], size, job->items) : Frame{};
}

Size Case::output_size() const {
  const Size item = job->output_size(size);
  return {item.width, item.height * job->items};
}

const std::vector<Case>& cases() {
  static const std::vector<Case> all = [] {
    std::vector<Case> list;
    for (const Job& job : all_jobs()) {
      for (const Size size : job.sizes) list.push_back({&job, size, job.name, job.parent});
      for (const Size size : job.view_sizes) {
        const Size parent{size.width + 2 * view_x, size.height + 2 * view_y};
        list.push_back({&job, size, job.name + "_unaligned", parent});
      }
    }
    return list;
  }();
  return all;
}

Case case_of(const std::string& job, Size size) {
  for (const Job& candidate : all_jobs()) {
    if (candidate.name == job) return {&candidate, size, job, candidate.parent};
  }
  throw std::logic_error("there is no job " + job);
}

}  // namespace bench
