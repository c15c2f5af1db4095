// One stage of each family on the pixel types that the other sources leave out.
#include "jobs/retyped.hpp"

#include "chains/adapter.hpp"

namespace bench {
namespace {

template <class Pixel>
std::string name_for(const char* stage) {
  const Depth depth = std::is_same_v<typename Pixel::Sample, float> ? Depth::f32 : Depth::u8;
  return typed_name(stage, {depth, Pixel::channels});
}

template <class Pixel, class... More, class Expression>
Entry image_job(const char* stage, const Expression& expression) {
  return chain<typename Expression::Output(Pixel, More...)>(name_for<Pixel>(stage), expression);
}

template <class... Pixels, class Stage>
Registration unary(const char* name, const Stage& stage) {
  return {"fusecv", {image_job<Pixels>(name, fc::input<Pixels>() | stage)...}};
}

template <class... Pixels, class Function>
Registration binary(const char* name, const Function& function) {
  return {
      "fusecv",
      {image_job<Pixels, Pixels>(name, function(fc::input<Pixels>(), fc::input<Pixels, 1>()))...}};
}

template <class... Pixels, class Sink>
Registration reduction(const char* name, const Sink& sink) {
  return {"fusecv", {chain<void(Pixels)>(name_for<Pixels>(name), fc::input<Pixels>() | sink)...}};
}

template <class... Pixels>
Registration shrinking(const char* name) {
  return {"fusecv", {chain<Pixels(Pixels)>(name_for<Pixels>(name), [](Size size) {
            return fc::input<Pixels>() | fc::resize(to_fusecv(two_thirds(size)));
          })...}};
}

const Registration entries[] = {
    binary<Bgr8, Rgba8, Gray32f>("add", fc::add),
    binary<Bgr8, Rgba8, Gray32f>("bitwise_and", fc::bitwise_and),
    binary<Bgr8, Rgba8, Gray32f>("compare", std::greater<>()),
    unary<Bgr8, Rgba8>("threshold", fc::threshold(level, 255)),
    unary<Bgr8, Rgba8>("convert_to", fc::convertTo<float>()),
    unary<Gray32f>("convert_to", fc::convertTo<std::uint8_t>()),
    unary<Rgba8>("gauss5", fc::GaussianBlur<5>()),
    unary<Bgr8, Gray32f>("box5", fc::blur<5>()),
    unary<Bgr8, Rgba8, Gray32f>("sep_filter7", fc::sepFilter2D<7>(separable_taps, separable_taps)),
    unary<Bgr8, Rgba8, Gray32f>("filter2d7", fc::filter2D<7>(dense_taps())),
    unary<Bgr8, Rgba8>("sobel3", fc::Sobel<std::int16_t>(1, 0)),
    unary<Gray32f>("sobel3", fc::Sobel<float>(1, 0)),
    unary<Bgr8, Rgba8, Gray32f>("median3", fc::medianBlur<3>()),
    unary<Bgr8, Gray32f>("erode5", fc::erode<5>()),
    shrinking<Gray8, Rgba8, Gray32f>("resize_linear"),
    reduction<Rgba8, Gray32f>("sum", fc::sum()),
};

}  // namespace
}  // namespace bench
