#include "stages/miscompiled.hpp"

namespace gpulab::stages {

std::vector<course::Case> suspects_among(const std::vector<CaseOutcome>& outcomes) {
  std::set<std::tuple<std::string, course::SizeClass, FindingCode>> ways;
  std::vector<course::Case> suspects;
  for (const auto& [test_case, failure] : outcomes) {
    if (!failure || (failure != FindingCode::wrong_answer && failure != FindingCode::crash))
      continue;
    if (ways.emplace(test_case.group, test_case.size, *failure).second)
      suspects.push_back(test_case);
  }
  return suspects;
}

bool is_miscompiled(const StageContext& context, const std::vector<course::Case>& suspects) {
  if (context.program.has_unoptimised_kernels ||
      context.lab.toolchain().device_rules().unoptimised.empty())
    return false;
  execution::Program unoptimised = context.program;
  unoptimised.has_unoptimised_kernels = true;

  for (const course::Case& test_case : suspects) {
    const plugin::Seed seed = context.seed_for(test_case);
    {
      execution::Runner runner(context.lab, unoptimised);
      const bool passes = runner.attempt(test_case, seed).passed();
      unoptimised = runner.warmed_program();  // No output of this copy is ever shown.
      if (!passes) continue;
    }
    // The first failure may have come from an earlier call in its process, or by chance.
    const execution::CaseRun control = context.run_case(test_case, seed);
    if (control.mismatch || control.ended_by(protocol::Cause::signalled)) return true;
  }
  return false;
}

}  // namespace gpulab::stages
