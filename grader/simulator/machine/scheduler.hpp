// Runs the threads of one block.
//
// A warp whose lanes have diverged has several lane groups. The group in the deepest call goes
// first, and among those the group at the earliest basic block. So diverged lanes wait for each
// other where their paths join. A group that spins on memory, or has run for long, yields to the
// others. That makes a lock inside a warp work, as it does on GPUs since Volta.
#pragma once

#include "simulator/machine/threads.hpp"

namespace gpulab::machine {

void start_threads(Machine& machine, const Launch& launch, Block& block);

// True once every thread has ended; false if the block waits for another.
bool run_block(Machine& machine, const Launch& launch, Block& block);

}  // namespace gpulab::machine
