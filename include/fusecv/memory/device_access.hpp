// Lending unified images to a stream.
#pragma once

#include <algorithm>
#include <fusecv/memory/picture.hpp>
#include <fusecv/memory/runtime.hpp>
#include <vector>

namespace fusecv {
namespace detail {
inline namespace FUSECV_MODE {

/// The managed allocations that the work being queued on one stream uses.
class Loans {
 public:
  void add(Region region) {
    Allocation* owner = region.owner;
    if (owner == nullptr || owner->memory != Memory::unified) return;
    // Sorted, so that two threads lock the same images in the same order.
    const auto place = std::lower_bound(wanted_.begin(), wanted_.end(), owner);
    if (place == wanted_.end() || *place != owner) wanted_.insert(place, owner);
  }

  void begin(Stream stream) {
    stream_ = stream;
    for (Allocation* allocation : wanted_) {
      std::unique_lock<std::recursive_mutex> lock(allocation->mutex);
      if (allocation->borrowers == 0) lend(stream, *allocation);
      ++allocation->borrowers;
      ++held_;
      lock.release();
    }
  }

  /// If it throws, the loans that remain are ended by calling it again.
  void end() {
    while (held_ > 0) {
      Allocation& allocation = *wanted_[--held_];
      const std::lock_guard<std::recursive_mutex> lock(allocation.mutex, std::adopt_lock);
      if (--allocation.borrowers == 0) take_back(stream_, allocation);
    }
    wanted_.clear();
  }

  /// For when an exception is already on its way.
  void abandon() noexcept {
    while (!wanted_.empty()) {
      try {
        end();
      } catch (
          const Error&) {  // NOLINT(bugprone-empty-catch): the first error is the one to report
      }
    }
  }

 private:
  std::vector<Allocation*> wanted_;
  std::size_t held_ = 0;
  Stream stream_ = nullptr;
};

inline void prefetch_if_managed(Stream stream, Region region, Area area) {
  if (region.owner != nullptr && region.owner->memory == Memory::unified) {
    prefetch(stream, region, area);
  }
}

}  // namespace FUSECV_MODE
}  // namespace detail

inline namespace FUSECV_MODE {

/// Makes unified images usable by your own kernels on `stream`, for the launches made while it
/// lives. Pipelines and fc::copy do this themselves. It does nothing to other memory.
class DeviceAccess {
 public:
  template <class... Views>
  explicit DeviceAccess(Stream stream, const Views&... views) : DeviceAccess() {
    for (const detail::Picture& picture : {views.picture()...}) {
      for (const detail::Region& plane : picture.planes) loans_.add(plane);
    }
    loans_.begin(stream);
  }

  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess() { loans_.abandon(); }

  /// Ends the access early, and throws if CUDA refuses.
  void end() { loans_.end(); }

 private:
  DeviceAccess() = default;  // delegating to it makes the destructor run if lending throws

  detail::Loans loans_;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv
