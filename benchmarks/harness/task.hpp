// One library's way to do one job, without its types; and the catalogue of them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/frame.hpp"

struct CUstream_st;

namespace bench {

using Stream = CUstream_st*;

/// A job's reductions, flattened.
using Numbers = std::vector<double>;

struct Setup {
  Images images;  ///< Shaped like those of every call
  int items = 1;
  Stream stream = nullptr;  ///< Null on the CPU
  bool staged = false;

  Size size() const { return images.in[0].size(); }
};

struct Task {
  std::function<void(const Images&)> run{};  ///< On the GPU, it only queues the work
  std::function<Numbers()> numbers{};        ///< Of the last run

  // Only fusecv has these.
  std::function<Numbers(const Images&)> run_blocking{};
  std::function<void(const Images&)> warm_up{};
  std::function<std::size_t()> scratch_bytes{};
};

using Factory = std::function<Task(const Setup&)>;

/// Does a batch with one call per item.
Factory item_by_item(Factory single);

enum class Trait {
  none,
  aligned_only,  ///< It would fault on a pointer that is not a multiple of four
  stageable,     ///< It honours Setup::staged
};

struct Entry {
  std::string job;
  Factory make;
  Trait trait = Trait::none;
};

/// Constructing one adds entries to an implementation, so linking a source is all it takes.
struct Registration {
  Registration(const std::string& implementation, const std::vector<Entry>& entries);
};

std::vector<std::string> implementations();

/// Null if there is none.
const Entry* find_entry(const std::string& implementation, const std::string& job);

}  // namespace bench
