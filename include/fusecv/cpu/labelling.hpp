// Connected components on the CPU.
#pragma once

#include <algorithm>
#include <fusecv/cpu/vectorized.hpp>
#include <fusecv/stages/cell.hpp>
#include <fusecv/stages/forest.hpp>

namespace fusecv::detail::cpu {

/// The nodes of its forest are the runs of stages/cell.hpp.
class Labeller {
  using Bits = std::uint64_t;
  using Cell = detail::Cell<Bits>;
  using Sums = ops::BlobSums<std::uint64_t>;

  static constexpr Bits full = ~Bits{0};

  struct Leader {
    Word area, root;
  };

 public:
  /// Only as much of it is touched as the mask has runs.
  static std::size_t scratch_bytes(Size mask, const ops::BlobRules& rules) {
    const std::size_t columns = divide_up(mask.width, Cell::width);
    const std::size_t pairs = divide_up(mask.height, 2);
    return rules.capacity * (sizeof(Sums) + sizeof(Leader)) + columns * pairs * sizeof(Cell) +
           ((columns + 1) * Cell::width + 2 * pairs * mask.width) * sizeof(Word);
  }

  Labeller(const LabellingItem& item, const ops::BlobRules& rules, std::uint8_t* scratch)
      : item_(item),
        rules_(rules),
        columns_(item.mask.columns()),
        pairs_(divide_up(item.mask.size.height, 2)),
        cells_(reinterpret_cast<Cell*>(scratch)),
        sums_(reinterpret_cast<Sums*>(cells_of(pairs_))),
        leaders_(reinterpret_cast<Leader*>(sums_ + rules.capacity)),
        line_(reinterpret_cast<Word*>(leaders_ + rules.capacity)),
        parents_(line_ + std::ptrdiff_t{columns_ + 1} * Cell::width),
        values_(parents_ + std::ptrdiff_t{pairs_} * item.mask.size.width) {}

  void run() const {
    for_each_pair([](const Labeller& self, int pair) {
      self.find_runs(pair);
      if (pair > 0) self.join_upward(pair);
    });
    for_each_pair([](const Labeller& self, int pair) { self.flatten(pair); });
    const BlobCounts counts =
        rules_.counts(rules_.by_size() ? number_largest() : number_in_order());
    *item_.counts = counts;

    if (counts.kept > 0) {
      std::fill_n(sums_, counts.kept, Sums{});
      for_each_pair([](const Labeller& self, int pair) { self.add_sums(pair); });
      for (int i = 0; i < counts.kept; ++i) item_.blobs[i] = sums_[i].blob();
    }
    if (item_.labels.data != nullptr)
      for_each_pair([](const Labeller& self, int pair) { self.write_labels(pair); });
  }

 private:
  /// `body` gets a copy of this, which no store to the scratch can alias.
  template <class Body>
  void for_each_pair(Body body) const {
    vectorized([self = *this, body] {
      for (int pair = 0; pair < self.pairs_; ++pair) body(self, pair);
    });
  }

  Cell* cells_of(int pair) const { return cells_ + std::ptrdiff_t{pair} * columns_; }

  /// Calls `body(cell, column, count)` for the cells that have pixels. Full ones in a row, which
  /// lie in one run, come as the first and their count.
  template <class Body>
  void for_each_cell(int pair, Body body) const {
    const Cell* cells = cells_of(pair);
    for (int column = 0; column < columns_;) {
      const int first = column++;
      const Cell cell = cells[first];
      if (cell.pixels == 0) continue;
      while (cell.pixels == full && column < columns_ && cells[column].pixels == full) ++column;
      body(cell, first, column - first);
    }
  }

  /// The runs in the pairs before this one.
  Word runs_before(int pair) const {
    if (pair == 0) return 0;
    const Cell& last = cells_of(pair)[-1];
    return last.earlier + count_bits(last.starts);
  }

  void find_runs(int pair) const {
    const BitMask mask = item_.mask;
    const bool has_bottom = 2 * pair + 1 < mask.size.height;
    const Word* top = mask.plane.row<Word>(2 * pair);
    const Word* bottom = mask.plane.row<Word>(2 * pair + (has_bottom ? 1 : 0));
    const int whole = has_bottom ? mask.size.width / Cell::width : 0;
    const Word first = runs_before(pair);
    Word runs = first;
    Bits left = 0;
    for (int column = 0; column < columns_; ++column) {
      const Bits pixels = column < whole ? Cell::of_rows(top[column], bottom[column])
                                         : Cell::of_rows(mask.word(column, 2 * pair),
                                                         mask.word(column, 2 * pair + 1));
      const Word starts = Cell::starts_of(pixels, std::exchange(left, pixels), rules_.reach());
      cells_of(pair)[column] = {pixels, starts, runs};
      runs += count_bits(starts);
    }
    for (Word run = first; run < runs; ++run) parents_[run] = run;
  }

  /// A run's first contact only gives it a parent. The others are listed, and then join two trees.
  void join_upward(int pair) const {
    Word* listed = values_;
    Bits left = 0;
    Word own_pending = 0;
    Word upper_pending = 0;
    for (int column = 0; column < columns_; ++column) {
      const Cell upper = cells_of(pair - 1)[column];
      const Cell own = cells_of(pair)[column];
      const Bits rows = Cell::between(upper.pixels, own.pixels);
      if (rows == left && (rows == 0 || rows == full) && (own.starts | upper.starts) == 0) continue;
      const Word contacts = Cell::contacts(rows, std::exchange(left, rows), rules_.reach());
      const Word firsts = own.first_in_runs(contacts, own_pending);
      const Word others = upper.first_in_runs(contacts, upper_pending) & ~firsts;
      for_each_bit(firsts | others, [&](int x) {
        const Word above = parents_[parents_[upper.run_at(x)]];
        Word& parent = parents_[own.run_at(x)];
        listed[0] = above;
        listed[1] = parent = smaller(parent, above | (0 - (others >> x & 1)));
        listed += above != parent ? 2 : 0;
      });
    }
    for (const Word* both = values_; both != listed; both += 2) {
      unite(both[0], both[1], [this](Word node, Word value) {
        return std::exchange(parents_[node], smaller(parents_[node], value));
      });
    }
  }

  /// Points every run at its root, whose value becomes its area if that is needed, or zero.
  void flatten(int pair) const {
    for (Word run = runs_before(pair), end = runs_before(pair + 1); run < end; ++run) {
      parents_[run] = parents_[parents_[run]];
      values_[run] = 0;
    }
    if (!rules_.needs_areas()) return;
    for_each_cell(pair, [this](Cell cell, int /*column*/, int count) {
      cell.for_each_piece(
          [&](Word run, Bits piece) { values_[parents_[run]] += count * Cell::area(piece); });
    });
  }

  /// Takes the components by their first pixels. The value of each root that passes the filter
  /// becomes the complement of `label(root, area, count_so_far)`, and that of the others the
  /// complement of 0, so it is no longer an area. Returns how many passed.
  template <class Label>
  int label_roots(Label label) const {
    Word found = 0;
    for_each_pair([&found, label](const Labeller& self, int pair) {
      const Word first = self.runs_before(pair);
      const Word end = self.runs_before(pair + 1);
      Word waiting = 0;
      for (Word run = first; run < end; ++run) waiting += self.parents_[run] == run ? 1 : 0;
      if (waiting == 0) return;

      Word count = found;
      const auto visit = [&](Word root) {
        const Word value = self.values_[root];
        const bool wanted = value == 0 || self.rules_.passes(value);
        const Word given = wanted ? label(root, value, ++count) : 0;
        const Word is_new = ~value >> (word_bits - 1);
        self.values_[root] = larger(value, ~given & (0 - is_new));
        waiting -= is_new;
      };
      // First those that begin in the top row.
      Word pending = 0;
      self.for_each_cell(pair, [&](Cell cell, int /*column*/, int /*count*/) {
        for_each_bit(cell.first_in_runs(Cell::top(cell.pixels), pending),
                     [&](int x) { visit(self.parents_[cell.run_at(x)]); });
      });
      for (Word run = first; waiting > 0 && run < end; ++run) visit(self.parents_[run]);
      found = count;
    });
    return static_cast<int>(found);
  }

  int number_in_order() const {
    return label_roots([](Word /*root*/, Word /*area*/, Word count) { return count; });
  }

  int number_largest() const {
    Leader* const first = leaders_;
    Leader* const last = leaders_ + rules_.capacity - 1;
    std::fill(first, last + 1, Leader{});
    const int found = label_roots([first, last](Word root, Word area, Word /*count*/) {
      if (area <= last->area) return Word{0};
      Leader* place = last;
      for (; place != first && place[-1].area < area; --place) *place = place[-1];
      *place = {area, root};
      return Word{0};
    });
    for (int i = 0; i < smaller(found, rules_.capacity); ++i) values_[leaders_[i].root] = ~(i + 1);
    return found;
  }

  Word label_of(Word run) const { return ~values_[parents_[run]]; }

  /// The sums of `count` cells in a row, from those of the first.
  static Sums repeated(Sums sums, Word count) {
    const Word last_x = (count - 1) * Cell::width;
    sums.area *= count;
    sums.x = sums.x * count + std::uint64_t{sums.area} * (last_x / 2);
    sums.y *= count;
    sums.bounds[2] += last_x;
    return sums;
  }

  /// The pieces of a cell are measured together while they belong to one blob.
  void add_sums(int pair) const {
    const auto capacity = static_cast<Word>(rules_.capacity);
    for_each_cell(pair, [&](Cell cell, int column, int count) {
      const auto sums_of = [&](Bits set) {
        return Cell::sums<std::uint64_t>(set, {column * Cell::width, 2 * pair});
      };
      if (cell.pixels == full) {
        const Word number = label_of(cell.run_at(0)) - 1;
        if (number < capacity) sums_[number] += repeated(sums_of(full), count);
        return;
      }
      Word number = unwanted;
      Bits pixels = 0;
      cell.for_each_piece([&](Word run, Bits piece) {
        const Word next = label_of(run) - 1;
        if (next >= capacity) return;
        if (next != number && pixels != 0) sums_[number] += sums_of(std::exchange(pixels, 0));
        number = next;
        pixels |= piece;
      });
      if (pixels != 0) sums_[number] += sums_of(pixels);
    });
  }

  /// Each run paints its label on `line_` from its start, for the next to paint over. The rows are
  /// then cut from that.
  void write_labels(int pair) const {
    Word run = runs_before(pair);
    Word label = 0;
    for (int column = 0; column < columns_; ++column) {
      const auto paint = [&](int x) {
        Word* from = line_ + column * Cell::width + x;
        for (int i = 0; i < Cell::width; ++i) from[i] = label;
      };
      paint(0);
      for_each_bit(cells_of(pair)[column].starts, [&](int x) {
        label = label_of(run++);
        paint(x);
      });
    }
    const Size size = item_.mask.size;
    for (int y = 2 * pair; y < smaller(2 * pair + 2, size.height); ++y) {
      Word* row = item_.labels.row<Word>(y);
      for (int x = 0; x < size.width; x += Cell::width) {
        const Bits pixels = cells_of(pair)[x / Cell::width].pixels;
        const Word set = y % 2 == 0 ? Cell::top(pixels) : Cell::bottom(pixels);
        const auto cut = [&](int count) {
          FUSECV_INDEPENDENT_ITERATIONS
          for (int i = 0; i < count; ++i) row[x + i] = line_[x + i] & (0 - (set >> i & 1));
        };
        size.width - x >= Cell::width ? cut(Cell::width) : cut(size.width - x);
      }
    }
  }

  LabellingItem item_;
  ops::BlobRules rules_;
  int columns_;  ///< Of cells
  int pairs_;
  Cell* cells_;
  Sums* sums_;
  Leader* leaders_;  ///< The largest so far, falling
  Word* line_;
  Word* parents_;
  Word* values_;
};

}  // namespace fusecv::detail::cpu
