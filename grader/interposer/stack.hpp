// Where in the student's program the current thread is.
#pragma once

#include "protocol/trace.hpp"

namespace gpulab::interposer {

// The program's own frames. A frame that recurs is listed once, so recursion makes few sites.
protocol::Stack program_stack();

// Whether code at this address allocates for the student: the program itself, or operator new.
bool allocates_for_program(const void* address);

// Reports the stack when a fatal signal arrives, then lets the signal end the process.
void report_fatal_signals();

}  // namespace gpulab::interposer
