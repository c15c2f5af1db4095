// The laser job on frames that arrive in pinned memory, beside the upload alone.
#include "chains/shared.hpp"
#include "harness/device.hpp"
#include "harness/timing.hpp"
#include "jobs/jobs.hpp"

namespace bench {
namespace {

constexpr int frames_per_stack = 50;
constexpr int stacks_per_run = 20;
constexpr int ring_depth = 3;
constexpr Size stack_size{laser_size.width, laser_size.height * frames_per_stack};

Frame stack_of(const Scene& scene) { return render(scene, laser_size, frames_per_stack); }

Measurement per_frame(const std::function<void()>& run) {
  const double seconds = wall_seconds_per_call(run) / (stacks_per_run * frames_per_stack);
  const double bytes = laser_size.width * laser_size.height;
  return {seconds, {{"frames_per_second", 1 / seconds}, {"bytes_per_second", bytes / seconds}}};
}

std::vector<std::uint64_t> count_on_cpu(const Frame& current, const Frame& reference) {
  std::vector<std::uint64_t> counts(frames_per_stack);
  for (int y = 0; y < current.height; ++y) {
    std::uint64_t lit = 0;
    for (int x = 0; x < current.width; ++x)
      lit += reference.row(y)[x] == 255 && current.row(y)[x] >= level;
    counts[y / laser_size.height] += lit;
  }
  return counts;
}

Measurement through_ring() {
  const Frame current = stack_of(scenes::laser), reference = stack_of(scenes::laser_reference);
  const std::vector<std::uint64_t> expected = count_on_cpu(current, reference);
  const fc::Image<Gray8> resident(to_fusecv(stack_size), fc::Memory::device);
  fc::copy(view<Gray8>(reference), resident);

  const fc::Pipeline count{still_lit() | fc::countNonZero()};
  using Counts = decltype(count)::Result;
  fc::FrameRing<Gray8, Counts> ring(to_fusecv(stack_size), ring_depth);
  const auto submit = [&] {
    ring.submit([&](Stream stream, fc::ImageView<Gray8> frames, Counts& counts) {
      count.async(stream, fc::stack(frames, frames_per_stack),
                  fc::stack(resident, frames_per_stack), counts);
    });
  };
  const auto receive = [&] {
    if (ring.receive().outputs.get_all() != expected) throw std::runtime_error("a count is wrong");
  };

  // A camera would fill the slots by DMA, so filling them is not timed.
  while (!ring.full()) {
    fc::copy(view<Gray8>(current), ring.next());
    submit();
  }
  return per_frame([&] {
    for (int i = 0; i < stacks_per_run; ++i) {
      if (ring.full()) receive();
      submit();
    }
    while (!ring.empty()) receive();
  });
}

Measurement upload_alone() {
  const OwnedFrame pinned = pinned_frame(stack_size, u8c1),
                   uploaded = device_frame(stack_size, u8c1);
  copy_on_host(stack_of(scenes::laser), pinned);
  return per_frame([&] {
    for (int i = 0; i < stacks_per_run; ++i) copy(main_stream(), pinned, uploaded);
    synchronize(main_stream());
  });
}

}  // namespace

void add_laser_stream_rows(Rows& rows) {
  rows.push_back(gpu_row(row_name("laser_stream", laser_size, "fusecv"), through_ring));
  rows.push_back(gpu_row(row_name("laser_stream", laser_size, "upload"), upload_alone));
}

}  // namespace bench
