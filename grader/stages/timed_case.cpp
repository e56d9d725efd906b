#include "stages/timed_case.hpp"

#include "stages/combine.hpp"
#include "stages/failure.hpp"
#include "stages/leaks.hpp"
#include "stages/machine_faults.hpp"
#include "stages/replay.hpp"
#include "stages/technique.hpp"

namespace gpulab::stages {

bool passes_timed_case(const StageContext& context, const course::Case& timed, StageResult& seen) {
  context.host().progress("Running the timed case");
  execution::CaseRun run;
  std::optional<execution::CaseRun> exit;
  {
    execution::Runner runner(context.lab, context.program);
    run = runner.attempt(timed, context.seed_for(timed));
    exit = runner.finish();
  }
  check_launched_kernels(context, run.log.trace, Stage::performance, seen);
  if (run.passed()) {
    for (auto& [finding, allocation] : find_leaks(
             context.host(), context.program, exit ? exit->log.trace : protocol::Trace{},
             say("leak.after-timed-case", {{"shape", timed.shape.text()}}), say("leak.advice"))) {
      if (context.naive.harness_faults.excuses(context.program, finding)) continue;
      finding.replay = replay_stage(context, Stage::performance);
      add_once(seen.findings, std::move(finding));
    }
    check_timed_kernels_matter(context, timed, seen);
    return true;
  }
  // Threads that spin use more CPU time on a busy machine. So a time-out is left for the timing
  // itself to judge, which has the machine to itself.
  if (may_be_the_machine(context, run) || code_of(run) == FindingCode::timeout) return true;
  require_working_machine(context, timed);
  report_timed_failure(context, timed, run, seen, protocol::Watch::calls);
  return false;
}

void report_timed_failure(const StageContext& context, const course::Case& timed,
                          const execution::CaseRun& failed, StageResult& seen,
                          protocol::Watch watch) {
  const auto explains_it = [&](const Finding& known) {
    return known.stage == Stage::correctness && known.code == code_of(failed);
  };
  if (!failed.outputs.changed_late && std::ranges::any_of(context.earlier.findings, explains_it)) {
    seen.repeated_failure = {timed.shape.text() + " (timed)", code_of(failed)};
    return;
  }

  if (context.has_references()) context.naive.require_pass(timed, execution::public_seed);
  const execution::CaseRun shown =
      context.run_case(timed, context.shown_seed(timed), {.watch = watch});
  Finding finding =
      shown.passed() ? describe_secret_failure(failed, Stage::performance, timed)
                     : describe_failure(context, shown, Stage::performance,
                                        say("where.timed-case", {{"shape", timed.shape.text()}}));
  finding.replay = context.options.reveal ? replay_case(context, timed)
                                          : replay_stage(context, Stage::performance);
  if (shown.mismatch && !shown.outputs.changed_late && finding.lines.empty())
    (void)add_diagnosis(context, timed, finding);
  seen.findings.push_back(std::move(finding));
}

std::vector<course::Role> compared_roles(const StageContext& context) {
  std::vector<course::Role> roles = context.lab.reference_set().timed_roles();
  if (context.options.timing != Timing::full) std::erase(roles, course::Role::tuned);
  return roles;
}

void set_programs(Speed& speed, const std::vector<TimedProgram>& programs) {
  speed.submission = programs.at(0);
  speed.handout = programs.at(1);
  speed.naive = programs.at(2);
  if (programs.size() > 3) speed.tuned = programs[3];
}

}  // namespace gpulab::stages
