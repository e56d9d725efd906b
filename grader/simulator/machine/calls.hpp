// Opens frames, and passes arguments and results between them.
#pragma once

#include "simulator/machine/threads.hpp"

namespace gpulab::machine {

// Prepares a frame for these lanes. Its caller and local_base must be set already.
void enter_frame(Frame& frame, const Function& function, Mask lanes, Warp& warp, U8 poison);

// Returns the frame of the called function, with its parameters filled in.
Frame& call(const Context& context, const BasicBlock& basic_block, U64 address);

// Hands the results of the context's lanes to the caller.
void return_to_caller(const Context& context);

}  // namespace gpulab::machine
