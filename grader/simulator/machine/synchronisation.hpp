// Where threads wait for one another: a block's barriers, and a warp's shuffles and votes.
//
// As on a GPU, a thread that has ended is not waited for.
#pragma once

#include "simulator/machine/threads.hpp"

namespace gpulab::machine {

// A barrier's sources are its number, a count of threads (0 for all) and a predicate. Its handler,
// if it has one, reads the tally of the barrier whose number it is given.
void arrive_at_barrier(const Context& context, LaneGroup& group);

// A collective's sources are the mask of members, a value, and any others. Its handler, if it has
// one, reads the warp's offers.
void arrive_at_collective(Context& context, LaneGroup& group);

// Releases the threads that were waiting only for threads of this warp that have just ended.
void stop_waiting_for_ended(const Context& context);

// In a deadlock: lets every collective go on with the lanes that it has. False if there is none.
bool break_up_collectives(const Context& context);

}  // namespace gpulab::machine
