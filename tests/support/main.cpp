// Runs the tests on the back end named by --backend. Without a GPU, --backend=cuda is a skip.
#define DOCTEST_CONFIG_IMPLEMENT
#include <cstdio>
#include <cstring>

#include "support/harness.hpp"

namespace {

constexpr int skipped = 77;
fc::Backend chosen = fc::Backend::cpu;

}  // namespace

fc::Backend test::backend() { return chosen; }

bool test::runs_at_speed() {
#if defined(FUSECV_DEVICE_HEADER)
  return false;
#else
  return std::getenv("FUSECV_TEST_SMALL") == nullptr;  // set it under compute-sanitizer
#endif
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (std::strcmp(argv[i], "--backend=cuda") == 0) chosen = fc::Backend::cuda;
  }
  if (chosen == fc::Backend::cuda && fc::detail::default_backend() != fc::Backend::cuda) {
    std::puts("skipped: no GPU");
    return skipped;
  }
  cv::setNumThreads(1);
  return doctest::Context(argc, argv).run();
}
