#include "block.hpp"

#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <memory>
#include <vector>

// Fibers share one thread, which AddressSanitizer's separate stacks for locals do not expect.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __asan_default_options() { return "detect_stack_use_after_return=0"; }

namespace lockstep {
namespace {

constexpr int warp_size = 32;
constexpr int max_threads = 256;
constexpr std::uint8_t poison = 0xA5;

enum class Waiting { for_nothing, for_warp, for_block, finished };

struct Copy {
  void* to;
  const void* from;
  std::size_t bytes;
  int group;
};

struct Thread {
  boost::context::fiber fiber;
  boost::context::fiber scheduler;
  Waiting waiting = Waiting::finished;
  const void* offer = nullptr;
  std::deque<Copy> copies;
  int committed = 0;
};

class Block {
 public:
  Block() {
    for (Thread& thread : threads_) {
      thread.fiber = {std::allocator_arg, boost::context::fixedsize_stack(512 << 10),
                      [this, &thread](boost::context::fiber&& scheduler) {
                        thread.scheduler = std::move(scheduler);
                        while (kernel_ != nullptr) {
                          (*kernel_)();
                          expect(thread.copies.empty(), "a thread ended with copies in flight");
                          wait(Waiting::finished, nullptr);
                        }
                        return std::move(thread.scheduler);
                      }};
    }
  }

  ~Block() {
    kernel_ = nullptr;
    for (Thread& thread : threads_) thread.fiber = std::move(thread.fiber).resume();
  }

  void run(int block, int blocks, int threads, int shared_bytes,
           const std::function<void()>& kernel) {
    expect(threads <= max_threads && threads % warp_size == 0, "unsupported block size");
    index = block;
    count = blocks;
    kernel_ = &kernel;
    shared = std::vector<std::uint8_t>(shared_bytes, poison);
    Waiting waiting = Waiting::for_block;
    while (waiting == Waiting::for_block) {
      for (int i = 0; i < threads; i += warp_size) run_warp(ordered(i, threads, warp_size));
      waiting = gather(0, threads, block_offers);
    }
  }

  void wait(Waiting reason, const void* offer) {
    Thread& thread = current();
    thread.waiting = reason;
    thread.offer = offer;
    thread.scheduler = std::move(thread.scheduler).resume();
  }

  Thread& current() { return threads_[running]; }

  int running = 0;
  int index = 0;
  int count = 0;
  std::vector<std::uint8_t> shared;
  std::array<const void*, max_threads> warp_offers{};
  std::array<const void*, max_threads> block_offers{};

 private:
  /// Odd blocks run their threads backward, to expose races in either direction.
  int ordered(int i, int total, int step) const { return index % 2 == 0 ? i : total - step - i; }

  void run_warp(int first) {
    do {
      for (int lane = 0; lane < warp_size; ++lane) {
        running = first + ordered(lane, warp_size, 1);
        current().fiber = std::move(current().fiber).resume();
      }
    } while (gather(first, warp_size, warp_offers) == Waiting::for_warp);
  }

  Waiting gather(int first, int size, std::array<const void*, max_threads>& offers) {
    for (int i = first; i < first + size; ++i) {
      expect(threads_[i].waiting == threads_[first].waiting, "threads wait at different barriers");
      offers[i] = threads_[i].offer;
    }
    return threads_[first].waiting;
  }

  std::array<Thread, max_threads> threads_;
  const std::function<void()>* kernel_ = nullptr;
};

thread_local std::unique_ptr<Block> block;

}  // namespace

void run_grid(int blocks, int threads, int shared_bytes, const std::function<void()>& kernel) {
  if (!block) block = std::make_unique<Block>();
  for (int i = blocks - 1; i >= 0; --i) block->run(i, blocks, threads, shared_bytes, kernel);
}

int thread_index() { return block->running; }
int block_index() { return block->index; }
int block_count() { return block->count; }
std::uint8_t* shared_memory() { return block->shared.data(); }

const void* const* meet_warp(const void* offer) {
  block->wait(Waiting::for_warp, offer);
  return &block->warp_offers[thread_index() - thread_index() % warp_size];
}

const void* const* meet_block(const void* offer) {
  block->wait(Waiting::for_block, offer);
  return block->block_offers.data();
}

void queue_copy(void* to, const void* from, std::size_t bytes) {
  expect(
      (reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % bytes == 0,
      "an asynchronous copy is misaligned");
  std::memset(to, poison, bytes);
  block->current().copies.push_back({to, from, bytes, block->current().committed});
}

void commit_copies() { ++block->current().committed; }

void wait_for_copies(int pending) {
  Thread& thread = block->current();
  while (!thread.copies.empty() && thread.copies.front().group < thread.committed - pending) {
    const Copy& copy = thread.copies.front();
    std::memcpy(copy.to, copy.from, copy.bytes);
    thread.copies.pop_front();
  }
}

void expect(bool condition, const char* message) {
  if (condition) return;
  std::fprintf(stderr, "lock-step runner: %s\n", message);
  std::abort();
}

}  // namespace lockstep
