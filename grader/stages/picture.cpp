// Runs the submission for `gpulab view`. A wrong answer is drawn too: that is when a picture helps.
#include <fmt/format.h>

#include "stages/build.hpp"
#include "stages/failure.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"
#include "support/display.hpp"

namespace gpulab::stages {
namespace {

Finding describe_failed_run(const StageContext& context, const course::Case& drawn,
                            const execution::CaseRun& failed, Message where) {
  Finding finding = describe_failure(context, failed, Stage::correctness, std::move(where));
  if (failed.mismatch && finding.lines.empty() && !failed.outputs.changed_late)
    (void)add_diagnosis(context, drawn, finding);
  finding.replay = replay_case(context, drawn);
  return finding;
}

// The plug-in may run the submission many times for one picture. Returns the first run that failed.
std::optional<execution::CaseRun> gather_arrays(const StageContext& context,
                                                const course::Case& drawn, StageResult& seen) {
  execution::Runner runner(context.lab, context.program);
  std::optional<execution::CaseRun> failure;
  std::size_t calls = 0;
  const plugin::Rerun rerun = [&](const plugin::Problem& problem) -> std::optional<plugin::Arrays> {
    if (failure) return std::nullopt;
    context.host().progress(fmt::format("Running your solution: call {}", ++calls));
    execution::CaseRun run = runner.run(problem, drawn);
    if (run.step.succeeded()) return std::move(run.outputs.arrays);
    failure = std::move(run);
    return std::nullopt;
  };
  const auto problem = context.lab.problems().make(drawn, execution::public_seed);
  if (const auto outputs = rerun(*problem))
    seen.picture = {drawn.shape.text(), problem->picture(*outputs, rerun)};
  return failure;
}

}  // namespace

execution::CaseRun run_and_show(const StageContext& context, const course::Case& test_case,
                                StageResult& seen) {
  constexpr std::size_t most_printed_bytes = 64U << 10U;
  execution::CaseRun run = context.run_case(test_case, execution::public_seed);
  if (run.saw(protocol::DefectKind::unsupported)) {
    seen.findings.push_back(describe_unsupported(context, test_case));
  } else if (const protocol::Event* log = run.event(protocol::EventKind::build_log);
             log != nullptr && !run.passed()) {
    seen.findings.push_back(describe_kernel_compile_error(context, *log));
  } else if (!run.passed()) {
    seen.findings.push_back(describe_failed_run(context, test_case, run, on_case(test_case)));
  }
  const std::string& output = run.log.output;
  seen.tried = {test_case.shape.text(), run.passed(),
                printable(output.substr(0, most_printed_bytes)) +
                    (output.size() > most_printed_bytes ? "…" : "")};
  return run;
}

StageResult take_picture(const StageContext& context) {
  course::Case drawn = context.assignment().picture.value_or(course::Picture{}).drawn;
  if (const auto& shape = context.options.shape) {
    drawn.shape = *shape;
    drawn.origin = "--case";
  }

  StageResult seen;
  if (!run_and_show(context, drawn, seen).step.succeeded()) return seen;
  if (const auto failure = gather_arrays(context, drawn, seen)) {
    seen.findings.push_back(describe_failed_run(context, drawn, *failure, say("where.picture")));
  }
  return seen;
}

}  // namespace gpulab::stages
