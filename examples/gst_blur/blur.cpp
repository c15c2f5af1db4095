#include "gst_blur/blur.hpp"

#include <fusecv/fusecv.hpp>

namespace examples {
namespace {

auto gaussian(double sigma) { return fc::input<fc::Rgba8>() | fc::GaussianBlur<25>(sigma); }

}  // namespace

struct Blur::State {
  fc::Pipeline<decltype(gaussian(0))> pipeline{gaussian(0)};
};

Blur::Blur() : state_(std::make_unique<State>()) {}
Blur::~Blur() = default;

void Blur::set_sigma(double sigma) { state_->pipeline.retune(gaussian(sigma)); }

void Blur::operator()(const fc::ImageView<fc::Rgba8>& frame) const {
  state_->pipeline(frame, frame);
}

void Blur::operator()(const fc::ImageView<fc::Rgba8>& frame,
                      const std::vector<fc::Rect>& boxes) const {
  state_->pipeline(fc::boxes(frame, boxes), fc::boxes(frame, boxes));
}

}  // namespace examples
