// The kernels that do no work, as lower bounds.
#pragma once

#include "harness/task.hpp"

namespace bench {

/// Reads and writes that many consecutive bytes, from the aligned addresses at or below these.
void move_bytes(Stream stream, const void* from, std::size_t read, void* to, std::size_t written);

void launch_empty_kernel(Stream stream);

}  // namespace bench
