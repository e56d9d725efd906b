// Runs the submission for `gpulab view`. A wrong answer is drawn too: that is when a picture helps.
#include <fmt/format.h>

#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "support/display.hpp"

namespace gpulab::grading {
namespace {

void report_failed_drawing(Exam& exam, const course::Case& drawn, const execution::CaseRun& failed,
                           const std::string& where) {
  Finding finding = describe_failure(exam, failed, Stage::correctness, where);
  if (failed.mismatch && finding.lines.empty() && !failed.outputs.changed_late) {
    (void)add_diagnosis(exam, drawn, finding);
  }
  finding.replay = exam.replay("--case " + shell_quote(drawn.shape.text()));
  exam.observed.findings.push_back(std::move(finding));
}

// The first further run that failed, if one did.
std::optional<execution::CaseRun> gather_arrays(Exam& exam, const course::Case& drawn) {
  const auto lock = exam.builder.host().lock_machine(sandbox::Use::shared);
  execution::Runner runner(exam.builder, exam.program);
  std::optional<execution::CaseRun> failure;
  std::size_t calls = 0;
  const plugin::Rerun rerun = [&](const plugin::Problem& problem) -> std::optional<plugin::Arrays> {
    if (failure) return std::nullopt;
    exam.progress(fmt::format("Running your solution: call {}", ++calls));
    execution::CaseRun attempt = runner.run(problem, drawn);
    if (attempt.step.succeeded()) return std::move(attempt.outputs.arrays);
    failure = std::move(attempt);
    return std::nullopt;
  };
  const auto problem = exam.builder.problems().make(drawn, execution::public_seed);
  if (const auto outputs = rerun(*problem)) {
    exam.observed.picture = {drawn.shape.text(), problem->picture(*outputs, rerun)};
  }
  return failure;
}

}  // namespace

void take_picture(Exam& exam) {
  course::Case drawn = exam.builder.assignment().picture.value_or(course::Picture{}).drawn;
  if (const auto& shape = exam.options.shape) {
    drawn.shape = *shape;
    drawn.origin = "--case";
  }
  const execution::CaseRun first = exam.attempt_afresh(drawn, execution::public_seed);
  if (first.saw(protocol::DefectKind::unsupported)) {
    exam.observed.findings.push_back(describe_unsupported(exam, drawn));
  } else if (const protocol::Event* log = first.event(protocol::EventKind::build_log);
             log != nullptr && !first.passed()) {
    exam.observed.findings.push_back(kernel_build_failure(exam, *log));
  } else if (!first.passed()) {
    report_failed_drawing(exam, drawn, first, "On " + drawn.shape.text());
  }
  if (!first.step.succeeded()) return;
  if (const auto failure = gather_arrays(exam, drawn)) {
    report_failed_drawing(exam, drawn, *failure, "In a further call for the picture");
  }
}

}  // namespace gpulab::grading
