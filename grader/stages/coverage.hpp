// What this machine examines: which test cases it runs, and which sections it cannot mark.
//
// Nothing here sees a submission. So everybody who is graded on one machine and one back end has
// the same firm maximum. Call these without a turn on the machine.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// A kernel counts as endless once it has run this many times the naive reference's instructions.
constexpr double endless_factor = 100;

struct ChosenCases {
  std::vector<course::Case> to_run;  // On the simulator, each has its instruction budget.
  std::vector<SkippedCase> skipped;
};

// The cases keep their order. Throws a GraderError if the device can run only trivial ones.
ChosenCases choose_cases(const execution::LabBuilder& lab, NaiveReference& naive,
                         std::vector<course::Case> cases);

// Sets the instruction budget of a case that is run whatever it costs: a replayed or timed case.
course::Case with_budget(const StageContext& context, course::Case test_case);

// Whether the simulator stopped a kernel too early to be sure that the kernel is endless.
bool ran_out_early(const execution::CaseRun& run, const course::Case& test_case);

}  // namespace gpulab::stages
