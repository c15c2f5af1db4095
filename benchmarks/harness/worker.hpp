// A child process that does the measuring. A device fault spoils its whole process, so this is how
// a fault, a crash or a hang costs one row and not the run.
#pragma once

#include <functional>
#include <string>

namespace bench {

/// The parent must have no threads and no CUDA context, since neither survives a fork.
class Worker {
 public:
  using Handler = std::function<std::string(std::size_t request)>;

  explicit Worker(Handler handler) : handler_(std::move(handler)) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Starts the child if there is none. Throws if it dies or hangs. Answers must not be empty.
  std::string ask(std::size_t request);

  /// Returns the child's wait status.
  int stop();

 private:
  void start();

  Handler handler_;
  int socket_ = -1;
  int child_ = -1;
};

}  // namespace bench
