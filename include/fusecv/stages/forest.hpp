// Labelling as a union-find forest. A parent has a lower number than its child, so the root of a
// component is its first node.
#pragma once

#include <fusecv/stages/blobs.hpp>

namespace fusecv::detail {

/// No node; or the number of a component that is not wanted, where the others count from 0.
inline constexpr Word unwanted = ~Word{0};

/// Joins two trees by Rem's method, which climbs only until their paths meet and shortens them on
/// the way. `lower(node, value)` lowers a node's parent to `value` unless it is lower, and returns
/// the old one; if that is atomic, many threads may join at once. Returns the node that is no
/// longer a root, or `unwanted`.
#if defined(__NVCC__)
#pragma nv_exec_check_disable
#endif
template <class Lower>
FUSECV_INLINE Word unite(Word a, Word b, Lower lower) {
  while (a != b) {
    const Word later = larger(a, b);
    b = smaller(a, b);
    a = lower(later, b);
    if (a == later) return later;
  }
  return unwanted;
}

/// Where the labelling of one image reads and writes.
struct LabellingItem {
  BitMask mask;
  Plane labels;  ///< Null if none are wanted
  BlobCounts* counts;
  Blob* blobs;
};

}  // namespace fusecv::detail
