#include "harness/worker.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <stdexcept>
#include <system_error>

namespace bench {
namespace {

constexpr int patience_ms = 30'000;
constexpr std::size_t longest_answer = 4096;

[[noreturn]] void serve(int socket, const Worker::Handler& handler) {
  std::size_t request = 0;
  while (recv(socket, &request, sizeof request, 0) > 0) {
    const std::string answer = handler(request).substr(0, longest_answer);
    send(socket, answer.data(), answer.size(), MSG_NOSIGNAL);
  }
  _exit(0);  // without flushing the parent's half-written report
}

}  // namespace

void Worker::start() {
  int ends[2];
  child_ = socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) == 0 ? fork() : -1;
  if (child_ < 0) {
    throw std::system_error(errno, std::generic_category(), "starting the measuring process");
  }
  const bool in_child = child_ == 0;
  socket_ = ends[in_child];
  close(ends[!in_child]);
  if (in_child) serve(socket_, handler_);
}

std::string Worker::ask(std::size_t request) {
  if (child_ < 0) start();
  send(socket_, &request, sizeof request, MSG_NOSIGNAL);
  pollfd readable{socket_, POLLIN, 0};
  if (poll(&readable, 1, patience_ms) <= 0) {
    stop();
    throw std::runtime_error("no answer in " + std::to_string(patience_ms / 1000) + " seconds");
  }
  char answer[longest_answer];
  const ssize_t length = recv(socket_, answer, sizeof answer, 0);
  if (length > 0) return {answer, answer + length};
  const int status = stop();
  throw std::runtime_error(std::string("the measuring process ended: ") +
                           (WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited"));
}

int Worker::stop() {
  int status = 0;
  if (child_ < 0) return status;
  kill(child_, SIGKILL);
  waitpid(child_, &status, 0);
  close(socket_);
  child_ = -1;
  return status;
}

}  // namespace bench
