// The correctness stage: runs every test case, and reports each cause of failure once.
#include <fmt/format.h>

#include <numeric>

#include "stages/build.hpp"
#include "stages/coverage.hpp"
#include "stages/failure.hpp"
#include "stages/machine_faults.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"
#include "stages/technique.hpp"
#include "support/parallel.hpp"

namespace gpulab::stages {
namespace {

using course::Case;
using execution::CaseRun;

struct Progress {
  std::vector<RunInSequence> runs;
  std::atomic<std::size_t> done = 0;
};

// Runs the cases at these indices in one process, for as long as they pass. It stops early only if
// the very first case fails in setup(). Returns the program with the kernels that it has compiled.
execution::Program run_some(const StageContext& context, const std::vector<Case>& cases,
                            const std::vector<std::size_t>& indices, Progress& progress) {
  CaseSequence sequence(context.lab, context.program);
  for (const std::size_t i : indices) {
    progress.runs[i] = sequence.run(cases[i], context.seed_for(cases[i]));
    context.host().progress(
        fmt::format("Running the test cases: {} of {}", ++progress.done, cases.size()));
    if (i == 0 && progress.runs[0].run.phase == protocol::Phase::setup) break;
  }
  return sequence.warmed_program();
}

// `program` is the context's own. This replaces it with one whose kernels are compiled.
std::vector<RunInSequence> run_cases(const StageContext& context, const std::vector<Case>& cases,
                                     execution::Program& program) {
  Progress progress{std::vector<RunInSequence>(cases.size())};
  std::vector<RunInSequence>& runs = progress.runs;
  FailureConfirmer confirmer;
  const auto confirm = [&](std::size_t i) {
    runs[i].run = confirmer.confirm(context, std::move(runs[i].run), cases[i]);
  };

  // The first process runs before the others, so that they find its kernels compiled. In a replay
  // it makes all the calls. Processes start on a GPU one at a time, so there it takes all the
  // public cases, and one more takes the secret ones.
  const bool is_on_gpu = context.lab.device().traits().is_separate;
  std::vector<std::size_t> first{0};
  for (std::size_t i = 1; i < cases.size(); ++i) {
    if (context.options.shape || (is_on_gpu && !cases[i].secret)) first.push_back(i);
  }
  program = run_some(context, cases, first, progress);
  first.resize(progress.done);
  std::ranges::for_each(first, confirm);
  if (runs[0].run.phase == protocol::Phase::setup) return {cases.size(), runs[0]};

  // Public and secret cases never share a process, because a public case's output is shown. The
  // cases are divided in the same way for any number of jobs, so that a mark does not depend on it.
  constexpr std::size_t processes = 4;
  std::array<std::vector<std::size_t>, processes> shares;
  for (std::size_t i = first.size(); i < cases.size(); ++i)
    shares.at((cases[i].secret ? 2 : 0) + (is_on_gpu ? 0 : i % 2)).push_back(i);
  parallel_for(processes, context.host().jobs, [&](std::size_t share) {
    (void)run_some(context, cases, shares.at(share), progress);
  });
  for (std::size_t i = first.size(); i < cases.size(); ++i) confirm(i);
  return std::move(runs);
}

// The code of a case's failure, if it failed. If the simulator gave up, marks are withheld.
std::optional<FindingCode> judge(const StageContext& context, const Case& test_case,
                                 const CaseRun& run, StageResult& seen) {
  if (run.saw(protocol::DefectKind::unsupported)) {
    if (!seen.has(FindingCode::unsupported))
      seen.withhold(Stage::correctness, describe_unsupported(context, test_case));
    // The later stages work from the small cases.
    if (test_case.size == course::SizeClass::small)
      seen.withheld.insert({Stage::error_handling, Stage::safety});
    return FindingCode::unsupported;
  }
  if (ran_out_early(run, test_case)) {
    seen.withhold(Stage::correctness, describe_slow_run(context, test_case));
    return FindingCode::too_slow_to_simulate;
  }
  return run.passed() ? std::nullopt : std::optional(code_of(run));
}

// Makes one finding for each cause of failure, and lists the other cases under it.
class FailureGrouper {
 public:
  FailureGrouper(const StageContext& context, StageResult& seen)
      : context_(&context), seen_(&seen) {}

  void add(const Case& test_case, const RunInSequence& failed) {
    std::vector<Finding>& findings = seen_->findings;
    // Cases of one group that fail in the same way are taken to have the same cause.
    const std::string same_code = test_case.group + name_of(code_of(failed.run));
    const std::string same_way = same_code + (test_case.secret ? "" : crash_site(failed.run));
    const bool revealed = test_case.secret && context_->options.reveal;  // Each shows its own seed.
    if (!revealed && by_group_.contains(same_way)) {
      findings[by_group_.at(same_way)].also.push_back(test_case.shape.text());
      return;
    }

    auto [finding, cause] = explain(test_case, failed);
    const std::size_t count = findings.size();
    const std::size_t index = cause.empty() || revealed
                                  ? count
                                  : by_cause_.emplace(finding.name() + cause, count).first->second;
    by_group_.emplace(same_way, index);
    by_group_.emplace(same_code, index);
    if (index == count) {
      finding.failed_case = test_case.shape.text();
      findings.push_back(std::move(finding));
    } else {
      findings[index].also.push_back(test_case.shape.text());
    }
  }

 private:
  // Crashes in different places have different causes. Time-outs in different places need not.
  static std::string crash_site(const CaseRun& failed) {
    const protocol::Event* signal = failed.event(protocol::EventKind::signal);
    if (signal == nullptr || code_of(failed) != FindingCode::crash) return {};
    return fmt::format("{}", fmt::join(signal->site.stack, " "));
  }

  // The failure as a replay will show it. Nothing if no replay shows it.
  [[nodiscard]] std::optional<Reproduction> reproduce_publicly(const Case& test_case,
                                                               const RunInSequence& failed) const {
    const bool is_secret = test_case.secret && !context_->options.reveal;
    if (!is_secret && failed.before.empty()) return Reproduction{{}, failed.run};
    // The calls before a secret case are secret too, so the small public cases stand in for them.
    std::vector<Case> before = is_secret ? std::vector<Case>{} : failed.before;
    for (const auto& [other, failure] : seen_->cases) {
      if (is_secret && !other.secret && !failure && other.size == course::SizeClass::small)
        before.push_back(other);
    }
    return reproduce(context_->lab, context_->program, {}, before, test_case,
                     context_->shown_seed(test_case), [&](const CaseRun& again) {
                       return !again.passed() &&
                              (is_secret || code_of(again) == code_of(failed.run));
                     });
  }

  // The finding, and a name for its cause if other cases may have the same one.
  [[nodiscard]] std::pair<Finding, std::string> explain(const Case& test_case,
                                                        const RunInSequence& failed) const {
    const StageContext& context = *context_;
    if (test_case.has_secret_data)
      return {describe_secret_failure(failed.run, Stage::correctness, test_case), "secret data"};
    context.host().progress("Looking into " + test_case.shape.text());
    const std::optional<Reproduction> again = reproduce_publicly(test_case, failed);
    if (!again && test_case.secret && !context.options.reveal) {
      Finding finding = describe_secret_failure(failed.run, Stage::correctness, test_case);
      finding.replay = replay_case(context, test_case);
      return {finding, "only on secret input"};
    }

    const CaseRun& shown = again ? again->run : failed.run;
    const protocol::Event* log = shown.event(protocol::EventKind::build_log);
    Finding finding =
        log != nullptr ? describe_kernel_compile_error(context, *log)
                       : describe_failure(context, shown, Stage::correctness, on_case(test_case));
    finding.replay = replay_case(context, test_case, again ? again->earlier : failed.before);
    if (log != nullptr && !seen_->did_real_work()) finding.effect = Effect::not_built;
    if (!again) {
      finding.message.set("remark", say("failure.does-not-repeat"));
      return {finding, "does not repeat"};
    }
    if (!again->earlier.empty()) {
      finding.message.set("remark", again->remark());
      return {finding, "an earlier call"};
    }
    if (shown.mismatch && finding.lines.empty() && !shown.outputs.changed_late) {
      const std::string cause = add_diagnosis(context, test_case, finding);
      return {finding, cause};
    }
    const bool has_line = !finding.lines.empty() && finding.code != FindingCode::timeout;
    return {finding, has_line ? finding.lines.front().text() : finding.advice.key};
  }

  const StageContext* context_;
  StageResult* seen_;
  std::map<std::string, std::size_t> by_group_;  // Both give an index into the findings.
  std::map<std::string, std::size_t> by_cause_;
};

}  // namespace

CorrectnessResult check_correctness(const StageContext& before_warming,
                                    const std::vector<Case>& cases) {
  CorrectnessResult result{.program = before_warming.program};
  const StageContext context{before_warming.lab, before_warming.options, before_warming.earlier,
                             result.program, before_warming.naive};
  StageResult& seen = result.seen;

  context.host().progress("Running the test cases");
  const std::vector<RunInSequence> runs = run_cases(context, cases, result.program);
  for (std::size_t i = 0; i < runs.size(); ++i)
    seen.cases.push_back({cases[i], judge(context, cases[i], runs[i].run, seen)});

  FailureGrouper failures(context, seen);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (seen.cases[i].failure && !seen.cases[i].is_undecided()) failures.add(cases[i], runs[i]);
  }

  // These runs are the only ones that show which kernels every case launches.
  for (const RunInSequence& one : runs)
    check_launched_kernels(context, one.run.log.trace, Stage::technique, seen);
  if (context.earlier.stages.contains(Stage::technique) &&
      std::ranges::any_of(runs, &CaseRun::lacks_report, &RunInSequence::run)) {
    seen.withhold(Stage::technique,
                  report_missing(context, Stage::technique, say("missing.calls")));
  }
  if (seen.withheld.contains(Stage::correctness) && !seen.did_real_work())
    seen.withheld.insert({Stage::error_handling, Stage::safety});
  return result;
}

}  // namespace gpulab::stages
