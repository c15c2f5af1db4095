// Lending unified images to a stream.
#pragma once

#include <algorithm>
#include <fusecv/memory/picture.hpp>
#include <fusecv/memory/runtime.hpp>
#include <vector>

namespace fusecv {
namespace detail {
inline namespace FUSECV_MODE {

inline bool must_be_lent(Region region) {
  return region.owner != nullptr && region.owner->must_be_lent;
}

/// The allocations that are lent to a stream while one call is queued on it. Other calls wait.
class Loans {
 public:
  void add(Region region) {
    if (!must_be_lent(region)) return;
    Allocation* owner = region.owner;
    // Sorted, so that two threads lock the same images in the same order.
    const auto place = std::lower_bound(wanted_.begin(), wanted_.end(), owner);
    if (place == wanted_.end() || *place != owner) wanted_.insert(place, owner);
  }

  void begin(Stream stream) {
    stream_ = stream;
    for (Allocation* allocation : wanted_) {
      std::unique_lock<std::mutex> lock(allocation->mutex);
      lend(stream, *allocation, Borrower::one_stream);
      ++held_;
      lock.release();
    }
  }

  /// If it throws, the loans that remain are ended by calling it again.
  void end() {
    while (held_ > 0) {
      Allocation& allocation = *wanted_[--held_];
      const std::lock_guard<std::mutex> lock(allocation.mutex, std::adopt_lock);
      take_back(stream_, allocation);
    }
    wanted_.clear();
  }

  /// For when an exception is already on its way.
  void abandon() noexcept {
    while (!wanted_.empty()) ignore_errors([this] { end(); });
  }

 private:
  std::vector<Allocation*> wanted_;
  std::size_t held_ = 0;
  Stream stream_ = nullptr;
};

inline bool is_managed(Region region) {
  return region.owner != nullptr && region.owner->memory == Memory::unified;
}

inline void prefetch_if_managed(Stream stream, Region region, Area area) {
  if (is_managed(region)) prefetch(stream, region, area);
}

}  // namespace FUSECV_MODE
}  // namespace detail

inline namespace FUSECV_MODE {

/// Makes unified images usable by your own kernels on `stream`, for the launches made while it
/// lives. Pipelines and fc::copy do this themselves. It does nothing to other memory.
///
/// It holds no lock, and lends to every stream, so any call may use the images in the meantime.
class DeviceAccess {
 public:
  template <class... Views>
  explicit DeviceAccess(Stream stream, const Views&... views) : DeviceAccess() {
    stream_ = stream;
    for (const detail::Picture& picture : {views.picture()...}) {
      if (detail::must_be_lent(picture.planes[0])) open(*picture.planes[0].owner);
    }
  }

  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;

  ~DeviceAccess() {
    while (!open_.empty()) detail::ignore_errors([this] { end(); });
  }

  /// Ends the access early, and throws if CUDA refuses.
  void end() {
    while (!open_.empty()) {
      detail::Allocation& allocation = *open_.back();
      open_.pop_back();
      const std::lock_guard<std::mutex> lock(allocation.mutex);
      --allocation.accesses;
      detail::hold_back(stream_, allocation.returned);
      detail::take_back(stream_, allocation);
    }
  }

 private:
  DeviceAccess() = default;  // delegating to it makes the destructor run if lending throws

  void open(detail::Allocation& allocation) {
    const std::lock_guard<std::mutex> lock(allocation.mutex);
    detail::lend(stream_, allocation, detail::Borrower::every_stream);
    open_.push_back(&allocation);
    ++allocation.accesses;
    detail::take_back(stream_, allocation);  // it stays attached; other streams follow from here
  }

  Stream stream_ = nullptr;
  std::vector<detail::Allocation*> open_;
};

}  // namespace FUSECV_MODE
}  // namespace fusecv
