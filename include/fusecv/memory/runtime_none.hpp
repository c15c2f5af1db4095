// The runtime of a build without CUDA. The headers named *_cuda.hpp say what each name means.
#pragma once

#include <fusecv/core/error.hpp>
#include <fusecv/memory/host_memory.hpp>

namespace fusecv::detail {
inline namespace cpu_only {

inline bool gpu_present() { return false; }
inline int current_device() { return 0; }
inline bool gpu_is_integrated() { return true; }
inline int gpu_cache_bytes() { return 0; }
inline std::string gpu_name() { return {}; }
inline Stream blocking_stream() { return nullptr; }
inline bool is_per_thread(Stream /*stream*/) { return false; }
inline void synchronize_device() {}
inline void synchronize(Stream /*stream*/) {}
inline bool capturing(Stream /*stream*/) { return false; }

inline void allocate(Allocation& allocation, Memory memory) {
  require(memory != Memory::device, "device memory needs a build with nvcc");
  allocate_host(allocation);
}

inline void release(Allocation& allocation) noexcept { free_host(allocation); }

inline Reach reach_of(Region region) {
  return {region.owner == nullptr || region.owner->memory != Memory::device};
}

inline void copy_async(Stream /*stream*/, Region from, Region to, Area area) {
  require(reach_of(from).by_cpu && reach_of(to).by_cpu, "device memory needs a build with nvcc");
  copy_on_cpu(from, to, area);
}

inline void hold_back(Stream /*stream*/, CUevent_st* /*event*/) {}
inline void lend(Stream /*stream*/, Allocation& /*allocation*/, Borrower /*borrower*/) {}
inline void prefetch(Stream /*stream*/, Region /*region*/, Area /*area*/) {}
inline void take_back(Stream /*stream*/, Allocation& /*allocation*/) {}

class Event {
 public:
  void record(Stream /*stream*/) {}
  void hold_back(Stream /*stream*/) const {}
  void wait() const {}
};

class Stopwatch {
 public:
  void start(Stream /*stream*/) {}
  double microseconds(Stream /*stream*/) { return 0; }
};

class OwnedStream {
 public:
  void create() {}
  Stream get() const { return nullptr; }
};

}  // namespace cpu_only
}  // namespace fusecv::detail
