// The part of the technique stage in which the lab's plug-in judges the simulator's counts.
#include <fmt/format.h>

#include "grading/defects.hpp"
#include "grading/stages.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

void check_requirement(Exam& exam, const course::Requirement& required) {
  const execution::CaseRun attempt = exam.attempt_afresh(
      required.judged, execution::public_seed, {.simulation = {.on = true, .counts = true}});
  const std::string replay = exam.replay("--only technique");
  if (const auto lacking = attempt.log.defect_report(protocol::DefectKind::unsupported)) {
    Finding finding = describe_defect(exam.builder.host(), exam.program, *lacking);
    finding.replay = replay;
    exam.withhold(Stage::correctness, std::move(finding));
    return;
  }
  // What stopped half way has counts that prove nothing.
  if (!attempt.step.succeeded()) {
    exam.leave_unchecked(Stage::correctness,
                         fmt::format("The call fails on {}, which is where this lab looks for {}.",
                                     required.judged.shape.text(), required.code),
                         "Make that case work first.", exam.replay_case(required.judged));
    return;
  }
  if (!attempt.log.reported_profile()) {
    exam.miss_report(Stage::technique, "the simulator's counts");
    return;
  }
  const auto objection = exam.builder.problems()
                             .make(required.judged, execution::public_seed)
                             ->review(required.code, attempt.log.profile());
  if (!objection) return;
  exam.observed.findings.push_back(
      {.code = required.code,
       .stage = Stage::technique,
       .lines = execution::lines_in_kernel(exam.program, {objection->line}),
       .message =
           printable(fmt::format("On {}, {}", required.judged.shape.text(), objection->message)),
       .advice = printable(objection->advice),
       .replay = replay});
}

}  // namespace

void check_requirements(Exam& exam) {
  if (!exam.builder.backend().runs_on(course::DeviceKind::simulator) ||
      !exam.observed.did_real_work()) {
    return;
  }
  for (const course::Requirement& required : exam.builder.assignment().requirements) {
    check_requirement(exam, required);
  }
}

}  // namespace gpulab::grading
