// Judges what a program did after a call was made to fail. Only behaviour counts, never style.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// The run must have a `fault` event.
Handling judge_handling(const execution::CaseRun& run);

// What the program printed after the call failed.
std::string_view output_after_fault(const execution::CaseRun& run);

course::FaultClass class_of(protocol::Fault fault);

}  // namespace gpulab::stages
