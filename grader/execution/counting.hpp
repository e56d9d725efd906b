// Counts a program on the simulator, for the estimate of its time. Call these without a turn.
#pragma once

#include "execution/gpu_model.hpp"

namespace gpulab::execution {

// The lab's timed case for the simulator.
const course::TimedCase& simulated_case(const LabBuilder& builder);

// The run from which a time is estimated. In real timing, a buffer that is kept from an earlier
// call costs nothing. So a program that keeps one is called twice, and its second call is counted.
CaseRun count_second_call(const LabBuilder& builder, const Program& program,
                          const course::Case& timed, plugin::Seed seed);

// The counts on half of the simulator's timed case, for the public input. Nothing if the lab has no
// such case, or the program fails it.
std::optional<protocol::Profile> count_at_half(const LabBuilder& builder, const Program& program,
                                               course::Case timed);

// What would be counted on the GPU's timed case.
protocol::Profile on_real_case(const LabBuilder& builder, const protocol::Profile& counted,
                               const std::optional<protocol::Profile>& at_half);
// The same for the course's own code, on the public input. Its runs are cached.
protocol::Profile count_course_code(const LabBuilder& builder, const Program& program,
                                    const std::string& name);

// The time on the GPU, from counts for its timed case.
TimeEstimate estimate_timed_case(const LabBuilder& builder, const protocol::Profile& counts);
TimeEstimate estimate_reference(const LabBuilder& builder, const std::string& name);

}  // namespace gpulab::execution
