#include "stages/coverage.hpp"

#include <fmt/format.h>

#include "execution/cores.hpp"
#include "stages/checkers.hpp"
#include "stages/stages.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::stages {
namespace {

using course::Case;
using course::SizeClass;
using execution::LabBuilder;

double instruction_limit(const LabBuilder& lab, const Case& test_case) {
  return lab.assignment().limits.call_instructions.at(static_cast<std::size_t>(test_case.size));
}

// Gives the case enough instructions to tell an endless kernel from a slow one, as far as the
// manifest's limits allow.
void set_budget(const LabBuilder& lab, Case& test_case, std::optional<double> naive_instructions) {
  test_case.naive_instructions = naive_instructions;
  test_case.instruction_budget = std::clamp(
      endless_factor * naive_instructions.value_or(0), instruction_limit(lab, test_case),
      lab.assignment().limits.most_call_instructions.at(static_cast<std::size_t>(test_case.size)));
}

// A large case is optional, unless it is the first case of its group that takes any work.
std::vector<bool> optional_cases(const std::vector<Case>& cases) {
  std::set<std::string> groups_served;
  for (const Case& test_case : cases) {
    if (test_case.size != SizeClass::large && !test_case.trivial)
      groups_served.insert(test_case.group);
  }
  std::vector<bool> is_optional;
  is_optional.reserve(cases.size());
  for (const Case& test_case : cases) {
    is_optional.push_back(test_case.size == SizeClass::large &&
                          (test_case.trivial || !groups_served.insert(test_case.group).second));
  }
  return is_optional;
}

// Asks whether the naive reference finishes the case here. It also sets the case's budget.
bool can_afford(const LabBuilder& lab, NaiveReference& naive, Case& test_case, bool is_optional) {
  constexpr double optional_share = 0.2;  // Of the limit. That is a second or two of simulation.
  const course::DeviceTraits device = lab.device().traits();
  const bool has_reference = !lab.reference_set().released;
  if (device.uses_host_cores) {
    // A solution that is somewhat slower than the reference must finish too.
    Case with_margin = test_case;
    with_margin.time_share = 0.5;
    return test_case.size != SizeClass::large || !has_reference ||
           naive.need_for(with_margin).finishes;
  }
  if (!device.has_instruction_budget) return true;
  if (!has_reference) return !is_optional;
  if (is_optional)
    test_case.instruction_budget = optional_share * instruction_limit(lab, test_case);
  const NaiveReference::Need need = naive.need_for(test_case);
  set_budget(lab, test_case, need.instructions);
  return need.finishes;
}

std::optional<Gap> gap_in_speed(const LabBuilder& lab) {
  const auto gap = [](Message reason, Message remedy) {
    return Gap{Stage::performance, std::move(reason), std::move(remedy)};
  };
  const course::DeviceTraits device = lab.device().traits();
  const unsigned cores = lab.toolchain().cores();
  if (!device.has_clock) return gap(say("gap.estimated"), say("remedy.gpu"));
  if (lab.reference_set().released) return gap(say("gap.recorded"), say("remedy.course-grading"));
  if (lab.toolchain().device_rules().provisional) {
    return gap(
        say("gap.stand-in", {{"backend", lab.backend().title}, {"on_cpu", device.uses_host_cores}}),
        device.uses_host_cores ? say("remedy.gpu") : say("remedy.such-a-device"));
  }
  if (!device.uses_host_cores) return std::nullopt;
  if (cores == 1 && lab.assignment().limits.cores > 1)
    return gap(say("gap.one-core"), say("remedy.more-cores"));
  if (const auto quota = execution::processor_quota(); quota && *quota < cores) {
    return gap(say("gap.quota", {{"quota", *quota}, {"cores", cores}}), say("remedy.whole-cores"));
  }
  return std::nullopt;
}

// A shape that the manifest does not list gets the limits of a large case.
Case case_to_replay(const StageContext& context, const course::Shape& shape) {
  const std::vector<Case>& cases = context.assignment().cases;
  const auto listed = std::ranges::find(cases, shape, &Case::shape);
  Case test_case = listed != cases.end() ? *listed : Case{shape, cases[0].group, SizeClass::large,
                                                          false, false,          "--case"};
  test_case.secret = false;
  test_case.has_secret_data = false;
  return with_budget(context, test_case);
}

}  // namespace

ChosenCases choose_cases(const LabBuilder& lab, NaiveReference& naive, std::vector<Case> cases) {
  const Device& device = lab.device();
  ChosenCases chosen;
  std::erase_if(cases, [&](const Case& test_case) {
    const course::DeviceKind wanted = test_case.only_on.value_or(device.kind);
    if (wanted != device.kind)
      chosen.skipped.push_back({test_case, static_cast<SkipReason>(wanted)});
    return wanted != device.kind;
  });

  const std::vector<bool> is_optional = optional_cases(cases);
  std::vector<std::atomic<bool>> affordable(cases.size());
  parallel_for(cases.size(), lab.host().jobs, [&](std::size_t i) {
    affordable[i] = can_afford(lab, naive, cases[i], is_optional[i]);
  });
  const SkipReason too_large = device.traits().uses_host_cores
                                   ? SkipReason::too_large_for_cpu
                                   : SkipReason::too_large_for_simulator;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (affordable[i]) {
      chosen.to_run.push_back(cases[i]);
    } else {
      chosen.skipped.push_back({cases[i], too_large});
    }
  }
  if (std::ranges::all_of(chosen.to_run, &Case::trivial)) {
    throw GraderError(
        fmt::format("The course's own solution finishes none of the cases on {}.", device.name));
  }
  return chosen;
}

Case with_budget(const StageContext& context, Case test_case) {
  if (context.lab.device().traits().has_instruction_budget && context.has_references()) {
    set_budget(context.lab, test_case, context.naive.need_for(test_case).instructions);
  }
  return test_case;
}

bool ran_out_early(const execution::CaseRun& run, const Case& test_case) {
  // The defect's offset is the budget. It is 0 for a deadlock, which is certain never to end.
  const auto exhausted = run.log.defect_report(protocol::DefectKind::budget_exhausted);
  if (!exhausted || exhausted->defect.offset == 0 || run.phase != protocol::Phase::call)
    return false;
  if (!test_case.naive_instructions) return test_case.size != SizeClass::small;
  return test_case.instruction_budget < endless_factor * *test_case.naive_instructions;
}

CasePlan plan_grading(const StageContext& context) {
  const GradeOptions& options = context.options;
  std::vector<Case> cases = context.assignment().cases;
  const auto secret =
      std::ranges::stable_partition(cases, [](const Case& test_case) { return !test_case.secret; });
  if (!options.secret_seeds && !options.shape) cases.erase(secret.begin(), secret.end());

  CasePlan plan;
  for (const std::optional<Gap>& gap :
       {gap_in_checkers(context.lab, cases), gap_in_speed(context.lab)}) {
    if (gap) plan.seen.gaps.push_back(*gap);
  }
  if (options.shape) {
    for (const course::Shape& earlier : options.earlier)
      plan.cases.push_back(case_to_replay(context, earlier));
    plan.cases.push_back(case_to_replay(context, *options.shape));
    return plan;
  }
  for (const Case& test_case : cases) ++plan.seen.case_counts[test_case.group];
  if (!context.earlier.stages.contains(Stage::correctness)) return plan;
  ChosenCases chosen = choose_cases(context.lab, context.naive, std::move(cases));
  plan.cases = std::move(chosen.to_run);
  plan.seen.skipped = std::move(chosen.skipped);
  return plan;
}

}  // namespace gpulab::stages
