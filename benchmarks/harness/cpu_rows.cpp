// The rows fusecv_cpu and opencv_cpu.
#include <cstring>

#include "harness/check.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

const Fact threads("cpu_threads", [] { return std::to_string(cpu_threads()); });

Measurement measure(const Case& which, const Entry& entry, bool audited) {
  const HostImages images(which);
  const Task task = entry.make({images, which.job->items});
  Counters counters;
  if (audited) {
    // Reused memory may still hold the right answer.
    if (!images.out.empty() && !which.job->in_place)
      std::memset(images.out.data, 0x5A, images.out.pitch * images.out.height);
    task.run(images);
    counters = audit(which, images.out, task);
  }
  return {wall_seconds_per_call([&] { task.run(images); }), counters};
}

}  // namespace

void add_cpu_rows(Rows& rows) {
  for (const Case& which : cases()) {
    if (which.parent || which.job->gpu_only) continue;
    const auto add = [&](const char* name, const Entry* entry, bool audited) {
      if (entry == nullptr) return;
      rows.push_back({row_name(which.name, which.size, name),
                      [=] { return measure(which, *entry, audited); }});
    };
    add("fusecv_cpu", which.entry("fusecv"), true);
    add("opencv_cpu", which.entry("opencv_cpu"), false);
  }
}

}  // namespace bench
