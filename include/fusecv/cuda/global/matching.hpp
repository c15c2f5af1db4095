// The template matching kernel.
#pragma once

#include <fusecv/cuda/global/launcher.hpp>
#include <fusecv/cuda/global/match_tile.hpp>
#include <fusecv/cuda/grid_reduce.hpp>

namespace fusecv::detail::cuda {

/// A batch is matched in groups of up to this many tiles.
inline constexpr std::size_t most_match_tiles = 1 << 16;

/// Equal images at even steps.
template <class AnyOp>
struct MatchWork {
  using Op = AnyOp;

  MatchWork(const Op& matching, const MatchItem& one, const MatchItem& next)
      : op(matching),
        first(one),
        image_step(bytes_between(one.image.data, next.image.data)),
        patch_step(bytes_between(one.patch.data, next.patch.data)),
        scores_step(bytes_between(one.scores.data, next.scores.data)),
        total_step(bytes_between(one.extremes, next.extremes)),
        map(Op::output_size(one.image_size, one.patch_size)),
        tiles_across(divide_up(map.width, MatchTile::width)),
        tiles(tiles_across * divide_up(map.height, MatchTile::height)) {}

  FUSECV_DEVICE MatchItem item(int index) const {
    MatchItem own = first;
    own.image.data += index * image_step;
    own.patch.data += index * patch_step;
    own.scores.data += index * scores_step;
    own.extremes = moved_by(own.extremes, index * total_step);
    return own;
  }

  Op op;
  MatchItem first;
  std::ptrdiff_t image_step, patch_step, scores_step, total_step;
  Size map;
  int tiles_across, tiles;
  std::uint8_t* mailboxes = nullptr;  ///< One per block
  std::uint32_t* arrivals = nullptr;  ///< One per item, zero between launches
};

inline namespace FUSECV_MODE {

template <int Arch>
inline constexpr bool matches_on_tensor_cores = target_of(Arch).tensor_cores;

template <class Work>
FUSECV_KERNEL(threads, 2)
void match_tiles(const FUSECV_GRID_CONSTANT Work work) {
  constexpr int channels = Work::Op::channels;
  constexpr bool matrices = matches_on_tensor_cores<FUSECV_ARCH>;
  follow_previous_kernel();
  const int item_index = device::block_index() / work.tiles;
  const int index = device::block_index() % work.tiles;
  const MatchItem own = work.item(item_index);
  const MatchItem& item = device::held_by_block(own);
  const Point corner{index % work.tiles_across * MatchTile::width,
                     index / work.tiles_across * MatchTile::height};
  MatchTile tile(*reinterpret_cast<MatchTile::Memory*>(device::shared_memory()), item, corner);

  // Sum.
  [[maybe_unused]] Array<Array<Word, 4>, 4> fragments{};
  MatchTile::Sums products{};
  MatchTile::Sums squares{};
  Array<MatchTile::Sums, channels> samples{};
  FUSECV_UNROLL
  for (int c = 0; c < channels; ++c) {
    for (int y = 0; y < item.patch_size.height; y += MatchTile::piece) {
      for (int x = 0; x < item.patch_size.width; x += MatchTile::piece) {
        tile.load<channels>(c, {x, y});
        if constexpr (matrices) {
          tile.multiply_as_matrices(fragments);
        } else {
          tile.multiply_as_words(products);
        }
        tile.add_windows(samples[c], squares);
      }
    }
  }
  if constexpr (matrices) products = tile.in_runs(fragments);

  // Score.
  const auto patch = tile.patch_sums<channels>();
  Array<Gray32f, MatchTile::run> scores;
  FUSECV_UNROLL
  for (int i = 0; i < scores.size; ++i) {
    ops::PatchSums<channels> under{{}, squares[i]};
    FUSECV_UNROLL
    for (int c = 0; c < channels; ++c) under.samples[c] = samples[c][i];
    scores[i][0] =
        work.op.score(products[i], under, patch, static_cast<int>(item.patch_size.area()));
  }
  if (item.scores.data != nullptr) return tile.store(scores, work.map);

  // Or keep only the extremes.
  const ScoreExtremes extremes{};
  const Point at{corner.x + tile.place().x, corner.y + tile.place().y};
  ScoreExtremes::Total total = extremes.identity();
  add_scores(total, at, scores, at.y < work.map.height ? work.map.width - at.x : 0);
  const bool last = takes_last_ticket(work.arrivals + item_index, work.tiles);
  total = block_total(extremes, total);
  const Mailboxes<ScoreExtremes::Total> boxes(work.mailboxes, device::block_count());
  if (device::thread_index() == 0) boxes.post(device::block_index(), total);
  if (!device::sync_block_any(last)) return;
  total = merge_posted(extremes, boxes, item_index * work.tiles, (item_index + 1) * work.tiles);
  if (device::thread_index() == 0) *item.extremes = total;
}

template <class Op>
void match(Launcher& launch, const MatchWork<Op>& work, int items) {
  launch(match_tiles<MatchWork<Op>>, items * work.tiles, sizeof(MatchTile::Memory), work);
}

}  // namespace FUSECV_MODE
}  // namespace fusecv::detail::cuda
