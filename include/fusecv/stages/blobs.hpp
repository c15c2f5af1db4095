// Connected components: their statistics, and the ops that ask for them.
#pragma once

#include <fusecv/stages/op.hpp>

namespace fusecv {

struct Blob {
  int area;  ///< In pixels
  Rect box;
  Point2d centroid;
};

struct BlobCounts {
  int found;        ///< The components that passed the area filter
  int kept;         ///< How many of them are described
  bool overflowed;  ///< All were asked for, and there was no room
};

/// A range of Blob. If `overflowed`, the range throws, so that a cut list never passes for a whole
/// one; the first `kept` of `items` can still be read.
template <int Capacity>
struct Blobs : BlobCounts {
  Array<Blob, Capacity> items;

  int size() const {
    detail::require(!overflowed, "there are ", found, " blobs, but room for only ", Capacity,
                    "; raise the capacity or the least area");
    return kept;
  }
  bool empty() const { return found == 0; }
  const Blob* begin() const { return items.begin(); }
  const Blob* end() const { return begin() + size(); }

  const Blob& operator[](int index) const {
    detail::require(index >= 0 && index < size(), "there is no blob ", index, " among ", kept);
    return items[index];
  }
};

namespace ops {

/// What a Blob is made from. All zeros is no pixels.
template <class Sum>
struct BlobSums {
  Sum x, y;
  detail::Word area;
  /// The maxima of ~x, ~y, x and y.
  Array<detail::Word, 4> bounds;

  FUSECV_INLINE BlobSums& operator+=(const BlobSums& other) {
    x += other.x;
    y += other.y;
    area += other.area;
    FUSECV_UNROLL
    for (int i = 0; i < 4; ++i) bounds[i] = detail::larger(bounds[i], other.bounds[i]);
    return *this;
  }

  FUSECV_INLINE Blob blob() const {
    const auto left = static_cast<int>(~bounds[0]);
    const auto top = static_cast<int>(~bounds[1]);
    return {
        static_cast<int>(area),
        {left, top, static_cast<int>(bounds[2]) - left + 1, static_cast<int>(bounds[3]) - top + 1},
        {static_cast<double>(x) / area, static_cast<double>(y) / area}};
  }
};

inline constexpr int any_area = detail::highest<int>;

/// Which components are wanted, and in which order.
struct BlobRules {
  enum class Order { first_pixel, largest_first };

  int connectivity;
  int min_area;
  int max_area;
  int capacity;  ///< 0 if no statistics are wanted
  Order order;

  /// How far past its ends a run of pixels touches the rows above and below.
  FUSECV_INLINE int reach() const { return connectivity == 8 ? 1 : 0; }
  FUSECV_INLINE bool by_size() const { return order == Order::largest_first; }
  FUSECV_INLINE bool filters() const { return min_area > 1 || max_area < any_area; }
  FUSECV_INLINE bool needs_areas() const { return filters() || by_size(); }

  FUSECV_INLINE bool passes(detail::Word area) const {
    return static_cast<int>(area) >= min_area && static_cast<int>(area) <= max_area;
  }
  FUSECV_INLINE BlobCounts counts(int found) const {
    return {found, detail::smaller(found, capacity), !by_size() && found > capacity};
  }
};

inline constexpr int most_blobs = 1 << 16;
inline constexpr int most_largest_blobs = 256;

struct LabellingOp : MaskSinkOp {
  explicit LabellingOp(const BlobRules& wanted) : rules(wanted) {
    detail::require(rules.connectivity == 4 || rules.connectivity == 8,
                    "the connectivity must be 4 or 8, but is ", rules.connectivity);
    detail::require(rules.min_area >= 0 && rules.min_area <= rules.max_area,
                    "an area filter needs 0 <= minArea <= maxArea, but has ", rules.min_area,
                    " and ", rules.max_area);
  }

  static void check(Size mask) {
    detail::require(mask.area() <= any_area, "an image of ", mask,
                    " is over the limit for labelling, of ", any_area, " pixels");
  }

  BlobRules rules;
};

struct ConnectedComponents : LabellingOp {
  static constexpr const char* name = "connectedComponents";
  static constexpr bool writes_image = true;
  using Output = Gray32s;
  using Total = BlobCounts;
  using LabellingOp::LabellingOp;

  static Blob* items(Total* /*total*/) { return nullptr; }
  /// The background is a label too.
  static int value(const Total& total) { return total.found + 1; }
};

template <int Capacity, bool WritesLabels>
struct FindBlobs : LabellingOp {
  static constexpr const char* name = WritesLabels ? "connectedComponentsWithStats" : "blobs";
  static constexpr bool writes_image = WritesLabels;
  using Output = std::conditional_t<WritesLabels, Gray32s, detail::Nothing>;
  using Total = Blobs<Capacity>;
  using LabellingOp::LabellingOp;

  static Blob* items(Total* total) { return total->items.begin(); }
  static const Total& value(const Total& total) { return total; }
};

}  // namespace ops
}  // namespace fusecv
