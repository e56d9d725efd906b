// Opens frames, and passes arguments and results between them.
#pragma once

#include "simulator/machine/threads.hpp"

namespace gpulab::machine {

// Readies a frame, whose caller and local_base are set, for these lanes.
void enter_frame(Frame& frame, const Function& function, Mask lanes, Warp& warp, U8 poison);

// The frame in which the context's lanes go on, its parameters filled in.
Frame& call(const Context& context, const BasicBlock& basic_block, U64 address);

// Hands the results of the context's lanes to the caller.
void return_to_caller(const Context& context);

}  // namespace gpulab::machine
