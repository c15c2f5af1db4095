// The point stages, under OpenCV's names.
#pragma once

#include <fusecv/graph/expression.hpp>
#include <fusecv/stages/arithmetic.hpp>
#include <fusecv/stages/bitwise.hpp>
#include <fusecv/stages/channels.hpp>
#include <fusecv/stages/color.hpp>
#include <fusecv/stages/compare.hpp>
#include <fusecv/stages/yuv.hpp>
#include <iterator>

namespace fusecv {
namespace detail {

/// A second operand that is not an image. A plain number serves every channel.
struct Numbers {
  Scalar values;

  Numbers(const Scalar& per_channel) : values(per_channel) {}

  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Numbers(Number number) : values(Scalar::all(static_cast<double>(number))) {}

  template <class... More>
  Numbers(double first, double second, More... more) : values(first, second, more...) {}
};

template <class... Ts>
using IfExpressions = std::enable_if_t<(is_expression<Ts> && ...), int>;

/// The constant that `Op` combines with the pixels of `E`.
template <class Op, class E>
auto operand_for(const Numbers& numbers) {
  require_images<E>();
  using Number = typename Op::template Number<SampleOf<E>>;
  return make_node(ops::Fill<typename PixelOf<E>::template With<Number>>(numbers.values));
}

/// Any Gray8 expression, as 0 and 255.
template <class Mask>
auto as_mask(const Mask& mask) {
  require_mask<Mask>();
  if constexpr (Mask::Op::gives_mask) {
    return mask;
  } else {
    return make_node(ops::Nonzero{}, mask);
  }
}

template <class E, class Mask>
auto masked(const E& value, const Mask& mask) {
  return make_node(ops::Select{}, as_mask(mask), value);
}

/// `f(a, b)` with either operand a number, `f(a, b, mask)`, and the stage `a | f(number)`.
template <class Op>
struct BinaryFunction {
  template <class A, class B, IfExpressions<A, B> = 0>
  auto operator()(const A& a, const B& b) const {
    require_same_pixels<A, B>();
    return make_node(Op{}, a, b);
  }

  template <class A, IfExpressions<A> = 0>
  auto operator()(const A& a, const Numbers& b) const {
    return make_node(Op{}, a, operand_for<Op, A>(b));
  }

  template <class B, IfExpressions<B> = 0>
  auto operator()(const Numbers& a, const B& b) const {
    return make_node(Op{}, operand_for<Op, B>(a), b);
  }

  template <class A, class B, class Mask>
  auto operator()(const A& a, const B& b, const Mask& mask) const {
    return masked((*this)(a, b), mask);
  }

  auto operator()(const Numbers& b) const {
    return stage([b](const auto& a) { return BinaryFunction{}(a, b); });
  }
};

template <class To, class E>
auto convert_yuv(const E& source, YuvMatrix matrix, YuvRange range) {
  static_assert(PixelOf<E>::color == Color::yuv,
                "fusecv: cvtColor takes a matrix and a range only for a YUV input.");
  static_assert(ops::is_rgb_family<To> && is_byte<typename To::Sample>,
                "fusecv: a YUV input converts to 8-bit BGR, RGB or grey first.");
  return make_node(ops::FromYuv<To>(matrix, range), source);
}

template <class To, class E>
auto convert_color(const E& source) {
  using From = PixelOf<E>;
  if constexpr (std::is_same_v<From, To>) {
    return source;
  } else if constexpr (From::color != Color::yuv) {
    return make_node(ops::color_conversion<From, To>(), source);
  } else if constexpr (std::is_same_v<To, Gray8>) {
    return make_node(ops::YuvToGray{}, source);
  } else {
    return convert_yuv<To>(source, YuvMatrix::bt601, YuvRange::limited);
  }
}

template <class T>
struct SampleOrPixel {
  using Sample = T;
};

/// `To` is a pixel type, or a sample type for the channels of `P`.
template <class To, class P>
constexpr auto target_sample() {
  using Sample = typename std::conditional_t<is_pixel<To>, To, SampleOrPixel<To>>::Sample;
  static_assert(!is_pixel<To> || std::is_same_v<To, typename P::template With<Sample>>,
                "fusecv: this stage changes only the sample type; change colours with cvtColor.");
  static_assert(is_stage_sample<Sample>,
                "fusecv: samples are uint8_t, uint16_t, int16_t or float.");
  return Sample{};
}

/// The sample type of `E` piped into a stage with an output type `To`, where void keeps the type.
template <class To, class E>
using TargetSample =
    decltype(target_sample<std::conditional_t<std::is_void_v<To>, SampleOf<E>, To>, PixelOf<E>>());

}  // namespace detail

/// An image of one colour, as large as the images it meets.
template <class P>
auto constant(const detail::Numbers& value) {
  return detail::make_node(ops::Fill<P>(value.values));
}

template <class To>
auto cvtColor() {
  return stage([](const auto& source) { return detail::convert_color<To>(source); });
}

/// From a camera's YUV to any RGB order. The plain cvtColor is BT.601 in limited range, as OpenCV.
template <class To>
auto cvtColor(YuvMatrix matrix, YuvRange range = YuvRange::limited) {
  return stage([=](const auto& source) { return detail::convert_yuv<To>(source, matrix, range); });
}

/// 255 where every channel is within its bounds. On HSV, a lower hue above the upper wraps through
/// red.
inline auto inRange(const Scalar& lower, const Scalar& upper) {
  return stage([=](auto source) {
    return detail::make_node(ops::InRange<detail::PixelOf<decltype(source)>>(lower, upper), source);
  });
}

inline auto threshold(double thresh, double maxval, ThresholdType type = THRESH_BINARY) {
  return stage([=](auto source) {
    using Op = ops::Threshold<detail::SampleOf<decltype(source)>>;
    return detail::make_node(Op(thresh, maxval, type), source);
  });
}

// Each takes (a, b), (a, b, mask) or, as a stage, (b). Outside a mask the result is zero.
inline constexpr detail::BinaryFunction<ops::BitwiseAnd> bitwise_and;
inline constexpr detail::BinaryFunction<ops::BitwiseOr> bitwise_or;
inline constexpr detail::BinaryFunction<ops::BitwiseXor> bitwise_xor;
inline constexpr detail::BinaryFunction<ops::Add> add;
inline constexpr detail::BinaryFunction<ops::Subtract> subtract;
inline constexpr detail::BinaryFunction<ops::AbsDiff> absdiff;
inline constexpr detail::BinaryFunction<ops::Min> min;
inline constexpr detail::BinaryFunction<ops::Max> max;

inline auto bitwise_not() { return detail::stage_of(ops::BitwiseNot{}); }

template <class E>
auto bitwise_not(const E& source) {
  return source | bitwise_not();
}

template <class E, class Mask>
auto bitwise_not(const E& source, const Mask& mask) {
  return detail::masked(bitwise_not(source), mask);
}

template <class A, class B, detail::IfExpressions<A, B> = 0>
auto multiply(const A& a, const B& b) {
  detail::require_same_pixels<A, B>();
  return detail::make_node(ops::Product{}, a, b);
}

template <class A, class B, detail::IfExpressions<A, B> = 0>
auto multiply(const A& a, const B& b, double scale) {
  detail::require_same_pixels<A, B>();
  return detail::make_node(ops::Multiply<detail::SampleOf<A>>(scale), a, b);
}

template <class A, detail::IfExpressions<A> = 0>
auto multiply(const A& a, const detail::Numbers& b, double scale = 1) {
  using Op = ops::Multiply<detail::SampleOf<A>>;
  return detail::make_node(Op(scale), a, detail::operand_for<Op, A>(b));
}

inline auto multiply(const detail::Numbers& b) {
  return stage([b](const auto& a) { return multiply(a, b); });
}

template <class A, class B>
auto addWeighted(const A& a, double alpha, const B& b, double beta, double gamma) {
  detail::require_same_pixels<A, B>();
  return detail::make_node(ops::AddWeighted(alpha, beta, gamma), a, b);
}

/// sqrt(x^2 + y^2), as float.
template <class X, class Y>
auto magnitude(const X& x, const Y& y) {
  detail::require_same_pixels<X, Y>();
  return detail::make_node(ops::Magnitude{}, x, y);
}

/// `To` is a sample type such as `float`, or a pixel type such as `fc::Gray32f`.
template <class To>
auto convertTo(double alpha = 1, double beta = 0) {
  return stage([=](auto source) {
    using Op = ops::Convert<detail::TargetSample<To, decltype(source)>, ops::Sign::kept>;
    return detail::make_node(Op(alpha, beta), source);
  });
}

inline auto convertScaleAbs(double alpha = 1, double beta = 0) {
  return stage([=](auto source) {
    return detail::make_node(ops::Convert<std::uint8_t, ops::Sign::dropped>(alpha, beta), source);
  });
}

/// `table` is any container of 256 samples, or of 256 pixels with the image's channels. It is
/// copied.
template <class Table>
auto LUT(const Table& table) {
  using Item = std::decay_t<decltype(*std::begin(table))>;
  using Entry = std::conditional_t<is_pixel<Item>, Item, Pixel<Item, 1>>;
  static_assert(detail::is_stage_sample<typename Entry::Sample>,
                "fusecv: a LUT holds uint8_t, uint16_t, int16_t or float, or pixels of those.");
  const auto length = std::distance(std::begin(table), std::end(table));
  detail::require(length == 256, "a LUT has 256 entries, not ", length);
  ops::Lookup<Entry> op;
  int i = 0;
  for (const Item& entry : table) op.entries[i++] = Entry{entry};
  return stage([op](auto source) {
    using P = detail::PixelOf<decltype(source)>;
    static_assert(detail::is_byte<typename P::Sample>, "fusecv: LUT takes 8-bit pixels.");
    static_assert(Entry::channels == 1 || Entry::channels == P::channels,
                  "fusecv: a LUT has one channel, or as many as the image.");
    return detail::make_node(op, source);
  });
}

inline auto extractChannel(int channel) {
  return stage([=](auto source) {
    constexpr int channels = detail::PixelOf<decltype(source)>::channels;
    return detail::make_node(ops::ExtractChannel(channel, channels), source);
  });
}

/// One-channel images as the channels of a `P`, or of a plain pixel without one.
template <class P = void, class First, class... Rest>
auto merge(const First& first, const Rest&... rest) {
  detail::require_same_pixels<First, Rest...>();
  static_assert(detail::PixelOf<First>::channels == 1, "fusecv: merge takes one-channel images.");
  using Plain = Pixel<detail::SampleOf<First>, 1 + sizeof...(Rest)>;
  using Merged = std::conditional_t<std::is_void_v<P>, Plain, P>;
  static_assert(std::is_same_v<Pixel<typename Merged::Sample, Merged::channels>, Plain>,
                "fusecv: merge needs one image per channel, of the pixel's sample type.");
  return detail::make_node(ops::Merge<Merged::color>{}, first, rest...);
}

/// `set` where the mask is not zero, `clear` elsewhere.
template <class Mask, class A, class B>
auto select(const Mask& mask, const A& set, const B& clear) {
  detail::require_same_pixels<A, B>();
  return detail::make_node(ops::Select{}, detail::as_mask(mask), set, clear);
}

template <class A, class B, detail::IfExpressions<A, B> = 0>
auto compare(const A& a, const B& b, CmpType type) {
  detail::require_same_pixels<A, B>();
  return detail::make_node(ops::Compare(type), a, b);
}

template <class A, detail::IfExpressions<A> = 0>
auto compare(const A& a, const detail::Numbers& b, CmpType type) {
  detail::require_images<A>();
  return detail::make_node(ops::CompareToScalar<detail::PixelOf<A>>(b.values, type), a);
}

template <class B, detail::IfExpressions<B> = 0>
auto compare(const detail::Numbers& a, const B& b, CmpType type) {
  constexpr CmpType mirrored[] = {CMP_EQ, CMP_LT, CMP_LE, CMP_GT, CMP_GE, CMP_NE};
  ops::require_known(type);
  return compare(b, a, mirrored[type]);
}

inline auto compare(const detail::Numbers& b, CmpType type) {
  return stage([=](const auto& a) { return compare(a, b, type); });
}

}  // namespace fusecv
