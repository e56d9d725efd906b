// Turns a PTX function into the machine's code.
//
// Each statement becomes one or a few handlers. One that is not understood, to the last of its
// modifiers, becomes an exit that says so if it is ever reached: nothing is guessed.
#pragma once

#include "simulator/machine/program.hpp"

namespace gpulab::translate {

machine::Function translate(machine::Program& program, const machine::Definition& definition,
                            machine::Role role);

}  // namespace gpulab::translate
