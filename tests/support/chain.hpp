// Builds a fusecv chain and its OpenCV twin side by side, with random parameters and borders.
#pragma once

#include "support/harness.hpp"

namespace test {

/// An expression, and a function that computes the same from the inputs with OpenCV.
template <class E>
struct Chain {
  E expression;
  Oracle twin;
};

template <class E>
Chain(E, Oracle) -> Chain<E>;

/// A stage, and the same as an OpenCV call.
template <class S>
struct Link {
  S stage;
  std::function<void(Mat, cv::Mat&)> twin;
};

template <class S, class Twin>
Link(S, Twin) -> Link<S>;

Oracle followed_by(const Oracle& first, const std::function<void(Mat, cv::Mat&)>& next);
Oracle joined_by(const Oracle& a, const Oracle& b,
                 const std::function<void(Mat, Mat, cv::Mat&)>& join);

template <class E, class S>
auto operator|(const Chain<E>& chain, const Link<S>& link) {
  return Chain{chain.expression | link.stage, followed_by(chain.twin, link.twin)};
}

template <class P, int Index = 0>
auto source() {
  return Chain{fc::input<P, Index>(), [](const Mats& inputs) { return inputs[Index]; }};
}

inline fc::BorderType any_border() { return window_borders[uniform(0, 3)]; }

template <int Width, int Height = Width>
auto gaussian() {
  const double sigma = uniform(0, 8) / 2.0;
  const fc::BorderType border = any_border();
  return Link{fc::GaussianBlur<Width, Height>(sigma, 0, border), [=](Mat in, cv::Mat& out) {
                cv::GaussianBlur(in, out, {Width, Height}, sigma, 0, border);
              }};
}

template <int Side>
auto box() {
  const fc::BorderType border = any_border();
  return Link{fc::blur<Side>(border),
              [=](Mat in, cv::Mat& out) { cv::blur(in, out, {Side, Side}, {-1, -1}, border); }};
}

template <fc::MorphType Type, int Side, class... Shape>
auto morph(Shape... shape) {
  const fc::Border border(any_border(), fc::Scalar::all(uniform(0, 255)));
  const cv::Mat element = cv::getStructuringElement((0 + ... + shape), {Side, Side});
  return Link{fc::morphologyEx<Type, Side>(shape..., border), [=](Mat in, cv::Mat& out) {
                cv::morphologyEx(in, out, Type, element, {-1, -1}, 1, border.type,
                                 cv::Scalar::all(border.value[0]));
              }};
}

template <class To>
auto sobel(int dx, int dy) {
  const fc::BorderType border = any_border();
  return Link{fc::Sobel<To>(dx, dy, 1, 0, border), [=](Mat in, cv::Mat& out) {
                cv::Sobel(in, out, cv::traits::Depth<To>::value, dx, dy, 3, 1, 0, border);
              }};
}

template <class To>
auto color(int code) {
  return Link{fc::cvtColor<To>(), [=](Mat in, cv::Mat& out) { cv::cvtColor(in, out, code); }};
}

inline auto to_gray() { return color<fc::Gray8>(cv::COLOR_BGR2GRAY); }

inline auto median() {
  return Link{fc::medianBlur<3>(), [](Mat in, cv::Mat& out) { cv::medianBlur(in, out, 3); }};
}

inline auto threshold() {
  const int level = uniform(40, 160);
  const auto type = static_cast<fc::ThresholdType>(uniform(0, 4));
  return Link{fc::threshold(level, 255, type),
              [=](Mat in, cv::Mat& out) { cv::threshold(in, out, level, 255, type); }};
}

inline auto in_range() {
  const int low = uniform(0, 60);
  return Link{fc::inRange({low, 40, 0}, {low + 70, 255, 250}), [=](Mat in, cv::Mat& out) {
                cv::inRange(in, cv::Scalar(low, 40, 0), cv::Scalar(low + 70, 255, 250), out);
              }};
}

inline auto scale_abs() {
  return Link{fc::convertScaleAbs(0.25),
              [](Mat in, cv::Mat& out) { cv::convertScaleAbs(in, out, 0.25); }};
}

inline auto resize() {
  const fc::Size size{uniform(1, 300), uniform(1, 50)};
  return Link{fc::resize(size),
              [=](Mat in, cv::Mat& out) { cv::resize(in, out, {size.width, size.height}); }};
}

inline auto flip() {
  const int code = uniform(-1, 1);
  return Link{fc::flip(code), [=](Mat in, cv::Mat& out) { cv::flip(in, out, code); }};
}

template <class Sink, class Twin>
auto ending(const Sink& sink, Twin twin) {
  return Link{sink, [twin](Mat in, cv::Mat& out) { out = twin(in); }};
}

inline auto centroid() { return ending(fc::centroid(), opencv_centroid); }

inline auto total() {
  return ending(fc::sum(), [](Mat in) { return opencv_sum(in); });
}

template <class A, class B>
auto absdiff(const Chain<A>& a, const Chain<B>& b) {
  return Chain{
      fc::absdiff(a.expression, b.expression),
      joined_by(a.twin, b.twin, [](Mat x, Mat y, cv::Mat& out) { cv::absdiff(x, y, out); })};
}

template <class A, class B>
auto add(const Chain<A>& a, const Chain<B>& b) {
  return Chain{fc::add(a.expression, b.expression),
               joined_by(a.twin, b.twin, [](Mat x, Mat y, cv::Mat& out) { cv::add(x, y, out); })};
}

template <class A, class B>
auto masked(const Chain<A>& image, const Chain<B>& mask) {
  return Chain{fc::bitwise_and(image.expression, image.expression, mask.expression),
               joined_by(image.twin, mask.twin,
                         [](Mat x, Mat m, cv::Mat& out) { cv::bitwise_and(x, x, out, m); })};
}

/// Fused equals staged, and both equal OpenCV.
template <class E>
void holds(const Chain<E>& chain, double tolerance = 0) {
  sweep(subject_of<Staging::also_staged>(chain.expression, InputsOf<E>{}), chain.twin, tolerance);
}

}  // namespace test
