// The blur plugin, the laser profiler, the cameras and the mask clean-up.
#include "chains/shared.hpp"

namespace bench {
namespace {

class FaceBoxes {
 public:
  explicit FaceBoxes(const Setup& setup) {
    for (const Rect& box : face_boxes(setup.size())) boxes_.push_back(to_fusecv(box));
  }

  template <class Call>
  void operator()(const Images& images, Call call) const {
    call(fc::boxes(view<Rgba8>(images.in[0]), boxes_), fc::boxes(view<Rgba8>(images.out), boxes_));
  }

 private:
  std::vector<fc::Rect> boxes_;
};

class CamerasToTensor {
 public:
  explicit CamerasToTensor(const Setup& setup) : frames_(setup.items) {}

  template <class Call>
  void operator()(const Images& images, Call call) const {
    const int count = static_cast<int>(frames_.size());
    for (int i = 0; i < count; ++i) frames_[i] = view<fc::Nv12>(images.in[0].item(i, count));
    call(fc::list(frames_),
         fc::tensor<fc::NCHW, 3>(images.out.row<float>(0), count, to_fusecv(network_size)));
  }

 private:
  mutable std::vector<fc::ImageView<fc::Nv12>> frames_;
};

const Registration entries(
    "fusecv",
    {
        chain<Rgba8(Rgba8)>("gauss25_rgba", rgba | fc::GaussianBlur<25>()),
        chain<FaceBoxes>("blur_boxes32", rgba | fc::GaussianBlur<25>()),
        chain<Stacked<Gray8(Gray8, Gray8)>, Trait::stageable>("laser500", still_lit()),
        chain<CamerasToTensor, Trait::stageable>("cameras4",
                                                 fc::input<fc::Nv12>() | fc::cvtColor<fc::Rgb8>() |
                                                     fc::crop(to_fusecv(camera_crop)) |
                                                     fc::resize(to_fusecv(network_size)) |
                                                     fc::toTensor(1 / 255.0)),
        chain<void(Bgr8), Trait::stageable>("mask_cleanup", color_mask() | fc::erode<5>() |
                                                                fc::dilate<5>() |
                                                                fc::moments<1>(true)),
    });

}  // namespace
}  // namespace bench
