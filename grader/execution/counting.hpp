// Counts a program on the simulator, for the estimate of its time.
#pragma once

#include "execution/gpu_model.hpp"

namespace gpulab::execution {

// The counts of the course's own code on the timed case's public input. They are cached. Call this
// without a turn.
protocol::Profile count_course_code(const LabBuilder& builder, const Program& program,
                                    const std::string& name);
TimeEstimate estimate_reference(const LabBuilder& builder, const std::string& name);

// The run from which a time is estimated. In real timing, a buffer that is kept from an earlier
// call costs nothing. So a program that allocates is called twice, and its second call is counted.
// Call this without a turn.
CaseRun count_second_call(const LabBuilder& builder, const Program& program,
                          const course::Case& timed, plugin::Seed seed);

// The time on the GPU, from what was counted on the simulator's timed case.
TimeEstimate estimate_timed_case(const LabBuilder& builder, const protocol::Profile& counted);

}  // namespace gpulab::execution
