// Safety checks that use the call trace: writes past an output, leaks, and the exit.
#include "stages/checkers.hpp"
#include "stages/combine.hpp"
#include "stages/failure.hpp"
#include "stages/leaks.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"

namespace gpulab::stages {
namespace {

void check_overruns(const StageContext& context, const CallSiteTrace& trace, StageResult& seen) {
  // If a checker has seen the write, its finding has the line too.
  if (context.earlier.has(FindingCode::out_of_bounds)) return;
  for (const auto& [test_case, weight, run] : trace.cases) {
    if (!run.outputs.overrun) continue;
    seen.findings.push_back(
        {.code = FindingCode::out_of_bounds,
         .stage = Stage::safety,
         .message = say("overrun", {{"case", name_for_student(context, test_case)},
                                    {"array", *run.outputs.overrun}}),
         .advice = say("overrun.advice"),
         .replay = replay_publicly(context, test_case, "--only safety")});
    return;
  }
}

// The first case that makes the allocation, if that case is secret. Then no public case leaks.
const course::Case* secret_case_behind(const CallSiteTrace& trace,
                                       const protocol::Site& allocation) {
  const auto found = std::ranges::find_if(trace.cases, [&](const CallSiteTrace::TracedCase& one) {
    return std::ranges::count(one.run.log.trace, allocation, &protocol::Event::site) > 0;
  });
  return found != trace.cases.end() && found->test_case.secret ? &found->test_case : nullptr;
}

void check_leaks(const StageContext& context, const CallSiteTrace& trace,
                 const protocol::Trace& at_exit, StageResult& seen) {
  const bool is_whole_program = context.assignment().program.has_value();
  const Message when = is_whole_program ? say("leak.at-exit")
                                        : say("leak.after-calls", {{"calls", trace.cases.size()}});
  const Message advice = is_whole_program ? say("leak.advice-for-program") : say("leak.advice");
  for (auto& [finding, allocation] :
       find_leaks(context.host(), context.program, at_exit, when, advice)) {
    if (context.naive.harness_faults.excuses(context.program, finding)) continue;
    const course::Case* secret = secret_case_behind(trace, allocation);
    finding.replay = secret != nullptr ? replay_publicly(context, *secret, "--only safety")
                                       : replay_stage(context, Stage::safety);
    if (secret != nullptr && is_hidden(context, *secret))
      finding.message = say("leak.on-secret-case");
    seen.findings.push_back(std::move(finding));
  }
}

Finding describe_bad_exit(const StageContext& context, const execution::CaseRun& exit) {
  Finding finding{.code = FindingCode::leak,
                  .stage = Stage::safety,
                  .message = say("leak.no-destructors"),
                  .advice = say("leak.no-destructors.advice")};
  if (!exit.step.is_whole_run) {
    finding = describe_failure(context, exit, Stage::safety, say("where.teardown"));
    finding.advice = say("teardown.advice", {{"advice", finding.advice}});
  }
  finding.replay = replay_stage(context, Stage::safety);
  return finding;
}

}  // namespace

StageResult check_safety(const StageContext& context, const CallSiteTrace& trace) {
  StageResult seen;
  if (!trace.exit) {
    // Neither the call sites nor the leaks are known, and that is neither a pass nor a fail.
    seen.findings.push_back({.code = FindingCode::unrepeatable,
                             .stage = Stage::correctness,
                             .effect = Effect::needs_review,
                             .message = say("unrepeatable"),
                             .advice = say("unrepeatable.advice"),
                             .replay = replay_stage(context, Stage::safety)});
    return seen;
  }
  if (trace.lacks_report()) {
    seen.withhold(Stage::safety, report_missing(context, Stage::safety, say("missing.memory")));
    return seen;
  }
  check_overruns(context, trace, seen);

  const execution::CaseRun& exit = *trace.exit;
  const std::vector<Finding> defects =
      simulator_findings(context.host(), context.program, exit.log);
  for (Finding finding : defects) {
    if (context.naive.harness_faults.excuses(context.program, finding)) continue;
    finding.replay = replay_stage(context, Stage::safety);
    if (finding.code == FindingCode::unsupported) {
      seen.withhold(Stage::safety, std::move(finding));
      return seen;
    }
    add_once(seen.findings, std::move(finding));
  }
  if (exit.step.ending && exit.step.ending->succeeded() &&
      exit.event(protocol::EventKind::finished) != nullptr) {
    check_leaks(context, trace, exit.log.trace, seen);
  } else if (defects.empty()) {
    seen.findings.push_back(describe_bad_exit(context, exit));
  }
  return seen;
}

}  // namespace gpulab::stages
