// Views of DLPack tensors, with no copy. The tensor must outlive the view, and its producer's work
// must be ordered before the pipeline's stream.
#pragma once

#include <dlpack/dlpack.h>

#include <fusecv/memory/tensor.hpp>

namespace fusecv {
namespace detail {

template <class T>
inline constexpr DLDataType dlpack_type{std::is_unsigned_v<T>   ? kDLUInt
                                        : std::is_integral_v<T> ? kDLInt
                                                                : kDLFloat,
                                        8 * sizeof(T), 1};

/// As NumPy spells it.
inline std::string dlpack_name(DLDataType type) {
  constexpr const char* kinds[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string kind =
      type.code < std::size(kinds) ? kinds[type.code] : concatenate("code ", +type.code, " of ");
  return concatenate(kind, +type.bits, type.lanes == 1 ? "" : concatenate("x", type.lanes));
}

inline int dlpack_length(const DLTensor& tensor, int axis) {
  const std::int64_t length = tensor.shape[axis];
  require(length >= 0 && length <= max_image_side, "axis ", axis,
          " of the DLPack tensor has length ", length, ", which is not from 0 to ", max_image_side);
  return static_cast<int>(length);
}

inline void require_channels(const DLTensor& tensor, int axis, int channels) {
  require(tensor.shape[axis] == channels, "axis ", axis, " of the DLPack tensor has ",
          tensor.shape[axis], " channels, but the view needs ", channels);
}

/// Throws unless the axes from `first` on have no gaps, and returns their count of elements.
inline std::int64_t require_dense(const DLTensor& tensor, int first) {
  std::int64_t elements = 1;
  for (int axis = tensor.ndim - 1; axis >= first; --axis) {
    // No step is ever taken along an axis of length 1, and producers put anything in its stride.
    if (tensor.strides != nullptr && tensor.shape[axis] > 1) {
      require(tensor.strides[axis] == elements, "axis ", axis,
              " of the DLPack tensor has a stride of ", tensor.strides[axis],
              " elements, but the view needs ", elements, "; make the tensor contiguous");
    }
    require(elements <= 4 * max_image_area, "the DLPack tensor is too large");
    elements *= dlpack_length(tensor, axis);
  }
  return elements;
}

inline namespace FUSECV_MODE {

/// The first element, if the device and the dtype are right.
template <class T>
T* dlpack_data(const DLTensor& tensor) {
  const int device = tensor.device.device_type;
  require(
      device == kDLCPU || device == kDLCUDA || device == kDLCUDAHost || device == kDLCUDAManaged,
      "the DLPack tensor's device type is ", device, ", which is neither the CPU nor CUDA");
  require(device != kDLCUDA || FUSECV_HAS_CUDA != 0,
          "the DLPack tensor's device is kDLCUDA, which needs a build with nvcc");
  constexpr DLDataType wanted = dlpack_type<T>;
  if (tensor.dtype.code != wanted.code || tensor.dtype.bits != wanted.bits ||
      tensor.dtype.lanes != 1) {
    fail("the DLPack tensor's dtype is ", dlpack_name(tensor.dtype), ", but the view needs ",
         dlpack_name(wanted));
  }
  if (tensor.data == nullptr) return nullptr;
  return reinterpret_cast<T*>(static_cast<std::uint8_t*>(tensor.data) + tensor.byte_offset);
}

}  // namespace FUSECV_MODE
}  // namespace detail

inline namespace FUSECV_MODE {

/// A tensor of height x width x channels, or of height x width for one channel. Rows may have
/// padding; any other stride throws.
template <class P>
ImageView<P> view(const DLTensor& tensor) {
  using Sample = typename P::Sample;
  Sample* data = detail::dlpack_data<Sample>(tensor);
  detail::require(tensor.ndim == 3 || (tensor.ndim == 2 && P::channels == 1),
                  "the DLPack tensor has ", tensor.ndim,
                  " axes, but an image is height x width x channels");
  if (tensor.ndim == 3) detail::require_channels(tensor, 2, P::channels);
  const std::int64_t row = detail::require_dense(tensor, 1);
  const int height = detail::dlpack_length(tensor, 0);
  const std::int64_t stride = tensor.strides != nullptr && height > 1 ? tensor.strides[0] : row;
  detail::require(stride >= row && stride <= max_image_area,
                  "axis 0 of the DLPack tensor has a stride of ", stride,
                  " elements, but the view needs ", row, " to ", max_image_area);
  return {data, detail::dlpack_length(tensor, 1), height, stride * std::ptrdiff_t{sizeof(Sample)}};
}

/// A contiguous tensor of four axes, as the output of a chain that ends in toTensor.
template <TensorLayout Layout, int Channels, class Element = float>
auto tensor(const DLTensor& batch) {
  Element* data = detail::dlpack_data<Element>(batch);
  detail::require(batch.ndim == 4, "the DLPack tensor has ", batch.ndim, " axes, but ",
                  Layout == NCHW ? "NCHW" : "NHWC", " has 4");
  detail::require_channels(batch, Layout == NCHW ? 1 : 3, Channels);
  detail::require_dense(batch, 0);
  constexpr int rows = Layout == NCHW ? 2 : 1;
  return fusecv::tensor<Layout, Channels>(
      data, detail::dlpack_length(batch, 0),
      {detail::dlpack_length(batch, rows + 1), detail::dlpack_length(batch, rows)});
}

}  // namespace FUSECV_MODE
}  // namespace fusecv
