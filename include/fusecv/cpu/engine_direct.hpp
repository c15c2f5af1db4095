// The engines for any window: they call the op at every sample.
#pragma once

#include <algorithm>
#include <fusecv/cpu/neighbourhood.hpp>

namespace fusecv::detail::cpu {

template <class Op, int Step>
class DenseEngine : public Engine {
  using Around = SamplesAround<typename Op::Source::Sample, Op::radius_y, Step>;

 public:
  void prepare([[maybe_unused]] const Op& op) {
    if constexpr (Op::skips_zeros)
      has_zero_tap_ = std::find(op.taps.begin(), op.taps.end(), 0.0F) != op.taps.end();
  }

  void filter(const Op& op, const Neighbourhood<Op>& in, typename Op::Output::Sample* out) const {
    if constexpr (Op::skips_zeros) {
      if (!has_zero_tap_)
        return fill([op](Around at) { return op.template weigh<false>(at); }, in, out);
    }
    fill(op, in, out);
  }

 private:
  template <class Filter>
  static void fill(const Filter& filter, const Neighbourhood<Op>& in,
                   typename Op::Output::Sample* out) {
    vectorized([filter, &in, out] {
      const auto lines = in.lines();
      fill_blocks(line_at(out), in.count,
                  [&](std::ptrdiff_t x) { return gray(filter(Around{lines, x})); });
    });
  }

  bool has_zero_tap_ = true;
};

template <class Op, int Step>
class SeparableEngine : public Engine {
  using Around = SamplesAround<typename Op::Source::Sample, Op::radius_y, Step>;
  using Column = typename Op::Column;
  static constexpr int reach = Op::radius_x * Step;

 public:
  void place(Arena& arena, int count, int /*lines*/) {
    columns_ = arena.take<Column>(round_up(count, block) + 2 * reach);
  }

  void filter(const Op& op, const Neighbourhood<Op>& in, typename Op::Output::Sample* out) const {
    Column* columns = columns_;
    vectorized([op, &in, out, columns] {
      const auto lines = in.lines(-reach);
      const int count = in.count;
      fill_blocks(line_at(columns), count + 2 * reach,
                  [&](std::ptrdiff_t x) { return gray(op.down(Around{lines, x})); });
      fill_blocks(line_at(out), count, [&](std::ptrdiff_t x) {
        return gray(op.across(ColumnsAround<Column, Step>{columns + reach + x}));
      });
    });
  }

 private:
  Column* columns_ = nullptr;
};

}  // namespace fusecv::detail::cpu
