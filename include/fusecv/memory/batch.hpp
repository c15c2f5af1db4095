// Batches: many images in one call, with a result per item.
#pragma once

#include <fusecv/memory/picture.hpp>
#include <iterator>

namespace fusecv {
namespace detail {

/// One argument of a call, without its type.
struct Argument {
  enum class Form { single, stack, boxes, list };

  const FormatShape* format = nullptr;
  Form form = Form::single;
  int count = 1;
  Picture whole{};              ///< All forms but a list
  const void* items = nullptr;  ///< The boxes, or the list's views
  Picture (*list_item)(const void* items, int index) = nullptr;

  Rect box(int index) const {
    if (form == Form::boxes) return static_cast<const Rect*>(items)[index];
    const int height = whole.extent.size.height / count;
    return {0, form == Form::stack ? index * height : 0, whole.extent.size.width, height};
  }
};

template <class Container>
int count_of(const Container& container) {
  require(std::size(container) <= std::size_t{1} << 24, "a batch of ", std::size(container),
          " items is over the limit of 2^24");
  return static_cast<int>(std::size(container));
}

}  // namespace detail

/// Made by stack, boxes or list, and passed to a pipeline in place of a view. It points into the
/// container that it was made from, which need only last until the call returns.
template <class View>
struct Batch {
  using Format = typename View::Format;
  static constexpr bool writable = View::writable;

  int size() const { return argument.count; }

  detail::Argument argument;
};

template <class T>
inline constexpr bool is_batch = false;
template <class View>
inline constexpr bool is_batch<Batch<View>> = true;

namespace detail {

/// The plain view type of a view or an Image.
template <class View>
using ViewOf = decltype(std::declval<const View&>().roi(Rect{}));

template <class View>
Argument argument_of(const View& view) {
  return {&shape_of<typename View::Format>, Argument::Form::single, 1, view.picture()};
}

template <class View>
const Argument& argument_of(const Batch<View>& batch) {
  return batch.argument;
}

}  // namespace detail

/// A tall image as `count` equal frames, one below the other.
template <class View>
Batch<detail::ViewOf<View>> stack(const View& frames, int count) {
  detail::Argument argument = detail::argument_of(frames);
  const int height = frames.size().height;
  const int cell = argument.format->cell.height;
  detail::require(
      count > 0 ? height % (std::int64_t{count} * cell) == 0 : count == 0 && height == 0,
      "a stack of ", height, " rows does not divide into ", count, " frames",
      cell > 1 ? " of even height" : "");
  detail::require(!argument.format->opaque, "a texture cannot be a stack; pass boxes in it");
  argument.form = detail::Argument::Form::stack;
  argument.count = count;
  return {argument};
}

/// Rectangles of one frame, each treated as a whole image. `rects` is a contiguous container.
/// Where output boxes overlap, the last one wins; every box reads the pixels from before the call.
template <class View, class Rects = std::initializer_list<Rect>>
Batch<detail::ViewOf<View>> boxes(const View& frame, const Rects& rects) {
  detail::Argument argument = detail::argument_of(frame);
  argument.form = detail::Argument::Form::boxes;
  argument.count = detail::count_of(rects);
  argument.items = static_cast<const Rect*>(std::data(rects));
  for (int i = 0; i < argument.count; ++i) {
    detail::require(argument.box(i).inside(frame.size()), "box ", i, ", ", argument.box(i),
                    ", is not inside the ", frame.size(), " frame");
  }
  return {argument};
}

/// A contiguous container of views or Images, of any sizes.
template <class Views>
auto list(const Views& views) {
  using View = std::decay_t<decltype(*std::data(views))>;
  const auto item = [](const void* items, int index) {
    return static_cast<const View*>(items)[index].picture();
  };
  return Batch<detail::ViewOf<View>>{{&detail::shape_of<typename View::Format>,
                                      detail::Argument::Form::list,
                                      detail::count_of(views),
                                      {},
                                      std::data(views),
                                      item}};
}

}  // namespace fusecv
