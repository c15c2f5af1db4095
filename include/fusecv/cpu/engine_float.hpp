// Linear filters with many float taps. Each sum waits for its last step, so a block of them advance
// together, a tap at a time. They take the taps in the op's order, and round as it does.
#pragma once

#include <fusecv/cpu/neighbourhood.hpp>
#include <fusecv/stages/linear_filter.hpp>

namespace fusecv::detail::cpu {

/// Across a dense kernel, or the mean of a separable one's sides. With fewer, one pass is faster.
inline constexpr int least_blocked_taps = 7;

/// As a short loop for each vector of `T`, so that an array that it indexes can stay in registers.
template <class T = float, class Body>
FUSECV_IN_LOOP void for_each_in_block(Body body) {
  constexpr int lanes = 32 / sizeof(T);
  FUSECV_ALWAYS_UNROLL
  for (int first = 0; first < block; first += lanes) {
    FUSECV_INDEPENDENT_ITERATIONS
    for (int i = 0; i < lanes; ++i) body(first + i);
  }
}

/// Sets `sums[x]` to `start(x)` plus each of `taps` times its `line_of(tap)[x]`, in whole blocks.
/// `start` may read `sums` only at `x`.
template <bool SkipsZeros, class Start, class LineOf>
void add_taps(float* sums, int count, Start start, const float* taps, int tap_count,
              LineOf line_of) {
  vectorized([=] {
    for (std::ptrdiff_t x = 0; x < count; x += block) {
      float held[block];
      for_each_in_block([&](int i) { held[i] = start(x + i); });
      for (int t = 0; t < tap_count; ++t) {
        asm volatile("");  // at -O3, GCC would jam taps together and leave the sums scalar
        const float tap = taps[t];
        if (SkipsZeros && tap == 0) continue;
        const auto* samples = line_of(t) + x;
        for_each_in_block<std::decay_t<decltype(*samples)>>(
            [&](int i) { held[i] = ops::add_product(held[i], tap, samples[i]); });
      }
      for_each_in_block([&](int i) { sums[x + i] = held[i]; });
    }
  });
}

template <class Op, int Step, int Width, int Height>
class FloatDenseEngine : public Engine {
  using T = typename Op::Source::Sample;
  using Out = typename Op::Output::Sample;
  static constexpr int reach = Op::radius_x * Step;

 public:
  void place(Arena& arena, int count, int /*lines*/) {
    sums_ = arena.take<float>(round_up(count, block));
    converted_ = arena.take<float>(round_up(count, block) + 2 * reach);
  }

  void filter(const Op& op, const Neighbourhood<Op>& in, Out* out) const {
    float* sums = sums_;
    fill_row(line_at(sums), in.count,
             [delta = op.delta](std::ptrdiff_t /*x*/) { return gray(delta); });
    for (int row = 0; row < Height; ++row) {
      const float* line = as_floats(in[row - Op::radius_y] - reach, in.count + 2 * reach);
      add_taps<Op::skips_zeros>(
          sums, in.count, [sums](std::ptrdiff_t x) { return sums[x]; }, &op.taps[row * Width],
          Width, [line](std::ptrdiff_t tap) { return line + tap * Step; });
    }
    fill_row(line_at(out), in.count,
             [sums](std::ptrdiff_t x) { return gray(saturate_cast<Out>(sums[x])); });
  }

 private:
  const float* as_floats(const T* samples, [[maybe_unused]] int count) const {
    if constexpr (std::is_same_v<T, float>) {
      return samples;
    } else {
      fill_row(line_at(converted_), count,
               [samples](std::ptrdiff_t x) { return gray(static_cast<float>(samples[x])); });
      return converted_;
    }
  }

  float* sums_ = nullptr;
  float* converted_ = nullptr;
};

template <class Op, int Step>
class FloatSeparableEngine : public Engine {
  static constexpr int margin = margin_of<Op, Step>;

 public:
  void place(Arena& arena, int count, int /*lines*/) {
    sums_ = arena.take<float>(round_up(count, block));
    columns_ = arena.take<float>(round_up(count, block) + 2 * margin);
  }

  void filter(const Op& op, const Neighbourhood<Op>& in, typename Op::Output::Sample* out) const {
    const auto zero = [](std::ptrdiff_t /*x*/) { return 0.0F; };
    add_taps<Op::skips_zeros>(
        columns_, in.count + 2 * margin, zero, &op.taps_y[op.y.first], op.y.count,
        [in, top = op.y.first - Op::radius_y](int tap) { return in[top + tap] - margin; });
    const float* left = columns_ + margin + (op.x.first - Op::radius_x) * Step;
    add_taps<Op::skips_zeros>(sums_, in.count, zero, &op.taps_x[op.x.first], op.x.count,
                              [left](std::ptrdiff_t tap) { return left + tap * Step; });
    fill_row(line_at(out), in.count, [sums = sums_, rounding = op.rounding](std::ptrdiff_t x) {
      return gray(rounding(sums[x]));
    });
  }

 private:
  float* sums_ = nullptr;
  float* columns_ = nullptr;
};

}  // namespace fusecv::detail::cpu
