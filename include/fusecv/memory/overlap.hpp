// Whether two planes share a byte.
#pragma once

#include <fusecv/memory/allocation.hpp>

namespace fusecv::detail {

inline std::uintptr_t address_of(Region region) {
  return reinterpret_cast<std::uintptr_t>(region.data);
}

/// Exact, so views side by side in one frame do not overlap.
inline bool overlap(Region a, Area a_area, Region b, Area b_area) {
  if (address_of(b) < address_of(a)) return overlap(b, b_area, a, a_area);
  const std::ptrdiff_t a_span = a_area.span(a.pitch);
  auto start = static_cast<std::ptrdiff_t>(address_of(b) - address_of(a));
  // With equal pitches every row of b lies across a's rows as its first does.
  const int rows = a.pitch == b.pitch ? 1 : b_area.rows;
  for (int y = 0; y < rows && start < a_span; ++y, start += b.pitch) {
    const std::ptrdiff_t column = start % a.pitch;
    if (column < a_area.row_bytes || column + b_area.row_bytes > a.pitch) return true;
  }
  return false;
}

}  // namespace fusecv::detail
