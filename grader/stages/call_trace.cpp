// The run that lists a program's call sites, and shows what memory it still holds when it exits.
#include "stages/machine_faults.hpp"
#include "stages/stages.hpp"

namespace gpulab::stages {
namespace {

// The small cases that passed. If only larger ones passed, those.
std::vector<course::Case> cases_to_trace(const Observations& earlier) {
  course::SizeClass smallest = course::SizeClass::large;
  for (const auto& [test_case, failure] : earlier.cases) {
    if (!failure && !test_case.trivial && !test_case.has_secret_data)
      smallest = std::min(smallest, test_case.size);
  }
  std::vector<course::Case> cases;
  for (const auto& [test_case, failure] : earlier.cases) {
    if (!failure && test_case.size <= smallest && !test_case.has_secret_data)
      cases.push_back(test_case);
  }
  return cases;
}

CallSiteTrace trace_once(const StageContext& context, const protocol::Plan& plan,
                         sandbox::Use use) {
  execution::Runner runner(context.lab, context.program, plan, use);
  CallSiteTrace trace{.plan = plan};
  for (const course::Case& test_case : cases_to_trace(context.earlier)) {
    execution::CaseRun run = runner.attempt(test_case, execution::public_seed);
    trace.cases.push_back(
        {test_case, context.lab.problem_cache().weight_of(test_case), std::move(run)});
  }
  // A failure ends the process. If the last case failed, start another process to watch its exit.
  const auto passed = std::ranges::find_if(trace.cases, &execution::CaseRun::passed,
                                           &CallSiteTrace::TracedCase::run);
  if (passed != trace.cases.end() && !trace.cases.back().run.passed())
    (void)runner.attempt(passed->test_case, execution::public_seed);
  trace.exit = runner.finish();
  trace.program = runner.warmed_program();
  return trace;
}

}  // namespace

CallSiteTrace trace_call_sites(const StageContext& context) {
  using TracedCase = CallSiteTrace::TracedCase;
  context.host().progress("Listing the calls that can fail");
  // The simulator leaves the GPU free, and gives the same findings as on a student's laptop.
  if (context.backend().has(course::Checker::simulator) &&
      context.lab.device().traits().has_clock) {
    CallSiteTrace simulated =
        trace_once(context, {.simulation = {.on = true}}, sandbox::Use::shared);
    if (std::ranges::all_of(simulated.cases, &execution::CaseRun::passed, &TracedCase::run) &&
        simulated.exit && !simulated.exit->saw(protocol::DefectKind::unsupported)) {
      return simulated;
    }
  }
  CallSiteTrace trace = trace_once(context, {}, sandbox::Use::shared);
  const auto is_in_doubt = [&](const execution::CaseRun& run) {
    return may_be_the_machine(context, run);
  };
  if (trace.exit && !is_in_doubt(*trace.exit) &&
      std::ranges::none_of(trace.cases, is_in_doubt, &TracedCase::run))
    return trace;
  return trace_once(context, {}, sandbox::Use::alone);
}

}  // namespace gpulab::stages
