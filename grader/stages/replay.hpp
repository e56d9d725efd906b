// What a student may be shown of a run, and the commands that make the run again.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// A secret case that passed must not appear in any finding, not even by its size.
bool is_hidden(const StageContext& context, const course::Case& test_case);
// The case's shape, or "a secret test case".
Message name_for_student(const StageContext& context, const course::Case& test_case);

// As much of a program's output as a finding shows.
std::string shown_output(const StageContext& context, std::string_view output);

// `gpulab check`, with these arguments.
std::string replay_command(const StageContext& context, const std::string& arguments);
std::string replay_stage(const StageContext& context, Stage stage);
// Runs a case on its shown seed, after the `earlier` calls.
std::string replay_case(const StageContext& context, const course::Case& test_case,
                        const std::vector<course::Case>& earlier = {});
// Runs a case on the public seed, with more arguments. Empty if any of the cases is hidden.
std::string replay_publicly(const StageContext& context, const course::Case& test_case,
                            const std::string& arguments,
                            const std::vector<course::Case>& earlier = {});

// A failure that was made to happen again.
struct Reproduction {
  std::vector<course::Case> earlier;  // The calls that had to come first, in the same process.
  execution::CaseRun run;

  // Says that those calls are needed. Empty if there are none.
  [[nodiscard]] Message remark() const;
};

// Runs a case in new processes, after as few of the calls that came `before` it as it takes to
// show the failure. Returns nothing if the failure never shows.
std::optional<Reproduction> reproduce(
    const execution::LabBuilder& lab, const execution::Program& program, const protocol::Plan& plan,
    const std::vector<course::Case>& before, const course::Case& test_case, plugin::Seed seed,
    const std::function<bool(const execution::CaseRun&)>& shows_failure);

struct RunInSequence {
  execution::CaseRun run;
  std::vector<course::Case> before;  // The calls that its process had already made.
};

// Runs cases one after another, and remembers which calls each process has made.
class CaseSequence {
 public:
  CaseSequence(const execution::LabBuilder& lab, const execution::Program& program,
               const protocol::Plan& plan = {})
      : runner_(lab, program, plan) {}

  RunInSequence run(const course::Case& test_case, plugin::Seed seed);
  const execution::Program& warmed_program() { return runner_.warmed_program(); }

 private:
  execution::Runner runner_;
  std::vector<course::Case> before_;
};

}  // namespace gpulab::stages
