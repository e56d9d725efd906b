// Checks the manifest's <require> rules: the lab's plug-in judges what the simulator counted.
#include "stages/checkers.hpp"
#include "stages/failure.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"

namespace gpulab::stages {
namespace {

void check_rule(const StageContext& context, const course::Requirement& rule, StageResult& seen) {
  const execution::CaseRun run = context.run_case(rule.judged, execution::public_seed,
                                                  {.simulation = {.on = true, .counts = true}});
  const std::string replay = replay_stage(context, Stage::technique);
  if (const auto lacking = run.log.defect_report(protocol::DefectKind::unsupported)) {
    Finding finding = describe_defect(context.host(), context.program, *lacking);
    finding.replay = replay;
    seen.withhold(Stage::correctness, std::move(finding));
    return;
  }
  // The counts of a call that stopped half way prove nothing.
  if (!run.step.succeeded()) {
    seen.withhold(Stage::correctness,
                  not_checked(say("rule.case-fails",
                                  {{"shape", rule.judged.shape.text()}, {"rule", rule.code}}),
                              say("rule.case-fails.advice"), replay_case(context, rule.judged)));
    return;
  }
  if (!run.log.reported_profile()) {
    seen.withhold(Stage::technique,
                  report_missing(context, Stage::technique, say("missing.counts")));
    return;
  }
  const auto objection = context.lab.problems()
                             .make(rule.judged, execution::public_seed)
                             ->review(rule.code, run.log.profile());
  if (!objection) return;
  seen.findings.push_back(
      {.code = FindingCode::lab_rule,
       .stage = Stage::technique,
       .lines = execution::lines_in_kernel(context.program, {objection->line}),
       .message = say("failure", {{"where", on_case(rule.judged)}, {"what", objection->message}}),
       .advice = objection->advice,
       .replay = replay,
       .lab_rule = rule.code});
}

}  // namespace

StageResult check_lab_rules(const StageContext& context) {
  StageResult seen;
  if (!context.backend().has(course::Checker::simulator) || !context.earlier.did_real_work())
    return seen;
  for (const course::Requirement& rule : context.assignment().requirements)
    check_rule(context, rule, seen);
  return seen;
}

}  // namespace gpulab::stages
