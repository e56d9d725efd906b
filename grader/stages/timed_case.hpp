// What the three forms of the performance stage share.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// Runs the timed case once with every call watched, which timing cannot do, to look for leaks and
// forbidden kernels. Returns false, and adds a finding, if the submission fails the case.
bool passes_timed_case(const StageContext& context, const course::Case& timed, StageResult& seen);

void report_timed_failure(const StageContext& context, const course::Case& timed,
                          const execution::CaseRun& failed, StageResult& seen,
                          protocol::Watch watch = protocol::Watch::nothing);

// The references that the submission is compared with: handout, naive, and perhaps tuned.
std::vector<course::Role> compared_roles(const StageContext& context);

// `programs` has the submission first, and then one for each of those roles.
void set_programs(Speed& speed, const std::vector<TimedProgram>& programs);

}  // namespace gpulab::stages
