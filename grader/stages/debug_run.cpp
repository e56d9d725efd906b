// The first half of the safety stage: runs a build that has the checkers.
#include "stages/checkers.hpp"
#include "stages/combine.hpp"
#include "stages/failure.hpp"
#include "stages/machine_faults.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"
#include "support/parallel.hpp"

namespace gpulab::stages {
namespace {

// Cases that failed are run too, because the checkers often say why they failed. A case that hit a
// limit would only hit it again.
std::vector<course::Case> cases_to_check(const StageContext& context) {
  course::SizeClass smallest = course::SizeClass::large;
  for (const auto& [test_case, failure] : context.earlier.cases) {
    if (!test_case.trivial && !test_case.has_secret_data)
      smallest = std::min(smallest, test_case.size);
  }
  constexpr std::array limits{FindingCode::timeout, FindingCode::memory_limit,
                              FindingCode::output_limit, FindingCode::process_limit};
  const bool is_one_case = context.options.shape.has_value();
  std::vector<course::Case> cases;
  for (const CaseOutcome& outcome : context.earlier.cases) {
    const bool hit_limit = outcome.failure && std::ranges::count(limits, *outcome.failure) > 0;
    if ((outcome.test_case.size <= smallest || is_one_case) && !outcome.is_undecided() &&
        !outcome.test_case.has_secret_data && !hit_limit)
      cases.push_back(outcome.test_case);
  }
  if (!is_one_case) cases = affordable_for_checkers(context.lab, cases);
  std::ranges::stable_partition(
      cases, [&](const course::Case& test_case) { return !is_hidden(context, test_case); });
  return cases;
}

class DebugRun {
 public:
  DebugRun(const StageContext& context, const execution::Program& program)
      : context_(&context), program_(&program) {}

  StageResult check(const std::vector<course::Case>& cases) {
    std::vector<RunInSequence> runs = run_all(cases);
    std::optional<std::size_t> first_unexplained_stop;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      if (may_be_the_machine(*context_, runs[i].run)) {
        runs[i] = {execution::Runner(context_->lab, *program_, checking_plan(), sandbox::Use::alone)
                       .attempt(cases[i], execution::public_seed)};
      }
      std::vector<Finding> findings = findings_in(cases[i], runs[i].run);
      if (runs[i].run.lacks_report())
        seen_.withhold(Stage::safety,
                       report_missing(*context_, Stage::safety, say("missing.checkers")));
      if (findings.empty() && passed_when_optimised(cases[i]) && !runs[i].run.step.succeeded() &&
          !first_unexplained_stop) {
        first_unexplained_stop = i;
      }
      for (Finding& finding : findings) add(cases[i], runs[i].before, std::move(finding));
      note_refused_launch(cases[i], runs[i]);
    }
    if (const auto i = first_unexplained_stop) note_stop(cases[*i], runs[*i].run);
    return std::move(seen_);
  }

 private:
  [[nodiscard]] std::vector<RunInSequence> run_all(const std::vector<course::Case>& cases) const {
    // There are two processes for any number of jobs, so that a mark does not depend on that
    // number. In a replay, all the calls run in one process.
    const std::size_t processes = context_->options.shape ? 1 : 2;
    std::vector<RunInSequence> runs(cases.size());
    parallel_for(processes, context_->host().jobs, [&](std::size_t share) {
      CaseSequence sequence(context_->lab, *program_, checking_plan());
      for (std::size_t i = share; i < cases.size(); i += processes)
        runs[i] = sequence.run(cases[i], execution::public_seed);
    });
    return runs;
  }

  [[nodiscard]] bool passed_when_optimised(const course::Case& test_case) const {
    const auto shape_of = [](const CaseOutcome& one) { return one.test_case.shape; };
    return !std::ranges::find(context_->earlier.cases, test_case.shape, shape_of)->failure;
  }

  // It explains a failed case, and costs marks of its own only if the manifest says so.
  void note_refused_launch(const course::Case& test_case, const RunInSequence& made) {
    const bool costs_marks =
        context_->assignment().rubric.deductions.contains(FindingCode::refused_launch);
    const bool explains = !passed_when_optimised(test_case) && !is_hidden(*context_, test_case);
    if (!costs_marks && !explains) return;
    const std::optional<Finding> refusal =
        refused_launch_in(context_->host(), *program_, made.run.log);
    if (refusal && explains) seen_.refusals.emplace(test_case.shape.text(), *refusal);
    if (refusal && costs_marks) add(test_case, made.before, *refusal);
  }

  [[nodiscard]] execution::CaseRun rerun(const course::Case& test_case, std::uint8_t poison) const {
    protocol::Plan plan = checking_plan();
    plan.simulation.poison = poison;
    plan.simulation.traces_unwritten = true;
    return execution::Runner(context_->lab, *program_, plan)
        .attempt(test_case, execution::public_seed);
  }

  // A wrong answer depends on unwritten memory if it changes when that memory holds other bytes.
  // Returns the run that shows it. A run that stopped has no answer, and shows nothing.
  [[nodiscard]] std::optional<execution::CaseRun> run_with_other_answer(
      const course::Case& test_case, const execution::CaseRun& run, std::uint8_t poison) const {
    if (!run.mismatch) return std::nullopt;
    execution::CaseRun again = rerun(test_case, poison);
    if (!again.step.succeeded() || again.mismatch == run.mismatch) return std::nullopt;
    return again;
  }

  [[nodiscard]] std::optional<Finding> unwritten_in_cuda(const course::Case& test_case,
                                                         const execution::CaseRun& run) const {
    const auto copy = run.log.defect_report(protocol::DefectKind::undefined_copied);
    if (!copy || !run_with_other_answer(test_case, run, 0x5A)) return std::nullopt;
    return describe_defect(context_->host(), *program_, *copy);
  }

  // The first run takes every buffer for written, so it looks at local and private memory alone.
  // The second leaves new buffers unwritten, and is believed only if that changes a wrong answer.
  [[nodiscard]] std::optional<Finding> unwritten_in_opencl(const course::Case& test_case,
                                                           const execution::CaseRun& run) const {
    // If every answer is right, what was stored may be no more than padding.
    const bool has_wrong_answer = std::ranges::any_of(
        context_->earlier.cases,
        [](const CaseOutcome& outcome) { return outcome.failure == FindingCode::wrong_answer; });
    const Stores stores = has_wrong_answer ? Stores::count : Stores::ignored;
    const execution::CaseRun traced = rerun(test_case, protocol::Simulation().poison);
    if (auto found = oclgrind_unwritten(*program_, traced.log, stores)) return found;
    const auto again = run_with_other_answer(test_case, run, 0);
    return again ? oclgrind_unwritten(*program_, again->log, stores) : std::nullopt;
  }

  [[nodiscard]] std::vector<Finding> findings_in(const course::Case& test_case,
                                                 const execution::CaseRun& run) const {
    std::vector<Finding> findings =
        checker_findings(context_->backend(), context_->host(), *program_, run.log);
    // The correctness stage has reported these.
    std::erase_if(findings, [](const Finding& finding) {
      return finding.code == FindingCode::crash || finding.code == FindingCode::timeout;
    });
    std::erase_if(findings, [&](const Finding& finding) {
      return context_->naive.harness_faults.excuses(*program_, finding);
    });
    if (findings.empty() && !seen_.has(FindingCode::uninitialized)) {
      std::optional<Finding> unwritten = uses_oclgrind(context_->backend())
                                             ? unwritten_in_opencl(test_case, run)
                                             : unwritten_in_cuda(test_case, run);
      if (unwritten) findings.push_back(*std::move(unwritten));
    }
    return findings;
  }

  void add(const course::Case& test_case, const std::vector<course::Case>& before,
           Finding finding) {
    const bool is_unsupported = finding.code == FindingCode::unsupported;
    if (!finding.lines.empty() && !is_unsupported)
      seen_.defects.push_back({test_case.shape.text(), finding.code, finding.lines.front()});
    if (is_hidden(*context_, test_case)) {
      // The indices and sizes in the message would give the case away.
      finding.message = say("defect.on-secret-case");
      finding.thread.reset();
      finding.allocation = {};
    } else {
      add_case_and_replay(test_case, before, finding);
    }
    if (is_unsupported) {
      seen_.withhold(Stage::safety, std::move(finding));
    } else {
      add_once(seen_.findings, std::move(finding));
    }
  }

  [[nodiscard]] bool is_new(const Finding& finding) const {
    std::vector<Finding> known = seen_.findings;
    add_once(known, finding);
    return known.size() > seen_.findings.size();
  }

  void add_case_and_replay(const course::Case& test_case, const std::vector<course::Case>& before,
                           Finding& finding) const {
    const auto shows_it = [&](const execution::CaseRun& again) {
      return std::ranges::any_of(findings_in(test_case, again), [&](const Finding& one) {
        return one.code == finding.code && one.lines == finding.lines;
      });
    };
    std::optional<Reproduction> again;
    if (!before.empty() && is_new(finding)) {
      again = reproduce(context_->lab, *program_, checking_plan(), before, test_case,
                        execution::public_seed, shows_it);
    }
    finding.message = say("defect.on-case", {{"defect", finding.message},
                                             {"case", name_for_student(*context_, test_case)},
                                             {"remark", again ? again->remark() : Message()}});
    finding.replay =
        replay_publicly(*context_, test_case, "--only safety", again ? again->earlier : before);
  }

  // The debug build stopped on a case that the optimised build passes, and no checker says why.
  void note_stop(const course::Case& test_case, const execution::CaseRun& stopped) {
    const bool hidden = is_hidden(*context_, test_case);
    const Finding stop = describe_failure(context_->host(), *program_, stopped,
                                          context_->assignment().limits, on_case(test_case));
    note_unfinished_checkers(
        *context_, program_->build_type,
        say("checkers.stopped",
            {{"failure", hidden ? Message() : stop.message}, {"place", first_place(stop.lines)}}),
        hidden ? "" : shown_output(*context_, stopped.log.output), seen_);
  }

  const StageContext* context_;
  const execution::Program* program_;

  StageResult seen_;
};

}  // namespace

StageResult run_checkers(const StageContext& context, const execution::Program& checked_program) {
  const std::vector<course::Case> cases = cases_to_check(context);
  context.host().progress("Looking for races and memory errors");
  return DebugRun(context, checked_program).check(cases);
}

}  // namespace gpulab::stages
