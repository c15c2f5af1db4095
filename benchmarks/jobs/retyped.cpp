#include "jobs/retyped.hpp"

#include <algorithm>
#include <stdexcept>

namespace bench {
namespace {

using namespace scenes;

constexpr Size odd_size{1001, 751};

struct PixelType {
  const char* suffix;
  Format format;
  std::array<const Scene*, 2> operands;
};

constexpr PixelType pixel_types[] = {{"", u8c1, {&gray, &other_gray}},
                                     {"_bgr", u8c3, {&bgr, &other_bgr}},
                                     {"_rgba", u8c4, {&rgba, &other_rgba}},
                                     {"_32f", f32c1, {&gray32f, &other_gray32f}}};

struct Family {
  const char* stage;
  Depth from_floats = Depth::f32;  ///< Of the output. From bytes, it is that of the first job.
  double float_tolerance = 0;
};

constexpr Family families[] = {
    {"add"},
    {"bitwise_and"},
    {"compare", Depth::u8},
    {"threshold"},
    {"convert_to", Depth::u8},
    {"gauss5"},
    {"box5", Depth::f32, float_error},
    {"sep_filter7", Depth::f32, float_error},
    {"filter2d7", Depth::f32, float_error},
    {"sobel3"},
    {"median3"},
    {"erode5"},
    {"resize_linear", Depth::f32, float_error},
    {"sum"},
};

const Job* find(const std::deque<Job>& jobs, const std::string& name) {
  const auto found = std::ranges::find(jobs, name, &Job::name);
  return found == jobs.end() ? nullptr : &*found;
}

const Job& first_job(const std::deque<Job>& jobs, const Family& family) {
  const std::string stage = family.stage;
  for (const PixelType& type : pixel_types) {
    if (const Job* job = find(jobs, stage + type.suffix)) return *job;
  }
  throw std::logic_error("there is no job for " + stage);
}

Job retyped(const Job& first, const Family& family, const PixelType& type) {
  Job job = first;
  job.name = typed_name(family.stage, type.format);
  job.work = first.name;
  job.retyped = true;
  job.sizes = {full_hd};
  job.view_sizes = {odd_size};
  std::copy_n(type.operands.begin(), job.inputs.size(), job.inputs.begin());
  if (job.output.channels != 0) job.output.channels = type.format.channels;
  if (type.format.depth == Depth::f32) {
    job.output.depth = family.from_floats;
    job.tolerance = family.float_tolerance;
  }
  return job;
}

}  // namespace

std::string typed_name(const std::string& stage, Format input) {
  for (const PixelType& type : pixel_types) {
    if (type.format.depth == input.depth && type.format.channels == input.channels)
      return stage + type.suffix;
  }
  throw std::logic_error(stage + " has no job for this pixel type");
}

void add_retyped_jobs(std::deque<Job>& jobs) {
  for (const Family& family : families) {
    const Job& first = first_job(jobs, family);
    for (const PixelType& type : pixel_types) {
      if (find(jobs, typed_name(family.stage, type.format)) == nullptr)
        jobs.push_back(retyped(first, family, type));
    }
  }
}

}  // namespace bench
