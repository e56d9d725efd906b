#include "stages/machine_faults.hpp"

namespace gpulab::stages {

using protocol::Cause;

bool may_be_the_machine(const StageContext& context, const execution::CaseRun& run) {
  if (run.passed()) return false;
  // A thread spins while it waits for a GPU, so another job on that GPU shows as CPU time.
  return run.ended_by(Cause::wall_limit) || run.ended_by(Cause::killed) ||
         run.ended_by(Cause::disk_limit) ||
         run.step.state == protocol::CallState::arrays_not_placed ||
         (context.lab.device().traits().is_separate && run.ended_by(Cause::cpu_limit)) ||
         run.event(protocol::EventKind::machine_error) != nullptr;
}

void require_working_machine(const StageContext& context, const course::Case& test_case) {
  if (context.has_references()) {
    context.naive.require_pass_now(test_case, execution::public_seed);
  } else {
    context.lab.toolchain().try_device();
  }
}

execution::CaseRun FailureConfirmer::confirm(const StageContext& context, execution::CaseRun run,
                                             const course::Case& test_case) {
  if (run.passed() || run.saw(protocol::DefectKind::unsupported) ||
      run.saw(protocol::DefectKind::budget_exhausted))
    return run;
  const plugin::Seed seed = context.seed_for(test_case);

  // Waiting out every time-out twice would be slow. So once a retry has confirmed one, the others
  // of the same kind and size are believed.
  const std::pair kind{run.step.ending.value_or(protocol::Ending{}).cause, test_case.size};
  const bool timed_out = run.ended_by(Cause::wall_limit) || run.ended_by(Cause::cpu_limit);
  const bool retry = may_be_the_machine(context, run) && !(timed_out && confirmed_.contains(kind));
  if (retry) {
    run = execution::Runner(context.lab, context.program, {}, sandbox::Use::alone)
              .attempt(test_case, seed);
    if (run.passed()) return run;
    if (run.ended_by(kind.first)) confirmed_.insert(kind);
  }
  if (sizes_that_work_.insert(test_case.size).second || retry)
    require_working_machine(context, test_case);
  if (context.has_references()) context.naive.require_pass(test_case, seed);
  return run;
}

}  // namespace gpulab::stages
