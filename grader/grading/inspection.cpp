// The part of the safety stage that runs the debug build under the checkers.
#include <fmt/format.h>

#include <algorithm>

#include "grading/coverage.hpp"
#include "grading/defects.hpp"
#include "grading/failure.hpp"
#include "grading/stages.hpp"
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

// Cases that fail are run too, since the checkers often say why. Those that hit a limit would
// again.
std::vector<Case> cases_to_inspect(const Exam& exam) {
  course::SizeClass smallest = course::SizeClass::large;
  for (const CaseOutcome& outcome : exam.observed.cases) {
    if (!outcome.test_case.trivial) smallest = std::min(smallest, outcome.test_case.size);
  }
  std::vector<Case> cases;
  for (const CaseOutcome& outcome : exam.observed.cases) {
    const std::string code = outcome.failure.value_or("");
    if ((outcome.test_case.size <= smallest || exam.options.shape) && !outcome.is_undecided() &&
        code != "timeout" && !code.ends_with("-limit")) {
      cases.push_back(outcome.test_case);
    }
  }
  if (exam.builder.backend().uses_oclgrind && !exam.options.shape && execution::find_oclgrind()) {
    cases = affordable_for_oclgrind(exam.builder, cases);
  }
  std::ranges::stable_partition(cases,
                                [&](const Case& test_case) { return !exam.is_hidden(test_case); });
  return cases;
}

// On the first case that takes work, which tells a broken checker from a program that defeats it.
bool checkers_work_here(const Exam& exam) {
  if (exam.builder.reference_set().released) return true;
  const execution::Build built =
      exam.builder.build(exam.builder.reference_sources("naive"), execution::BuildType::debug);
  const std::vector<Case>& cases = exam.builder.assignment().cases;
  const Case& first = *std::ranges::min_element(cases, {}, [](const Case& test_case) {
    return std::pair(test_case.trivial, test_case.size);
  });
  return built.program &&
         exam.attempt_afresh(*built.program, first, execution::public_seed, checking_plan())
             .step.succeeded();
}

// The answer depends on what fresh memory holds if it goes wrong in another way when that changes.
bool undefined_reaches_output(const Exam& exam, const execution::Program& program,
                              const Case& test_case, const execution::CaseRun& attempt) {
  if (!attempt.mismatch || !attempt.saw(DefectKind::undefined_copied)) return false;
  protocol::Plan plan = checking_plan();
  plan.simulation.poison = 0x5A;
  return exam.attempt_afresh(program, test_case, execution::public_seed, plan).mismatch !=
         attempt.mismatch;
}

std::vector<Finding> findings_in(const Exam& exam, const execution::Program& program,
                                 const Case& test_case, const execution::CaseRun& attempt) {
  const execution::HostContext& host = exam.builder.host();
  std::vector<Finding> findings = simulator_findings(host, program, attempt.log);
  // The correctness stage has told of these.
  std::erase_if(findings, [](const Finding& finding) {
    return finding.code == "crash" || finding.code == "timeout";
  });
  std::ranges::move(sanitizer_findings(host, program, attempt.log.output),
                    std::back_inserter(findings));
  if (exam.builder.backend().uses_oclgrind) {
    std::ranges::move(oclgrind_findings(program, attempt.log.output), std::back_inserter(findings));
  }
  const auto copy = attempt.log.defect_report(DefectKind::undefined_copied);
  const bool is_known = exam.observed.has_finding("uninitialized");
  if (findings.empty() && copy && !is_known &&
      undefined_reaches_output(exam, program, test_case, attempt)) {
    findings.push_back(describe_defect(host, program, *copy));
  }
  return findings;
}

// A failed case that has this defect most likely fails because of it.
void point_to_cause(Exam& exam, const Case& test_case, const Finding& cause) {
  for (Finding& effect : exam.observed.findings) {
    if (effect.stage != Stage::correctness || effect.shape != test_case.shape.text() ||
        cause.lines.empty() || cause.code == unsupported_code) {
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

void report_stop(Exam& exam, const execution::Program& program, const Case& test_case,
                 const execution::CaseRun& stopped) {
  const bool is_hidden = exam.is_hidden(test_case);
  const Finding stop =
      describe_failure(exam.builder.host(), program, stopped, exam.builder.assignment().limits,
                       "On " + exam.name_for_student(test_case));
  report_unchecked_safety(
      exam,
      fmt::format("The checks for races and memory errors did not run to the end. {}{}",
                  is_hidden ? "They stopped on a secret test case." : stop.message,
                  stop.lines.empty() ? "" : " It was at " + stop.lines.front().text() + "."),
      is_hidden ? "" : exam.shown(stopped.log.output));
}

bool is_new(std::vector<Finding> known, const Finding& finding) {
  const std::size_t count = known.size();
  add_once(known, finding);
  return known.size() > count;
}

// Names the case, and gives the command that shows the defect again.
void add_replay(const Exam& exam, const execution::Program& program,
                const std::vector<Case>& before, const Case& test_case, Finding& finding) {
  if (exam.is_hidden(test_case)) {
    // The indexes and sizes in the message would give the case away.
    finding = {
        .code = finding.code,
        .stage = finding.stage,
        .effect = finding.effect,
        .lines = finding.lines,
        .message = "The checkers found this on a secret test case, so its details are not shown.",
        .advice = finding.advice,
        .other = finding.other};
    return;
  }
  const auto shows_it = [&](const execution::CaseRun& again) {
    return std::ranges::any_of(
        findings_in(exam, program, test_case, again),
        [&](const Finding& one) { return one.code == finding.code && one.lines == finding.lines; });
  };
  const std::optional<Recurrence> again =
      before.empty() || !is_new(exam.observed.findings, finding)
          ? std::nullopt
          : exam.repeat(program, checking_plan(), before, test_case, execution::public_seed,
                        shows_it);
  finding.message += fmt::format(" The case is {}.{}", exam.name_for_student(test_case),
                                 again ? again->remark() : "");
  finding.replay =
      exam.replay_publicly(test_case, "--only safety", again ? again->earlier : before);
}

}  // namespace

void report_unchecked_safety(Exam& exam, const std::string& what, const std::string& output) {
  if (!std::exchange(exam.observed.checked_in_full, false)) return;
  if (exam.observed.gap_in(Stage::safety) == nullptr && !checkers_work_here(exam)) {
    exam.observed.set_gap(
        {Stage::safety, "the checkers fail on the course's own solution too on this machine",
         "Grading where the sanitizers and the other checkers run would examine them."});
  }
  if (exam.observed.gap_in(Stage::safety) != nullptr) {
    exam.observed.notes.push_back(printable(what + "\n" + output));
    return;
  }
  exam.leave_unchecked(
      Stage::safety, what,
      "The debug build is slower and has no optimisation. Look for code that works only when it is "
      "optimised, or that does much more work than it needs to.",
      exam.replay("--only safety"));
  exam.observed.findings.back().output = output;
}

void inspect(Exam& exam) {
  const std::vector<Case> cases = cases_to_inspect(exam);
  const execution::Program& program = exam.debug_program ? *exam.debug_program : exam.program;
  exam.progress("Checking memory and threads");

  // Two processes whatever the number of jobs, so that a mark does not depend on that. A replay's
  // calls share one.
  const std::size_t processes = exam.options.shape ? 1 : 2;
  std::vector<execution::CaseRun> attempts(cases.size());
  std::vector<std::vector<Case>> before(
      cases.size());  // The calls that each one's process had made.
  parallel_for(processes, exam.builder.host().jobs, [&](std::size_t share) {
    const auto lock = exam.builder.host().lock_machine(sandbox::Use::shared);
    execution::Runner runner(exam.builder, program, checking_plan());
    std::vector<Case> history;
    for (std::size_t i = share; i < cases.size(); i += processes) {
      attempts[i] = runner.attempt(cases[i], execution::public_seed);
      before[i] = history;
      history.push_back(cases[i]);
      if (!attempts[i].passed()) history.clear();
    }
  });

  std::optional<std::size_t> first_stop;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (exam.may_be_the_machine(attempts[i])) {
      const auto lock = exam.builder.host().lock_machine(sandbox::Use::alone);
      attempts[i] = execution::Runner(exam.builder, program, checking_plan())
                        .attempt(cases[i], execution::public_seed);
      before[i].clear();
    }
    std::vector<Finding> findings = findings_in(exam, program, cases[i], attempts[i]);
    if (attempts[i].lacks_report()) exam.miss_report(Stage::safety, "what the checkers saw");
    const bool passed_before =
        !std::ranges::find(exam.observed.cases, cases[i].shape, [](const CaseOutcome& one) {
           return one.test_case.shape;
         })->failure;
    if (findings.empty() && passed_before && !attempts[i].step.succeeded() && !first_stop)
      first_stop = i;
    for (Finding& finding : findings) {
      point_to_cause(exam, cases[i], finding);
      add_replay(exam, program, before[i], cases[i], finding);
      if (finding.code == unsupported_code) {
        exam.withhold(Stage::safety, std::move(finding));
      } else {
        add_once(exam.observed.findings, std::move(finding));
      }
    }
  }
  if (first_stop) report_stop(exam, program, cases[*first_stop], attempts[*first_stop]);
}

}  // namespace gpulab::grading
