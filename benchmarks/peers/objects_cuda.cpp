// The jobs that find objects, as a user of cv::cuda does them. It has labels but no statistics, and
// no contours: those take a download and CPU OpenCV.
#include <opencv2/cudaimgproc.hpp>

#include "harness/device.hpp"
#include "peers/opencv.hpp"

namespace bench {
namespace {

/// It takes no stream, and waits for the device.
Task labels(const Setup& /*setup*/) {
  return {[x = Operands<cv::cuda::GpuMat>()](const Images& images) mutable {
    x.bind(images);
    cv::cuda::connectedComponents(x.a, images.out.empty() ? x.t[0] : x.out);
  }};
}

Factory contours(int mode) {
  return [mode](const Setup& setup) {
    return Task{[mode, stream = setup.stream, host = pinned_frame(setup.size(), u8c1),
                 found = std::vector<std::vector<cv::Point>>()](const Images& images) mutable {
      copy(stream, images.in[0], host);
      synchronize(stream);
      const cv::Mat mask(host.height, host.width, CV_8U, host.data, host.pitch);
      cv::findContours(mask, found, mode, cv::CHAIN_APPROX_SIMPLE);
    }};
  };
}

const Registration on_gpu("opencv_cuda", {{"labels", labels}, {"blobs", labels}});
const Registration downloading("opencv_cuda_download",
                               {{"contours", contours(cv::RETR_LIST)},
                                {"contours_external", contours(cv::RETR_EXTERNAL)}});

}  // namespace
}  // namespace bench
