// One stage of each family on the other common pixel types.
#pragma once

#include <deque>

#include "jobs/jobs.hpp"

namespace bench {

/// A stage's job on one of u8c1, u8c3, u8c4 and f32c1.
std::string typed_name(const std::string& stage, Format input);

/// Adds the types that the jobs so far leave out.
void add_retyped_jobs(std::deque<Job>& jobs);

}  // namespace bench
