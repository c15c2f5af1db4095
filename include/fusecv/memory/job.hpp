// The pictures of one call, item by item.
#pragma once

#include <fusecv/memory/batch.hpp>
#include <vector>

namespace fusecv::detail {

/// A slot is one argument of the call, or one intermediate image between two kernels.
class Job {
 public:
  /// Checks that the batches among the arguments have one count. A plain view serves every item.
  void begin(const Argument* arguments, int count) {
    items_ = -1;
    regular_ = true;
    for (int i = 0; i < count; ++i) {
      const Argument& argument = arguments[i];
      if (argument.form == Argument::Form::single) continue;
      require(items_ < 0 || items_ == argument.count, "the batches of one call have ", items_,
              " and ", argument.count, " items");
      items_ = argument.count;
      regular_ = regular_ && argument.form == Argument::Form::stack;
    }
    if (items_ < 0) items_ = 1;
    described_ = regular_ ? smaller(items_, 2) : items_;
    clear();
  }

  int items() const { return items_; }

  /// The items have one size and lie at even steps, so the first two describe them all.
  bool regular() const { return regular_; }
  int described() const { return described_; }

  /// Adds a slot whose item i is `picture(i)`, and returns its number.
  template <class PictureOfItem>
  int add(PictureOfItem picture, const Rect* boxes = nullptr) {
    for (int i = 0; i < described(); ++i) pictures_.push_back(picture(i));
    boxes_.push_back(boxes);
    return static_cast<int>(boxes_.size()) - 1;
  }

  /// Forgets the slots, to add them again at other addresses.
  void clear() {
    pictures_.clear();
    boxes_.clear();
  }

  Picture picture(int slot, int item) const {
    const Picture* first = &pictures_[static_cast<std::size_t>(slot) * described()];
    return item < described() ? first[item] : stepped(first, item);
  }

  Size size(int slot, int item) const {
    return pictures_[static_cast<std::size_t>(slot) * described() + (regular_ ? 0 : item)]
        .extent.size;
  }

  /// Calls `body(region, area)` for pieces that together cover the first plane of `count` items.
  template <class Body>
  void for_each_block(int slot, const FormatShape& format, int first, int count, Body body) const {
    for (int i = 0; i < (regular_ ? 1 : count); ++i) {
      const Picture item = picture(slot, first + i);
      Area area = item.area(format, 0);
      if (regular_) area.rows *= count;
      body(item.planes[0], area);
    }
  }

  std::size_t bytes(int slot, const FormatShape& format) const {
    std::size_t total = 0;
    for (int i = 0; i < items_ * format.planes; ++i)
      total += picture(slot, i / format.planes).area(format, i % format.planes).bytes();
    return total;
  }

  /// The slot's rectangles if it is a batch of boxes, else null.
  const Rect* boxes(int slot) const { return boxes_[slot]; }

 private:
  /// Kept out of line, so that a call on single images has less code to fetch.
  __attribute__((noinline)) static Picture stepped(const Picture* first, int item) {
    Picture picture = first[0];
    for (int i = 0; i < max_planes; ++i)
      picture.planes[i].data += item * (first[1].planes[i].data - first[0].planes[i].data);
    return picture;
  }

  std::vector<Picture> pictures_;
  std::vector<const Rect*> boxes_;
  int items_ = 0;
  int described_ = 0;
  bool regular_ = true;
};

}  // namespace fusecv::detail
