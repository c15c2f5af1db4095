// Runs a CUDA block on one CPU thread, with a fiber per CUDA thread.
//
// A warp runs until all its lanes wait at a block barrier, and a lane until it waits for its warp.
// So threads drift as far apart as CUDA allows, and a missing barrier gives a wrong result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace lockstep {

/// Runs `kernel` in each thread of each block. Shared memory is an exact, poisoned heap block.
void run_grid(int blocks, int threads, int shared_bytes, const std::function<void()>& kernel);

int thread_index();
int block_index();
int block_count();
std::uint8_t* shared_memory();

/// Waits for the warp or the block, and returns the `offer` of each of its threads. The offers
/// must stay alive until the next such wait.
const void* const* meet_warp(const void* offer = nullptr);
const void* const* meet_block(const void* offer = nullptr);

/// The target is poisoned at once, and written only when its group is waited for.
void queue_copy(void* to, const void* from, std::size_t bytes);
void commit_copies();
void wait_for_copies(int pending);

/// Aborts with a message unless `condition` holds.
void expect(bool condition, const char* message);

}  // namespace lockstep
