// The phases that join the tiles' parts into components, and add up their areas.
#pragma once

#include <fusecv/cuda/global/combiner.hpp>
#include <fusecv/cuda/global/label_work.hpp>

namespace fusecv::detail::cuda {

/// The nodes of two pixels that face each other across a seam.
struct Facing {
  Word before = unwanted;
  Word after = unwanted;

  FUSECV_DEVICE bool touch() const { return before != unwanted && after != unwanted; }
  FUSECV_DEVICE bool operator==(const Facing& other) const {
    return before == other.before && after == other.after;
  }
};

/// The contact, if any, that place `index` along the seams adds to those before it.
FUSECV_DEVICE Facing contact_at(const LabelBlock& block, int index) {
  const LabelWork& work = block.work;
  const bool level = index < work.level_seams();
  const int length = level ? work.tiles_across * tile_width : work.tiles_down * tile_height;
  if (!level) index -= work.level_seams();

  const Word* edges = level ? block[work.edge_rows] : block[work.edge_columns];
  const Word* line = edges + index + (index / length + 1) * length;
  const bool starts_seam = index % length == 0;
  follow_previous_kernel();
  if (!level && index >= work.upright_seams()) return {};
  const Facing own{line[0], line[length]};
  const Facing last = starts_seam ? Facing{} : Facing{line[-1], line[length - 1]};
  // Only one kind of seam may count on the other for what lies round a corner.
  if (own.touch()) return (level ? last.touch() : last == own) ? Facing{} : own;
  if (work.rules.reach() == 0 || last.touch()) return {};
  return own.after != unwanted ? Facing{last.before, own.after} : Facing{own.before, last.after};
}

FUSECV_DEVICE void join_tiles(const LabelBlock& block, const LabelTask& task) {
  const LabelWork& work = block.work;
  const Facing contact = contact_at(block, block.index * threads + device::thread_index());

  // A ragged seam has the same contact again and again.
  const Word touching = device::lanes_where(contact.touch());
  if (touching == 0) return;
  const Word later = touching & ~bits_through(lane_index());
  const int next = later == 0 ? 0 : lowest_bit(later);
  const Facing following{device::value_in_lane(contact.before, next),
                         device::value_in_lane(contact.after, next)};
  if (!contact.touch() || (later != 0 && following == contact)) return;

  Word* parents = block[work.parents];
  const Word joined = unite(contact.before, contact.after, [&](Word node, Word value) {
    return device::fetch_and_lower(parents + node, value);
  });
  if (joined == unwanted) return;
  device::clear_bits(block[work.roots] + joined / nodes_per_word, 1U << joined % nodes_per_word);
  // For the sake of the threads that are still joining, where there are many.
  if (!task.shares_launch()) climb(parents, joined);
}

/// Adds the area of every head to its root's.
FUSECV_DEVICE void gather_areas(const LabelTile& tile, LabelTask& task) {
  const LabelWork& work = tile.work;
  Word* values = tile[work.values];
  Combiner areas{[](Word area) { return area; },
                 [&](Word root, Word area) { device::atomic_add(values + root, area); }};
  follow_previous_kernel();
  const Word heads = tile.counts().heads;
  task.await(LabelPhase::seams);
  for (Word i = device::thread_index(); i < heads; i += threads) {
    const Word head = tile.node_at(tile.heads()[i].position);
    const Word root = climb(tile[work.parents], head);
    if (root != head) areas.add(root, values[head]);
  }
  areas.finish();
}

}  // namespace fusecv::detail::cuda
