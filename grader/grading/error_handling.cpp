// The error-handling stage: makes each of the student's call sites fail in turn.
#include <fmt/format.h>

#include <algorithm>

#include "grading/defects.hpp"
#include "grading/handling.hpp"
#include "grading/stages.hpp"
#include "grading/targets.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using execution::CaseRun;
using protocol::EventKind;
using protocol::Fault;

void narrow(Exam& exam, std::vector<Target>& targets) {
  if (const auto& wanted = exam.options.fault_line) {
    const auto has_line = [&](const SourceLine& line) { return line.text() == *wanted; };
    std::erase_if(targets, [&](const Target& target) {
      return target.fault != Fault::no_device && std::ranges::none_of(target.lines, has_line);
    });
    if (targets.empty()) {
      exam.observed.notes.push_back(
          printable(fmt::format("No call that can fail was reached at {}.", *wanted)));
    }
  }
}

bool reaches_site(const Exam& exam, const Survey& survey) {
  const auto counts = [&](const protocol::Event& event) {
    return event.kind == EventKind::site &&
           std::ranges::count(exam.observed.fault_classes, class_of(event.site.fault)) > 0;
  };
  return std::ranges::any_of(survey.visits, [&](const Survey::Visit& visit) {
    return visit.attempt.passed() && std::ranges::any_of(visit.attempt.log.trace, counts);
  });
}

// One call may not repeat, but a class none of whose calls could be failed has not passed.
void require_each_class(Exam& exam, const std::vector<Target>& targets) {
  for (const Target& target : targets) {
    const course::FaultClass kind = class_of(target.fault);
    if (!exam.observed.withheld.contains(Stage::error_handling) &&
        std::ranges::count(exam.observed.sites, kind, &SiteOutcome::fault_class) == 0) {
      exam.miss_report(Stage::error_handling,
                       fmt::format("the failure at {}", target.lines.front().text()));
    }
  }
}

// The attempt in which the site failed, with the calls before it. Nothing if it is never reached.
std::optional<Recurrence> inject(const Exam& exam, const Survey& survey, const Target& target,
                                 sandbox::Use use, protocol::Plan plan) {
  plan.failing = target.sites;
  const auto lock = exam.builder.host().lock_machine(use);
  // A site such as "grow the buffer" may be reached only after the cases that came before.
  for (const std::size_t first : {target.visit, std::size_t{0}}) {
    execution::Runner runner(exam.builder, exam.program, plan);
    std::vector<course::Case> earlier;
    for (std::size_t i = first; i <= target.visit; ++i) {
      CaseRun attempt = runner.attempt(survey.visits[i].test_case, execution::public_seed);
      if (attempt.event(EventKind::fault) != nullptr || exam.may_be_the_machine(attempt)) {
        return Recurrence{earlier, attempt};
      }
      earlier.push_back(survey.visits[i].test_case);
    }
  }
  return std::nullopt;
}

bool was_injected(const Recurrence& run) { return run.attempt.event(EventKind::fault) != nullptr; }

// Whether a call is made may depend on how the work was shared among threads.
constexpr int most_injections = 12;

// Injects the failure again where chance, the machine or the simulator may have decided `run`.
std::optional<Recurrence> settled(const Exam& exam, const Survey& survey, const Target& target,
                                  std::optional<Recurrence> run, int tries) {
  while (!run && --tries > 0) run = inject(exam, survey, target, sandbox::Use::shared, survey.plan);
  if (run && exam.may_be_the_machine(run->attempt) &&
      (!was_injected(*run) || judge_handling(run->attempt) >= Handling::silent)) {
    run = inject(exam, survey, target, sandbox::Use::alone, survey.plan);
  }
  if (run && run->attempt.saw(protocol::DefectKind::unsupported) && survey.plan.simulation.on) {
    run = inject(exam, survey, target, sandbox::Use::shared, {});
  }
  return run;
}

// Sites that were not made to fail have not passed. They are left to a person, unless another site
// has already cost their class all its marks.
void report_untried(Exam& exam, const std::vector<Target>& untried) {
  for (const Target& target : untried) {
    const bool is_lost = std::ranges::any_of(exam.observed.sites, [&](const SiteOutcome& site) {
      return site.fault_class == class_of(target.fault) && site.handling == Handling::unchecked;
    });
    if (is_lost || exam.observed.withheld.contains(Stage::error_handling)) continue;
    exam.leave_unchecked(
        Stage::error_handling,
        fmt::format(
            "The call at {} could not be made to fail, so it is not known whether you check it.",
            target.lines.front().text()),
        fmt::format(
            "Make the same calls every time for the same input, from no more than {} places.",
            most_fault_sites),
        exam.replay("--only error_handling"));
  }
}

void report(Exam& exam, const Target& target, const Survey& survey, const Recurrence& run) {
  const CaseRun& attempt = run.attempt;
  const course::Case& test_case =
      survey.visits[run.earlier.empty() ? target.visit : run.earlier.size()].test_case;
  const std::string replay = exam.replay_publicly(
      test_case, "--fault " + shell_quote(target.lines.front().text()), run.earlier);
  if (const auto lack = attempt.log.defect_report(protocol::DefectKind::unsupported)) {
    Finding finding = describe_defect(exam.builder.host(), exam.program, *lack);
    finding.replay = replay;
    exam.withhold(Stage::error_handling, std::move(finding));
    return;
  }
  const Handling handling = judge_handling(attempt);
  exam.observed.sites.push_back(outcome_of(target, handling));
  if (Finding* finding = add_fault_finding(exam.observed.findings, target, handling)) {
    finding->message += consequence(exam.builder.host(), exam.program, attempt, handling,
                                    exam.builder.assignment().limits);
    if (replay.empty()) finding->message += " Only a secret test case reaches this call.";
    if (!replay.empty()) finding->output = exam.shown(output_after_fault(attempt));
    finding->replay = replay;
  }
}

}  // namespace

void check_error_handling(Exam& exam, const Survey& survey) {
  std::vector<Route> routes;
  routes.reserve(survey.visits.size());
  for (const Survey::Visit& visit : survey.visits) {
    // A public case that takes work is preferred, since a finding can name it.
    const std::size_t weight =
        visit.test_case.trivial ? 0 : (visit.test_case.secret ? 1 : 2 + visit.weight);
    routes.push_back({visit.attempt.passed() ? &visit.attempt : nullptr, weight});
  }
  std::vector<Target> targets =
      find_targets(exam.builder.host(), exam.program, routes, exam.observed.fault_classes);
  if (survey.lacks_report() || (targets.empty() && reaches_site(exam, survey))) {
    exam.miss_report(Stage::error_handling, "the lines whose calls can fail");
    return;
  }
  narrow(exam, targets);
  std::vector<Target> untried = keep_to_limit(targets);

  std::vector<std::optional<Recurrence>> runs(targets.size());
  std::atomic<std::size_t> done = 0;
  parallel_for(targets.size(), exam.builder.host().jobs, [&](std::size_t i) {
    runs[i] = inject(exam, survey, targets[i], sandbox::Use::shared, survey.plan);
    exam.progress(fmt::format("Making calls fail: {} of {}", ++done, targets.size()));
  });

  for (std::size_t i = 0; i < targets.size(); ++i) {
    const int tries = untried.empty() ? most_injections : 1;
    const std::optional<Recurrence> run =
        settled(exam, survey, targets[i], std::move(runs[i]), tries);
    if (run && was_injected(*run)) {
      report(exam, targets[i], survey, *run);
      continue;
    }
    if (run) exam.require_working_machine(survey.visits[targets[i].visit].test_case);
    untried.push_back(targets[i]);
  }
  require_each_class(exam, targets);
  report_untried(exam, untried);
}

}  // namespace gpulab::grading
