// The host's cost of the NVTX ranges of one puck call, with no profiler attached.
#include <fusecv/trace/nvtx.hpp>

#include "harness/row.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

constexpr int nested_ranges = 8;

Measurement measure() {
  if (FUSECV_HAS_NVTX == 0) throw std::runtime_error("this build has no NVTX");
  constexpr int calls = 1000;  // one is shorter than a reading of the clock
  const auto trace = [] {
    for (int call = 0; call < calls; ++call) {
      const fusecv::detail::TraceRange launch("fused");
      for (int i = 0; i < nested_ranges; ++i) const fusecv::detail::TraceRange stage("stage");
    }
  };
  return {wall_seconds_per_call(trace) / calls, {{"ranges", 1 + nested_ranges}}};
}

}  // namespace

void add_tracing_rows(Rows& rows) {
  rows.push_back({row_name("puck_tracing", {}, "fusecv"), measure});
}

}  // namespace bench
