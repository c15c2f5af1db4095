#include "common/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace examples {
namespace {

std::atomic<bool> requested{false};

}  // namespace

void catch_interrupt() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { requested = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

bool interrupted() { return requested; }

}  // namespace examples
