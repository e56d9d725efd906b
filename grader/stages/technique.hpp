// The technique checks that other stages apply to runs of their own.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// Adds a finding if the run launched a kernel of a forbidden library. `shown_in` is the stage whose
// replay makes that run again.
void check_launched_kernels(const StageContext& context, const protocol::Trace& trace,
                            Stage shown_in, StageResult& seen);

// Adds a finding if the answer to the timed case is right without any kernel.
void check_timed_kernels_matter(const StageContext& context, const course::Case& timed,
                                StageResult& seen);

}  // namespace gpulab::stages
