// The part of the safety stage that runs the debug build under the checkers.
#include <fmt/format.h>

#include <algorithm>

#include "grading/defects.hpp"
#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using course::Case;
using protocol::DefectKind;

const protocol::Plan& checking_plan() {
  static const protocol::Plan plan{.simulation = {.checks = true}};
  return plan;
}

// Oclgrind is slow, so of each group it gets the smallest case and the largest that it can afford.
std::vector<Case> affordable_for_oclgrind(const Exam& exam, const std::vector<Case>& cases) {
  std::map<std::string, std::map<std::size_t, Case>> by_group;
  for (const Case& of : cases) {
    const std::size_t size = exam.rig.problems().make(of, trial::public_seed)->weight();
    if (!of.trivial &&
        static_cast<double>(size) <= 1024 * exam.rig.assignment().limits.oclgrind_kib) {
      by_group[of.group].emplace(size, of);
    }
  }
  std::vector<Case> chosen;
  for (const auto& [group, by_size] : by_group) {
    chosen.push_back(by_size.begin()->second);
    if (by_size.size() > 1) chosen.push_back(by_size.rbegin()->second);
  }
  return chosen;
}

// Cases that fail are run too, since the checkers often say why. Those that hit a limit would
// again.
std::vector<Case> cases_to_inspect(Exam& exam) {
  course::SizeClass smallest = course::SizeClass::large;
  for (const CaseOutcome& outcome : exam.observed.cases) {
    if (!outcome.of.trivial) smallest = std::min(smallest, outcome.of.size);
  }
  std::vector<Case> cases;
  for (const CaseOutcome& outcome : exam.observed.cases) {
    const std::string code = outcome.failure.value_or("");
    if (outcome.of.size <= smallest && code != "timeout" && !code.ends_with("-limit")) {
      cases.push_back(outcome.of);
    }
  }
  if (!exam.rig.backend().uses_oclgrind || exam.options.shape) return cases;
  if (trial::find_oclgrind()) return affordable_for_oclgrind(exam, cases);
  exam.observed.notes.emplace_back(
      "Oclgrind is not installed, so the kernels were not checked for races or stray accesses. To "
      "get it: sudo apt-get install oclgrind");
  return cases;
}

// The answer depends on what fresh memory holds if it goes wrong in another way when that changes.
bool undefined_reaches_output(const Exam& exam, const trial::Program& program, const Case& of,
                              const trial::Attempt& attempt) {
  if (!attempt.mismatch || !attempt.saw(DefectKind::undefined_copied)) return false;
  protocol::Plan plan = checking_plan();
  plan.simulation.poison = 0x5A;
  return exam.attempt_afresh(program, of, trial::public_seed, plan).mismatch != attempt.mismatch;
}

std::vector<Finding> findings_in(const Exam& exam, const trial::Program& program, const Case& of,
                                 const trial::Attempt& attempt) {
  const trial::Workshop& workshop = exam.rig.workshop();
  std::vector<Finding> findings = simulator_findings(workshop, program, attempt.record);
  // The correctness stage has told of these.
  std::erase_if(findings, [](const Finding& finding) {
    return finding.code == "crash" || finding.code == "timeout";
  });
  std::ranges::move(sanitizer_findings(workshop, program, attempt.record.output),
                    std::back_inserter(findings));
  if (exam.rig.backend().uses_oclgrind) {
    std::ranges::move(oclgrind_findings(program, attempt.record.output),
                      std::back_inserter(findings));
  }
  const auto copy = attempt.record.sighting(DefectKind::undefined_copied);
  const bool is_known =
      std::ranges::count(exam.observed.findings, "uninitialized", &Finding::code) > 0;
  if (findings.empty() && copy && !is_known &&
      undefined_reaches_output(exam, program, of, attempt)) {
    findings.push_back(describe_defect(workshop, program, *copy));
  }
  return findings;
}

// A failed case that has this defect most likely fails because of it.
void point_to_cause(Exam& exam, const Case& of, const Finding& cause) {
  for (Finding& effect : exam.observed.findings) {
    if (effect.stage != Stage::correctness || effect.shape != of.shape.text() ||
        cause.lines.empty()) {
      continue;
    }
    effect.shape.clear();
    if (!effect.lines.empty() && effect.lines.front() == cause.lines.front()) {
      effect.message = effect.message.substr(0, effect.message.find(" Before that"));
    }
    effect.advice = fmt::format("Fix the {} finding at {} first: it shows on this very case.",
                                cause.code, cause.lines.front().text());
  }
}

std::string account_of_stop(const Exam& exam, const trial::Program& program,
                            const std::string& shape, const trial::Attempt& stopped) {
  const Finding stop = describe_failure(exam.rig.workshop(), program, stopped,
                                        exam.rig.assignment().limits, "On " + shape);
  return fmt::format("{}{}\n{}", stop.message,
                     stop.lines.empty() ? "" : " It was at " + stop.lines.front().text() + ".",
                     exam.shown(stopped.record.output));
}

}  // namespace

void inspect(Exam& exam) {
  const std::vector<Case> cases = cases_to_inspect(exam);
  const trial::Program& program = exam.debug_program ? *exam.debug_program : exam.program;
  exam.progress("Checking memory and threads");
  // Two processes whatever the number of jobs, so that a mark does not depend on that.
  constexpr std::size_t processes = 2;
  std::vector<trial::Attempt> attempts(cases.size());
  parallel_for(processes, exam.rig.workshop().jobs, [&](std::size_t share) {
    const sandbox::MachineLock lock(sandbox::Use::shared);
    trial::Runner runner(exam.rig, program, checking_plan());
    for (std::size_t i = share; i < cases.size(); i += processes) {
      attempts[i] = runner.attempt(cases[i], trial::public_seed);
    }
  });

  std::vector<std::string> unchecked;
  std::string first_failure;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::string shape = cases[i].shape.text();
    std::vector<Finding> findings = findings_in(exam, program, cases[i], attempts[i]);
    if (attempts[i].lacks_report()) exam.miss_report(Stage::safety, "what the checkers saw");
    const bool passed_before =
        !std::ranges::find(exam.observed.cases, cases[i].shape, [](const CaseOutcome& one) {
           return one.of.shape;
         })->failure;
    if (findings.empty() && passed_before && !attempts[i].step.succeeded()) {
      if (unchecked.empty()) first_failure = account_of_stop(exam, program, shape, attempts[i]);
      unchecked.push_back(shape);
    }
    for (Finding& finding : findings) {
      finding.replay = exam.replay(fmt::format("--case {} --only safety", shell_quote(shape)));
      if (finding.code == "unsupported") {
        exam.withhold(Stage::safety, std::move(finding));
        continue;
      }
      point_to_cause(exam, cases[i], finding);
      finding.message += fmt::format(" The case is {}.", printable(shape));
      add_once(exam.observed.findings, std::move(finding));
    }
  }
  if (unchecked.empty()) return;
  exam.observed.checked_in_full = false;
  exam.observed.notes.push_back(printable(
      fmt::format("Under the checkers, {} did not run to the end, which costs no marks. {}",
                  counted(unchecked.size(), "case"), trim(first_failure))));
}

}  // namespace gpulab::grading
