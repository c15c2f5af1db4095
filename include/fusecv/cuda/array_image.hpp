// CUDA arrays as inputs. Jetson cameras and decoders deliver block-linear frames this way.
#pragma once

#include <fusecv/cuda/device.hpp>
#include <fusecv/memory/picture.hpp>
#include <fusecv/memory/runtime.hpp>
#include <fusecv/stages/formats.hpp>

namespace fusecv {

/// The format of an input that is read through textures: `fc::input<fc::Texture<fc::Nv12>>()`.
template <class Stored>
struct Texture {
  static constexpr detail::FormatShape shape = [] {
    detail::FormatShape textures = detail::shape_of<Stored>;
    textures.opaque = true;
    return textures;
  }();
};

namespace ops {

/// A plane's pitch holds its texture object.
struct FromTexture {
  template <class Element>
  FUSECV_INLINE static Element fetch(detail::Plane plane, int x, int y) {
    using T = typename Element::Sample;
    const auto texel = detail::device::read_texture<
        std::conditional_t<std::is_integral_v<T>, detail::Word, float>>(
        static_cast<cudaTextureObject_t>(plane.pitch), x, y);
    Element element;
    FUSECV_UNROLL
    for (int c = 0; c < Element::channels; ++c) element[c] = static_cast<T>(texel[c]);
    return element;
  }
};

template <class Stored>
struct Reader<Texture<Stored>, FromMemory> : Reader<Stored, FromTexture> {};

}  // namespace ops

/// All or part of an ArrayImage.
template <class Stored>
class ArrayView {
 public:
  using Format = Texture<Stored>;
  static constexpr bool writable = false;

  explicit ArrayView(const detail::Picture& picture = {}) : picture_(picture) {}

  Size size() const { return picture_.extent.size; }
  ArrayView roi(Rect rect) const { return ArrayView(picture_.crop(Format::shape, rect)); }
  const detail::Picture& picture() const { return picture_; }

 protected:
  detail::Picture picture_;
};

/// A texture object for each plane of a frame in CUDA arrays. Make one per buffer, not per frame;
/// destroying it waits for the device.
template <class Stored>
class ArrayImage : public ArrayView<Stored> {
  static constexpr detail::FormatShape shape = detail::shape_of<Stored>;

 public:
  /// `planes` is one array per plane. A YUYV or UYVY array has four channels and half the width.
  ArrayImage(const cudaArray_t* planes, int count, Size size) : ArrayImage() {
    detail::require(count == shape.planes, "this format has ", shape.planes, " planes, not ",
                    count);
    detail::check_size(size);
    this->picture_.extent.size = size;
    for (int i = 0; i < count; ++i) attach(i, planes[i]);
  }

  ArrayImage(std::initializer_list<cudaArray_t> planes, Size size)
      : ArrayImage(planes.begin(), static_cast<int>(planes.size()), size) {}

  ArrayImage(ArrayImage&& other) noexcept : ArrayImage() {
    std::swap(this->picture_, other.picture_);
  }

  ArrayImage& operator=(ArrayImage&& other) noexcept {
    std::swap(this->picture_, other.picture_);
    return *this;
  }

  ~ArrayImage() {
    if (this->picture_.planes[0].pitch != 0) cudaDeviceSynchronize();
    for (const detail::Region& plane : this->picture_.planes) {
      if (plane.pitch != 0) cudaDestroyTextureObject(static_cast<cudaTextureObject_t>(plane.pitch));
    }
  }

 private:
  ArrayImage()
      : ArrayView<Stored>() {}  // delegating to it makes the destructor run if attach throws

  void attach(int plane, cudaArray_t array) {
    using T = typename ops::Reader<Stored>::Output::Sample;
    cudaChannelFormatDesc channels{};
    cudaExtent extent{};
    unsigned flags = 0;
    check_cuda(cudaArrayGetInfo(&channels, &extent, &flags, array), "cudaArrayGetInfo");
    const int bytes = (channels.x + channels.y + channels.z + channels.w) / 8;
    const detail::Area area = this->picture_.area(shape, plane);
    detail::require(channels.x == 8 * sizeof(T) && bytes == shape.plane[plane].bytes &&
                        (channels.f == cudaChannelFormatKindFloat) == std::is_floating_point_v<T>,
                    "the CUDA array of plane ", plane, " has ", bytes, "-byte elements of ",
                    channels.x, "-bit channels, which is not this format's");
    detail::require(
        static_cast<std::ptrdiff_t>(extent.width) * bytes >= area.row_bytes &&
            static_cast<std::ptrdiff_t>(extent.height) >= area.rows && extent.depth == 0,
        "the CUDA array of plane ", plane, " is ", extent.width, "x", extent.height, "x",
        extent.depth, ", which is not a 2D array that holds a ", this->size(), " frame");

    cudaResourceDesc resource{};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    const cudaTextureDesc unfiltered{};
    cudaTextureObject_t texture = 0;
    check_cuda(cudaCreateTextureObject(&texture, &resource, &unfiltered, nullptr),
               "cudaCreateTextureObject");
    this->picture_.planes[plane].pitch = static_cast<std::ptrdiff_t>(texture);
  }
};

}  // namespace fusecv
