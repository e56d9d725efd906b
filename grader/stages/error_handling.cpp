// The error-handling stage: makes each of the student's calls fail in turn, and sees what follows.
#include <fmt/format.h>

#include "stages/checkers.hpp"
#include "stages/failure.hpp"
#include "stages/fault_sites.hpp"
#include "stages/handling.hpp"
#include "stages/machine_faults.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::stages {
namespace {

// Whether a call is made at all may depend on how the work is shared among threads.
constexpr int most_injections = 12;

bool was_injected(const Reproduction& made) {
  return made.run.event(protocol::EventKind::fault) != nullptr;
}

std::string name_of_fault(const FaultSite& site) {
  if (site.fault == protocol::Fault::no_device) return "no check for a device";
  if (site.fault == protocol::Fault::kernel_fault) return "no check for a kernel's fault";
  return site.fault == protocol::Fault::refused_launch ? "unchecked launch"
                                                       : "unchecked " + site.call;
}

class FaultInjector {
 public:
  FaultInjector(const StageContext& context, const CallSiteTrace& trace)
      : context_(&context), trace_(&trace) {}

  StageResult check() {
    std::vector<FaultSite> sites = list_sites();
    if (trace_->lacks_report() || (sites.empty() && reaches_any_site())) {
      withhold(report_missing(*context_, Stage::error_handling, say("missing.sites")));
      return std::move(seen_);
    }
    if (const auto& line = context_->options.fault_line) keep_only(*line, sites);
    std::vector<FaultSite> untried = keep_to_limit(sites);

    std::vector<std::optional<Reproduction>> runs(sites.size());
    std::atomic<std::size_t> done = 0;
    parallel_for(sites.size(), context_->host().jobs, [&](std::size_t i) {
      runs[i] = inject(sites[i], trace_->plan, sandbox::Use::shared);
      context_->host().progress(fmt::format("Making calls fail: {} of {}", ++done, sites.size()));
    });
    for (std::size_t i = 0; i < sites.size(); ++i) {
      const std::optional<Reproduction> made =
          retry_if_in_doubt(sites[i], std::move(runs[i]), untried.empty() ? most_injections : 1);
      if (made && was_injected(*made)) {
        judge(sites[i], *made);
        continue;
      }
      if (made) require_working_machine(*context_, trace_->cases[sites[i].run_index].test_case);
      untried.push_back(sites[i]);
    }
    require_each_class(sites);
    leave_to_a_person(untried);
    return std::move(seen_);
  }

 private:
  void withhold(Finding finding) { seen_.withhold(Stage::error_handling, std::move(finding)); }

  [[nodiscard]] bool is_withheld() const {
    return seen_.withheld.contains(Stage::error_handling) ||
           context_->earlier.withheld.contains(Stage::error_handling);
  }

  // Whether the harness makes the call with none of the student's code between. Even if the
  // reference notices that failure, it does so by chance.
  [[nodiscard]] bool is_out_of_reach(const FaultSite& site) const {
    const FileSet harness = context_->assignment().read_harness();
    return site.fault != protocol::Fault::no_device &&
           std::ranges::all_of(site.lines,
                               [&](const SourceLine& line) { return harness.contains(line.file); });
  }

  [[nodiscard]] std::vector<FaultSite> list_sites() const {
    std::vector<TracedRun> runs;
    runs.reserve(trace_->cases.size());
    for (const auto& [test_case, weight, run] : trace_->cases) {
      // A public case that takes work is preferred, because a finding can name it.
      runs.push_back({run.passed() ? &run : nullptr,
                      test_case.trivial ? 0 : (test_case.secret ? 1 : 2 + weight)});
    }
    return find_fault_sites(context_->host(), context_->program, runs,
                            context_->earlier.fault_classes);
  }

  [[nodiscard]] bool reaches_any_site() const {
    const auto is_site = [&](const protocol::Event& event) {
      return event.kind == protocol::EventKind::site &&
             std::ranges::count(context_->earlier.fault_classes, class_of(event.site.fault)) > 0;
    };
    return std::ranges::any_of(trace_->cases, [&](const CallSiteTrace::TracedCase& one) {
      return one.run.passed() && std::ranges::any_of(one.run.log.trace, is_site);
    });
  }

  // For --fault.
  void keep_only(const std::string& line, std::vector<FaultSite>& sites) {
    std::erase_if(sites, [&](const FaultSite& site) {
      return site.fault != protocol::Fault::no_device &&
             std::ranges::count(site.lines, line, &SourceLine::text) == 0;
    });
    if (sites.empty()) seen_.notes.push_back(say("note.no-call-at-line", {{"place", line}}));
  }

  // Returns the run in which the call failed, or nothing if the call was never reached.
  [[nodiscard]] std::optional<Reproduction> inject(const FaultSite& site, protocol::Plan plan,
                                                   sandbox::Use use) const {
    plan.failing = site.copies;
    // A call that grows a buffer, for example, is reached only after the cases that came before.
    for (const std::size_t first : {site.run_index, std::size_t{0}}) {
      execution::Runner runner(context_->lab, context_->program, plan, use);
      Reproduction made;
      for (std::size_t i = first; i <= site.run_index; ++i) {
        made.run = runner.attempt(trace_->cases[i].test_case, execution::public_seed);
        if (was_injected(made) || may_be_the_machine(*context_, made.run)) return made;
        made.earlier.push_back(trace_->cases[i].test_case);
      }
    }
    return std::nullopt;
  }

  // Injects the failure again if chance, the machine or the simulator may have decided the run.
  [[nodiscard]] std::optional<Reproduction> retry_if_in_doubt(const FaultSite& site,
                                                              std::optional<Reproduction> made,
                                                              int tries) const {
    while (!made && --tries > 0) made = inject(site, trace_->plan, sandbox::Use::shared);
    if (made && may_be_the_machine(*context_, made->run) &&
        (!was_injected(*made) || judge_handling(made->run) >= Handling::silent)) {
      made = inject(site, trace_->plan, sandbox::Use::alone);
    }
    if (made && made->run.saw(protocol::DefectKind::unsupported) && trace_->plan.simulation.on)
      made = inject(site, {}, sandbox::Use::shared);
    return made;
  }

  void judge(const FaultSite& site, const Reproduction& made) {
    const StageContext& context = *context_;
    const course::Case& test_case =
        trace_->cases[made.earlier.empty() ? site.run_index : made.earlier.size()].test_case;
    const std::string replay = replay_publicly(
        context, test_case, "--fault " + shell_quote(site.lines.front().text()), made.earlier);
    if (const auto lacking = made.run.log.defect_report(protocol::DefectKind::unsupported)) {
      Finding finding = describe_defect(context.host(), context.program, *lacking);
      finding.replay = replay;
      withhold(std::move(finding));
      return;
    }
    const Handling handling = judge_handling(made.run);
    if (handling >= Handling::silent &&
        (context.naive.harness_faults.excuses(context.program, name_of_fault(site), site.lines) ||
         is_out_of_reach(site))) {
      excused_.insert(class_of(site.fault));
      return;
    }
    seen_.sites.push_back(outcome_of(site, handling));
    if (Finding* finding = add_fault_finding(seen_.findings, site, handling, context.backend())) {
      finding->message.set("consequence", consequence(context.host(), context.program, made.run,
                                                      handling, context.assignment().limits));
      finding->message.set("secret_only", replay.empty());
      if (!replay.empty()) finding->output = shown_output(context, output_after_fault(made.run));
      finding->replay = replay;
    }
  }

  // If no call of a class could be made to fail, the program has probably hidden the failures.
  void require_each_class(const std::vector<FaultSite>& sites) {
    for (const FaultSite& site : sites) {
      if (is_withheld() || excused_.contains(class_of(site.fault)) ||
          std::ranges::count(seen_.sites, class_of(site.fault), &SiteOutcome::fault_class) > 0)
        continue;
      withhold(report_missing(*context_, Stage::error_handling,
                              say("missing.failure", {{"place", first_place(site.lines)}})));
    }
  }

  // A call that was never made to fail has not passed. A person must mark the section, unless
  // another call has already cost that class all its marks.
  void leave_to_a_person(const std::vector<FaultSite>& untried) {
    for (const FaultSite& site : untried) {
      const bool is_lost = std::ranges::any_of(seen_.sites, [&](const SiteOutcome& other) {
        return other.fault_class == class_of(site.fault) && other.handling == Handling::unchecked;
      });
      if (is_lost || is_withheld()) continue;
      withhold(not_checked(say("fault.not-injected", {{"place", first_place(site.lines)}}),
                           say("fault.not-injected.advice", {{"most", most_fault_sites}}),
                           replay_stage(*context_, Stage::error_handling)));
    }
  }

  const StageContext* context_;
  const CallSiteTrace* trace_;
  StageResult seen_;
  std::set<course::FaultClass> excused_;  // Those with a site that the harness leaves unchecked.
};

}  // namespace

StageResult check_error_handling(const StageContext& context, const CallSiteTrace& trace) {
  return FaultInjector(context, trace).check();
}

}  // namespace gpulab::stages
