// Connected components on the CPU.
#pragma once

#include <algorithm>
#include <fusecv/stages/forest.hpp>

namespace fusecv::detail::cpu {

class Labeller {
  using Sums = ops::BlobSums<std::uint64_t>;

  struct Run {
    int first, end;
    Word parent;
    Word value;  ///< Of a root: its area, and then its number
  };

 public:
  /// Only as much of it is touched as the mask has runs.
  static std::size_t scratch_bytes(Size mask, const ops::BlobRules& rules) {
    const std::size_t most_runs = std::size_t{1} * divide_up(mask.width, 2) * mask.height;
    return rules.capacity * (sizeof(Sums) + sizeof(std::uint64_t)) +
           (mask.height + 1) * sizeof(Word) + most_runs * sizeof(Run);
  }

  Labeller(const LabellingItem& item, const ops::BlobRules& rules, std::uint8_t* scratch)
      : item_(item),
        rules_(rules),
        rows_(item.mask.size.height),
        sums_(reinterpret_cast<Sums*>(scratch)),
        keys_(reinterpret_cast<std::uint64_t*>(sums_ + rules.capacity)),
        row_starts_(reinterpret_cast<Word*>(keys_ + rules.capacity)),
        runs_(reinterpret_cast<Run*>(row_starts_ + rows_ + 1)) {}

  void run() const {
    row_starts_[0] = 0;
    for (int y = 0; y < rows_; ++y) {
      find_runs(y);
      if (y > 0) join_upward(y);
    }
    flatten();
    const BlobCounts counts =
        rules_.counts(rules_.by_size() ? number_largest() : number_in_order());
    *item_.counts = counts;
    if (counts.kept > 0) describe(counts.kept);
    if (item_.labels.data != nullptr) write_labels();
  }

 private:
  void find_runs(int y) const {
    const BitMask mask = item_.mask;
    Word begun = row_starts_[y];
    Word ended = begun;
    Word last_pixel = 0;
    for (int column = 0; column <= mask.columns(); ++column) {
      const Word word = mask.word(column, y);
      const Word before = word << 1 | std::exchange(last_pixel, word >> (word_bits - 1));
      for_each_bit(word & ~before, [&](int bit) {
        runs_[begun] = {column * word_bits + bit, 0, begun, 0};
        ++begun;
      });
      for_each_bit(before & ~word, [&](int bit) { runs_[ended++].end = column * word_bits + bit; });
    }
    row_starts_[y + 1] = ended;
  }

  void join_upward(int y) const {
    const auto lower = [this](Word node, Word value) {
      return std::exchange(runs_[node].parent, smaller(runs_[node].parent, value));
    };
    const int reach = rules_.reach();
    Word above = row_starts_[y - 1];
    Word own = row_starts_[y];
    for (const Word above_end = own, own_end = row_starts_[y + 1];
         above < above_end && own < own_end;) {
      const Run& upper = runs_[above];
      const Run& under = runs_[own];
      if (upper.first < under.end + reach && under.first < upper.end + reach)
        unite(upper.parent, under.parent, lower);
      ++(upper.end < under.end ? above : own);
    }
  }

  /// Points every run at its root, whose value becomes its area.
  void flatten() const {
    for (Run* run = runs_; run != runs_ + row_starts_[rows_]; ++run) {
      run->parent = runs_[run->parent].parent;
      runs_[run->parent].value += run->end - run->first;
    }
  }

  /// Gives each root that passes the filter the value `number(root, area, earlier_ones)`, and
  /// returns how many did.
  template <class Number>
  int number_roots(Number number) const {
    int found = 0;
    for (Word node = 0; node < row_starts_[rows_]; ++node) {
      Run& run = runs_[node];
      if (run.parent != node) continue;
      run.value = rules_.passes(run.value) ? number(node, run.value, found++) : unwanted;
    }
    return found;
  }

  int number_in_order() const {
    return number_roots([](Word /*root*/, Word /*area*/, Word earlier) { return earlier; });
  }

  int number_largest() const {
    std::uint64_t* const end = keys_ + rules_.capacity;
    std::fill(keys_, end, 0);
    const int found = number_roots([&](Word root, Word area, Word /*earlier*/) {
      const std::uint64_t key = size_key(area, root);
      std::uint64_t* place = end - 1;
      if (key < *place) return unwanted;
      for (; place != keys_ && place[-1] < key; --place) *place = place[-1];
      *place = key;
      return unwanted;
    });
    for (int i = 0; i < smaller(found, rules_.capacity); ++i)
      runs_[root_of_key(keys_[i])].value = i;
    return found;
  }

  /// Calls `body(first, length, number)` for the runs of a row.
  template <class Body>
  void for_each_run(int y, Body body) const {
    for (const Run* run = runs_ + row_starts_[y]; run != runs_ + row_starts_[y + 1]; ++run)
      body(run->first, run->end - run->first, runs_[run->parent].value);
  }

  void describe(int kept) const {
    std::fill_n(sums_, kept, Sums{});
    for (int y = 0; y < rows_; ++y) {
      for_each_run(y, [&](int x, int length, Word number) {
        if (number < static_cast<Word>(kept)) sums_[number] += Sums::of_run({x, y}, length);
      });
    }
    for (int i = 0; i < kept; ++i) item_.blobs[i] = sums_[i].blob();
  }

  void write_labels() const {
    for (int y = 0; y < rows_; ++y) {
      Word* row = item_.labels.row<Word>(y);
      std::fill_n(row, item_.mask.size.width, 0);
      for_each_run(
          y, [row](int x, int length, Word number) { std::fill_n(row + x, length, number + 1); });
    }
  }

  LabellingItem item_;
  ops::BlobRules rules_;
  int rows_;
  Sums* sums_;
  std::uint64_t* keys_;  ///< Of the largest so far, falling
  Word* row_starts_;
  Run* runs_;
};

}  // namespace fusecv::detail::cpu
