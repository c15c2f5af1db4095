// A row of the report, and the facts about the machine that head it.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/frame.hpp"

namespace bench {

using Counters = std::map<std::string, double>;

struct Measurement {
  double seconds = 0;
  Counters counters{};
};

struct Row {
  std::string name;
  std::function<Measurement()> measure;  ///< Does all the set-up too; throws if the row fails
  bool needs_fresh_process = false;
};

using Rows = std::vector<Row>;

/// A failure after which this process cannot measure anything else.
struct Fatal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline std::string row_name(const std::string& job, Size size, const std::string& implementation) {
  return job + '/' + std::to_string(size.width) + 'x' + std::to_string(size.height) + '/' +
         implementation;
}

/// Constructing one adds a line to the report's context, unless its value is empty.
struct Fact {
  using Value = std::string (*)();

  Fact(const char* name, Value value) { all().emplace(name, value); }

  static std::map<std::string, Value>& all() {
    static std::map<std::string, Value> facts;
    return facts;
  }
};

void add_cpu_rows(Rows& rows);

// Only in a build with CUDA.
void add_gpu_rows(Rows& rows);
void add_call_rows(Rows& rows);
void add_laser_stream_rows(Rows& rows);
void add_thread_rows(Rows& rows);
void add_tracing_rows(Rows& rows);

}  // namespace bench
