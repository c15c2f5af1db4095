// Labelling as a union-find forest. Its nodes stand for runs: neighbouring set pixels of one row.
// They are numbered in row order and a parent has a lower number than its child, so the root of a
// component is the run that holds its first pixel.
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

/// Orders components by area, and equal ones by who comes first. Never zero.
FUSECV_INLINE std::uint64_t size_key(Word area, Word root) {
  return std::uint64_t{area} << 32 | ~root;
}
FUSECV_INLINE Word root_of_key(std::uint64_t key) { return ~static_cast<Word>(key); }

/// Where the labelling of one image reads and writes.
struct LabellingItem {
  BitMask mask;
  Plane labels;  ///< Null if none are wanted
  BlobCounts* counts;
  Blob* blobs;
};

}  // namespace fusecv::detail
