// The stages, in their order. Each adds to the exam's observations; docs/grading.md has the rules.
#pragma once

#include <algorithm>

#include "execution/lab_builders.hpp"
#include "grading/exam.hpp"

namespace gpulab::grading {

// Chooses the cases, and notes what this machine cannot examine. It does not see the submission.
void plan_grading(Exam& exam);

// Sets the exam's programs. False, with a finding, if there is none.
bool build(Exam& exam, const FileSet& sources);

// It quotes at most so many lines of the compiler's log.
Finding describe_compile_error(const execution::Build& failed, const FileSet& sources,
                               const course::Backend& backend, std::size_t most_lines);

// For device code that the program compiles when it runs.
Finding kernel_build_failure(const Exam& exam, const protocol::Event& log);

void check_correctness(Exam& exam);

// Whether the kernels matter to the answer, and whether a forbidden library is linked.
void check_technique(Exam& exam);

// Whether the kernels work in the way that the manifest requires, by the simulator's counts.
void check_requirements(Exam& exam);

// Whether the kernels that a run launched belong to a forbidden library.
// `shown_in` is the stage whose replay makes that run again.
void check_kernels(Exam& exam, const protocol::Trace& trace, Stage shown_in);

// Whether the kernels matter to the answer of the timed case too.
void check_timed_kernels_matter(Exam& exam, const course::Case& timed);

// One process's way through the small cases that it gets right, on public seeds, to its exit.
struct Survey {
  struct Visit {
    course::Case test_case;
    std::size_t weight = 0;
    execution::CaseRun attempt;
  };
  std::vector<Visit> visits;
  std::optional<execution::CaseRun> exit;
  protocol::Plan plan;  // It says whether the simulator stood in for the GPU.

  [[nodiscard]] bool lacks_report() const {
    return std::ranges::any_of(visits, &execution::CaseRun::lacks_report, &Visit::attempt);
  }
};
Survey take_survey(Exam& exam);

void check_error_handling(Exam& exam, const Survey& survey);

// The safety stage's two halves: the checkers, and what the survey shows.
void inspect(Exam& exam);
void check_safety(Exam& exam, const Survey& survey);

// The checkers could not finish, as the sentence `what` says. That is a gap in the machine if they
// fail on the naive reference too, and otherwise a matter for review. It is never a pass.
void report_unchecked_safety(Exam& exam, const std::string& what, const std::string& output);

// Runs the timed case with every call watched, which timing cannot do, for leaks and technique. If
// the program fails there, this reports that and returns false.
bool passes_timed_case(Exam& exam, const course::Case& timed);

// On a real device, and on the simulator.
void measure_performance(Exam& exam);
void forecast_performance(Exam& exam);

// In a release for students, which has the rungs' times but not the rungs.
void compare_with_records(Exam& exam);

// What those share. The names are in the order of Speed::contestants.
std::vector<std::string> contestant_names(const Exam& exam);
void report_timed_failure(Exam& exam, const course::Case& timed, const execution::CaseRun& failed,
                          protocol::Watch watch = protocol::Watch::nothing);

// The last of the technique checks, since it needs the timing's kernel times.
void check_device_work(Exam& exam);

// Not stages, since they earn no marks: the times over a range of sizes and of cores, and the
// picture's data.
void time_for_write_up(Exam& exam, execution::LabBuilders& builders);
void take_picture(Exam& exam);

}  // namespace gpulab::grading
