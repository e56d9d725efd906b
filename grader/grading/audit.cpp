#include "grading/audit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "execution/standalone_program.hpp"
#include "grading/defects.hpp"
#include "grading/failure.hpp"
#include "grading/handling.hpp"
#include "grading/stages.hpp"
#include "grading/targets.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using execution::CaseRun;
using protocol::DefectKind;
using protocol::EventKind;

// The run that the user watches has no limit but their patience.
constexpr protocol::Budget no_limit{1e6, 1e6, std::uint64_t{1} << 60U};

// A debug build takes some tens of times the instructions, and is given up past this many.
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
Handling judge_whole(const CaseRun& faulty, const CaseRun& clean) {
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

class Auditor {
 public:
  Auditor(const execution::Toolchain& toolchain, const submission::WorkingFolder& working_folder,
          const StandaloneOptions& options)
      : host_(&toolchain.host()),
        toolchain_(&toolchain),
        working_folder_(&working_folder),
        options_(&options) {}

  StandaloneCheck run(const FileSet& sources, const execution::Builds& builds) {
    audit_ = {toolchain_->device(), toolchain_->compiler().version(), sources};
    const execution::Build& optimised = builds.optimised;
    if (!optimised.program) {
      audit_.findings.push_back(
          describe_compile_error(optimised, sources, toolchain_->backend(), 40));
      return std::move(audit_);
    }
    const CaseRun watched = run_aloud(*optimised.program);
    const bool was_cut_off =
        watched.saw(DefectKind::unsupported) || watched.saw(DefectKind::budget_exhausted);
    std::vector<Finding> seen = simulator_findings(*host_, *optimised.program, watched.log);
    if (builds.debug && !was_cut_off && inspect(*builds.debug, watched)) {
      // The optimiser may load what the source does not, so of these the debug build is the judge.
      std::erase_if(seen, [](const Finding& finding) {
        return finding.code == "race" || finding.code == "uninitialized" ||
               finding.code == "barrier-divergence";
      });
    }
    for (Finding& finding : seen) add_once(audit_.findings, std::move(finding));
    explain_ending(*optimised.program, watched);
    if (options_->with_faults) audit_faults(*optimised.program, watched);
    return std::move(audit_);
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

  CaseRun run_aloud(const execution::Program& program) {
    const bool simulated = toolchain_->is_simulated();
    execution::StandaloneRun run =
        run_with({.simulation = {.checks = simulated, .counts = simulated}}, no_limit);
    run.output_mode = execution::OutputMode::passed_through;
    options_->before_running();
    FileSet written;
    CaseRun attempt = execution::run_standalone(*toolchain_, program, std::move(run), &written);
    std::ranges::move(working_folder_->keep(written), std::back_inserter(audit_.notes));
    audit_.ending = attempt.step.ending;
    if (simulated && attempt.event(EventKind::profile) != nullptr) {
      audit_.counts = study_profile(program, attempt.log.profile());
    }
    if (const auto large = attempt.log.defect_report(DefectKind::too_large_to_check)) {
      audit_.notes.push_back(fmt::format("A buffer of {} was too large to check for races.",
                                         in_bytes(large->defect.buffer.size_bytes)));
    }
    if (const auto copy = attempt.log.defect_report(DefectKind::undefined_copied)) {
      const Finding finding = describe_defect(*host_, program, *copy);
      audit_.notes.push_back(fmt::format(
          "{}{} That is harmless only if the host does not use them.",
          finding.lines.empty() ? "" : finding.lines[0].text() + ": ", finding.message));
    }
    return attempt;
  }

  // True if the debug build has done all that the optimised one did.
  bool inspect(const execution::Build& debug, const CaseRun& watched) {
    if (!debug.program) {
      audit_.notes.emplace_back("The debug build failed, so only the optimised one was checked.");
      return false;
    }
    host_->progress("Checking a debug build");
    const CaseRun attempt =
        execution::run_standalone(*toolchain_, *debug.program,
                                  run_with({.simulation = {.counts = true, .budget = debug_budget}},
                                           budget_after(watched, 10, 300)));
    std::vector<Finding> findings = sanitizer_findings(*host_, *debug.program, attempt.log.output);
    std::ranges::move(simulator_findings(*host_, *debug.program, attempt.log),
                      std::back_inserter(findings));
    for (Finding& finding : findings) {
      if (finding.code != "timeout") add_once(audit_.findings, std::move(finding));
    }
    const bool cut_off = attempt.saw(DefectKind::budget_exhausted);
    if (cut_off) {
      audit_.notes.emplace_back(
          "The debug build was checked only as far as its budget goes. A smaller input lets it "
          "finish.");
    }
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
      // After a fault nothing can be released.
      if (const protocol::Event* error = watched.event(EventKind::device_error); error != nullptr) {
        note_error(program, *error);
        if (!audit_.findings.empty()) return;
      }
      for (Leak& leak : find_leaks(*host_, program, watched.log.trace, "at exit")) {
        leak.finding.advice += ".";
        audit_.findings.push_back(std::move(leak.finding));
      }
      return;
    }
    if (!audit_.findings.empty()) return;
    if (watched.ended_by(protocol::Cause::exited)) {
      if (const protocol::Event* error = watched.event(EventKind::device_error)) {
        note_error(program, *error);
      }
      return;
    }
    audit_.findings.push_back(describe_failure(*host_, program, watched,
                                               {.memory_mib = 16384, .disk_mib = 1024}, "Here"));
  }

  void note_error(const execution::Program& program, const protocol::Event& error) {
    if (!audit_.findings.empty()) return;
    audit_.notes.push_back(fmt::format(
        "Along the way, {}.",
        failed_call_in_words(error, execution::lines_of_event(*host_, program, &error))));
  }

  void audit_faults(const execution::Program& program, const CaseRun& watched) {
    if (!ended_well(watched)) {
      audit_.notes.emplace_back("No call was made to fail, since the program fails without that.");
      return;
    }
    host_->progress("Making calls fail");
    const CaseRun clean =
        execution::run_standalone(*toolchain_, program, run_with({}, budget_after(watched, 3, 5)));
    std::vector<Target> targets =
        find_targets(*host_, program, {{&clean}}, toolchain_->backend().fault_classes);
    if (const std::size_t untried = keep_to_limit(targets).size(); untried > 0) {
      audit_.notes.push_back(fmt::format("Of {} ways in which calls can fail, {} were tried.",
                                         targets.size() + untried, targets.size()));
    }
    std::vector<CaseRun> attempts(targets.size());
    parallel_for(targets.size(), host_->jobs, [&](std::size_t i) {
      attempts[i] = execution::run_standalone(
          *toolchain_, program, run_with({.failing = targets[i].sites}, budget_after(clean, 3, 3)));
    });
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (attempts[i].event(EventKind::fault) == nullptr ||
          attempts[i].saw(DefectKind::unsupported)) {
        continue;
      }
      const Handling handling = judge_whole(attempts[i], clean);
      audit_.sites.push_back(outcome_of(targets[i], handling));
      if (Finding* finding = add_fault_finding(audit_.findings, targets[i], handling)) {
        finding->message +=
            handling == Handling::unchecked && ended_well(attempts[i]) &&
                    attempts[i].event(EventKind::used_failed) == nullptr
                ? "the program goes on as if nothing had happened, and exits with status 0."
                : consequence(*host_, program, attempts[i], handling, {});
        finding->output = excerpt(output_after_fault(attempts[i]), 4);
      }
    }
  }

  const execution::HostContext* host_;
  const execution::Toolchain* toolchain_;
  const submission::WorkingFolder* working_folder_;
  const StandaloneOptions* options_;
  StandaloneCheck audit_;
};

}  // namespace

StandaloneCheck audit(const execution::Toolchain& toolchain, const FileSet& sources,
                      const execution::Builds& builds,
                      const submission::WorkingFolder& working_folder,
                      const StandaloneOptions& options) {
  return Auditor(toolchain, working_folder, options).run(sources, builds);
}

}  // namespace gpulab::grading
