// NVTX ranges in the "fusecv" domain. Define FUSECV_NO_NVTX to compile them out.
#pragma once

#include <fusecv/core/config.hpp>

#if FUSECV_HAS_CUDA && !defined(FUSECV_NO_NVTX) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define FUSECV_HAS_NVTX 1
#else
#define FUSECV_HAS_NVTX 0
#endif

namespace fusecv::detail {
inline namespace FUSECV_MODE {

/// A range on this thread, for as long as the object lives.
class TraceRange {
 public:
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;

#if FUSECV_HAS_NVTX
  explicit TraceRange(const char* name) {
    if (domain() != nullptr) push(name);
  }

  ~TraceRange() {
    if (domain() != nullptr) nvtxDomainRangePop(domain());
  }

 private:
  /// Null unless a tool is attached.
  static nvtxDomainHandle_t domain() {
    static const nvtxDomainHandle_t handle = nvtxDomainCreateA("fusecv");
    return handle;
  }

  static void push(const char* name) {
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = name;
    nvtxDomainRangePushEx(domain(), &attributes);
  }
#else
  explicit TraceRange(const char* /*name*/) {}
#endif
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail
