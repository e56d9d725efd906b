// The run that lists a program's call sites and shows what it still holds when it exits.
#include <algorithm>

#include "grading/stages.hpp"

namespace gpulab::grading {
namespace {

// The small cases that passed or, if only larger ones did, those.
std::vector<course::Case> cases_to_visit(const Observations& observed) {
  course::SizeClass smallest = course::SizeClass::large;
  for (const CaseOutcome& outcome : observed.cases) {
    if (!outcome.failure && !outcome.test_case.trivial)
      smallest = std::min(smallest, outcome.test_case.size);
  }
  std::vector<course::Case> cases;
  for (const CaseOutcome& outcome : observed.cases) {
    if (!outcome.failure && outcome.test_case.size <= smallest) cases.push_back(outcome.test_case);
  }
  return cases;
}

Survey visit(Exam& exam, const std::vector<course::Case>& cases, sandbox::Use use,
             const protocol::Plan& plan = {}) {
  const auto lock = exam.builder.host().lock_machine(use);
  execution::Runner runner(exam.builder, exam.program, plan);
  Survey survey{.plan = plan};
  for (const course::Case& test_case : cases) {
    const auto problem = exam.builder.problems().make(test_case, execution::public_seed);
    survey.visits.push_back({test_case, problem->weight(), runner.attempt(*problem, test_case)});
  }
  // A failure ends the process, and there must be one left to see exit.
  const auto passed = std::ranges::find_if(
      survey.visits, [](const Survey::Visit& one) { return one.attempt.passed(); });
  if (passed != survey.visits.end() && !survey.visits.back().attempt.passed()) {
    (void)runner.attempt(passed->test_case, execution::public_seed);
  }
  survey.exit = runner.finish();
  exam.program = runner.warmed_program();
  return survey;
}

}  // namespace

Survey take_survey(Exam& exam) {
  exam.progress("Listing the calls that can fail");
  const std::vector<course::Case> cases = cases_to_visit(exam.observed);
  // The simulator spares the GPU, and gives the findings that a laptop gives.
  if (exam.builder.backend().runs_on(course::DeviceKind::simulator) &&
      !exam.builder.toolchain().is_simulated()) {
    Survey simulated = visit(exam, cases, sandbox::Use::shared, {.simulation = {.on = true}});
    if (std::ranges::all_of(simulated.visits, &execution::CaseRun::passed,
                            &Survey::Visit::attempt) &&
        simulated.exit && !simulated.exit->saw(protocol::DefectKind::unsupported)) {
      return simulated;
    }
  }
  Survey survey = visit(exam, cases, sandbox::Use::shared);
  const bool doubtful = !survey.exit || exam.may_be_the_machine(*survey.exit) ||
                        std::ranges::any_of(survey.visits, [&](const Survey::Visit& one) {
                          return exam.may_be_the_machine(one.attempt);
                        });
  return doubtful ? visit(exam, cases, sandbox::Use::alone) : survey;
}

}  // namespace gpulab::grading
