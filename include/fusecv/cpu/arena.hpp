// A strip's scratch memory.
#pragma once

#include <fusecv/cpu/rows.hpp>
#include <utility>

namespace fusecv::detail::cpu {

/// Hands out aligned pieces of a block of memory. With a null block it only measures.
class Arena {
 public:
  explicit Arena(std::uint8_t* memory = nullptr) : memory_(memory) {}

  template <class T>
  T* take(std::size_t count) {
    const std::size_t offset =
        std::exchange(used_, used_ + round_up<std::size_t>(count * sizeof(T), 64));
    return memory_ == nullptr ? nullptr : reinterpret_cast<T*>(memory_ + offset);
  }

  template <class P>
  Row<P> take_row(int width) {
    const int stride = round_up(width, block);
    return {take<typename P::Sample>(std::size_t{P::channels} * stride), stride};
  }

  std::size_t used() const { return used_; }

 private:
  std::uint8_t* memory_;
  std::size_t used_ = 0;
};

}  // namespace fusecv::detail::cpu
