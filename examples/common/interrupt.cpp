#include "common/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace examples {
namespace {

std::atomic<int> received{0};

}  // namespace

void catch_interrupt() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { received = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

int interruption() { return received; }

}  // namespace examples
