// What the interposer learns from the stack: who allocates, and where a crash happened.
#pragma once

namespace gpulab::interposer {

// Whether code at this address allocates for the student: the program itself, or operator new.
bool allocates_for_program(const void* address);

// Reports the stack when a fatal signal arrives, then lets the signal end the process.
void report_fatal_signals();

}  // namespace gpulab::interposer
