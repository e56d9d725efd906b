// What this machine examines: which cases it runs, and which sections it cannot mark firmly.
//
// Nothing here sees a submission, so everybody who is graded on one machine and back end has the
// same firm maximum. Call these without the machine lock.
#pragma once

#include "grading/naive_reference.hpp"
#include "grading/observations.hpp"

namespace gpulab::grading {

// A kernel counts as endless once it has had this many times the naive reference's instructions.
constexpr double endless_factor = 100;

struct CasePlan {
  std::vector<course::Case> run;  // With their budgets, on the simulator.
  std::vector<SkippedCase> skipped;
};

// The cases keep their order. Throws a GraderError if this device can run none that takes work.
CasePlan plan_cases(const execution::LabBuilder& builder, NaiveReference& naive,
                    std::vector<course::Case> cases);

// For a case that is run whatever it costs: a replay's, or the timed one.
course::Case with_budget(const execution::LabBuilder& builder, NaiveReference& naive,
                         course::Case test_case);

// Whether the simulator stopped a kernel too early to tell that it is endless.
bool ran_out_early(const execution::CaseRun& attempt, const course::Case& test_case);

// Oclgrind is slow, so of each group it gets the smallest case and the largest that it can afford.
std::vector<course::Case> affordable_for_oclgrind(const execution::LabBuilder& builder,
                                                  const std::vector<course::Case>& cases);

std::vector<Gap> gaps_of(const execution::LabBuilder& builder,
                         const std::vector<course::Case>& cases);

}  // namespace gpulab::grading
