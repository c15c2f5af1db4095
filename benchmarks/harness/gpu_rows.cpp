// The rows that time a job on device memory: fusecv, its peers and the floor.
#include "harness/check.hpp"
#include "harness/device.hpp"
#include "harness/floor.hpp"
#include "harness/rotation.hpp"

namespace bench {
namespace {

enum class Role { fused, staged, peer };

Measurement measure(const Case& which, const Entry& entry, Role role) {
  Rotation rotation(which);
  const Task task =
      entry.make({rotation.first(), which.job->items, main_stream(), role == Role::staged});
  Counters counters;
  if (role != Role::peer) {
    task.run(rotation.next());
    counters = audit(which, download(rotation.first().out), task);
  }
  return {stream_seconds_per_call([&] { task.run(rotation.next()); }), counters};
}

Measurement measure_floor(const Case& which) {
  Rotation rotation(which);
  const auto read = static_cast<std::size_t>(bytes_read(which));
  const auto written =
      static_cast<std::size_t>(rotation.first().out.bytes() * which.job->written_share);
  const double seconds = stream_seconds_per_call([&] {
    const Images images = rotation.next();
    move_bytes(main_stream(), images.in[0].data, read, images.out.data, written);
  });
  return {seconds, {{"bytes_per_second", (read + written) / seconds}}};
}

}  // namespace

void add_gpu_rows(Rows& rows) {
  for (const Case& which : cases()) {
    const auto add = [&](const std::string& name, const Entry* entry, Role role) {
      if (entry == nullptr || (role == Role::staged && entry->trait != Trait::stageable)) return;
      rows.push_back(gpu_row(row_name(which.name, which.size, name),
                             [=] { return measure(which, *entry, role); }));
    };
    add("fusecv", which.entry("fusecv"), Role::fused);
    add("fusecv_staged", which.entry("fusecv"), Role::staged);
    for (const std::string& name : implementations()) {
      if (name != "fusecv" && name != "opencv_cpu") add(name, which.entry(name), Role::peer);
    }
    rows.push_back(
        gpu_row(row_name(which.name, which.size, "floor"), [=] { return measure_floor(which); }));
  }
}

}  // namespace bench
