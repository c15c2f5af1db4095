#include <algorithm>
#include <fusecv/cuda/device.hpp>
#include <fusecv/cuda/tuning.hpp>

namespace fusecv::detail::device {

bool sync_block_any(bool flag) {
  static const int yes = 1;
  const void* const* offers = lockstep::meet_block(flag ? &yes : nullptr);
  return std::any_of(offers, offers + cuda::threads,
                     [](const void* offer) { return offer != nullptr; });
}

void multiply_blocks(int blocks, Array<Word, 4>& d, const Word* a, const Word* b) {
  struct Fragments {
    const Word* a;
    const Word* b;
  };
  const Fragments own{a, b};
  const void* const* offers = lockstep::meet_warp(&own);
  const auto of_lane = [&](int lane) { return static_cast<const Fragments*>(offers[lane]); };
  const int g = thread_index() % 32 / 4;
  const int t = thread_index() % 4;
  for (int i = 0; i < 4; ++i) {
    const int column = 2 * t + i % 2;
    for (int k = 0; k < 4 * blocks; ++k) {
      d[i] = dot4(of_lane(4 * g + k % 4)->a[2 * (k / 4) + i / 2],
                  of_lane(4 * column + k % 4)->b[k / 4], d[i]);
    }
  }
  sync_warp();
}

}  // namespace fusecv::detail::device
