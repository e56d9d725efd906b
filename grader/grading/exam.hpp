// What the stages share while they examine one submission.
#pragma once

#include "grading/grade.hpp"
#include "grading/naive_reference.hpp"

namespace gpulab::grading {

// A failure made to happen again, and the calls that had to come before it in its process.
struct Recurrence {
  std::vector<course::Case> earlier;
  execution::CaseRun attempt;

  // A sentence with a space before it, or nothing if no call had to come first.
  [[nodiscard]] std::string remark() const;
};

struct Exam {
  Exam(const execution::LabBuilder& on, const Options& asked, Observations& into)
      : builder(on), options(asked), observed(into) {}

  const execution::LabBuilder& builder;
  const Options& options;
  Observations& observed;
  NaiveReference naive{builder};
  std::vector<course::Case> cases;  // Those that are to be run, the public ones first.
  execution::Program program;
  std::optional<execution::Program> debug_program;

  // Size classes in which a reference has run well, and failures that a retry has confirmed.
  std::set<course::SizeClass> machine_works;
  std::set<std::pair<protocol::Cause, course::SizeClass>> confirmed;

  [[nodiscard]] plugin::Seed seed_for(const course::Case& test_case) const;
  // The seed on which a failure of this case is shown, and the command that replays that.
  [[nodiscard]] plugin::Seed shown_seed(const course::Case& test_case) const;
  [[nodiscard]] std::string replay_case(const course::Case& test_case,
                                        const std::vector<course::Case>& earlier = {}) const;
  // The command that runs a case on the public seed, with more arguments. Empty for a hidden case.
  [[nodiscard]] std::string replay_publicly(const course::Case& test_case,
                                            const std::string& arguments,
                                            const std::vector<course::Case>& earlier = {}) const;

  // A secret case that passed may appear in no finding, not even by its size.
  [[nodiscard]] bool is_hidden(const course::Case& test_case) const;
  [[nodiscard]] std::string name_for_student(const course::Case& test_case) const;
  [[nodiscard]] Lines lines_of(const protocol::Event* event) const {
    return lines_of_event(builder.host(), program, event);
  }
  [[nodiscard]] std::string replay(const std::string& arguments) const;
  [[nodiscard]] std::string shown(std::string_view output) const;
  void progress(std::string_view doing) const { builder.host().progress(doing); }

  // Runs the program on one case in a new process.
  [[nodiscard]] execution::CaseRun attempt_afresh(const course::Case& test_case, plugin::Seed seed,
                                                  const protocol::Plan& plan = {}) const {
    return attempt_afresh(program, test_case, seed, plan);
  }
  // The same, of another program.
  [[nodiscard]] execution::CaseRun attempt_afresh(const execution::Program& other,
                                                  const course::Case& test_case, plugin::Seed seed,
                                                  const protocol::Plan& plan) const;

  // Runs a case in new processes, after as few of the calls that came `before` it as make it show
  // the failure. Nothing if it never does.
  [[nodiscard]] std::optional<Recurrence> repeat(
      const execution::Program& built, const protocol::Plan& plan,
      const std::vector<course::Case>& before, const course::Case& test_case, plugin::Seed seed,
      const std::function<bool(const execution::CaseRun&)>& shows_failure) const;

  // Leaves a section for a person to mark, for the reason that the finding gives.
  void withhold(Stage stage, Finding finding);

  // The same, because the program could not be put through one of the section's checks. `what`
  // is a sentence.
  void leave_unchecked(Stage stage, const std::string& what, std::string advice,
                       std::string command);

  // The same, because the program's process did not report `what`. That is never a pass.
  void miss_report(Stage stage, std::string_view what);

  // Whether a busy or broken machine could have caused this failure.
  [[nodiscard]] bool may_be_the_machine(const execution::CaseRun& attempt) const;

  // Throws GraderError unless the naive rung passes this case. Call it without the machine lock.
  void require_working_machine(const course::Case& test_case);

  // The attempt that is to count. A failure that may be the machine's is tried again alone, and no
  // failure counts until the naive rung has passed the same case: else this throws
  // GraderError. Call it from one thread, without the machine lock.
  execution::CaseRun second_opinion(execution::CaseRun attempt, const course::Case& test_case,
                                    plugin::Seed seed);
};

}  // namespace gpulab::grading
