// Where the examples' frames come from.
#pragma once

#include <exception>
#include <functional>
#include <fusecv/memory/view.hpp>
#include <utility>

#include "common/interrupt.hpp"

namespace examples {

namespace fc = fusecv;

/// A sequence of frames of one size.
template <class Format>
class Source {
 public:
  /// Fills a frame, or returns false at the end.
  using Reader = std::function<bool(const fc::ImageView<Format>&)>;

  Source(fc::Size size, Reader reader, bool live = false, double frames_per_second = 30)
      : size_(size), reader_(std::move(reader)), live_(live), rate_(frames_per_second) {}

  fc::Size size() const { return size_; }
  double frames_per_second() const { return rate_; }
  /// A camera or a pipe: the next frame may be long in coming, so no result should wait for it.
  bool live() const { return live_; }

  /// Returns false at the end, and also after Ctrl-C or an error, so that the frames in flight
  /// can finish.
  bool read(const fc::ImageView<Format>& frame) {
    try {
      ended_ = ended_ || interrupted() || !reader_(frame);
    } catch (const std::exception&) {
      error_ = std::current_exception();
      ended_ = true;
    }
    return !ended_;
  }

  void throw_if_failed() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  fc::Size size_;
  Reader reader_;
  bool live_;
  double rate_;
  bool ended_ = false;
  std::exception_ptr error_;
};

/// `count` frames, each drawn by `draw(number, frame)`.
template <class Format, class Draw>
Source<Format> generate(fc::Size size, int count, Draw draw) {
  return {size, [=, number = 0](const fc::ImageView<Format>& frame) mutable {
            if (number == count) return false;
            draw(number++, frame);
            return true;
          }};
}

}  // namespace examples
