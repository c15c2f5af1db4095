// The shape of a kernel: its strip, its band, and where each step's buffers lie in a block's
// memory. The host evaluates the same function for the architecture that the kernel was built for.
#pragma once

#include <fusecv/cuda/row_loader.hpp>
#include <fusecv/cuda/source_box.hpp>
#include <fusecv/cuda/window_layout.hpp>
#include <fusecv/graph/program.hpp>
#include <fusecv/stages/bins.hpp>

namespace fusecv::detail::cuda {

/// The counters that a block keeps for a histogram, besides one for pixels that do not count. Bytes
/// are counted by value, and binned at the end. Large histograms count straight into global memory.
template <class Op>
inline constexpr int block_bins = Op::table_size > 0 ? Op::table_size
                                  : Op::bins <= 8192 ? Op::bins
                                                     : 0;

/// Whether a step is an input with one plane of whole pixels.
template <class S>
inline constexpr bool is_image = S::kind == ops::Kind::input && !S::gathered;

/// What a step asks of a block's memory.
struct Needs {
  int level = pulled;
  int loaded_pixel_bytes = 0;
  int stored_pixel_bytes = 0;
  int sampled_pixel_bytes = 0;  ///< Or of the sampler's map, if that is more
  int column_sum_bytes = 0;     ///< For each column of the strip
  int bins_bytes = 0;
  int table_bytes = 0;
  int box_bytes = 0;    ///< If the layout has source boxes
  int total_bytes = 0;  ///< In each thread's registers
  int plane = 0;
  bool packs_bits = false;
  bool keeps_columns = false;  ///< A sampler that works something out once for each column
  bool blends = false;
  bool warps = false;
  bool follows_map = false;
  bool demosaics = false;
  WindowFacts window;
};

template <class S>
constexpr Needs needs_of() {
  using Op = typename S::Op;
  Needs needs;
  if (!S::live) return needs;
  needs.level = S::level;
  needs.table_bytes = round_up<int>(Op::table_size * sizeof(typename Op::Entry), chunk);
  needs.window = window_facts<Op>();
  needs.plane = S::plane;
  if constexpr (S::kind == ops::Kind::input) {
    if (!S::gathered && S::level != pulled) needs.loaded_pixel_bytes = sizeof(typename Op::Output);
    needs.demosaics = Op::Output::color == Color::demosaiced && S::level != pulled;
  } else if constexpr (S::kind == ops::Kind::sampler) {
    needs.keeps_columns = Op::blends_squares && !std::is_empty_v<typename Op::Column>;
    needs.blends = Op::blends_squares || Op::warps;
    needs.warps = Op::warps;
    needs.follows_map = S::Node::arity > 1;
    // A blend gains from a box only if that is copied, and not filled pixel by pixel.
    if (Op::slants && S::level == 0 &&
        (Op::repositions || is_image<typename S::template Argument<0>>))
      needs.box_bytes = source_box_bytes(sizeof(typename Op::Output));
    using Last = typename S::Node::template Argument<S::Node::arity - 1>;
    needs.sampled_pixel_bytes = larger(sizeof(typename Op::Output), sizeof(typename Last::Output));
  } else if constexpr (S::kind == ops::Kind::store) {
    needs.stored_pixel_bytes = sizeof(typename Op::Output);
    needs.packs_bits = Op::packs_bits;
  } else if constexpr (S::kind == ops::Kind::reduction) {
    needs.total_bytes = sizeof(typename Op::Total);
  } else if constexpr (S::kind == ops::Kind::histogram) {
    if (block_bins<Op> != 0) needs.bins_bytes = round_up(4 * (block_bins<Op> + 1), chunk);
  } else if constexpr (S::kind == ops::Kind::projection) {
    if (Op::summed == ops::Lines::columns) needs.column_sum_bytes = sizeof(typename Op::Output);
  }
  return needs;
}

template <int Steps>
struct Layout {
  int run = 0;    ///< Pixels per thread
  int width = 0;  ///< Of a strip, halo included: a whole number of runs for each thread
  int halo = 0;   ///< Columns at each side that the strip computes but does not output
  int depth = 0;  ///< Bands of input in flight
  int loading_levels = 0;
  bool tensor_cores = false;
  bool source_boxes = false;
  Space space = Space::shared;

  Array<int, Steps> table{};   ///< Byte offsets
  Array<int, Steps> buffer{};  ///< Of an input's rows, a source box, a window or a sink's bins
  int row_scratch = 0;         ///< The offset of the scratch that each row of the band has
  int row_bytes = 0;
  int bytes = 0;
};

struct KindOfWork {
  bool filters = false;
  /// The bytes under its windows, if they are one level and all on the direct engine.
  int direct_bytes = 0;
  int moved_bytes = 0;        ///< Loaded and stored, for each pixel
  bool only_streams = false;  ///< A tile costs little to start, or tiles differ too much to be few
  int fewest_bands = 0;       ///< Of a streaming tile
  int tile_overhead_rows = 0;
};

/// The image to whose memory the strips are aligned.
struct Anchor {
  int plane = 0;
  int pixel_bytes = 0;
};

template <int Steps>
struct Planner {
  ProgramFacts<Steps> facts;
  Array<Needs, Steps> needs;

  template <class Measure>
  constexpr int greatest(Measure measure) const {
    int most = 0;
    for (const Needs& step : needs) most = larger(most, static_cast<int>(measure(step)));
    return most;
  }

  constexpr bool keeps_columns() const {
    return greatest([](const Needs& n) { return n.keeps_columns; }) != 0;
  }

  constexpr bool blends() const {
    return greatest([](const Needs& n) { return n.blends; }) != 0;
  }

  constexpr bool follows_maps() const {
    return greatest([](const Needs& n) { return n.follows_map; }) != 0;
  }

  /// Of the widest window on the tensor cores.
  constexpr int matrix_channels(bool tensor_cores) const {
    return greatest([tensor_cores](const Needs& n) {
      return n.window.engine(tensor_cores) == Engine::tensor_cores ? n.window.source_channels : 0;
    });
  }

  constexpr bool loads(int level) const {
    return greatest([level](const Needs& n) {
             return n.level == level && n.loaded_pixel_bytes > 0;
           }) != 0;
  }

  constexpr Layout<Steps> arrange(bool tensor_cores, int run, int width,
                                  bool source_boxes = false) const {
    Layout<Steps> layout;
    layout.source_boxes = source_boxes;
    layout.run = run;
    layout.tensor_cores = tensor_cores;
    for (int level = 0; level < facts.levels(); ++level) {
      layout.halo += greatest(
          [&](const Needs& n) { return n.level == level ? n.window.reach(tensor_cores) : 0; });
      layout.loading_levels += loads(level) ? 1 : 0;
    }
    // No two strips may share a byte of a bit mask.
    const int byte_columns = greatest([](const Needs& n) { return n.packs_bits ? 8 : 0; });
    layout.halo = round_up(layout.halo, larger(run, byte_columns));
    layout.width = round_up(larger(4 * layout.halo, width), lanes_per_row * run);
    int loaded = 0;
    for (const Needs& step : needs) loaded += step.loaded_pixel_bytes * layout.width;
    layout.depth = preferred_depth(facts.levels() > 1, loaded);

    for (int i = 0; i < Steps; ++i) {
      const Needs& step = needs[i];
      const WindowLayout window(step.window, tensor_cores, layout.width, run,
                                facts.lead(step.level + 1) - facts.lead(step.level));
      if (step.loaded_pixel_bytes > 0) layout.bytes = round_up(layout.bytes, cache_line);
      layout.table[i] = layout.bytes;
      layout.buffer[i] = layout.bytes + step.table_bytes;
      layout.bytes =
          layout.buffer[i] + window.bytes + step.bins_bytes + step.column_sum_bytes * layout.width;
      if (source_boxes) layout.bytes += step.box_bytes;
      if (step.loaded_pixel_bytes > 0)
        layout.bytes += layout.depth * band * loader_bytes(layout.width * step.loaded_pixel_bytes);
      const int staged = larger(step.stored_pixel_bytes, step.sampled_pixel_bytes);
      if (staged > 0)
        layout.row_bytes = larger(layout.row_bytes, lanes_per_row * run * staged + chunk);
    }
    // A warp's two rows of sampled pixels then lie in different banks.
    if (facts.has(ops::Kind::sampler))
      layout.row_bytes = round_up(layout.row_bytes - cache_line / 2, cache_line) + cache_line / 2;
    layout.row_scratch = layout.bytes;
    layout.bytes += band * layout.row_bytes;
    return layout;
  }

  /// The preferred shape, or the nearest that fits shared memory, or else the preferred in global.
  constexpr Layout<Steps> plan(Target target) const {
    const int widest = greatest([](const Needs& n) {
      const int window = larger(n.window.source_channels * n.window.source_sample_bytes,
                                n.window.output_channels * n.window.output_sample_bytes);
      return larger(window, larger(n.loaded_pixel_bytes, n.stored_pixel_bytes));
    });
    const bool flat = facts.levels() == 1;
    const Contents contents{larger(widest, facts.gathers() ? 2 : 1), facts.has(ops::Kind::sampler),
                            flat && !blends(), flat && blends(),
                            matrix_channels(target.tensor_cores) == 4};
    const int run = preferred_run(contents);
    const int width = preferred_width(contents);

    if (flat && greatest([](const Needs& n) { return n.box_bytes; }) > 0) {
      const Layout<Steps> layout = arrange(target.tensor_cores, run, width, true);
      if (layout.bytes <= smaller(target.shared_bytes, most_bytes_in_four_blocks)) return layout;
    }
    for (int columns = width; columns >= narrowest_strip; columns = narrower(columns)) {
      const Layout<Steps> layout =
          arrange(target.tensor_cores, smaller(run, columns / lanes_per_row), columns);
      if (layout.bytes <= target.shared_bytes) return layout;
    }
    Layout<Steps> layout = arrange(target.tensor_cores, run, width);
    layout.space = Space::global;
    return layout;
  }

  constexpr KindOfWork work(const Layout<Steps>& layout) const {
    const bool reduces = facts.results_before(Steps) > 0 || facts.has(ops::Kind::projection);
    KindOfWork kind;
    kind.filters = facts.levels() > 1;
    const auto separable = [](const Needs& n) { return n.window.form == ops::Form::separable; };
    const bool direct = facts.levels() == 2 && greatest(separable) == 0;
    for (const Needs& step : needs) {
      kind.direct_bytes += direct ? step.window.covered_bytes() : 0;
      kind.moved_bytes += step.loaded_pixel_bytes + step.stored_pixel_bytes;
    }
    kind.only_streams =
        !kind.filters && !reduces &&
        (!keeps_columns() || greatest([](const Needs& n) { return n.warps; }) != 0) &&
        greatest([](const Needs& n) { return n.table_bytes; }) == 0;
    kind.fewest_bands =
        layout.source_boxes ? boxed_bands : fewest_streaming_bands(blends(), follows_maps());
    kind.tile_overhead_rows = tile_overhead_rows(
        kind.filters, reduces, greatest([](const Needs& n) { return n.total_bytes; }),
        greatest([](const Needs& n) { return n.bins_bytes + n.column_sum_bytes; }) != 0);
    return kind;
  }

  /// The first stored image, or else the last loaded one.
  constexpr Anchor anchor() const {
    Anchor loaded;
    for (const Needs& step : needs) {
      if (step.stored_pixel_bytes > 0) return {step.plane, step.stored_pixel_bytes};
      if (step.loaded_pixel_bytes > 0) loaded = {step.plane, step.loaded_pixel_bytes};
    }
    return loaded;
  }

  constexpr Pressure pressure(const Layout<Steps>& layout) const {
    Pressure kernel{layout.bytes,   0,    matrix_channels(layout.tensor_cores), 0,
                    follows_maps(), false};
    for (const Needs& step : needs) {
      const WindowFacts& window = step.window;
      kernel.windows += window.source_channels > 0 ? 1 : 0;
      kernel.total_bytes += step.total_bytes;
      kernel.huge_window = kernel.huge_window || window.radius_x + window.radius_y > 32;
    }
    return kernel;
  }

  /// From a warp's first row to its second, which then lies in other banks or has the same colours.
  constexpr int row_spacing(const Layout<Steps>& layout) const {
    if (layout.run == 4 && facts.levels() > 1) return 4;
    return greatest([](const Needs& n) { return n.demosaics; }) != 0 ? 2 : 1;
  }

  /// Whether a thread's runs of a row are few and short enough to unroll.
  constexpr bool unrolls(const Layout<Steps>& layout) const {
    const auto long_window = [&](const Needs& n) {
      return !n.window.light(layout.tensor_cores, layout.run);
    };
    return layout.width <= 32 * lanes_per_row && Steps <= most_unrolled_steps && !facts.gathers() &&
           greatest(long_window) == 0;
  }
};

template <class Root, int... Indices>
constexpr Planner<Root::node_count> make_planner(Ints<Indices...> /*steps*/) {
  return {Program<Root>::facts, {{needs_of<Step<Root, Indices>>()...}}};
}

template <class Root>
inline constexpr Planner<Root::node_count> planner =
    make_planner<Root>(FirstInts<Root::node_count>{});

inline namespace FUSECV_MODE {

/// The layout for the architecture being compiled, as the scalars that device code may use.
template <class AnyRoot>
struct Plan {
  using Root = AnyRoot;
  static constexpr Layout<Root::node_count> layout = planner<Root>.plan(target_of(FUSECV_ARCH));

  static constexpr int run = layout.run;
  static constexpr int width = layout.width;
  static constexpr int halo = layout.halo;
  static constexpr int lanes = lanes_per_row;
  static constexpr int runs = width / (lanes * run);  ///< Of a row, for each thread
  static constexpr bool unrolled = runs == 1 || planner<Root>.unrolls(layout);
  static constexpr int depth = layout.depth;
  static constexpr int row_spacing = planner<Root>.row_spacing(layout);
  static constexpr bool tensor_cores = layout.tensor_cores;
  static constexpr bool starts_early = cuda::starts_early(FUSECV_ARCH);
  static constexpr bool source_boxes = layout.source_boxes;
  static constexpr Space space = layout.space;
  static constexpr int bytes = layout.bytes;
  static constexpr int row_scratch = layout.row_scratch;
  static constexpr int row_bytes = layout.row_bytes;
  /// Each thread keeps this many rows in flight.
  static constexpr int copy_groups = layout.loading_levels * depth;
  static constexpr int blocks_per_sm = wanted_blocks_per_sm(planner<Root>.pressure(layout));
  static constexpr int spare_registers = registers_for_row_sums(planner<Root>.pressure(layout));

  template <int Index>
  static constexpr int table = layout.table[Index];
  template <int Index>
  static constexpr int buffer = layout.buffer[Index];
  template <int Level>
  static constexpr bool loads = planner<Root>.loads(Level);
};

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
