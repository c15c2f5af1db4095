// Turns fusecv expressions into entries of the catalogue.
#pragma once

#include <fusecv/fusecv.hpp>

#include "harness/task.hpp"
#include "jobs/parameters.hpp"

namespace bench {

namespace fc = fusecv;
using fc::Bgr8;
using fc::Gray16;
using fc::Gray32f;
using fc::Gray8;
using fc::Rgba8;

// The same expression makes different pipelines in different build modes.
inline namespace FUSECV_MODE {

inline fc::Size to_fusecv(Size size) { return {size.width, size.height}; }
inline fc::Rect to_fusecv(Rect rect) { return {rect.x, rect.y, rect.width, rect.height}; }

template <class Number>
fc::Scalar to_fusecv(const std::array<Number, 3>& color) {
  return {color[0], color[1], color[2]};
}

template <class Pixel>
fc::ImageView<Pixel> view(const Frame& frame) {
  const int height = std::is_same_v<Pixel, fc::Nv12> ? frame.height * 2 / 3 : frame.height;
  return {frame.data, frame.width, height, frame.pitch};
}

inline Numbers flatten(std::uint64_t count) { return {static_cast<double>(count)}; }
inline Numbers flatten(const fc::Scalar& s) { return {s[0], s[1], s[2], s[3]}; }
inline Numbers flatten(const fc::MeanStdDev& m) { return {m.mean[0], m.stddev[0]}; }
inline Numbers flatten(const fc::Moments<1>& m) { return {m.m00, m.m10, m.m01}; }
inline Numbers flatten(const fc::Histogram<256>& bins) { return {bins.begin(), bins.end()}; }

inline Numbers flatten(const fc::Moments<3>& m) {
  return {m.m00, m.m10, m.m01, m.m20, m.m11, m.m02, m.m30, m.m21, m.m12, m.m03};
}

inline Numbers flatten(const std::optional<fc::Point2d>& point) {
  return point ? Numbers{point->x, point->y} : Numbers{};
}

inline Numbers flatten(const fc::Rect& r) {
  return {1.0 * r.x, 1.0 * r.y, 1.0 * r.width, 1.0 * r.height};
}

inline Numbers flatten(const fc::MinMaxLoc& m) {
  return {m.minVal,         m.maxVal,         1.0 * m.minLoc.x,
          1.0 * m.minLoc.y, 1.0 * m.maxLoc.x, 1.0 * m.maxLoc.y};
}

inline Numbers flatten(fc::Point point) { return {1.0 * point.x, 1.0 * point.y}; }

template <int Capacity>
Numbers flatten(const fc::Blobs<Capacity>& blobs) {
  Numbers all{1.0 * blobs.found};
  for (int i = 0; i < blobs.kept; ++i) {
    const fc::Blob& blob = blobs.items[i];
    for (const double number : flatten(blob.box)) all.push_back(number);
    all.insert(all.end(), {1.0 * blob.area, blob.centroid.x, blob.centroid.y});
  }
  return all;
}

template <class Value>
Numbers flatten(const std::vector<Value>& items) {
  Numbers all;
  for (const Value& item : items) {
    for (const double number : flatten(item)) all.push_back(number);
  }
  return all;
}

/// A binder calls `call` with the views of a call's images. This one takes `Output(Inputs...)`,
/// where a reduction's output is void.
template <class Signature, bool Stacked = false>
class Plain;

template <class Output, class... Inputs, bool Stacked>
class Plain<Output(Inputs...), Stacked> {
 public:
  explicit Plain(const Setup& setup) : items_(setup.items) {}

  template <class Call>
  auto operator()(const Images& images, Call call) const {
    return bind(images, call, std::index_sequence_for<Inputs...>{});
  }

 private:
  template <class Pixel>
  auto argument(const Frame& frame) const {
    if constexpr (Stacked) {
      return fc::stack(view<Pixel>(frame), items_);
    } else {
      return view<Pixel>(frame);
    }
  }

  template <class Call, std::size_t... Is>
  auto bind(const Images& images, Call call, std::index_sequence<Is...> /*inputs*/) const {
    if constexpr (std::is_void_v<Output>) {
      return call(argument<Inputs>(images.in[Is])...);
    } else {
      return call(argument<Inputs>(images.in[Is])..., argument<Output>(images.out));
    }
  }

  int items_;
};

template <class Signature>
using Stacked = Plain<Signature, true>;

/// A pipeline with its result, behind a Task's functions.
template <class Binder, class Expression>
class Bound {
  using Pipeline = fc::Pipeline<Expression>;
  static constexpr bool reduces = !std::is_void_v<typename Pipeline::Result::Value>;

 public:
  Bound(const Expression& expression, const Setup& setup)
      : pipeline(expression), binder_(setup), stream_(setup.stream) {
    pipeline.set_backend(stream_ != nullptr ? fc::Backend::cuda : fc::Backend::cpu);
  }

  void run(const Images& images) {
    with_arguments(images, [&](auto&... arguments) { pipeline.async(stream_, arguments...); });
  }

  void warm_up(const Images& images) {
    with_arguments(images, [&](auto&... arguments) { pipeline.warm_up(stream_, arguments...); });
  }

  Numbers run_blocking(const Images& images) const {
    if constexpr (reduces) {
      return flatten(binder_(images, std::cref(pipeline)));
    } else {
      binder_(images, std::cref(pipeline));
      return {};
    }
  }

  Numbers numbers() {
    Numbers all;
    if constexpr (reduces) all = flatten(result_.get_all());
    return all;
  }

  std::size_t scratch_bytes() const {
    std::size_t bytes = pipeline.scratch_bytes();
    if constexpr (reduces) bytes += result_.scratch_bytes();
    return bytes;
  }

  Pipeline pipeline;

 private:
  template <class Call>
  void with_arguments(const Images& images, Call call) {
    if constexpr (reduces) {
      binder_(images, [&](const auto&... views) { call(views..., result_); });
    } else {
      binder_(images, [&](const auto&... views) { call(views...); });
    }
  }

  Binder binder_;
  Stream stream_;
  typename Pipeline::Result result_;
};

template <class Recipe>
auto expression_of(const Recipe& recipe, [[maybe_unused]] Size size) {
  if constexpr (fc::is_expression<Recipe>) {
    return recipe;
  } else {
    return recipe(size);
  }
}

/// `Views` is a binder, or the signature of a Plain one. `recipe` is an expression, or makes one of
/// the input's Size. Trait::stageable compiles a kernel per stage too.
template <class Views, Trait Mode = Trait::none, class Recipe>
Entry chain(const std::string& job, const Recipe& recipe) {
  using Binder = std::conditional_t<std::is_function_v<Views>, Plain<Views>, Views>;
  const auto make = [recipe](const Setup& setup) {
    auto expression = expression_of(recipe, setup.size());
    const auto bound = std::make_shared<Bound<Binder, decltype(expression)>>(expression, setup);
    if constexpr (Mode == Trait::stageable) bound->pipeline.set_staged(setup.staged);
    return Task{[bound](const Images& images) { bound->run(images); },
                [bound] { return bound->numbers(); },
                [bound](const Images& images) { return bound->run_blocking(images); },
                [bound](const Images& images) { bound->warm_up(images); },
                [bound] { return bound->scratch_bytes(); }};
  };
  return {job, make, Mode};
}

inline const auto gray = fc::input<Gray8>();
inline const auto second_gray = fc::input<Gray8, 1>();
inline const auto gray16 = fc::input<Gray16>();
inline const auto gray32f = fc::input<Gray32f>();
inline const auto bgr = fc::input<Bgr8>();
inline const auto rgba = fc::input<Rgba8>();

}  // namespace FUSECV_MODE
}  // namespace bench
