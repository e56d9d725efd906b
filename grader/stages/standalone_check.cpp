#include "stages/standalone_check.hpp"

#include <algorithm>

#include "execution/standalone_program.hpp"
#include "stages/checkers.hpp"
#include "stages/combine.hpp"
#include "stages/failure.hpp"
#include "stages/fault_sites.hpp"
#include "stages/handling.hpp"
#include "stages/leaks.hpp"
#include "stages/speed_advice.hpp"
#include "stages/standalone_hints.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::stages {
namespace {

using execution::CaseRun;
using protocol::DefectKind;
using protocol::EventKind;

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

  StandaloneCheck run(const submission::StandaloneSources& standalone,
                      const execution::Builds& builds) {
    found_ = {toolchain_->device(), toolchain_->compiler().version(), standalone.files};
    const execution::Build& optimised = builds.optimised;
    if (!optimised.program) {
      found_.findings.push_back(
          describe_standalone_build(optimised, standalone, toolchain_->backend()));
      return std::move(found_);
    }
    note_missing_checkers();
    const CaseRun watched = run_visibly(*optimised.program);
    const bool was_cut_off =
        watched.saw(DefectKind::unsupported) || watched.saw(DefectKind::budget_exhausted);
    std::vector<Finding> seen = simulator_findings(*host_, *optimised.program, watched.log);
    for (const auto& [type, build] : builds.checked) {
      if (was_cut_off || !run_checked_build(build, watched)) continue;
      // The optimiser may add loads that the source does not make, so within a kernel only the
      // debug build is believed about these three.
      std::erase_if(seen, [](const Finding& finding) {
        return finding.thread &&
               (finding.code == FindingCode::race || finding.code == FindingCode::uninitialized ||
                finding.code == FindingCode::barrier_divergence);
      });
    }
    add_refused_launches(*optimised.program, watched);
    for (Finding& finding : seen) add_once(found_.findings, std::move(finding));
    explain_ending(*optimised.program, watched);
    if (options_->with_faults) inject_faults(*optimised.program, watched);
    return std::move(found_);
  }

 private:
  void note_missing_checkers() {
    const std::vector<course::Checker> installed =
        execution::installed_checkers(toolchain_->backend());
    for (const course::Checker checker : toolchain_->backend().checkers) {
      if (std::ranges::count(installed, checker) > 0) continue;
      found_.notes.push_back(say("note.checker-missing", {{"checker", name_of(checker)},
                                                          {"package", package_of(checker)}}));
    }
  }

  void add_refused_launches(const execution::Program& program, const CaseRun& attempt) {
    for (const execution::DefectReport& report : attempt.log.defect_reports()) {
      if (report.defect.kind == DefectKind::refused_launch)
        add_once(found_.findings, describe_defect(*host_, program, report));
    }
  }

  // Whether a finding is of a kind that makes a kernel or the program stop.
  [[nodiscard]] bool has_fatal_finding() const {
    using enum FindingCode;
    constexpr std::array fatal{out_of_bounds,      misaligned, use_after_free, host_pointer,
                               undefined_behavior, crash,      timeout,        unsupported};
    return std::ranges::any_of(found_.findings, [&](const Finding& finding) {
      return std::ranges::count(fatal, finding.code) > 0;
    });
  }

  [[nodiscard]] execution::StandaloneRun run_with(protocol::Plan plan,
                                                  protocol::Budget budget) const {
    plan.simulation.block_budget = options_->block_budget;
    budget.wall_seconds = std::min(budget.wall_seconds, options_->time_limit_seconds);
    return {working_folder_->arguments(), working_folder_->files(), std::move(plan), budget};
  }

  static protocol::Budget budget_after(const CaseRun& earlier, double slowdown,
                                       double least_seconds) {
    const double seconds = least_seconds + (slowdown * earlier.step.seconds);
    return {seconds, 2 * seconds, 64U << 20U};
  }

  // The visible run may have had every core of the simulator's, and a later run only one.
  [[nodiscard]] double most_speed_up() const {
    return toolchain_->is_simulated() ? host_->jobs : 1;
  }

  CaseRun run_visibly(const execution::Program& program) {
    const bool simulated = toolchain_->is_simulated();
    constexpr protocol::Budget no_limit{1e6, 1e6, std::uint64_t{1} << 60U};
    execution::StandaloneRun run =
        run_with({.simulation = {.checks = simulated, .counts = simulated, .threads = host_->jobs}},
                 no_limit);
    run.output_mode = execution::OutputMode::passed_through;
    if (simulated && options_->show_progress) {
      run.show_progress = [&](const protocol::Event& event) {
        options_->show_progress(
            say("progress.simulating",
                {{"kernel", printable(event.text.substr(0, 120))}, {"percent", event.value}}));
      };
    }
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

  // Returns true if the build made all the launches that the optimised build made.
  bool run_checked_build(const execution::Build& debug, const CaseRun& watched) {
    if (!debug.program) {
      found_.notes.push_back(say("note.no-debug-build"));
      return false;
    }
    const bool looks_for_races = debug.program->build_type == execution::BuildType::races;
    host_->progress(looks_for_races ? "Looking for data races" : "Checking a debug build");
    const CaseRun attempt = execution::run_standalone(
        *toolchain_, *debug.program,
        run_with({.simulation = {.counts = true, .budget = debug_budget, .threads = host_->jobs}},
                 budget_after(watched, (looks_for_races ? 50 : 10) * most_speed_up(), 300)));
    std::vector<Finding> findings = findings_in(*debug.program, attempt);
    if (looks_for_races && findings.empty() && ended_well(watched) && !ended_well(attempt)) {
      found_.notes.push_back(
          say("note.race-check-stopped", {{"output", "\n" + excerpt(attempt.log.output, 4)}}));
    }
    for (Finding& finding : findings) {
      if (finding.code != FindingCode::timeout) add_once(found_.findings, std::move(finding));
    }
    const bool cut_off = attempt.saw(DefectKind::budget_exhausted) ||
                         (!looks_for_races && attempt.ended_by(protocol::Cause::wall_limit));
    if (cut_off) found_.notes.push_back(say("note.debug-budget"));
    return !cut_off && launches_in(attempt) >= launches_in(watched);
  }

  std::vector<Finding> findings_in(const execution::Program& built, const CaseRun& attempt) {
    const course::Backend& backend = toolchain_->backend();
    if (!uses_oclgrind(backend)) return checker_findings(backend, *host_, built, attempt.log);
    // A kernel's file is read as the program runs, so it was not among the sources.
    execution::Program program = built;
    for (const auto& file : working_folder_->files()) {
      if (file.first.ends_with(".cl") && program.files.insert(file).second)
        found_.sources.insert(file);
    }
    std::vector<Finding> findings = checker_findings(backend, *host_, program, attempt.log);
    if (!findings.empty()) return findings;
    const CaseRun traced = execution::run_standalone(
        *toolchain_, built,
        run_with({.simulation = {.traces_unwritten = true}}, budget_after(attempt, 5, 30)));
    if (auto unwritten = oclgrind_unwritten(program, traced.log, Stores::count))
      findings.push_back(*std::move(unwritten));
    return findings;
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
        if (has_fatal_finding()) return;
      }
      for (Leak& leak : find_leaks(*host_, program, watched.log.trace, say("leak.at-exit"),
                                   say("leak.advice-for-program"))) {
        found_.findings.push_back(std::move(leak.finding));
      }
      return;
    }
    if (has_fatal_finding()) return;
    if (watched.ended_by(protocol::Cause::exited)) {
      if (const protocol::Event* error = watched.event(EventKind::device_error)) {
        note_error(program, *error);
      }
      return;
    }
    Finding stop = describe_failure(
        *host_, program, watched, {.memory_mib = 16384, .disk_mib = 1024}, say("where.standalone"));
    if (watched.ended_by(protocol::Cause::wall_limit)) {
      stop.message = say("run.time-limit", {{"seconds", options_->time_limit_seconds}});
      stop.advice = say("run.time-limit.advice");
    }
    found_.findings.push_back(std::move(stop));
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
    const CaseRun clean = execution::run_standalone(
        *toolchain_, program, run_with({}, budget_after(watched, 3 * most_speed_up(), 5)));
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

StandaloneCheck check_standalone(const execution::Toolchain& toolchain,
                                 const submission::StandaloneSources& standalone,
                                 const execution::Builds& builds,
                                 const submission::WorkingFolder& working_folder,
                                 const StandaloneOptions& options) {
  return StandaloneChecker(toolchain, working_folder, options).run(standalone, builds);
}

}  // namespace gpulab::stages
