// The `stages` module: the checks that a submission goes through, one in each file.
//
// A stage is a function. It reads a StageContext, runs the program as often as it needs to, and
// returns what it saw. It changes nothing else, gives no marks and chooses no words.
// jobs/grading_job.cpp calls the stages in the order below, and combine() gathers their results.
// docs/grading.md has the rules that they apply.
#pragma once

#include "execution/lab_builders.hpp"
#include "stages/stage_context.hpp"

namespace gpulab::stages {

// Chooses the test cases, and notes what this machine cannot examine. It does not see the
// submission, so a whole class is examined on the same cases.
struct CasePlan {
  StageResult seen;
  std::vector<course::Case> cases;  // The cases to run. The public ones come first.
};
CasePlan plan_grading(const StageContext& context);

struct BuildResult {
  StageResult seen;
  std::optional<execution::Program> program;         // If there is none, a finding says why.
  std::vector<execution::Program> checked_programs;  // The builds for the checkers.
};
BuildResult build(const StageContext& context, const FileSet& sources);

struct CorrectnessResult {
  StageResult seen;
  execution::Program program;  // With the kernels that it compiled while it ran on public input.
};
CorrectnessResult check_correctness(const StageContext& before_warming,
                                    const std::vector<course::Case>& cases);

// Checks that the kernels do the work, and that no forbidden library is linked.
StageResult check_technique(const StageContext& context);
// Checks the manifest's <require> rules, from the simulator's counts.
StageResult check_lab_rules(const StageContext& context);

// The first half of the safety stage: runs one of the builds for the checkers.
StageResult run_checkers(const StageContext& context, const execution::Program& checked_program);

// One process's run through the small cases that passed, and on to its exit. It lists the calls
// that can fail, and the memory that is still held at the end. The next two stages both use it.
struct CallSiteTrace {
  struct TracedCase {
    course::Case test_case;
    std::size_t weight = 0;  // How large the problem is.
    execution::CaseRun run;
  };

  std::vector<TracedCase> cases;
  std::optional<execution::CaseRun> exit;  // None if no case passed this time.
  protocol::Plan plan;                     // Says whether the simulator stood in for the GPU.
  execution::Program program;              // With the kernels that it has compiled.

  [[nodiscard]] bool lacks_report() const {
    return std::ranges::any_of(cases, &execution::CaseRun::lacks_report, &TracedCase::run);
  }
};
CallSiteTrace trace_call_sites(const StageContext& context);

StageResult check_error_handling(const StageContext& context, const CallSiteTrace& trace);
// The second half of the safety stage: writes past an output, leaks, and the exit.
StageResult check_safety(const StageContext& context, const CallSiteTrace& trace);

// The performance stage takes one of three forms. On a device that has a clock, the timed case is
// first run untimed (see timed_case.hpp), and then by one of these two.
StageResult measure_speed(const StageContext& context);
// Times several submissions for one device, a group at a time, beside one set of `references`. It
// settles only what is clear: a submission that fails or is noisy gets no result, and must be
// given to measure_speed().
std::vector<std::optional<StageResult>> measure_speed_together(
    const std::vector<StageContext>& submissions, std::size_t largest_group,
    const std::vector<execution::Program>& references, const execution::Turn& turn);
std::vector<execution::Program> references_to_time(const StageContext& context);
// On the simulator.
StageResult estimate_speed(const StageContext& context);
// In a release for students, which has the references' times but not their code.
StageResult compare_with_recorded_times(const StageContext& context);

// The last technique check. It needs the kernel times that the performance stage measured.
StageResult check_device_work(const StageContext& context);

// These earn no marks. They serve `check --html`, `view`, `check --save`, and the server's Run and
// Profile.
StageResult time_for_write_up(const StageContext& context, execution::LabBuilders& builders);
StageResult take_picture(const StageContext& context);
StageResult save_case(const StageContext& context, const course::Case& test_case);

StageResult try_case(const StageContext& context);
// Runs a case on the public seed. Adds what it printed to `seen`, and a finding if it failed.
execution::CaseRun run_and_show(const StageContext& context, const course::Case& test_case,
                                StageResult& seen);

}  // namespace gpulab::stages
