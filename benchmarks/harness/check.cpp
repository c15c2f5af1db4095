#include "harness/check.hpp"

#include <cmath>
#include <cstring>
#include <format>

namespace bench {
namespace {

struct Expected {
  Case which;
  HostImages images;
  Numbers numbers;
};

/// Keeps the last answer, since the rows that share it come one after the other.
const Expected& expected_of(const Case& which, const Entry& oracle) {
  static std::optional<Expected> last;
  if (!last || last->which.job != which.job || last->which.size.width != which.size.width ||
      last->which.size.height != which.size.height) {
    const HostImages images(which);
    const Task task = oracle.make({images, which.job->items});
    task.run(images);
    last = {which, images, task.numbers ? task.numbers() : Numbers{}};
  }
  return *last;
}

[[noreturn]] void mismatch(const std::string& what, double actual, double expected) {
  throw std::runtime_error(std::format("{} is {}, but OpenCV gives {}", what, actual, expected));
}

template <class Sample>
void compare(const Frame& actual, const Frame& expected, const Job& job) {
  const int channels = expected.format.channels;
  for (int y = 0; y < expected.height; ++y) {
    const Sample* got = actual.row<Sample>(y);
    const Sample* wanted = expected.row<Sample>(y);
    if (std::memcmp(got, wanted, expected.row_bytes()) == 0) continue;
    for (int i = 0; i < expected.width * channels; ++i) {
      if (std::abs(static_cast<double>(got[i]) - wanted[i]) <= job.tolerance) continue;
      mismatch(std::format("channel {} at ({},{})", i % channels, i / channels, y), got[i],
               wanted[i]);
    }
  }
}

void compare(const Numbers& actual, const Numbers& expected) {
  // OpenCV sums in double, which rounds where a sum passes 2^53.
  constexpr double relative_error = 1e-12;
  if (actual.size() != expected.size())
    mismatch("the count of numbers", actual.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::abs(actual[i] - expected[i]) <= relative_error * std::abs(expected[i])) continue;
    mismatch(std::format("number {}", i), actual[i], expected[i]);
  }
}

}  // namespace

HostImages::HostImages(const Case& which) {
  for (std::size_t i = 0; i < in.size(); ++i) in[i] = which.input(i);
  if (which.job->output.channels == 0) return;
  out = output_ = host_frame(which.output_size(), which.job->output);
  if (which.job->in_place) {
    copy_on_host(in[0], out);
    in[0] = out;
  }
}

Counters check(const Case& which, const Frame& output, const Numbers& numbers) {
  const Entry* oracle = which.entry("opencv_cpu");
  if (oracle == nullptr) return {{"unchecked", 1}};
  const Expected& expected = expected_of(which, *oracle);
  compare(numbers, expected.numbers);
  with_sample(which.job->output.depth, [&](auto sample) {
    compare<decltype(sample)>(output, expected.images.out, *which.job);
  });
  return {};
}

Counters audit(const Case& which, const Frame& output, const Task& task) {
  Counters counters = check(which, output, task.numbers());
  if (const std::size_t bytes = task.scratch_bytes()) counters["scratch_bytes"] = bytes;
  return counters;
}

}  // namespace bench
