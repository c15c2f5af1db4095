// The DeepStream code of docs/examples.md. It is compiled, but it needs a Jetson to run.
#include <fusecv/interop/egl.hpp>
#include <map>

#include "gst_blur/blur.hpp"

namespace fc = fusecv;

// [deepstream]
/// Registers each of a buffer pool's EGL images when it is first seen.
class EglBuffers {
 public:
  fc::ImageView<fc::Rgba8> view(EGLImageKHR image) {
    auto& resource = resources_[image];
    if (!resource) {
      cudaGraphicsResource_t registered = nullptr;
      fc::check_cuda(cudaGraphicsEGLRegisterImage(&registered, image, 0),
                     "registering an EGL image");
      resource.reset(registered);
    }
    cudaEglFrame frame{};
    fc::check_cuda(cudaGraphicsResourceGetMappedEglFrame(&frame, resource.get(), 0, 0),
                   "reading an EGL frame");
    return fc::view<fc::Rgba8>(frame);
  }

 private:
  struct Unregister {
    void operator()(cudaGraphicsResource_t resource) const {
      cudaGraphicsUnregisterResource(resource);
    }
  };
  std::map<EGLImageKHR, std::unique_ptr<cudaGraphicsResource, Unregister>> resources_;
};

void blur_buffer(const examples::Blur& blur, EglBuffers& buffers, EGLImageKHR image) {
  blur(buffers.view(image));
}
// [/deepstream]
