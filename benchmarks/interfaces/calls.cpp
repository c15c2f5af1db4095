// What a caller waits for, by the wall clock: blocking calls, first calls and frames in host
// memory.
#include "harness/check.hpp"
#include "harness/device.hpp"
#include "harness/floor.hpp"
#include "harness/rotation.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

Task make(const Case& which, const char* implementation, const Images& images) {
  return which.entry(implementation)->make({images, 1, main_stream()});
}

Measurement empty_kernel() {
  return {wall_seconds_per_call([] {
    launch_empty_kernel(main_stream());
    synchronize(main_stream());
  })};
}

/// `next` gives each call's images.
template <class Next>
Measurement blocking_calls(const Case& puck, Next next) {
  const Images first = next();
  const Task task = make(puck, "fusecv", first);
  const Counters counters = check(puck, {}, task.run_blocking(first));
  return {wall_seconds_per_call([&] { task.run_blocking(next()); }), counters};
}

template <class Next>
Measurement opencv_calls(const Case& puck, Next next) {
  const Task task = make(puck, "opencv_cuda", next());
  return {wall_seconds_per_call([&] {
    task.run(next());
    task.numbers();
  })};
}

Measurement latency(const Case& puck) {
  Rotation rotation(puck);
  return blocking_calls(puck, [&] { return rotation.next(); });
}

Measurement opencv_latency(const Case& puck) {
  Rotation rotation(puck);
  return opencv_calls(puck, [&] { return rotation.next(); });
}

Measurement pageable(const Case& puck) {
  return blocking_calls(puck, [images = Images{{puck.input(0)}, {}}] { return images; });
}

Measurement opencv_pageable(const Case& puck) {
  const Frame frame = puck.input(0);
  const OwnedFrame uploaded = device_frame(frame.size(), frame.format);
  return opencv_calls(puck, [&] {
    copy(main_stream(), frame, uploaded);
    return Images{{uploaded}, {}};
  });
}

/// From `async` to the centroid on the host, in a process that has its CUDA context but has not yet
/// loaded the kernel.
Measurement first_call(const Case& puck, bool warmed_up) {
  const Rotation rotation(puck);
  const Task task = make(puck, "fusecv", rotation.first());
  const double warm_up_seconds =
      warmed_up ? wall_seconds([&] { task.warm_up(rotation.first()); }) : 0;
  Numbers centroid;
  const double seconds = wall_seconds([&] {
    task.run(rotation.first());
    centroid = task.numbers();
  });
  Counters counters = check(puck, {}, centroid);
  if (warmed_up) counters["warm_up_us"] = warm_up_seconds * 1e6;
  return {seconds, counters};
}

OwnedFrame pinned_copy(const Frame& frame) {
  OwnedFrame pinned = pinned_frame(frame.size(), frame.format);
  copy_on_host(frame, pinned);
  return pinned;
}

/// The least that a frame in host memory can cost.
Measurement pinned_upload(const Case& puck) {
  const OwnedFrame sent = pinned_copy(puck.input(0));
  const OwnedFrame uploaded = device_frame(sent.size(), sent.format);
  const double seconds = wall_seconds_per_call([&] {
    copy(main_stream(), sent, uploaded);
    synchronize(main_stream());
  });
  return {seconds, {{"bytes_per_second", sent.bytes() / seconds}}};
}

/// As a plugin does it: blur the buffer, and wait before passing it on.
Measurement pinned_blur(const Case& blur, const char* implementation) {
  const OwnedFrame frame = pinned_copy(blur.input(0));
  const Images images{{frame}, frame};
  const Task task = make(blur, implementation, images);
  const auto call = [&] {
    task.run(images);
    synchronize(main_stream());
  };
  call();
  const Counters counters = task.scratch_bytes ? audit(blur, frame, task) : Counters{};
  return {wall_seconds_per_call(call), counters};
}

/// A frame's bytes up and as many down, one after the other or at once.
Measurement link(const Case& blur, bool duplex) {
  const OwnedFrame sent = pinned_copy(blur.input(0)), received = pinned_copy(sent);
  const OwnedFrame uploaded = device_frame(sent.size(), sent.format);
  const OwnedFrame resident = device_frame(sent.size(), sent.format);
  const auto second_stream = new_stream();
  const Stream down = duplex ? second_stream.get() : main_stream();
  const double seconds = wall_seconds_per_call([&] {
    copy(main_stream(), sent, uploaded);
    copy(down, resident, received);
    synchronize(main_stream());
    synchronize(down);
  });
  return {seconds, {{"bytes_per_second", 2 * sent.bytes() / seconds}}};
}

}  // namespace

void add_call_rows(Rows& rows) {
  const auto add = [&](const char* job, const Case& which, const std::string& implementation,
                       const std::function<Measurement(const Case&)>& measure) {
    if (implementation == "opencv_cuda" && which.entry(implementation) == nullptr) return;
    rows.push_back(
        gpu_row(row_name(job, which.size, implementation), [=] { return measure(which); }));
  };

  const Case blur = case_of("gauss25_rgba_inplace", hd);
  const char* const on_pinned = "gauss25_rgba_inplace_pinned";
  for (const char* name : {"fusecv", "opencv_cuda"}) {
    add(on_pinned, blur, name, [name](const Case& which) { return pinned_blur(which, name); });
  }
  add(on_pinned, blur, "link", [](const Case& which) { return link(which, false); });
  add(on_pinned, blur, "link_duplex", [](const Case& which) { return link(which, true); });

  for (const Size size : {vga, full_hd, uhd}) {
    const Case puck = case_of("puck", size);
    add("puck_latency", puck, "fusecv", latency);
    add("puck_latency", puck, "opencv_cuda", opencv_latency);
    add("puck_latency", puck, "empty_kernel", [](const Case& /*puck*/) { return empty_kernel(); });
    add("puck_pageable", puck, "fusecv", pageable);
    add("puck_pageable", puck, "opencv_cuda", opencv_pageable);
    add("puck_pageable", puck, "pinned_upload", pinned_upload);
  }

  for (const bool warmed_up : {false, true}) {
    add("puck_first_call", case_of("puck", full_hd), warmed_up ? "fusecv_warmed_up" : "fusecv_cold",
        [=](const Case& puck) { return first_call(puck, warmed_up); });
    rows.back().needs_fresh_process = true;
  }
}

}  // namespace bench
