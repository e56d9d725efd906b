// Runs the threads of one block.
//
// Of a warp's strands, the one in the deepest call and then at the earliest run goes first, so
// lanes that have parted wait for one another where their paths join. A strand that spins on
// memory, or has run for long, gives way: a lock inside a warp works, as it does on a GPU since
// Volta.
#pragma once

#include "simulator/machine/threads.hpp"

namespace gpulab::machine {

void start_threads(Machine& machine, const Launch& launch, Block& block);

// True once every thread has ended; false if the block waits for another.
bool run_block(Machine& machine, const Launch& launch, Block& block);

}  // namespace gpulab::machine
