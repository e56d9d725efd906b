// The three passes over a whole function that follow its translation.
#pragma once

#include "simulator/machine/code.hpp"

namespace gpulab::translate {

// Removes the basic blocks that are unreachable or empty, and sorts the others. Afterwards only a
// loop's own jumps lead backwards, and a whole loop comes before the code that follows it.
void sort_basic_blocks(std::vector<machine::BasicBlock>& basic_blocks);

// Fills in each instruction's `uses`, from which the race checker tells a flag from data. The basic
// blocks must be sorted, and the registers not yet allocated.
void find_value_uses(machine::Function& function, std::size_t register_count);

// PTX gives each value a register of its own, so one kernel may have thousands. This lets registers
// share a slot if they are never live at the same time. `widths` says which registers have 64 bits.
void allocate_registers(machine::Function& function, const std::vector<bool>& widths);

}  // namespace gpulab::translate
