#include "queue.hpp"

#include <vector>

namespace lockstep {
namespace {

/// Also keeps the work of a destroyed stream, or of a thread that has ended.
std::vector<std::shared_ptr<Queue>> busy_queues;

}  // namespace

void Queue::Place::reach() const {
  while (queue && queue->done_ < position) queue->run_next();
}

void Queue::put_off(std::function<void()> work) {
  if (idle()) busy_queues.push_back(shared_from_this());
  waiting_.push_back(std::move(work));
}

void Queue::run_next() {
  waiting_.front()();
  waiting_.pop_front();
  ++done_;
}

void Queue::finish_all() {
  while (!busy_queues.empty()) {
    const std::shared_ptr<Queue> queue = busy_queues.front();
    busy_queues.erase(busy_queues.begin());
    if (queue->idle()) continue;
    queue->run_next();
    busy_queues.push_back(queue);
  }
}

}  // namespace lockstep
