// Which engine runs a window, and where its buffers lie in a block's memory.
#pragma once

#include <fusecv/cuda/tuning.hpp>
#include <fusecv/stages/op.hpp>

namespace fusecv::detail::cuda {

enum class Engine {
  none,
  tensor_cores,  ///< 8-bit taps, as banded matrix products
  dp4a,          ///< 8-bit taps, four at a time
  separable,     ///< Any separable op: down, then across
  direct,        ///< Any other op
};

constexpr const char* name_of(Engine engine) {
  constexpr const char* names[] = {"no", "tensor-core", "dp4a", "separable", "direct"};
  return names[static_cast<int>(engine)];
}

struct WindowFacts {
  ops::Form form{};
  bool byte_taps = false;
  int radius_x = 0;
  int radius_y = 0;
  int source_channels = 0;  ///< Zero for a step that is not a window
  int source_sample_bytes = 0;
  int output_channels = 0;
  int output_sample_bytes = 0;
  int column_bytes = 0;  ///< Of a value between the two passes

  constexpr Engine engine(bool tensor_cores) const {
    if (source_channels == 0) return Engine::none;
    if (byte_taps) return tensor_cores ? Engine::tensor_cores : Engine::dp4a;
    return form == ops::Form::separable ? Engine::separable : Engine::direct;
  }

  constexpr int covered_bytes() const {
    return (2 * radius_x + 1) * (2 * radius_y + 1) * source_channels * source_sample_bytes;
  }

  constexpr bool in_two_passes(bool tensor_cores) const {
    return engine(tensor_cores) == Engine::dp4a || engine(tensor_cores) == Engine::separable;
  }

  /// Whether the code that gets a run of outputs is short enough to repeat.
  constexpr bool light(bool tensor_cores, int run) const {
    return !in_two_passes(tensor_cores) ||
           (2 * radius_x + 1) * run * source_channels <= most_unrolled_taps;
  }

  /// The columns lost at each side of a strip: the radius, rounded up to the engine's unit.
  constexpr int reach(bool tensor_cores) const {
    return round_up(radius_x, engine(tensor_cores) == Engine::tensor_cores ? 8 : 4);
  }
};

template <class Op>
constexpr WindowFacts window_facts() {
  WindowFacts facts;
  if constexpr (Op::kind == ops::Kind::window) {
    using Source = typename Op::Source;
    using Output = typename Op::Output;
    facts = {Op::form,         Op::byte_taps,
             Op::radius_x,     Op::radius_y,
             Source::channels, sizeof(typename Source::Sample),
             Output::channels, sizeof(typename Output::Sample)};
    if constexpr (Op::form == ops::Form::separable)
      facts.column_bytes = larger<int>(sizeof(typename Op::Column), Op::gives_mask ? 1 : 2);
  }
  return facts;
}

/// A block works on a strip `width` pixels wide, in runs of `run`.
///
/// The filter leaves a band of outputs or, between two passes, of columns. A run's columns may fill
/// several 16-byte vectors; a row then holds the first vectors of all its runs, then the second
/// ones, and so on, so that neighbouring threads meet different banks in both passes.
struct WindowLayout {
  Engine engine = Engine::none;
  int reach = 0;
  int ring_rows = 0;  ///< One more row holds the constant border
  int source_pitch = 0;
  int output_pitch = 0;
  int table_rows = 0;
  int unused_rows = 0;   ///< At the table's start, where matrices want whole blocks of rows
  int vectors = 1;       ///< Of a run's columns
  int vector_pitch = 0;  ///< From a run's first vector to its second

  // Byte offsets; the ring is at 0.
  int output = 0;
  int table = 0;
  int fragments = 0;
  int bytes = 0;

  constexpr WindowLayout() = default;

  /// The window's input runs `lead` rows ahead of its output.
  constexpr WindowLayout(const WindowFacts& window, bool tensor_cores, int width, int run, int lead)
      : engine(window.engine(tensor_cores)), reach(window.reach(tensor_cores)) {
    if (engine == Engine::none) return;
    const bool matrices = engine == Engine::tensor_cores;
    // Sixteen more bytes a row, and whole groups of 8 rows, put a matrix's rows in different banks.
    // So they do a warp's two rows of short runs or direct outputs, which lie four rows apart.
    const int padding = matrices || run == 4 || engine == Engine::direct ? 16 : 0;
    ring_rows = round_up(window.radius_y + band + lead, matrices ? 8 : 1);
    source_pitch = width * window.source_sample_bytes + padding;
    output_pitch = width * window.output_sample_bytes + padding;
    table_rows = round_up(band + 2 * window.radius_y, matrices ? 16 : 4);
    if (matrices) unused_rows = table_rows - band - 2 * window.radius_y;

    int margin = 0;  // for the strip's outermost runs to read
    if (window.in_two_passes(tensor_cores)) {
      vectors = divide_up(run * window.column_bytes, 16);
      vector_pitch = width * window.column_bytes / vectors + (vectors > 1 ? 128 / vectors : 0);
      output_pitch = vectors * vector_pitch;
      margin = round_up(round_up(reach, run) * window.column_bytes, 16);
    }

    output = window.source_channels * (ring_rows + 1) * source_pitch + margin;
    table = output + window.output_channels * band * output_pitch + margin;
    fragments = table + table_rows * 4;
    const int matrix_blocks = 1 + reach / 8 + divide_up(16 + 2 * window.radius_y, 16);
    bytes = fragments + (matrices ? 2 * matrix_blocks * warp_size * 4 : 0);
  }
};

}  // namespace fusecv::detail::cuda
