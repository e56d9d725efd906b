// Works out, from the simulator's counts, which lines cost a program the most time.
#pragma once

#include "execution/gpu_model.hpp"
#include "stages/stage_context.hpp"

namespace gpulab::stages {

// Keeps the counts of the student's own lines, and adds advice about whatever takes a real share
// of the time. Without an `estimate`, a kernel's share is its share of the instructions.
Counts study_profile(const execution::Program& program, protocol::Profile profile,
                     const std::optional<execution::TimeEstimate>& estimate = {});

}  // namespace gpulab::stages
