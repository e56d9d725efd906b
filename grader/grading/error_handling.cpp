// The error-handling stage: makes each of the student's call sites fail in turn.
#include <fmt/format.h>

#include <algorithm>

#include "grading/defects.hpp"
#include "grading/handling.hpp"
#include "grading/stages.hpp"
#include "grading/targets.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using protocol::EventKind;
using protocol::Fault;
using trial::Attempt;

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
    return visit.attempt.passed() && std::ranges::any_of(visit.attempt.record.trace, counts);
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

// Nothing if the site is never reached.
std::optional<Attempt> inject(const Exam& exam, const Survey& survey, const Target& target,
                              sandbox::Use use, protocol::Plan plan) {
  plan.failing = target.sites;
  const sandbox::MachineLock lock(use);
  // A site such as "grow the buffer" may be reached only after the cases that came before.
  for (const std::size_t first : {target.visit, std::size_t{0}}) {
    trial::Runner runner(exam.rig, exam.program, plan);
    for (std::size_t i = first; i <= target.visit; ++i) {
      Attempt attempt = runner.attempt(survey.visits[i].of, trial::public_seed);
      if (attempt.event(EventKind::fault) != nullptr || exam.may_be_the_machine(attempt)) {
        return attempt;
      }
    }
  }
  return std::nullopt;
}

void report(Exam& exam, const Target& target, const course::Case& of, const Attempt& attempt) {
  const std::string replay =
      exam.replay(fmt::format("--case {} --fault {}", shell_quote(of.shape.text()),
                              shell_quote(target.lines.front().text())));
  if (const auto lack = attempt.record.sighting(protocol::DefectKind::unsupported)) {
    Finding finding = describe_defect(exam.rig.workshop(), exam.program, *lack);
    finding.replay = replay;
    exam.withhold(Stage::error_handling, std::move(finding));
    return;
  }
  const Handling handling = judge_handling(attempt);
  exam.observed.sites.push_back(outcome_of(target, handling));
  if (Finding* finding = add_fault_finding(exam.observed.findings, target, handling)) {
    finding->message += consequence(exam.rig.workshop(), exam.program, attempt, handling,
                                    exam.rig.assignment().limits);
    finding->output = exam.shown(output_after_fault(attempt));
    finding->replay = replay;
  }
}

}  // namespace

void check_error_handling(Exam& exam, const Survey& survey) {
  std::vector<Route> routes;
  routes.reserve(survey.visits.size());
  for (const Survey::Visit& visit : survey.visits) {
    routes.push_back(
        {visit.attempt.passed() ? &visit.attempt : nullptr, visit.of.trivial ? 0 : visit.weight});
  }
  std::vector<Target> targets =
      find_targets(exam.rig.workshop(), exam.program, routes, exam.observed.fault_classes);
  if (survey.lacks_report() || (targets.empty() && reaches_site(exam, survey))) {
    exam.miss_report(Stage::error_handling, "the lines whose calls can fail");
    return;
  }
  narrow(exam, targets);
  keep_to_limit(targets, exam.observed.notes);
  std::vector<std::optional<Attempt>> attempts(targets.size());
  std::atomic<std::size_t> done = 0;
  parallel_for(targets.size(), exam.rig.workshop().jobs, [&](std::size_t i) {
    attempts[i] = inject(exam, survey, targets[i], sandbox::Use::shared, survey.plan);
    exam.progress(fmt::format("Making calls fail: {} of {}", ++done, targets.size()));
  });

  for (std::size_t i = 0; i < targets.size(); ++i) {
    std::optional<Attempt>& attempt = attempts[i];
    const course::Case& of = survey.visits[targets[i].visit].of;
    const auto injected = [&] { return attempt && attempt->event(EventKind::fault) != nullptr; };
    if (attempt && exam.may_be_the_machine(*attempt) &&
        (!injected() || judge_handling(*attempt) >= Handling::silent)) {
      attempt = inject(exam, survey, targets[i], sandbox::Use::alone, survey.plan);
    }
    if (attempt && attempt->saw(protocol::DefectKind::unsupported) && survey.plan.simulation.on) {
      attempt = inject(exam, survey, targets[i], sandbox::Use::shared, {});
    }
    if (attempt && injected()) {
      report(exam, targets[i], of, *attempt);
      continue;
    }
    if (attempt) exam.require_working_machine(of);
    exam.observed.notes.push_back(
        fmt::format("The call at {} was not reached a second time, so it was not made to fail.",
                    targets[i].lines.front().text()));
  }
  require_each_class(exam, targets);
}

}  // namespace gpulab::grading
