#include "stages/standalone_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/standalone_program.hpp"
#include "stages/build.hpp"
#include "stages/checkers.hpp"
#include "stages/combine.hpp"
#include "stages/failure.hpp"
#include "stages/fault_sites.hpp"
#include "stages/handling.hpp"
#include "stages/leaks.hpp"
#include "stages/speed_advice.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::stages {
namespace {

using execution::CaseRun;
using protocol::DefectKind;
using protocol::EventKind;

// The run that the user watches has no time limit. They can stop it themselves.
constexpr protocol::Budget no_limit{1e6, 1e6, std::uint64_t{1} << 60U};

// A debug build needs tens of times as many instructions. It is stopped after this many.
constexpr std::uint64_t debug_budget = 400'000'000;

std::set<protocol::Stack> places_reached(const CaseRun& attempt) {
  std::set<protocol::Stack> places;
  for (const protocol::Event& event : attempt.log.trace) {
    if (event.kind == EventKind::site) places.insert(event.site.stack);
  }
  return places;
}

bool ended_well(const CaseRun& attempt) {
  return attempt.step.ending && attempt.step.ending->succeeded();
}

// No answer is known, so a program that exits with 0 is judged by how it differs from a clean run.
Handling judge_standalone(const CaseRun& faulty, const CaseRun& clean) {
  if (!ended_well(faulty) || faulty.event(EventKind::used_failed) != nullptr) {
    return judge_handling(faulty);
  }
  const std::vector<std::string> usual = lines_of(clean.log.output);
  const std::vector<std::string> said = lines_of(faulty.log.output);
  const auto is_said = [&](const std::string& line) { return std::ranges::count(said, line) > 0; };
  const bool went_on_as_ever = places_reached(faulty) == places_reached(clean);
  const bool spoke = std::ranges::any_of(
      said, [&](const std::string& line) { return std::ranges::count(usual, line) == 0; });
  const bool gave_results = !usual.empty() && std::ranges::all_of(usual, is_said);
  if (gave_results && (spoke || !went_on_as_ever)) return Handling::recovered;
  return went_on_as_ever ? Handling::unchecked : Handling::silent;
}

class StandaloneChecker {
 public:
  StandaloneChecker(const execution::Toolchain& toolchain,
                    const submission::WorkingFolder& working_folder,
                    const StandaloneOptions& options)
      : host_(&toolchain.host()),
        toolchain_(&toolchain),
        working_folder_(&working_folder),
        options_(&options) {}

  StandaloneCheck run(const FileSet& sources, const execution::Builds& builds) {
    found_ = {toolchain_->device(), toolchain_->compiler().version(), sources};
    const execution::Build& optimised = builds.optimised;
    if (!optimised.program) {
      found_.findings.push_back(
          describe_compile_error(optimised, sources, toolchain_->backend(), 40));
      return std::move(found_);
    }
    const CaseRun watched = run_visibly(*optimised.program);
    const bool was_cut_off =
        watched.saw(DefectKind::unsupported) || watched.saw(DefectKind::budget_exhausted);
    std::vector<Finding> seen = simulator_findings(*host_, *optimised.program, watched.log);
    if (builds.debug && !was_cut_off && run_debug_build(*builds.debug, watched)) {
      // The optimiser may add loads that the source does not make, so for these three only the
      // debug
      // build is believed.
      std::erase_if(seen, [](const Finding& finding) {
        return finding.code == FindingCode::race || finding.code == FindingCode::uninitialized ||
               finding.code == FindingCode::barrier_divergence;
      });
    }
    for (Finding& finding : seen) add_once(found_.findings, std::move(finding));
    explain_ending(*optimised.program, watched);
    if (options_->with_faults) inject_faults(*optimised.program, watched);
    return std::move(found_);
  }

 private:
  [[nodiscard]] execution::StandaloneRun run_with(protocol::Plan plan,
                                                  protocol::Budget budget) const {
    plan.simulation.block_budget = options_->block_budget;
    return {working_folder_->arguments(), working_folder_->files(), std::move(plan), budget};
  }

  static protocol::Budget budget_after(const CaseRun& earlier, double slowdown,
                                       double least_seconds) {
    const double seconds = least_seconds + (slowdown * earlier.step.seconds);
    return {seconds, 2 * seconds, 64U << 20U};
  }

  CaseRun run_visibly(const execution::Program& program) {
    const bool simulated = !toolchain_->device().traits().has_clock;
    execution::StandaloneRun run =
        run_with({.simulation = {.checks = simulated, .counts = simulated}}, no_limit);
    run.output_mode = execution::OutputMode::passed_through;
    options_->before_running();
    FileSet written;
    CaseRun attempt = execution::run_standalone(*toolchain_, program, std::move(run), &written);
    for (const std::string& note : working_folder_->keep(written)) found_.notes.emplace_back(note);
    found_.ending = attempt.step.ending;
    if (simulated && attempt.event(EventKind::profile) != nullptr) {
      found_.counts = study_profile(program, attempt.log.profile());
    }
    if (const auto large = attempt.log.defect_report(DefectKind::too_large_to_check)) {
      found_.notes.push_back(
          say("note.too-large-to-check", {{"size", large->defect.buffer.size_bytes}}));
    }
    if (const auto copy = attempt.log.defect_report(DefectKind::undefined_copied)) {
      const Finding finding = describe_defect(*host_, program, *copy);
      found_.notes.push_back(say("note.unwritten-copied", {{"place", first_place(finding.lines)},
                                                           {"defect", finding.message}}));
    }
    return attempt;
  }

  // Returns true if the debug build made all the launches that the optimised build made.
  bool run_debug_build(const execution::Build& debug, const CaseRun& watched) {
    if (!debug.program) {
      found_.notes.push_back(say("note.no-debug-build"));
      return false;
    }
    host_->progress("Checking a debug build");
    const CaseRun attempt =
        execution::run_standalone(*toolchain_, *debug.program,
                                  run_with({.simulation = {.counts = true, .budget = debug_budget}},
                                           budget_after(watched, 10, 300)));
    for (Finding& finding :
         checker_findings(toolchain_->backend(), *host_, *debug.program, attempt.log)) {
      if (finding.code != FindingCode::timeout) add_once(found_.findings, std::move(finding));
    }
    const bool cut_off = attempt.saw(DefectKind::budget_exhausted);
    if (cut_off) found_.notes.push_back(say("note.debug-budget"));
    return !cut_off && launches_in(attempt) >= launches_in(watched);
  }

  static std::uint64_t launches_in(const CaseRun& attempt) {
    std::uint64_t launches = 0;
    for (const protocol::KernelProfile& kernel : attempt.log.profile().kernels) {
      launches += kernel.launches;
    }
    return launches;
  }

  void explain_ending(const execution::Program& program, const CaseRun& watched) {
    if (ended_well(watched)) {
      // After a kernel fault no memory can be released, so leaks would mean nothing.
      if (const protocol::Event* error = watched.event(EventKind::device_error); error != nullptr) {
        note_error(program, *error);
        if (!found_.findings.empty()) return;
      }
      for (Leak& leak : find_leaks(*host_, program, watched.log.trace, say("leak.at-exit"),
                                   say("leak.advice-for-program"))) {
        found_.findings.push_back(std::move(leak.finding));
      }
      return;
    }
    if (!found_.findings.empty()) return;
    if (watched.ended_by(protocol::Cause::exited)) {
      if (const protocol::Event* error = watched.event(EventKind::device_error)) {
        note_error(program, *error);
      }
      return;
    }
    found_.findings.push_back(describe_failure(*host_, program, watched,
                                               {.memory_mib = 16384, .disk_mib = 1024},
                                               say("where.standalone")));
  }

  void note_error(const execution::Program& program, const protocol::Event& error) {
    if (!found_.findings.empty()) return;
    found_.notes.push_back(
        say("note.call-failed",
            {{"call", failed_call(error, execution::lines_of_event(*host_, program, &error))}}));
  }

  void inject_faults(const execution::Program& program, const CaseRun& watched) {
    if (!ended_well(watched)) {
      found_.notes.push_back(say("note.no-faults-injected"));
      return;
    }
    host_->progress("Making calls fail");
    const CaseRun clean =
        execution::run_standalone(*toolchain_, program, run_with({}, budget_after(watched, 3, 5)));
    std::vector<FaultSite> sites =
        find_fault_sites(*host_, program, {{&clean}}, toolchain_->backend().fault_classes);
    if (const std::size_t untried = keep_to_limit(sites).size(); untried > 0) {
      found_.notes.push_back(say("note.some-faults-injected",
                                 {{"all", sites.size() + untried}, {"tried", sites.size()}}));
    }
    std::vector<CaseRun> attempts(sites.size());
    parallel_for(sites.size(), host_->jobs, [&](std::size_t i) {
      attempts[i] = execution::run_standalone(
          *toolchain_, program, run_with({.failing = sites[i].copies}, budget_after(clean, 3, 3)));
    });
    for (std::size_t i = 0; i < sites.size(); ++i) {
      if (attempts[i].event(EventKind::fault) == nullptr ||
          attempts[i].saw(DefectKind::unsupported)) {
        continue;
      }
      const Handling handling = judge_standalone(attempts[i], clean);
      found_.sites.push_back(outcome_of(sites[i], handling));
      if (Finding* finding =
              add_fault_finding(found_.findings, sites[i], handling, toolchain_->backend())) {
        const bool carries_on = handling == Handling::unchecked && ended_well(attempts[i]) &&
                                attempts[i].event(EventKind::used_failed) == nullptr;
        finding->message.set("consequence",
                             carries_on ? say("unhandled.carries-on")
                                        : consequence(*host_, program, attempts[i], handling, {}));
        finding->output = excerpt(output_after_fault(attempts[i]), 4);
      }
    }
  }

  const execution::HostContext* host_;
  const execution::Toolchain* toolchain_;
  const submission::WorkingFolder* working_folder_;
  const StandaloneOptions* options_;
  StandaloneCheck found_;
};

}  // namespace

StandaloneCheck check_standalone(const execution::Toolchain& toolchain, const FileSet& sources,
                                 const execution::Builds& builds,
                                 const submission::WorkingFolder& working_folder,
                                 const StandaloneOptions& options) {
  return StandaloneChecker(toolchain, working_folder, options).run(sources, builds);
}

}  // namespace gpulab::stages
