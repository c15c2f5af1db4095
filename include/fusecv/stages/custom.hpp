// Users' own functors, as point, window and reduction ops.
#pragma once

#include <fusecv/stages/axis.hpp>

// nvcc only warns when a host-only functor is called from shared code, and then emits an empty
// kernel. For the calls below that is an error, and the function's name is its message.
#if defined(__NVCC_DIAG_PRAGMA_SUPPORT__)
#pragma nv_diagnostic push
#pragma nv_diag_error 20011, 20013, 20014, 20015
#endif

namespace fusecv::ops {

template <class Functor, class... Arguments>
FUSECV_INLINE auto mark_your_functor_FUSECV_HOST_DEVICE(const Functor& functor,
                                                        const Arguments&... arguments) {
  return functor(arguments...);
}

/// A functor may return a pixel, a sample, or a bool for a mask of 255 and 0.
template <class Value>
FUSECV_INLINE auto as_pixel(const Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    return Gray8{value ? std::uint8_t{255} : std::uint8_t{0}};
  } else if constexpr (!is_pixel<Value>) {
    static_assert(
        detail::is_stage_sample<Value>,
        "fusecv: a functor returns a pixel, a bool, uint8_t, uint16_t, int16_t or float.");
    return as_pixel(Pixel<Value, 1>{value});
  } else if constexpr (std::is_same_v<typename Value::Sample, float>) {
    // Rounds here, so that the next stage cannot contract a last multiplication into its own sum.
    return per_channel(value, [](float sample) { return detail::multiply(sample, 1); });
  } else {
    static_assert(detail::is_stage_sample<typename Value::Sample>,
                  "fusecv: a functor's pixel has samples of uint8_t, uint16_t, int16_t or float.");
    return value;
  }
}

template <class Functor, class = void>
inline constexpr const char* functor_name = "custom";
template <class Functor>
inline constexpr const char* functor_name<Functor, std::void_t<decltype(Functor::name)>> =
    Functor::name;

enum class Position { unused, first_argument };

template <class Functor, Position At>
struct CustomPoint : PointOp {
  static constexpr const char* name = functor_name<Functor>;
  static constexpr bool custom = true;
  static constexpr bool positional = At == Position::first_argument;

  template <class... Arguments>
  FUSECV_INLINE auto operator()(const Arguments&... arguments) const {
    return as_pixel(mark_your_functor_FUSECV_HOST_DEVICE(functor, arguments...));
  }

  Functor functor;
};

/// Stands for the executors' accessors while a window functor's return type is found.
template <class P>
struct AnyNeighbours {
  FUSECV_INLINE P operator()(int /*dx*/, int /*dy*/) const { return {}; }
};

template <class Functor, class P, int Width, int Height>
struct CustomWindow : WindowOp<P> {
  using Output = decltype(as_pixel(std::declval<const Functor&>()(AnyNeighbours<P>{})));
  static constexpr const char* name = functor_name<Functor>;
  static constexpr bool custom = true;
  static constexpr Form form = Form::whole_pixel;
  static constexpr int radius_x = Axis<Width>::radius;
  static constexpr int radius_y = Axis<Height>::radius;

  CustomWindow(const Functor& user_functor, const Border& border)
      : WindowOp<P>(border), functor(user_functor) {}

  template <class At>
  FUSECV_INLINE Output operator()(At at) const {
    return as_pixel(mark_your_functor_FUSECV_HOST_DEVICE(functor, at));
  }

  Functor functor;
};

/// `functor(position, pixel)` gives one pixel's total, and `combine(a, b)` merges two.
template <class Sum, class Functor, class Combine>
struct CustomReduction : ReductionOp {
  static_assert(std::is_trivially_copyable_v<Sum>,
                "fusecv: a reduction's total must be trivially copyable.");
  static constexpr const char* name = functor_name<Functor>;
  static constexpr bool custom = true;
  using Total = Sum;

  FUSECV_INLINE Total identity() const { return neutral; }
  FUSECV_INLINE static Total value(const Total& total) { return total; }

  FUSECV_INLINE Total merge(const Total& a, const Total& b) const {
    return mark_your_functor_FUSECV_HOST_DEVICE(combine, a, b);
  }

  template <class Run, class Mask>
  FUSECV_INLINE void add(Total& total, Point origin, const Run& run, const Mask& mask) const {
    FUSECV_UNROLL
    for (int i = 0; i < Run::size; ++i) {
      if (mask[i][0] == 0) continue;
      const Point at{origin.x + i, origin.y};
      total = merge(total, mark_your_functor_FUSECV_HOST_DEVICE(functor, at, run[i]));
    }
  }

  Total neutral;
  Functor functor;
  Combine combine;
};

}  // namespace fusecv::ops

#if defined(__NVCC_DIAG_PRAGMA_SUPPORT__)
#pragma nv_diagnostic pop
#endif
