#include "grading/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/cores.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using course::Case;
using course::DeviceKind;
using course::SizeClass;

double limit_for(const execution::LabBuilder& builder, const Case& test_case) {
  return builder.assignment().limits.call_instructions.at(static_cast<std::size_t>(test_case.size));
}

// Gives the case enough instructions to tell an endless kernel from a slow one, as far as the
// manifest's limits allow.
void set_budget(const execution::LabBuilder& builder, Case& test_case,
                std::optional<double> naive_instructions) {
  test_case.naive_instructions = naive_instructions;
  test_case.instruction_budget =
      std::clamp(endless_factor * naive_instructions.value_or(0), limit_for(builder, test_case),
                 builder.assignment().limits.most_call_instructions.at(
                     static_cast<std::size_t>(test_case.size)));
}

// A group's first large case is essential if the group has no smaller one that takes work.
std::vector<bool> optional_cases(const std::vector<Case>& cases) {
  std::set<std::string> served;
  for (const Case& test_case : cases) {
    if (test_case.size != SizeClass::large && !test_case.trivial) served.insert(test_case.group);
  }
  std::vector<bool> is_optional;
  is_optional.reserve(cases.size());
  for (const Case& test_case : cases) {
    is_optional.push_back(test_case.size == SizeClass::large &&
                          (test_case.trivial || !served.insert(test_case.group).second));
  }
  return is_optional;
}

// Sets the case's budget too. A release for students has no reference to try.
bool can_afford(const execution::LabBuilder& builder, NaiveReference& naive, Case& test_case,
                bool is_optional) {
  constexpr double optional_share = 0.2;  // Of the limit: a second or two of simulation.
  const DeviceKind device = builder.toolchain().device().kind;
  if (device == DeviceKind::gpu) return true;
  if (device == DeviceKind::cpu) {
    // A solution that is a little slower than the reference must finish too.
    Case with_margin = test_case;
    with_margin.time_share = 0.5;
    return test_case.size != SizeClass::large || builder.reference_set().released ||
           naive.need_for(with_margin).finishes;
  }
  if (builder.reference_set().released) return !is_optional;
  if (is_optional) test_case.instruction_budget = optional_share * limit_for(builder, test_case);
  const NaiveReference::Need need = naive.need_for(test_case);
  set_budget(builder, test_case, need.instructions);
  return need.finishes;
}

std::optional<Gap> gap_in_speed(const execution::LabBuilder& builder) {
  const execution::Toolchain& toolchain = builder.toolchain();
  const auto gap = [](std::string reason, std::string remedy) {
    return Gap{Stage::performance, std::move(reason), std::move(remedy)};
  };
  constexpr const char* on_gpu = "Grading on a GPU would examine them.";
  if (toolchain.is_simulated()) return gap("the simulator only estimates speed", on_gpu);
  if (builder.reference_set().released) {
    return gap(
        "it is an estimate, from the times that the course's solutions took on the staff's machine",
        "The course's own grading examines them.");
  }
  const bool on_cpu = toolchain.device().kind == DeviceKind::cpu;
  if (toolchain.device_rules().provisional) {
    return gap(
        fmt::format("{} is timed on a {} here", builder.backend().title, on_cpu ? "CPU" : "GPU"),
        on_cpu ? on_gpu : "Grading on the lab's own kind of device would examine them.");
  }
  if (on_cpu && toolchain.cores() == 1 && builder.assignment().limits.cores > 1) {
    return gap("this machine has one core, on which parallel code is no faster",
               "Grading on a machine with more cores would examine them.");
  }
  if (const auto quota = execution::processor_quota();
      on_cpu && quota && *quota < toolchain.cores()) {
    return gap(fmt::format("this container may use only {:g} of its {} cores at a time", *quota,
                           toolchain.cores()),
               "Grading in a container with whole cores would examine them.");
  }
  return std::nullopt;
}

std::optional<Gap> gap_in_safety(const execution::LabBuilder& builder,
                                 const std::vector<Case>& cases) {
  if (!builder.backend().uses_oclgrind) return std::nullopt;
  if (!execution::find_oclgrind()) {
    return Gap{Stage::safety, "Oclgrind, which checks the kernels, is not installed",
               "To get it: sudo apt-get install oclgrind"};
  }
  if (!affordable_for_oclgrind(builder, cases).empty()) return std::nullopt;
  return Gap{
      Stage::safety, "every case is too large for Oclgrind, which checks the kernels",
      "A smaller case in the lab, or a higher oclgrind-kib in its limits, would examine them."};
}

}  // namespace

CasePlan plan_cases(const execution::LabBuilder& builder, NaiveReference& naive,
                    std::vector<Case> cases) {
  const DeviceKind device = builder.toolchain().device().kind;
  CasePlan plan;
  std::erase_if(cases, [&](const Case& test_case) {
    const DeviceKind wanted = test_case.only_on.value_or(device);
    if (wanted != device) plan.skipped.push_back({test_case, "meant for a " + name_of(wanted)});
    return wanted != device;
  });
  const std::vector<bool> is_optional = optional_cases(cases);
  std::vector<std::atomic<bool>> affordable(cases.size());
  parallel_for(cases.size(), builder.host().jobs, [&](std::size_t i) {
    affordable[i] = can_afford(builder, naive, cases[i], is_optional[i]);
  });
  const char* too_large =
      device == DeviceKind::cpu ? "too large for this CPU" : "too large for the simulator";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (affordable[i]) {
      plan.run.push_back(cases[i]);
    } else {
      plan.skipped.push_back({cases[i], too_large});
    }
  }
  if (std::ranges::all_of(plan.run, &Case::trivial)) {
    throw GraderError(fmt::format("The course's own solution finishes none of the cases on {}.",
                                  builder.toolchain().device().name));
  }
  return plan;
}

Case with_budget(const execution::LabBuilder& builder, NaiveReference& naive, Case test_case) {
  if (builder.toolchain().is_simulated() && !builder.reference_set().released)
    set_budget(builder, test_case, naive.need_for(test_case).instructions);
  return test_case;
}

bool ran_out_early(const execution::CaseRun& attempt, const Case& test_case) {
  // The offset is the budget. It is 0 for a deadlock, which is certain.
  const auto exhausted = attempt.log.defect_report(protocol::DefectKind::budget_exhausted);
  if (!exhausted || exhausted->defect.offset == 0 || attempt.phase != protocol::Phase::call)
    return false;
  if (!test_case.naive_instructions) return test_case.size != SizeClass::small;
  return test_case.instruction_budget < endless_factor * *test_case.naive_instructions;
}

std::vector<Case> affordable_for_oclgrind(const execution::LabBuilder& builder,
                                          const std::vector<Case>& cases) {
  SizeClass smallest = SizeClass::large;
  for (const Case& test_case : cases) {
    if (!test_case.trivial) smallest = std::min(smallest, test_case.size);
  }
  std::map<std::string, std::map<std::size_t, Case>> by_group;
  for (const Case& test_case : cases) {
    if (test_case.trivial || test_case.size != smallest) continue;
    const std::size_t size = builder.problems().make(test_case, execution::public_seed)->weight();
    if (static_cast<double>(size) <= 1024 * builder.assignment().limits.oclgrind_kib)
      by_group[test_case.group].emplace(size, test_case);
  }
  std::vector<Case> chosen;
  for (const auto& [group, by_size] : by_group) {
    chosen.push_back(by_size.begin()->second);
    if (by_size.size() > 1) chosen.push_back(by_size.rbegin()->second);
  }
  return chosen;
}

std::vector<Gap> gaps_of(const execution::LabBuilder& builder, const std::vector<Case>& cases) {
  std::vector<Gap> gaps;
  for (const std::optional<Gap>& gap : {gap_in_safety(builder, cases), gap_in_speed(builder)}) {
    if (gap) gaps.push_back(*gap);
  }
  return gaps;
}

}  // namespace gpulab::grading
