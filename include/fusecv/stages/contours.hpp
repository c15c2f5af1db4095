// Border following, after Suzuki and Abe (1985), on a mask of one bit per pixel. It runs on the
// CPU, when the result is read.
#pragma once

#include <algorithm>
#include <fusecv/core/bit_mask.hpp>
#include <fusecv/stages/op.hpp>
#include <vector>

namespace fusecv {

enum RetrievalMode : int { RETR_EXTERNAL = 0, RETR_LIST = 1 };
enum ContourApproximation : int { CHAIN_APPROX_NONE = 1, CHAIN_APPROX_SIMPLE = 2 };

using Contours = std::vector<std::vector<Point>>;

namespace detail {

/// `Found` is Contours. As a template, this is compiled only where it is used.
template <class Found>
class ContourTracer {
 public:
  ContourTracer(const BitMask& mask, ContourApproximation method)
      : columns_(mask.columns()),
        rows_(mask.size.height),
        stride_(columns_ + 1),
        plane_words_(stride_ * (rows_ + 2) + 2),
        planes_(3 * plane_words_),
        every_point_(method == CHAIN_APPROX_NONE) {
    for (int y = 0; y < rows_; ++y) {
      Word* words = row(set, y);
      std::copy_n(mask.plane.row<Word>(y), columns_, words);
      words[columns_ - 1] = mask.word(columns_ - 1, y);
    }
  }

  /// In OpenCV's order: the last one found comes first.
  Found find(RetrievalMode mode) {
    for (int y = 0; y < rows_; ++y) mode == RETR_LIST ? scan_for_all(y) : scan_for_outermost(y);
    std::reverse(found_.begin(), found_.end());
    return std::move(found_);
  }

 private:
  /// Three masks, each in a frame of zeros. `closed` has the visited pixels whose empty right
  /// neighbour a border has passed.
  enum Layer { set, visited, closed };
  /// Directions count anticlockwise from the right, in eighths of a turn.
  static constexpr int right = 0, left = 4;

  Word* row(Layer layer, int y) { return &planes_[layer * plane_words_ + (y + 1) * stride_ + 1]; }

  /// In each pixel's place, its neighbour.
  static Word to_left(const Word* word) { return *word << 1 | word[-1] >> 31; }
  static Word to_right(const Word* word) { return *word >> 1 | word[1] << 31; }

  static Word starts(const Word* word) { return *word & ~to_left(word); }
  static Word ends(const Word* word) { return *word & ~to_right(word); }

  /// An outer border begins at the start of a run that no border has visited, and a hole's at the
  /// end of one that no border has closed.
  void scan_for_all(int y) {
    const Word* words = row(set, y);
    const Word* seen = row(visited, y);
    const Word* shut = row(closed, y);
    for (int column = 0; column < columns_; ++column) {
      while (words[column] != 0) {
        const Word outer = starts(words + column) & ~seen[column];
        const Word either = outer | (ends(words + column) & ~shut[column]);
        if (either == 0) break;
        const int bit = lowest_bit(either);
        follow({column * word_bits + bit, y}, (outer >> bit & 1) != 0 ? left : right);
      }
    }
  }

  /// A pixel is inside a followed border if the last visited pixel before it is not closed.
  void scan_for_outermost(int y) {
    const Word* words = row(set, y);
    const Word* seen = row(visited, y);
    const Word* shut = row(closed, y);
    bool inside = false;
    for (int column = 0; column < columns_; ++column) {
      if (words[column] == 0) continue;
      // Of two sets with no bit in common, the greater has the last bit.
      const auto inside_after = [&](Word pixels) {
        const Word marks = seen[column] & pixels;
        return marks == 0 ? inside : (marks & ~shut[column]) > (marks & shut[column]);
      };
      for (Word rest = starts(words + column); (rest &= ~seen[column]) != 0; rest &= rest - 1) {
        const int bit = lowest_bit(rest);
        if (!inside_after(bits_through(bit))) follow({column * word_bits + bit, y}, left);
      }
      inside = inside_after(~Word{0});
    }
  }

  /// A bit per direction, and the same again above them. `bit` counts from the start of the layer.
  Word neighbours(std::size_t bit) const {
    const auto three = [this](std::size_t first) {
      std::uint16_t bits = 0;
      std::memcpy(&bits, reinterpret_cast<const std::uint8_t*>(planes_.data()) + first / 8, 2);
      return static_cast<Word>(bits) >> first % 8 & 7;
    };
    constexpr Word mirrored = 0x73516240;  // nibble i is i with its three bits reversed
    const Word above = mirrored >> 4 * three(bit - 1 - stride_ * word_bits) & 7;
    const Word level = three(bit - 1);
    const Word below = three(bit - 1 + stride_ * word_bits);
    return (level >> 2 | above << 1 | (level & 1) << left | below << 5) * 0x101;
  }

  void mark(Layer layer, std::size_t bit, bool on) {
    planes_[layer * plane_words_ + bit / word_bits] |= Word{on} << bit % word_bits;
  }

  /// From a pixel that a border passes straight through, to the right or the left, marks all such
  /// pixels that follow in its word. Returns how many they are. None is a border's start, which has
  /// an empty pixel beside it.
  int pass_level(std::size_t bit, int heading) {
    const Word* word = &planes_[bit / word_bits];
    const Word* side = heading == right ? word + stride_ : word - stride_;
    const Word stops = ~(to_left(word) & to_right(word)) | to_left(side) | *side | to_right(side);
    const int first = static_cast<int>(bit % word_bits);
    const Word before = stops & bits_through(first);
    const Word after = stops ^ before;
    const int low = heading == right ? first : before == 0 ? 0 : highest_bit(before) + 1;
    const int end = heading == left ? first + 1 : after == 0 ? word_bits : lowest_bit(after);
    planes_[visited * plane_words_ + bit / word_bits] |= bits_through(end - low - 1) << low;
    return end - low;
  }

  /// Follows the border between a pixel and its empty neighbour in the direction `gap`.
  void follow(Point at, int gap) {
    const std::size_t start = ((at.y + 1) * stride_ + 1) * word_bits + at.x;
    const Word around = neighbours(start);
    points_.clear();
    if (around == 0) {
      mark(visited, start, true);
      mark(closed, start, true);
      points_.push_back(at);
    } else {
      int last_back = gap;
      while ((around >> last_back & 1) == 0) last_back = (last_back + 7) % 8;
      go_round(at, start, last_back);
    }
    found_.push_back(points_);
  }

  /// `last_back` is the direction of the border's last pixel.
  void go_round(Point at, std::size_t start, int last_back) {
    static constexpr Point steps[] = {{1, 0},  {1, -1}, {0, -1}, {-1, -1},
                                      {-1, 0}, {-1, 1}, {0, 1},  {1, 1}};
    std::size_t bit = start;
    int back = last_back;
    const auto goes_on = [&] { return bit != start || back != last_back; };
    const auto move = [&](Point step) {
      at = {at.x + step.x, at.y + step.y};
      bit += step.y * stride_ * word_bits + step.x;
    };
    const auto leave = [&](int turned, bool is_point) {
      mark(visited, bit, true);
      mark(closed, bit, turned > 8);
      if (is_point) points_.push_back(at);
      move(steps[turned % 8]);
    };
    do {
      const int turned = back + 1 + lowest_bit(neighbours(bit) >> (back + 1));
      const int straight = back + 4;
      if (turned != straight) {
        leave(turned, true);
        back = turned % 8 ^ 4;
      } else if (back % 4 == 0 && !every_point_) {
        move({steps[back ^ 4].x * pass_level(bit, back ^ 4), 0});
      } else {
        // Here the next pixel is known before this one is read, so the processor runs ahead.
        do {
          leave(straight, every_point_);
        } while (goes_on() && (neighbours(bit) >> (back + 1) & 15) == 8);
      }
    } while (goes_on());
  }

  int columns_;
  int rows_;
  std::size_t stride_;  ///< In words
  std::size_t plane_words_;
  std::vector<Word> planes_;
  bool every_point_;
  typename Found::value_type points_;
  Found found_;
};

}  // namespace detail

namespace ops {

/// A mask in host memory, and what to trace in it.
struct ContourSource {
  detail::BitMask mask;
  RetrievalMode mode;
  ContourApproximation method;
};

struct FindContours : MaskSinkOp {
  static constexpr const char* name = "findContours";
  using Output = detail::Nothing;
  using Total = ContourSource;

  FindContours(RetrievalMode retrieval, ContourApproximation approximation)
      : mode(retrieval), method(approximation) {
    detail::require(mode == RETR_EXTERNAL || mode == RETR_LIST,
                    "findContours takes RETR_EXTERNAL or RETR_LIST, but the mode is ", int{mode});
    detail::require(
        method == CHAIN_APPROX_NONE || method == CHAIN_APPROX_SIMPLE,
        "findContours takes CHAIN_APPROX_NONE or CHAIN_APPROX_SIMPLE, but the method is ",
        int{method});
  }

  template <class Found = Contours>
  static Found value(const Total& total) {
    return detail::ContourTracer<Found>(total.mask, total.method).find(total.mode);
  }

  RetrievalMode mode;
  ContourApproximation method;
};

}  // namespace ops
}  // namespace fusecv
