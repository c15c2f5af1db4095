// Connected components on the CPU.
#pragma once

#include <algorithm>
#include <fusecv/stages/forest.hpp>

namespace fusecv::detail::cpu {

class Labeller {
  using Sums = ops::BlobSums<std::uint64_t>;

 public:
  static std::size_t scratch_bytes(Size mask, const ops::BlobRules& rules) {
    const std::size_t nodes = node_of(divide_up(mask.width, word_bits) * mask.height, 0);
    return rules.capacity * (sizeof(Sums) + sizeof(std::uint64_t)) + 2 * nodes * sizeof(Word);
  }

  Labeller(const LabellingItem& item, const ops::BlobRules& rules, std::uint8_t* scratch)
      : item_(item),
        rules_(rules),
        columns_(item.mask.columns()),
        sums_(reinterpret_cast<Sums*>(scratch)),
        keys_(reinterpret_cast<std::uint64_t*>(sums_ + rules.capacity)),
        parents_{reinterpret_cast<Word*>(keys_ + rules.capacity),
                 static_cast<Word>(columns_ * item.mask.size.height)},
        values_{parents_.entries + std::size_t{parents_.words} * runs_per_word, parents_.words} {}

  void run() const {
    join();
    flatten();
    const bool by_size = rules_.order == ops::BlobRules::Order::largest_first;
    const BlobCounts counts = rules_.counts(by_size ? number_largest() : number_in_order());
    *item_.counts = counts;
    if (counts.kept > 0) describe(counts.kept);
    if (item_.labels.data != nullptr) write_labels();
  }

 private:
  /// Calls `body(node, first_pixel, length)` for the runs of a row.
  template <class Body>
  void for_each_in_row(int y, Body body) const {
    for (int column = 0; column < columns_; ++column) {
      for_each_run(item_.mask.word(column, y), [&](int run, int bit, int length) {
        body(node_of(y * columns_ + column, run), Point{column * word_bits + bit, y}, length);
      });
    }
  }

  template <class Body>
  void for_each_node(Body body) const {
    for (int y = 0; y < item_.mask.size.height; ++y) for_each_in_row(y, body);
  }

  void join() const {
    const auto swap = [](Word* entry, Word /*expected*/, Word value) {
      return std::exchange(*entry, value);
    };
    for (int y = 0, index = 0; y < item_.mask.size.height; ++y) {
      for (int column = 0; column < columns_; ++column, ++index) {
        const Word word = item_.mask.word(column, y);
        if (word == 0) continue;
        for_each_run(word, [&](int run, int /*bit*/, int /*length*/) {
          parents_[node_of(index, run)] = node_of(index, run);
        });
        for_each_contact(
            surroundings([&](int dx, int dy) { return item_.mask.word(column + dx, y + dy); }),
            rules_.connectivity, ~Word{0}, [&](int run, int dx, int dy, int other) {
              unite(parents_, node_of(index, run), node_of(index + dy * columns_ + dx, other),
                    swap);
            });
      }
    }
  }

  /// Points every node at its root, whose value becomes its area.
  void flatten() const {
    for_each_node([&](Word node, Point /*first*/, int length) {
      const Word root = parents_[node] = parents_[parents_[node]];
      values_[root] = (root == node ? 0 : values_[root]) + length;
    });
  }

  /// Gives each root that passes the filter the value `number(root, area, earlier_ones)`, and
  /// returns how many did.
  template <class Number>
  int number_roots(Number number) const {
    int found = 0;
    for_each_node([&](Word node, Point /*first*/, int /*length*/) {
      if (parents_[node] != node) return;
      const Word area = values_[node];
      values_[node] = rules_.passes(area) ? number(node, area, found++) : unwanted;
    });
    return found;
  }

  int number_in_order() const {
    return number_roots([](Word /*root*/, Word /*area*/, int earlier) { return Word(earlier); });
  }

  int number_largest() const {
    std::uint64_t* const end = keys_ + rules_.capacity;
    std::fill(keys_, end, 0);
    const int found = number_roots([&](Word root, Word area, int /*earlier*/) {
      const std::uint64_t key = size_key(area, root);
      std::uint64_t* place = end - 1;
      if (key < *place) return unwanted;
      for (; place != keys_ && place[-1] < key; --place) *place = place[-1];
      *place = key;
      return unwanted;
    });
    for (int i = 0; i < smaller(found, rules_.capacity); ++i) values_[root_of_key(keys_[i])] = i;
    return found;
  }

  void describe(int kept) const {
    std::fill_n(sums_, kept, Sums{});
    for_each_node([&](Word node, Point first, int length) {
      const Word number = values_[parents_[node]];
      if (number < static_cast<Word>(kept)) sums_[number] += Sums::of_run(first, length);
    });
    for (int i = 0; i < kept; ++i) item_.blobs[i] = sums_[i].blob();
  }

  void write_labels() const {
    for (int y = 0; y < item_.mask.size.height; ++y) {
      Word* row = item_.labels.row<Word>(y);
      std::fill_n(row, item_.mask.size.width, 0);
      for_each_in_row(y, [&](Word node, Point first, int length) {
        std::fill_n(row + first.x, length, values_[parents_[node]] + 1);
      });
    }
  }

  LabellingItem item_;
  ops::BlobRules rules_;
  int columns_;
  Sums* sums_;
  std::uint64_t* keys_;  ///< Of the largest so far, falling
  NodeTable parents_;
  NodeTable values_;  ///< Of a root: its area, and then its number
};

}  // namespace fusecv::detail::cpu
