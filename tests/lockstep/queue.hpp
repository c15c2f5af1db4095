// A stream's work, which can be put off until something waits for it: the latest that CUDA may run
// it. A missing wait then gives a wrong result, or touches freed memory, every time.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>

namespace lockstep {

/// Work is put off only while one thread at a time uses the runtime.
class Queue : public std::enable_shared_from_this<Queue> {
 public:
  /// The end of the work queued so far, as an event holds it.
  struct Place {
    std::shared_ptr<Queue> queue;
    std::size_t position = 0;

    void reach() const;
  };

  void put_off(std::function<void()> work);
  Place end() { return {shared_from_this(), done_ + waiting_.size()}; }
  bool idle() const { return waiting_.empty(); }

  /// Runs the work of every queue, a piece from each in turn.
  static void finish_all();

 private:
  void run_next();

  std::deque<std::function<void()>> waiting_;
  std::size_t done_ = 0;
};

}  // namespace lockstep
