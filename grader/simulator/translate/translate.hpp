// Turns a PTX function into the machine's code.
//
// Each statement becomes one or a few instructions. If a statement or any of its modifiers is not
// understood, nothing is guessed: it becomes an exit that reports it as unsupported, if a thread
// ever reaches it.
#pragma once

#include "simulator/machine/program.hpp"

namespace gpulab::translate {

machine::Function translate(machine::Program& program, const machine::Definition& definition,
                            machine::Role role);

}  // namespace gpulab::translate
