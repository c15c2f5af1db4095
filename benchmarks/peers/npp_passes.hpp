// The steps that the jobs in NPP are made of.
#pragma once

#include <cmath>
#include <numeric>

#include "jobs/parameters.hpp"
#include "peers/npp_call.hpp"

namespace bench::npp {

/// A step of a longer job.
using Pass = std::function<void(Call&, const Frame& from, const Frame& to)>;

inline Entry job(const std::string& name, const Body& body) { return {name, task(body)}; }

inline Entry job(const std::string& name, const Pass& pass) {
  return job(name, [pass](Call& x) { pass(x, x.a, x.out); });
}

template <class Function, class... More>
Body unary(Function function, More... more) {
  return [=](Call& x) { x(function, x.a, x.out, x.size, more...); };
}

template <class Function, class... More>
Body binary(Function function, More... more) {
  return [=](Call& x) { x(function, x.a, x.b, x.out, x.size, more...); };
}

template <class Function, class... Window>
Pass filter(Function function, Window... window) {
  return
      [=](Call& x, const Frame& from, const Frame& to) { x.filter(function, from, to, window...); };
}

template <class Function>
Pass rectangle(Function function, int width, int height) {
  return filter(function, NppiSize{width, height}, NppiPoint{width / 2, height / 2});
}

template <class Function>
Pass square(Function function, int side) {
  return rectangle(function, side, side);
}

inline Pass in_turn(const Pass& first, const Pass& second) {
  return [=](Call& x, const Frame& from, const Frame& to) {
    const Frame between = x.temporary(to.size(), to.format);
    first(x, from, between);
    second(x, between, to);
  };
}

template <class Function>
Pass row_then_column(Function function, int side) {
  return in_turn(rectangle(function, side, 1), rectangle(function, 1, side));
}

/// `after` is the arguments that follow the count of taps.
template <class Function, class Taps, class... After>
Pass with_taps(Function function, const Taps& taps, After... after) {
  return [=](Call& x, const Frame& from, const Frame& to) {
    x.filter(function, from, to, x.constant(taps), after...);
  };
}

template <class Function>
Pass dense7(Function function) {
  return with_taps(function, dense_taps(), NppiSize{7, 7}, NppiPoint{3, 3});
}

template <class Function>
Pass separable7(Function rows, Function columns) {
  return in_turn(with_taps(rows, separable_taps, 7, 3), with_taps(columns, separable_taps, 7, 3));
}

/// OpenCV's sigma for the size.
inline double default_sigma(int side) { return 0.3 * ((side - 1) / 2.0 - 1) + 0.8; }

/// Of the default sigma, scaled to sum to `total`.
template <class Tap>
std::vector<Tap> gaussian_taps(int side, double total) {
  const double sigma = default_sigma(side);
  std::vector<double> bell(side);
  for (int i = 0; i < side; ++i)
    bell[i] = std::exp(-std::pow((i - (side - 1) / 2.0) / sigma, 2) / 2);
  const double scale = total / std::accumulate(bell.begin(), bell.end(), 0.0);
  std::vector<Tap> taps;
  taps.reserve(bell.size());
  for (const double height : bell)
    taps.push_back(static_cast<Tap>(height * scale + (std::is_integral_v<Tap> ? 0.5 : 0)));
  return taps;
}

template <class Function>
Pass separable_gauss(Function rows, Function columns, int side) {
  constexpr int divisor = 256;
  const auto taps = gaussian_taps<Npp32s>(side, divisor);
  return in_turn(with_taps(rows, taps, side, side / 2, divisor),
                 with_taps(columns, taps, side, side / 2, divisor));
}

inline Pass separable_gauss(Format format, int side) {
  if (format.channels == 1)
    return separable_gauss(nppiFilterRowBorder_8u_C1R_Ctx, nppiFilterColumnBorder_8u_C1R_Ctx, side);
  if (format.channels == 3)
    return separable_gauss(nppiFilterRowBorder_8u_C3R_Ctx, nppiFilterColumnBorder_8u_C3R_Ctx, side);
  return separable_gauss(nppiFilterRowBorder_8u_C4R_Ctx, nppiFilterColumnBorder_8u_C4R_Ctx, side);
}

template <class Function>
Pass advanced_gauss(Function function, int side) {
  return [=, taps = gaussian_taps<float>(side, 1)](Call& x, const Frame& from, const Frame& to) {
    x.filter(function, from, to, side, x.constant(taps));
  };
}

template <class Function, class Query>
Pass median(Function function, Query query, int side) {
  return [=](Call& x, const Frame& from, const Frame& to) {
    const NppiSize window{side, side};
    Npp32u bytes = 0;
    x(query, x.size, window, &bytes, NPP_BORDER_REPLICATE);
    x.filter(function, from, to, window, NppiPoint{side / 2, side / 2}, x.buffer(bytes));
  };
}

inline Pass median(int side) {
  return median(nppiFilterMedianBorder_8u_C1R_Ctx, nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx,
                side);
}

inline void in_hsv_range(Call& x, const Frame& from, const Frame& to,
                         const std::array<int, 3>& lower, const std::array<int, 3>& upper) {
  // NPP's hue goes to 255, OpenCV's to 180.
  const auto bound = [](const std::array<int, 3>& hsv) {
    return std::array<Npp8u, 3>{Npp8u(hsv[0] * 255 / 180), Npp8u(hsv[1]), Npp8u(hsv[2])};
  };
  const Frame below = x.temporary(u8c1);
  x(nppiCompareC_8u_C3R_Ctx, from, bound(lower).data(), to, x.size, NPP_CMP_GREATER_EQ);
  x(nppiCompareC_8u_C3R_Ctx, from, bound(upper).data(), below, x.size, NPP_CMP_LESS_EQ);
  x(nppiAnd_8u_C1IR_Ctx, below, to, x.size);
}

template <class Function>
void resize(Call& x, Function function, const Frame& from, const Frame& to, int method) {
  x(function, from, size_of(from), whole(from), to, size_of(to), whole(to), method);
}

inline void resize(Call& x, const Frame& from, const Frame& to, int method) {
  resize(x, nppiResize_8u_C3R_Ctx, from, to, method);
}

/// Room for any one reduction's value.
inline Address total(Call& x) { return x.buffer(256 * sizeof(Npp32s)); }

/// A reduction to one value for each channel.
template <class Function, class Query>
void reduce(Call& x, Function function, Query query, const Frame& image) {
  const Address scratch = x.scratch(query), values = total(x);
  x(function, image, x.size, scratch, values);
}

template <class Function, class Query>
Body sum(Function function, Query query) {
  return [=](Call& x) { reduce(x, function, query, x.a); };
}

template <class Function, class Query>
void find_extremes(Call& x, Function function, Query query, const Frame& image) {
  const Address scratch = x.scratch(query);
  const Address least = total(x), most = total(x), low = total(x), high = total(x);
  x(function, image, x.size, least, most, low, high, scratch);
}

inline void count_non_zero(Call& x, const Frame& image) {
  const Address scratch = x.scratch(nppiCountInRangeGetBufferHostSize_8u_C1R_Ctx);
  x(nppiCountInRange_8u_C1R_Ctx, image, x.size, total(x), 1, 255, scratch);
}

/// All channels of a frame, as the width of a one-channel image.
inline NppiSize samples_of(const Frame& frame) {
  return {frame.width * frame.format.channels, frame.height};
}

}  // namespace bench::npp
