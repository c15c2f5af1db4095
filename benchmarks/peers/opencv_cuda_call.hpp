// Turns calls to cv::cuda into entries of the catalogue.
#pragma once

#include <npp.h>

#include <opencv2/core/cuda_stream_accessor.hpp>
#include <opencv2/cudaarithm.hpp>
#include <opencv2/cudafilters.hpp>
#include <opencv2/cudaimgproc.hpp>
#include <opencv2/cudawarping.hpp>

#include "peers/opencv.hpp"

namespace bench::opencv_cuda {

namespace gpu = cv::cuda;
using gpu::GpuMat;
using Filter = cv::Ptr<gpu::Filter>;

/// Every row uses the same stream. It is wrapped once, with a pool for cv::cuda's own temporaries.
inline gpu::Stream& wrapped(Stream stream) {
  static gpu::Stream* const wrapper = [stream] {  // never freed: CUDA may shut down first
    gpu::setBufferPoolUsage(true);
    gpu::setBufferPoolConfig(gpu::getDevice(), 256 << 20, 2);
#if NPP_VER_MAJOR < 13
    nppSetStream(stream);  // or cv::cuda would wait for the stream around each call to NPP
#endif
    return new gpu::Stream(gpu::StreamAccessor::wrapStream(stream));
  }();
  return *wrapper;
}

struct Call : Operands<GpuMat> {
  explicit Call(Stream stream) : s(wrapped(stream)) {}

  /// The job's filter number `index`, which the first call makes.
  template <class Make>
  void filter(std::size_t index, const GpuMat& from, GpuMat& to, const Make& make) {
    if (index == filters.size()) filters.push_back(make(from.type()));
    filters[index]->apply(from, to, s);
  }

  gpu::Stream& s;
  std::vector<Filter> filters;
  GpuMat totals;
};

using Body = std::function<void(Call&)>;

inline Factory task(const Body& body) {
  return [body](const Setup& setup) {
    const auto call = std::make_shared<Call>(setup.stream);
    const auto run = [=](const Images& images) {
      call->bind(images);
      body(*call);
    };
    const auto numbers = [call] {
      cv::Mat totals;
      call->totals.download(totals, call->s);
      call->s.waitForCompletion();
      return Numbers(totals.reshape(1, 1));
    };
    return Task{run, numbers};
  };
}

inline Entry job(const std::string& name, const Body& body, Trait trait = Trait::none) {
  return {name, task(body), trait};
}

// Each of these gives a function from a pixel type to a filter.
inline auto gauss(int side) {
  return [=](int type) { return gpu::createGaussianFilter(type, type, {side, side}, 0); };
}
inline auto box(int side) {
  return [=](int type) { return gpu::createBoxFilter(type, type, {side, side}); };
}
inline auto median(int side) {
  return [=](int type) { return gpu::createMedianFilter(type, side); };
}

inline auto morphology(int operation, int side, int shape = cv::MORPH_RECT) {
  return [=](int type) {
    return gpu::createMorphologyFilter(operation, type,
                                       cv::getStructuringElement(shape, {side, side}));
  };
}

inline auto sobel(int output, int dx, int dy) {
  return [=](int type) { return gpu::createSobelFilter(type, output, dx, dy); };
}

inline auto dense(const cv::Mat& taps) {
  return [=](int type) { return gpu::createLinearFilter(type, type, taps); };
}

inline auto separable(const cv::Mat& taps, int output) {
  return [=](int type) { return gpu::createSeparableLinearFilter(type, output, taps, taps); };
}

inline auto separable_mean(int side) {
  return separable(cv::Mat(1, side, CV_32F, cv::Scalar(1.0 / side)), -1);
}

/// 255 where `image` is above the mean that the filter gives, less `margin`.
template <class Make>
void above_mean(Call& x, std::size_t filter, const GpuMat& image, const Make& mean, double margin) {
  x.filter(filter, image, x.t[0], mean);
  gpu::subtract(x.t[0], image, x.t[1], cv::noArray(), -1, x.s);
  gpu::compare(x.t[1], cv::Scalar(margin), x.out, cv::CMP_LT, x.s);
}

}  // namespace bench::opencv_cuda
