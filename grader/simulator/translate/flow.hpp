// The two passes over a whole function that follow its translation.
#pragma once

#include "simulator/machine/code.hpp"

namespace gpulab::translate {

// Drops the runs that cannot be reached or do nothing, and sorts the rest so that only a loop's own
// jumps lead backwards and all of a loop comes before whatever follows it.
void order_runs(std::vector<machine::BasicBlock>& basic_blocks);

// PTX writes each value into a register of its own, and one kernel may have thousands. This lets
// those share a slot that are never needed at once. `widths` says which are wide.
void allocate_registers(machine::Function& function, const std::vector<bool>& widths);

}  // namespace gpulab::translate
