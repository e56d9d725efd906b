// Counts a program on the simulator, for the estimate of its time.
#pragma once

#include "execution/gpu_model.hpp"

namespace gpulab::execution {

// Of the course's own code on the timed case's public input; cached. Call these without the machine
// lock.
protocol::Profile count_course_code(const LabBuilder& builder, const Program& program,
                                    const std::string& name);
TimeEstimate estimate_reference(const LabBuilder& builder, const std::string& name);

// The attempt to forecast from. As in timing, a buffer that is kept from an earlier call is free,
// so a program that allocates is called twice. Call it without the machine lock.
CaseRun count_second_call(const LabBuilder& builder, const Program& program,
                          const course::Case& timed, plugin::Seed seed);

}  // namespace gpulab::execution
