#include "grading/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/parallel.hpp"
#include "trial/cores.hpp"

namespace gpulab::grading {
namespace {

using course::Case;
using course::DeviceKind;
using course::SizeClass;

double limit_for(const trial::Rig& rig, const Case& of) {
  return rig.assignment().limits.call_instructions.at(static_cast<std::size_t>(of.size));
}

// Gives the case enough instructions to tell an endless kernel from a slow one, as far as the
// manifest's limits allow.
void set_budget(const trial::Rig& rig, Case& of, std::optional<double> naive_instructions) {
  of.naive_instructions = naive_instructions;
  of.instruction_budget = std::clamp(
      endless_factor * naive_instructions.value_or(0), limit_for(rig, of),
      rig.assignment().limits.most_call_instructions.at(static_cast<std::size_t>(of.size)));
}

// A group's first large case is essential if the group has no smaller one that takes work.
std::vector<bool> optional_cases(const std::vector<Case>& cases) {
  std::set<std::string> served;
  for (const Case& of : cases) {
    if (of.size != SizeClass::large && !of.trivial) served.insert(of.group);
  }
  std::vector<bool> is_optional;
  is_optional.reserve(cases.size());
  for (const Case& of : cases) {
    is_optional.push_back(of.size == SizeClass::large &&
                          (of.trivial || !served.insert(of.group).second));
  }
  return is_optional;
}

// Sets the case's budget too. A release for students has no reference to try.
bool can_afford(const trial::Rig& rig, NaiveReference& naive, Case& of, bool is_optional) {
  constexpr double optional_share = 0.2;  // Of the limit: a second or two of simulation.
  const DeviceKind device = rig.platform().device().kind;
  if (device == DeviceKind::gpu) return true;
  if (device == DeviceKind::cpu) {
    // A solution that is a little slower than the reference must finish too.
    Case with_margin = of;
    with_margin.time_share = 0.5;
    return of.size != SizeClass::large || rig.ladder().released ||
           naive.need_for(with_margin).finishes;
  }
  if (rig.ladder().released) return !is_optional;
  if (is_optional) of.instruction_budget = optional_share * limit_for(rig, of);
  const NaiveReference::Need need = naive.need_for(of);
  set_budget(rig, of, need.instructions);
  return need.finishes;
}

std::optional<Gap> gap_in_speed(const trial::Rig& rig) {
  const trial::Platform& platform = rig.platform();
  const auto gap = [](std::string reason, std::string remedy) {
    return Gap{Stage::performance, std::move(reason), std::move(remedy)};
  };
  constexpr const char* on_gpu = "Grading on a GPU would examine them.";
  if (platform.is_simulated()) return gap("the simulator only estimates speed", on_gpu);
  if (rig.ladder().released) {
    return gap(
        "it is an estimate, from the times that the course's solutions took on the staff's machine",
        "The course's own grading examines them.");
  }
  const bool on_cpu = platform.device().kind == DeviceKind::cpu;
  if (platform.device_rules().provisional) {
    return gap(fmt::format("{} is timed on a {} here", rig.backend().title, on_cpu ? "CPU" : "GPU"),
               on_cpu ? on_gpu : "Grading on the lab's own kind of device would examine them.");
  }
  if (on_cpu && platform.cores() == 1 && rig.assignment().limits.cores > 1) {
    return gap("this machine has one core, on which parallel code is no faster",
               "Grading on a machine with more cores would examine them.");
  }
  if (const auto quota = trial::processor_quota(); on_cpu && quota && *quota < platform.cores()) {
    return gap(fmt::format("this container may use only {:g} of its {} cores at a time", *quota,
                           platform.cores()),
               "Grading in a container with whole cores would examine them.");
  }
  return std::nullopt;
}

std::optional<Gap> gap_in_safety(const trial::Rig& rig, const std::vector<Case>& cases) {
  if (!rig.backend().uses_oclgrind) return std::nullopt;
  if (!trial::find_oclgrind()) {
    return Gap{Stage::safety, "Oclgrind, which checks the kernels, is not installed",
               "To get it: sudo apt-get install oclgrind"};
  }
  if (!affordable_for_oclgrind(rig, cases).empty()) return std::nullopt;
  return Gap{
      Stage::safety, "every case is too large for Oclgrind, which checks the kernels",
      "A smaller case in the lab, or a higher oclgrind-kib in its limits, would examine them."};
}

}  // namespace

CasePlan plan_cases(const trial::Rig& rig, NaiveReference& naive, std::vector<Case> cases) {
  const DeviceKind device = rig.platform().device().kind;
  CasePlan plan;
  std::erase_if(cases, [&](const Case& of) {
    const DeviceKind wanted = of.only_on.value_or(device);
    if (wanted != device) plan.skipped.push_back({of, "meant for a " + name_of(wanted)});
    return wanted != device;
  });
  const std::vector<bool> is_optional = optional_cases(cases);
  std::vector<std::atomic<bool>> affordable(cases.size());
  parallel_for(cases.size(), rig.workshop().jobs, [&](std::size_t i) {
    affordable[i] = can_afford(rig, naive, cases[i], is_optional[i]);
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
                                  rig.platform().device().name));
  }
  return plan;
}

Case with_budget(const trial::Rig& rig, NaiveReference& naive, Case of) {
  if (rig.platform().is_simulated() && !rig.ladder().released)
    set_budget(rig, of, naive.need_for(of).instructions);
  return of;
}

bool ran_out_early(const trial::Attempt& attempt, const Case& of) {
  // The offset is the budget. It is 0 for a deadlock, which is certain.
  const auto exhausted = attempt.record.sighting(protocol::DefectKind::budget_exhausted);
  if (!exhausted || exhausted->defect.offset == 0 || attempt.phase != protocol::Phase::call)
    return false;
  if (!of.naive_instructions) return of.size != SizeClass::small;
  return of.instruction_budget < endless_factor * *of.naive_instructions;
}

std::vector<Case> affordable_for_oclgrind(const trial::Rig& rig, const std::vector<Case>& cases) {
  SizeClass smallest = SizeClass::large;
  for (const Case& of : cases) {
    if (!of.trivial) smallest = std::min(smallest, of.size);
  }
  std::map<std::string, std::map<std::size_t, Case>> by_group;
  for (const Case& of : cases) {
    if (of.trivial || of.size != smallest) continue;
    const std::size_t size = rig.problems().make(of, trial::public_seed)->weight();
    if (static_cast<double>(size) <= 1024 * rig.assignment().limits.oclgrind_kib)
      by_group[of.group].emplace(size, of);
  }
  std::vector<Case> chosen;
  for (const auto& [group, by_size] : by_group) {
    chosen.push_back(by_size.begin()->second);
    if (by_size.size() > 1) chosen.push_back(by_size.rbegin()->second);
  }
  return chosen;
}

std::vector<Gap> gaps_of(const trial::Rig& rig, const std::vector<Case>& cases) {
  std::vector<Gap> gaps;
  for (const std::optional<Gap>& gap : {gap_in_safety(rig, cases), gap_in_speed(rig)}) {
    if (gap) gaps.push_back(*gap);
  }
  return gaps;
}

}  // namespace gpulab::grading
