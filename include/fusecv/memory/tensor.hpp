// A network's input tensor, as the output of a chain that ends in toTensor.
#pragma once

#include <fusecv/core/half.hpp>
#include <fusecv/memory/batch.hpp>
#include <fusecv/memory/view.hpp>

namespace fusecv {

/// The pixel of a tensor seen as a tall image: NCHW channels lie one below the other.
template <class Element, TensorLayout Layout, int Channels>
using TensorPixel = Pixel<Element, Layout == NCHW ? 1 : Channels>;

/// A dense tensor of `count` images. `T` is float, fc::Half or CUDA's __half.
template <TensorLayout Layout, int Channels, class T>
auto tensor(T* data, int count, Size size) {
  static_assert(
      std::is_same_v<T, float> || (std::is_class_v<T> && sizeof(T) == 2 && !std::is_const_v<T>),
      "fusecv: a tensor's elements are float or fc::Half.");
  using P = TensorPixel<std::conditional_t<std::is_class_v<T>, Half, float>, Layout, Channels>;
  detail::check_size(size);
  const std::int64_t rows = std::int64_t{count} * size.height * (Layout == NCHW ? Channels : 1);
  detail::require(count >= 0 && rows <= max_image_side, "a tensor of ", count, " images of ", size,
                  " must have 0 to ", max_image_side, " rows in all");
  return stack(ImageView<P>(data, size.width, static_cast<int>(rows)), count);
}

}  // namespace fusecv
