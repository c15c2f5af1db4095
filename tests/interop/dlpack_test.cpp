#include <fusecv/fusecv.hpp>
#include <fusecv/interop/dlpack.hpp>
#include <numeric>
#include <vector>

#include "refusal.hpp"

namespace fc = fusecv;

namespace {

constexpr DLDataType uint8{kDLUInt, 8, 1};
constexpr DLDataType float16{kDLFloat, 16, 1};
constexpr DLDataType float32{kDLFloat, 32, 1};

/// Owns a DLTensor's shape and strides.
struct Described {
  void* data;
  DLDataType dtype;
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides{};
  std::uint64_t byte_offset = 0;
  DLDeviceType device = kDLCPU;

  DLTensor get() {
    return {data,       {device, 0},  static_cast<int>(shape.size()),
            dtype,      shape.data(), strides.empty() ? nullptr : strides.data(),
            byte_offset};
  }
};

template <class T>
std::vector<T> counting(int count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

template <class P>
void check_view_refusal(const std::string& phrase, Described tensor) {
  check_refusal(phrase, [&] { fc::view<P>(tensor.get()); });
}

}  // namespace

TEST_SUITE("dlpack") {
  TEST_CASE("an image view follows the shape, the row stride and the byte offset") {
    auto bytes = counting<std::uint8_t>(200);
    const auto dense = fc::view<fc::Bgr8>(Described{bytes.data(), uint8, {4, 5, 3}}.get());
    CHECK(dense.size() == fc::Size{5, 4});
    CHECK(dense(2, 3) == fc::Bgr8{51, 52, 53});
    const auto slice =
        fc::view<const fc::Bgr8>(Described{bytes.data(), uint8, {4, 5, 3}, {32, 3, 1}, 7}.get());
    CHECK(slice(2, 3) == fc::Bgr8{109, 110, 111});

    auto floats = counting<float>(60);
    const auto grey =
        fc::view<fc::Gray32f>(Described{floats.data(), float32, {3, 4}, {10, 1}, 8}.get());
    CHECK(grey.pitch() == 40);
    CHECK(grey(3, 2)[0] == 25);
  }

  TEST_CASE("the stride of an axis of length 1 does not matter") {
    auto bytes = counting<std::uint8_t>(5);
    CHECK(fc::view<fc::Gray8>(Described{bytes.data(), uint8, {1, 5, 1}, {0, 1, 99}}.get())(
              4, 0)[0] == 4);
  }

  TEST_CASE("a foreign stride is refused by name") {
    auto floats = counting<float>(60);
    // 3x4x5, permuted to 4x5x3.
    check_view_refusal<fc::Rgb32f>("axis 2 of the DLPack tensor has a stride of 20",
                                   {floats.data(), float32, {4, 5, 3}, {5, 1, 20}});
    check_view_refusal<fc::Gray32f>("axis 1 of the DLPack tensor has a stride of 2",
                                    {floats.data(), float32, {4, 5}, {10, 2}});
    for (const int stride : {-5, 0, 4}) {
      check_view_refusal<fc::Gray32f>(
          "axis 0 of the DLPack tensor has a stride of " + std::to_string(stride),
          {floats.data() + 30, float32, {4, 5}, {stride, 1}});
    }
  }

  TEST_CASE("a wrong dtype, shape or device is refused by name") {
    auto floats = counting<float>(60);
    void* data = floats.data();
    check_view_refusal<fc::Gray8>("dtype is float32, but the view needs uint8",
                                  {data, float32, {4, 5}});
    check_view_refusal<fc::Gray16s>("dtype is bfloat16, but the view needs int16",
                                    {data, {kDLBfloat, 16, 1}, {4, 5}});
    check_view_refusal<fc::Gray8>("dtype is uint8x4", {data, {kDLUInt, 8, 4}, {4, 5}});
    check_view_refusal<fc::Bgr8>("has 2 axes", {data, uint8, {4, 5}});
    check_view_refusal<fc::Bgr8>("has 4 channels, but the view needs 3", {data, uint8, {4, 5, 4}});
    check_view_refusal<fc::Gray8>("length 4294967297", {data, uint8, {4294967297, 5}});
    check_view_refusal<fc::Gray8>("pointer is null", {nullptr, uint8, {4, 5}, {}, 16});
    check_view_refusal<fc::Gray8>("device type is 4", {data, uint8, {4, 5}, {}, 0, kDLOpenCL});
    check_view_refusal<fc::Gray8>("needs a build with nvcc", {data, uint8, {4, 5}, {}, 0, kDLCUDA});
  }

  TEST_CASE("a chain writes a tensor in either layout") {
    auto bytes = counting<std::uint8_t>(120);
    const auto frames =
        fc::stack(fc::view<fc::Rgb8>(Described{bytes.data(), uint8, {8, 5, 3}}.get()), 2);

    std::vector<float> planar(120);
    fc::Pipeline{fc::input<fc::Rgb8>() | fc::toTensor(0.5)}(
        frames, fc::tensor<fc::NCHW, 3>(
                    Described{planar.data(), float32, {2, 3, 4, 5}, {60, 20, 5, 1}}.get()));
    std::vector<fc::Half> interleaved(120);
    fc::Pipeline{fc::input<fc::Rgb8>() | fc::toTensor<fc::Half, fc::NHWC>(0.5)}(
        frames, fc::tensor<fc::NHWC, 3, fc::Half>(
                    Described{interleaved.data(), float16, {2, 4, 5, 3}}.get()));

    for (int i = 0; i < 120; ++i) {
      CHECK(planar[i / 60 * 60 + i % 3 * 20 + i % 60 / 3] == 0.5 * i);
      CHECK(static_cast<float>(interleaved[i]) == 0.5 * i);
    }
  }

  TEST_CASE("an output tensor must be contiguous, in the layout asked for") {
    std::vector<float> floats(240);
    const auto refused = [](const std::string& phrase, Described tensor) {
      check_refusal(phrase, [&] { fc::tensor<fc::NCHW, 3>(tensor.get()); });
    };
    refused("axis 3 of the DLPack tensor has a stride of 3",
            {floats.data(), float32, {2, 3, 4, 5}, {60, 1, 15, 3}});
    refused("axis 0 of the DLPack tensor has a stride of 120",
            {floats.data(), float32, {2, 3, 4, 5}, {120, 20, 5, 1}});
    refused("axis 1 of the DLPack tensor has 4 channels", {floats.data(), float32, {2, 4, 5, 3}});
    refused("has 3 axes, but NCHW has 4", {floats.data(), float32, {3, 4, 5}});
    refused("dtype is float16", {floats.data(), float16, {2, 3, 4, 5}});
  }
}
