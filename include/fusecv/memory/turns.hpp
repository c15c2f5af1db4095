// The order of the calls that share one piece of scratch.
#pragma once

#include <atomic>
#include <fusecv/memory/runtime.hpp>
#include <utility>

namespace fusecv::detail {

/// Unlike a std::thread::id, it does not pass to a later thread.
inline std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> threads{0};
  thread_local const std::uint64_t number = ++threads;
  return number;
}

inline namespace FUSECV_MODE {

/// Makes calls take turns on one GPU, whatever their streams and threads.
class Turns {
 public:
  /// When each call starts to leave an event for the next. Without one, the first call that needs
  /// to follow another stream waits for the whole device: that stream may no longer exist.
  enum class Events { from_the_start, once_needed };

  explicit Turns(Events events) : leaves_events_(events == Events::from_the_start) {}

  /// What is queued on `stream` from now on follows the earlier turns. A graph is not ordered.
  void begin(Stream stream, bool in_capture) {
    const int device = current_device();
    if (device_ < 0) device_ = device;
    require(device == device_, "this pipeline or Result has its scratch on GPU ", device_,
            ", but the current device is ", device, "; make one for each GPU");
    if (in_capture) return;

    const std::uint64_t thread = is_per_thread(stream) ? thread_number() : 0;
    if (last_ == Last::has_event) {
      event_.hold_back(stream);
    } else if (last_ == Last::queued && (stream != stream_ || thread != thread_)) {
      synchronize_device();
      leaves_events_ = true;
    }
    last_ = Last::queued;
    stream_ = stream;
    thread_ = thread;
    open_ = true;
  }

  /// As begin, to read what the last turn left.
  void resume(Stream stream) {
    if (last_ != Last::finished) begin(stream, false);
  }

  /// The turn's work has been queued.
  void end() {
    if (!std::exchange(open_, false) || !leaves_events_) return;
    event_.record(stream_);
    last_ = Last::has_event;
  }

  /// The turn's stream has been waited for.
  void finish() {
    last_ = Last::finished;
    open_ = false;
  }

 private:
  enum class Last { finished, queued, has_event };

  Event event_;
  Stream stream_ = nullptr;
  std::uint64_t thread_ = 0;
  int device_ = -1;
  Last last_ = Last::finished;
  bool leaves_events_;
  bool open_ = false;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
