// The correctness stage: runs every case, then reports each cause of failure once.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "grading/coverage.hpp"
#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using course::Case;
using execution::CaseRun;

// A shape that the manifest does not list gets the limits of a large case.
Case case_with_shape(Exam& exam, const course::Shape& shape) {
  const std::vector<Case>& cases = exam.builder.assignment().cases;
  const auto listed = std::ranges::find(cases, shape, &Case::shape);
  Case test_case =
      listed != cases.end() ? *listed : Case{shape, cases[0].group, course::SizeClass::large,
                                             false, false,          "--case"};
  test_case.secret = false;
  return with_budget(exam.builder, exam.naive, test_case);
}

struct Run {
  CaseRun attempt;
  std::vector<Case> before;  // The calls that its process had already made.
};

// Runs some of the cases in one process, for as long as they pass. Returns the program with the
// kernels that it has compiled.
execution::Program run_in_turn(const Exam& exam, const std::vector<std::size_t>& indices,
                               std::vector<Run>& runs, std::atomic<std::size_t>& done) {
  const auto lock = exam.builder.host().lock_machine(sandbox::Use::shared);
  execution::Runner runner(exam.builder, exam.program);
  std::vector<Case> before;
  for (const std::size_t i : indices) {
    const Case& test_case = exam.cases[i];
    runs[i] = {runner.attempt(test_case, exam.seed_for(test_case)), before};
    before.push_back(test_case);
    if (!runs[i].attempt.passed()) before.clear();
    exam.progress(fmt::format("Running the cases: {} of {}", ++done, runs.size()));
  }
  return runner.warmed_program();
}

std::vector<Run> run_cases(Exam& exam) {
  const std::vector<Case>& cases = exam.cases;
  std::vector<Run> runs(cases.size());
  std::atomic<std::size_t> done = 0;
  const auto settle = [&](std::size_t i) {
    runs[i].attempt =
        exam.second_opinion(std::move(runs[i].attempt), cases[i], exam.seed_for(cases[i]));
  };

  // The first case runs ahead, so that the others find the program's kernels compiled. A replay's
  // calls all share that process.
  std::vector<std::size_t> ahead(exam.options.shape ? cases.size() : 1);
  std::iota(ahead.begin(), ahead.end(), 0);
  exam.program = run_in_turn(exam, ahead, runs, done);
  std::ranges::for_each(ahead, settle);
  if (runs[0].attempt.phase == protocol::Phase::setup) return {cases.size(), runs[0]};

  // Public and secret cases never share a process, since a public case's output is shown. The split
  // does not depend on the number of jobs, so neither does a mark.
  constexpr std::size_t processes = 4;
  std::array<std::vector<std::size_t>, processes> shares;
  for (std::size_t i = ahead.size(); i < cases.size(); ++i)
    shares.at((cases[i].secret ? 2 : 0) + (i % 2)).push_back(i);
  parallel_for(processes, exam.builder.host().jobs,
               [&](std::size_t share) { (void)run_in_turn(exam, shares.at(share), runs, done); });
  for (std::size_t i = ahead.size(); i < cases.size(); ++i) settle(i);
  return runs;
}

// The code of a case's failure. Where the simulator is what stopped, it holds the marks back.
std::optional<std::string> judge(Exam& exam, const Case& test_case, const CaseRun& attempt) {
  if (attempt.saw(protocol::DefectKind::unsupported)) {
    if (!exam.observed.has_finding(unsupported_code))
      exam.withhold(Stage::correctness, describe_unsupported(exam, test_case));
    // The later stages work from the small cases.
    if (test_case.size == course::SizeClass::small)
      exam.observed.withheld.insert({Stage::error_handling, Stage::safety});
    return unsupported_code;
  }
  if (ran_out_early(attempt, test_case)) {
    exam.withhold(Stage::correctness, describe_slow_run(exam, test_case));
    return too_slow_code;
  }
  return attempt.passed() ? std::nullopt : std::optional(code_of(attempt));
}

// Gathers failures by cause.
class Reporter {
 public:
  explicit Reporter(Exam& exam) : exam_(&exam) {}

  void add(const Case& test_case, const Run& run) {
    const CaseRun& failed = run.attempt;
    // Cases that fail in one way in one group are taken to share a cause, and only one is
    // explained.
    const std::string way = code_of(failed) + (test_case.secret ? "" : crash_site(failed));
    const bool revealed =
        test_case.secret && exam_->options.reveal;  // Each is shown with its seed.
    if (!revealed && join(by_group_, test_case.group + way, test_case)) return;

    auto [finding, cause] = explain(test_case, run);
    const std::size_t count = findings().size();
    const std::size_t index = cause.empty() || revealed
                                  ? count
                                  : by_cause_.emplace(finding.code + cause, count).first->second;
    by_group_.emplace(test_case.group + way, index);
    by_group_.emplace(test_case.group + code_of(failed), index);
    if (index == count) {
      findings().push_back(std::move(finding));
    } else {
      list_under(index, test_case);
    }
  }

 private:
  static std::string crash_site(const CaseRun& failed) {
    const protocol::Event* signal = failed.event(protocol::EventKind::signal);
    // Where a crash happened tells causes apart; where a loop was when time ran out does not.
    return signal != nullptr && code_of(failed) == "crash"
               ? fmt::format("{}", fmt::join(signal->site.stack, " "))
               : "";
  }

  std::vector<Finding>& findings() { return exam_->observed.findings; }

  void list_under(std::size_t index, const Case& test_case) {
    findings()[index].also.push_back(test_case.shape.text());
  }

  bool join(const std::map<std::string, std::size_t>& known, const std::string& key,
            const Case& test_case) {
    const auto found = known.find(key);
    if (found != known.end()) list_under(found->second, test_case);
    return found != known.end();
  }

  // The failure as a replay will show it. Nothing if no replay does.
  [[nodiscard]] std::optional<Recurrence> bring_back(const Case& test_case, const Run& run) const {
    const bool is_secret = test_case.secret && !exam_->options.reveal;
    if (!is_secret && run.before.empty()) return Recurrence{{}, run.attempt};
    // The calls before a secret case are secret too, so the small public cases stand in for them.
    std::vector<Case> before = is_secret ? std::vector<Case>{} : run.before;
    for (const CaseOutcome& one : exam_->observed.cases) {
      if (is_secret && !one.test_case.secret && !one.failure &&
          one.test_case.size == course::SizeClass::small)
        before.push_back(one.test_case);
    }
    return exam_->repeat(exam_->program, {}, before, test_case, exam_->shown_seed(test_case),
                         [&](const CaseRun& again) {
                           return !again.passed() &&
                                  (is_secret || code_of(again) == code_of(run.attempt));
                         });
  }

  // The finding, and a name for its cause if others may share it.
  [[nodiscard]] std::pair<Finding, std::string> explain(const Case& test_case,
                                                        const Run& run) const {
    exam_->progress("Looking into " + test_case.shape.text());
    const std::optional<Recurrence> again = bring_back(test_case, run);
    if (!again && test_case.secret && !exam_->options.reveal) {
      Finding finding = describe_secret_failure(run.attempt, Stage::correctness, test_case);
      finding.replay = exam_->replay_case(test_case);
      finding.shape = test_case.shape.text();
      return {finding, "only on secret input"};
    }
    const CaseRun& shown = again ? again->attempt : run.attempt;
    const protocol::Event* log = shown.event(protocol::EventKind::build_log);
    Finding finding = log != nullptr ? kernel_build_failure(*exam_, *log)
                                     : describe_failure(*exam_, shown, Stage::correctness,
                                                        "On " + test_case.shape.text());
    finding.replay = exam_->replay_case(test_case, again ? again->earlier : run.before);
    finding.shape = test_case.shape.text();
    if (log != nullptr && !exam_->observed.did_real_work()) finding.effect = Effect::not_built;
    if (!again) {
      finding.message += " Run again, this case did not fail in that way, so look for a race.";
      return {finding, "does not repeat"};
    }
    if (!again->earlier.empty()) {
      finding.message += again->remark();
      return {finding, "an earlier call"};
    }
    if (shown.mismatch && finding.lines.empty() && !shown.outputs.changed_late) {
      const std::string cause = add_diagnosis(*exam_, test_case, finding);
      return {finding, cause};
    }
    const bool placed = !finding.lines.empty() && finding.code != "timeout";
    return {finding, placed ? finding.lines.front().text() : finding.advice};
  }

  Exam* exam_;
  std::map<std::string, std::size_t> by_group_;
  std::map<std::string, std::size_t> by_cause_;
};

}  // namespace

void plan_grading(Exam& exam) {
  if (const auto& shape = exam.options.shape) {
    for (const course::Shape& earlier : exam.options.earlier)
      exam.cases.push_back(case_with_shape(exam, earlier));
    exam.cases.push_back(case_with_shape(exam, *shape));
    exam.observed.gaps = gaps_of(exam.builder, exam.builder.assignment().cases);
    return;
  }
  std::vector<Case> cases = exam.builder.assignment().cases;
  const auto secret =
      std::ranges::stable_partition(cases, [](const Case& test_case) { return !test_case.secret; });
  if (!exam.options.secret) cases.erase(secret.begin(), secret.end());
  for (const Case& test_case : cases) ++exam.observed.case_counts[test_case.group];
  exam.observed.gaps = gaps_of(exam.builder, cases);
  if (!exam.observed.stages.contains(Stage::correctness)) return;
  CasePlan plan = plan_cases(exam.builder, exam.naive, std::move(cases));
  exam.cases = std::move(plan.run);
  exam.observed.skipped = std::move(plan.skipped);
}

void check_correctness(Exam& exam) {
  exam.progress("Running the cases");
  const std::vector<Run> runs = run_cases(exam);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    exam.observed.cases.push_back({exam.cases[i], judge(exam, exam.cases[i], runs[i].attempt)});
  }
  Reporter reporter(exam);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const CaseOutcome& outcome = exam.observed.cases[i];
    if (outcome.failure && !outcome.is_undecided()) reporter.add(outcome.test_case, runs[i]);
  }
  for (const Run& run : runs) check_kernels(exam, run.attempt.log.trace, Stage::technique);
  if (exam.observed.stages.contains(Stage::technique) &&
      std::ranges::any_of(runs, &CaseRun::lacks_report, &Run::attempt)) {
    exam.miss_report(Stage::technique, "the calls that it made");
  }
  if (exam.observed.withheld.contains(Stage::correctness) && !exam.observed.did_real_work()) {
    exam.observed.withheld.insert({Stage::error_handling, Stage::safety});
  }
}

}  // namespace gpulab::grading
