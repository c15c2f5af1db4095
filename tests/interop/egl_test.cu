// The frames are filled in as CUDA's headers describe them; no EGL driver is involved.
#include <fusecv/fusecv.hpp>
#include <fusecv/interop/egl.hpp>
#include <vector>

#include "refusal.hpp"

namespace fc = fusecv;

namespace {

constexpr int width = 6;
constexpr int height = 4;
constexpr int pitch = 32;
constexpr int plane_bytes = pitch * height;

std::vector<std::uint8_t> make_bytes() {
  std::vector<std::uint8_t> bytes(3 * plane_bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(i * 37 % 251);
  return bytes;
}

std::vector<std::uint8_t> bytes = make_bytes();

/// Each plane has a smaller pitch than the one before.
cudaEglFrame runtime_frame(cudaEglColorFormat color, int planes) {
  cudaEglFrame frame{};
  frame.eglColorFormat = color;
  frame.frameType = cudaEglFrameTypePitch;
  frame.planeCount = planes;
  frame.planeDesc[0].width = width;
  frame.planeDesc[0].height = height;
  frame.planeDesc[0].channelDesc.x = 8;
  for (int i = 0; i < planes; ++i) {
    frame.frame.pPitch[i].ptr = &bytes[i * plane_bytes];
    frame.frame.pPitch[i].pitch = pitch >> i;
  }
  return frame;
}

CUeglFrame driver_frame(CUeglColorFormat color, int planes) {
  CUeglFrame frame{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below
  frame.eglColorFormat = color;
  frame.frameType = CU_EGL_FRAME_TYPE_PITCH;
  frame.planeCount = planes;
  frame.width = width;
  frame.height = height;
  frame.pitch = pitch;
  frame.cuFormat = CU_AD_FORMAT_UNSIGNED_INT8;
  for (int i = 0; i < planes; ++i) frame.frame.pPitch[i] = &bytes[i * plane_bytes];
  return frame;
}

template <class P>
void check_plane(const fc::ImageView<P>& plane, int index, int plane_pitch, fc::Size size) {
  CHECK(static_cast<const void*>(plane.data()) == &bytes[index * plane_bytes]);
  CHECK(plane.pitch() == plane_pitch);
  CHECK(plane.size() == size);
}

template <class View>
std::vector<fc::Rgb8> to_rgb(const View& frame) {
  std::vector<fc::Rgb8> pixels(width * height);
  fc::Pipeline{fc::input<typename View::Format>() | fc::cvtColor<fc::Rgb8>()}(
      frame, fc::ImageView<fc::Rgb8>(pixels.data(), width, height));
  return pixels;
}

}  // namespace

TEST_SUITE("egl") {
  TEST_CASE("a pitched frame is viewed where it lies") {
    const fc::Size size{width, height};
    check_plane(fc::view<fc::Rgba8>(runtime_frame(cudaEglColorFormatABGR, 1)), 0, pitch, size);
    check_plane(fc::view<const fc::Bgrx8>(driver_frame(CU_EGL_COLOR_FORMAT_ARGB, 1)), 0, pitch,
                size);

    const auto i420 = fc::view<fc::I420>(runtime_frame(cudaEglColorFormatYUV420Planar, 3));
    check_plane(i420.plane(0), 0, pitch, size);
    check_plane(i420.plane(1), 1, pitch / 2, {width / 2, height / 2});
    check_plane(i420.plane(2), 2, pitch / 4, {width / 2, height / 2});

    const auto nv21 = fc::view<fc::Nv21>(driver_frame(CU_EGL_COLOR_FORMAT_YVU420_SEMIPLANAR, 2));
    check_plane(nv21.plane(1), 1, pitch, {width, height / 2});
  }

  TEST_CASE("a wrong colour format is refused by name") {
    check_refusal("is ARGB; view it as fc::Bgra8",
                  [] { fc::view<fc::Rgba8>(runtime_frame(cudaEglColorFormatARGB, 1)); });
    check_refusal("is YUV420SemiPlanar; view it as fc::Nv12", [] {
      fc::view<fc::Nv21>(driver_frame(CU_EGL_COLOR_FORMAT_YUV420_SEMIPLANAR, 2));
    });
    check_refusal("eglColorFormat is 10, which is not supported",
                  [] { fc::view<fc::I420>(runtime_frame(cudaEglColorFormatYUV444Planar, 3)); });
    check_refusal("has 1 planes",
                  [] { fc::view<fc::Nv12>(runtime_frame(cudaEglColorFormatYUV420SemiPlanar, 1)); });
    CUeglFrame deep = driver_frame(CU_EGL_COLOR_FORMAT_R, 1);
    deep.cuFormat = CU_AD_FORMAT_UNSIGNED_INT16;
    check_refusal("not 8-bit", [&] { fc::view<fc::Gray8>(deep); });
  }

  TEST_CASE("the caller must know a YUV frame's matrix and range") {
    const auto full = runtime_frame(cudaEglColorFormatYUV420SemiPlanar_ER, 2);
    check_refusal("YuvMatrix::bt601 and YuvRange::full", [&] { fc::view<fc::Nv12>(full); });
    CHECK(fc::view<fc::Nv12>(full, {fc::YuvMatrix::bt601, fc::YuvRange::full}).width() == width);
    const auto hd = driver_frame(CU_EGL_COLOR_FORMAT_YUV420_SEMIPLANAR_709, 2);
    check_refusal("YuvMatrix::bt709 and YuvRange::limited", [&] { fc::view<fc::Nv12>(hd); });
    CHECK(fc::view<fc::Nv12>(hd, {fc::YuvMatrix::bt709}).width() == width);
  }

  TEST_CASE("a wrong layout is refused by name") {
    cudaEglFrame frame = runtime_frame(cudaEglColorFormatABGR, 1);
    check_refusal("pitch-linear; use fc::view", [&] { fc::array_image<fc::Rgba8>(frame); });
    frame.frameType = cudaEglFrameTypeArray;
    check_refusal("(block-linear); use fc::array_image", [&] { fc::view<fc::Rgba8>(frame); });
    check_refusal("pitch of separate U and V planes",
                  [] { fc::view<fc::I420>(driver_frame(CU_EGL_COLOR_FORMAT_YUV420_PLANAR, 3)); });
  }
}

TEST_SUITE("egl_gpu") {
  TEST_CASE("an array frame reads as the pitched one" * doctest::skip(!fc::detail::gpu_present())) {
    CUeglFrame driver = driver_frame(CU_EGL_COLOR_FORMAT_YUV420_SEMIPLANAR, 2);
    cudaEglFrame runtime = runtime_frame(cudaEglColorFormatYUV420SemiPlanar, 2);
    const std::vector<fc::Rgb8> expected = to_rgb(fc::view<fc::Nv12>(driver));

    driver.frameType = CU_EGL_FRAME_TYPE_ARRAY;
    runtime.frameType = cudaEglFrameTypeArray;
    for (int i = 0; i < 2; ++i) {
      const cudaChannelFormatDesc channels{8, 8 * i, 0, 0, cudaChannelFormatKindUnsigned};
      cudaArray_t& array = runtime.frame.pArray[i];
      REQUIRE(cudaMallocArray(&array, &channels, width >> i, height >> i) == cudaSuccess);
      REQUIRE(cudaMemcpy2DToArray(array, 0, 0, &bytes[i * plane_bytes], pitch, width, height >> i,
                                  cudaMemcpyDefault) == cudaSuccess);
      driver.frame.pArray[i] = reinterpret_cast<CUarray>(array);
    }
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    CHECK(to_rgb(fc::array_image<fc::Nv12>(runtime)) == expected);
    CHECK(to_rgb(fc::array_image<fc::Nv12>(driver)) == expected);
    for (int i = 0; i < 2; ++i) cudaFreeArray(runtime.frame.pArray[i]);
  }
}
