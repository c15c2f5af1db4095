// The blur, without GStreamer.
#pragma once

#include <fusecv/memory/view.hpp>
#include <memory>
#include <vector>

namespace examples {

namespace fc = fusecv;

/// A 25x25 Gaussian, in place, in anyone's memory. A call waits for its own stream alone.
class Blur {
 public:
  Blur();
  Blur(const Blur&) = delete;
  Blur& operator=(const Blur&) = delete;
  ~Blur();

  /// 0 is OpenCV's sigma for the size. It may be set from any thread, between frames.
  void set_sigma(double sigma);

  void operator()(const fc::ImageView<fc::Rgba8>& frame) const;
  /// All the boxes in one launch. Where they overlap, the last one wins.
  void operator()(const fc::ImageView<fc::Rgba8>& frame, const std::vector<fc::Rect>& boxes) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace examples
