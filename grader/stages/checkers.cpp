#include "stages/checkers.hpp"

#include "stages/failure.hpp"
#include "stages/replay.hpp"

namespace gpulab::stages {
namespace {

struct CheckerEntry {
  course::Checker checker{};
  decltype(&simulator_findings) read_findings = nullptr;
  bool is_slow = false;  // It gets only the cases within the manifest's `oclgrind-kib`.
};

constexpr std::array checker_table{
    CheckerEntry{course::Checker::simulator, simulator_findings},
    CheckerEntry{course::Checker::sanitizers, sanitizer_findings},
    CheckerEntry{course::Checker::oclgrind, oclgrind_findings, true},
    CheckerEntry{course::Checker::archer, archer_findings},
};

const CheckerEntry& entry_for(course::Checker checker) {
  return *std::ranges::find(checker_table, checker, &CheckerEntry::checker);
}

bool has_slow_checker(const course::Backend& backend) {
  return std::ranges::any_of(execution::installed_checkers(backend),
                             [](course::Checker checker) { return entry_for(checker).is_slow; });
}

// Tells a checker that is broken on this machine from a submission that defeats the checker.
bool checkers_work_here(const StageContext& context, execution::BuildType build_type) {
  if (!context.has_references()) return true;
  const execution::Build built =
      context.lab.build(context.lab.reference_sources(name_of(course::Role::naive)), build_type);
  const course::Case& smallest = *std::ranges::min_element(
      context.assignment().cases, {},
      [](const course::Case& test_case) { return std::pair(test_case.trivial, test_case.size); });
  return built.program && execution::Runner(context.lab, *built.program, checking_plan())
                              .attempt(smallest, execution::public_seed)
                              .step.succeeded();
}

}  // namespace

std::vector<Finding> checker_findings(const course::Backend& backend,
                                      const execution::HostContext& host,
                                      const execution::Program& program,
                                      const execution::RunLog& log) {
  std::vector<Finding> findings;
  for (const course::Checker checker : backend.checkers) {
    std::ranges::move(entry_for(checker).read_findings(host, program, log),
                      std::back_inserter(findings));
  }
  return findings;
}

Message general_advice(FindingCode code) { return say(name_of(code) + ".advice"); }

std::optional<Gap> gap_in_checkers(const execution::LabBuilder& lab,
                                   const std::vector<course::Case>& cases) {
  const std::vector<course::Checker> installed = execution::installed_checkers(lab.backend());
  for (const course::Checker checker : lab.backend().checkers) {
    const std::vector<Fact> facts{{"checker", name_of(checker)}, {"package", package_of(checker)}};
    if (std::ranges::count(installed, checker) == 0)
      return Gap{Stage::safety, say("gap.checker-missing", facts), say("remedy.install", facts)};
    if (entry_for(checker).is_slow && affordable_for_checkers(lab, cases).empty()) {
      return Gap{Stage::safety, say("gap.checker-too-slow", facts), say("remedy.smaller-case")};
    }
  }
  return std::nullopt;
}

// A slow checker gets two cases of each group: the smallest, and the largest that it can afford.
std::vector<course::Case> affordable_for_checkers(const execution::LabBuilder& lab,
                                                  const std::vector<course::Case>& cases) {
  if (!has_slow_checker(lab.backend())) return cases;
  course::SizeClass smallest = course::SizeClass::large;
  for (const course::Case& test_case : cases) {
    if (!test_case.trivial) smallest = std::min(smallest, test_case.size);
  }
  std::map<std::string, std::map<std::size_t, course::Case>> by_group;
  for (const course::Case& test_case : cases) {
    if (test_case.trivial || test_case.size != smallest) continue;
    const std::size_t size = lab.problem_cache().weight_of(test_case);
    if (static_cast<double>(size) <= 1024 * lab.assignment().limits.oclgrind_kib)
      by_group[test_case.group].emplace(size, test_case);
  }
  std::vector<course::Case> chosen;
  for (const auto& [group, by_size] : by_group) {
    chosen.push_back(by_size.begin()->second);
    if (by_size.size() > 1) chosen.push_back(by_size.rbegin()->second);
  }
  return chosen;
}

void note_unfinished_checkers(const StageContext& context, execution::BuildType build_type,
                              const Message& what, const std::string& output, StageResult& seen) {
  if (!context.earlier.checked_in_full) return;  // The first cause has been reported.
  seen.checked_in_full = false;
  const bool has_gap = context.earlier.gap_in(Stage::safety) != nullptr;
  if (!has_gap && checkers_work_here(context, build_type)) {
    Finding finding =
        not_checked(what, say("checkers.unfinished.advice"), replay_stage(context, Stage::safety));
    finding.output = output;
    seen.withhold(Stage::safety, std::move(finding));
    return;
  }
  if (!has_gap)
    seen.gaps.push_back(
        {Stage::safety, say("gap.checkers-broken"), say("remedy.working-checkers")});
  seen.notes.push_back(say("note.with-output", {{"note", what}, {"output", "\n" + output}}));
}

}  // namespace gpulab::stages
