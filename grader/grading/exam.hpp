// What the stages share while they examine one submission.
#pragma once

#include "grading/grade.hpp"

namespace gpulab::grading {

struct Exam {
  const trial::Rig& rig;
  const Options& options;
  Observations& observed;
  trial::Program program;
  std::optional<trial::Program> debug_program;

  // Size classes in which a reference has run well, and failures that a retry has confirmed.
  std::set<course::SizeClass> machine_works;
  std::set<std::pair<protocol::Cause, course::SizeClass>> confirmed;

  [[nodiscard]] plugin::Seed seed_for(const course::Case& of) const;
  // The seed on which a failure of this case is shown, and the command that replays that.
  [[nodiscard]] plugin::Seed shown_seed(const course::Case& of) const;
  [[nodiscard]] std::string replay_case(const course::Case& of) const;
  [[nodiscard]] Lines lines_of(const protocol::Event* event) const {
    return lines_of_event(rig.workshop(), program, event);
  }
  [[nodiscard]] std::string replay(const std::string& arguments) const;
  [[nodiscard]] std::string shown(std::string_view output) const;
  void progress(std::string_view doing) const { rig.workshop().progress(doing); }

  // Runs the program on one case in a new process.
  [[nodiscard]] trial::Attempt attempt_afresh(const course::Case& of, plugin::Seed seed,
                                              const protocol::Plan& plan = {}) const {
    return attempt_afresh(program, of, seed, plan);
  }
  // The same, of another program.
  [[nodiscard]] trial::Attempt attempt_afresh(const trial::Program& other, const course::Case& of,
                                              plugin::Seed seed, const protocol::Plan& plan) const;

  // Whether the simulator's budget ran out so early that the program may well have finished.
  [[nodiscard]] bool is_only_slow(const trial::Attempt& attempt, const course::Case& of) const;

  // Leaves a section for a person to mark, because of what the finding says is unsupported.
  void withhold(Stage stage, Finding finding);

  // The same, because the program's process did not report `what`. That is never a pass.
  void miss_report(Stage stage, std::string_view what);

  // Whether a busy or broken machine could have caused this failure.
  [[nodiscard]] bool may_be_the_machine(const trial::Attempt& attempt) const;

  // Throws GraderError unless the naive rung passes this case. Call it without the machine lock.
  void require_working_machine(const course::Case& of);

  // The attempt that is to count. A failure that may be the machine's is tried again alone, and no
  // failure counts until the naive rung has passed a case of its size: else this throws
  // GraderError. Call it from one thread, without the machine lock.
  trial::Attempt second_opinion(trial::Attempt attempt, const course::Case& of, plugin::Seed seed);
};

}  // namespace gpulab::grading
