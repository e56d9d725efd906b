// The part of the safety stage that the survey serves: writes outside the outputs, memory held at
// exit, and the exit itself.
#include <fmt/format.h>

#include <algorithm>

#include "grading/defects.hpp"
#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

void check_overruns(Exam& exam, const Survey& survey) {
  // A checker that has seen it has also named the line.
  if (exam.observed.has_finding("out-of-bounds")) return;
  for (const Survey::Visit& visit : survey.visits) {
    const auto& array = visit.attempt.outputs.overrun;
    if (!array) continue;
    exam.observed.findings.push_back(
        {.code = "out-of-bounds",
         .stage = Stage::safety,
         .message =
             fmt::format("On {}, the program wrote outside the array \"{}\" that it was given.",
                         exam.name_for_student(visit.test_case), *array),
         .advice = "Write only as many elements as the array has. If you pad your own buffer, do "
                   "not copy the padding back.",
         .replay = exam.replay_publicly(visit.test_case, "--only safety")});
    return;
  }
}

// The first case that makes the allocation, if that is a secret one. No public case leaks then.
const course::Case* secret_case_behind(const Survey& survey, const protocol::Site& allocation) {
  const auto allocates = [&](const Survey::Visit& visit) {
    return std::ranges::count(visit.attempt.log.trace, allocation, &protocol::Event::site) > 0;
  };
  const auto found = std::ranges::find_if(survey.visits, allocates);
  return found != survey.visits.end() && found->test_case.secret ? &found->test_case : nullptr;
}

void check_leaks(Exam& exam, const Survey& survey, const protocol::Trace& at_exit) {
  const bool is_whole = exam.builder.assignment().program.has_value();
  const std::string when =
      is_whole ? "when the program ended"
               : fmt::format("after {} and teardown()", counted(survey.visits.size(), "call"));
  for (Leak& leak : find_leaks(exam.builder.host(), exam.program, at_exit, when)) {
    leak.finding.advice +=
        is_whole ? ", or return from main rather than call exit(), which runs no local destructors."
                 : " or, if you keep it between calls, in teardown().";
    const course::Case* secret = secret_case_behind(survey, leak.site);
    leak.finding.replay = secret != nullptr ? exam.replay_publicly(*secret, "--only safety")
                                            : exam.replay("--only safety");
    if (secret != nullptr && exam.is_hidden(*secret)) {
      leak.finding.message = "On a secret test case, memory allocated here was never released.";
    }
    exam.observed.findings.push_back(std::move(leak.finding));
  }
}

}  // namespace

void check_safety(Exam& exam, const Survey& survey) {
  if (!survey.exit) {
    // Sites and leaks are both unknown, and not knowing is neither a pass nor a fail.
    exam.observed.findings.push_back(
        {.code = "unrepeatable",
         .stage = Stage::correctness,
         .effect = Effect::needs_review,
         .message = "The cases that passed did not pass again, so error handling and safety could "
                    "not be checked. A person will decide the mark.",
         .advice = "Look for a race, and for memory that is read before it is written.",
         .replay = exam.replay("--only safety")});
    return;
  }
  if (survey.lacks_report()) {
    exam.miss_report(Stage::safety, "the memory that it holds");
    return;
  }
  check_overruns(exam, survey);
  const execution::CaseRun& exit = *survey.exit;
  for (Finding& finding : simulator_findings(exam.builder.host(), exam.program, exit.log)) {
    finding.replay = exam.replay("--only safety");
    if (finding.code == unsupported_code) {
      exam.withhold(Stage::safety, std::move(finding));
      return;
    }
    add_once(exam.observed.findings, std::move(finding));
  }
  if (exit.step.ending && exit.step.ending->succeeded() &&
      exit.event(protocol::EventKind::finished) != nullptr) {
    check_leaks(exam, survey, exit.log.trace);
    return;
  }
  if (!exit.log.defect_reports().empty()) return;
  if (exit.step.is_whole_run) {
    exam.observed.findings.push_back(
        {.code = "leak",
         .stage = Stage::safety,
         .message = "The program ended without running its destructors, so what it still held "
                    "could not be checked.",
         .advice = "Return from main, rather than call _exit() or quick_exit().",
         .replay = exam.replay("--only safety")});
    return;
  }
  Finding finding = describe_failure(exam, exit, Stage::safety, "In teardown() or a destructor");
  finding.advice +=
      " Release each thing once, and do it in teardown(): a global object's destructor may run "
      "after the device has shut down.";
  finding.replay = exam.replay("--only safety");
  exam.observed.findings.push_back(std::move(finding));
}

}  // namespace gpulab::grading
