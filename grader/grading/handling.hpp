// Judges what a program did after a call was made to fail. Only behaviour counts, never style.
#pragma once

#include "grading/observations.hpp"

namespace gpulab::grading {

// The attempt must hold a `fault` event.
Handling judge_handling(const execution::CaseRun& attempt);

// What it printed from the fault on.
std::string_view output_after_fault(const execution::CaseRun& attempt);

course::FaultClass class_of(protocol::Fault fault);

}  // namespace gpulab::grading
