// The correctness stage: runs every case, then reports each cause of failure once.
#include <fmt/format.h>

#include <algorithm>

#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "sandbox/machine_lock.hpp"
#include "support/display.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

using course::Case;
using trial::Attempt;

// Public cases first.
std::vector<Case> cases_for(const Exam& exam) {
  std::vector<Case> cases = exam.rig.assignment().cases;
  if (const auto& shape = exam.options.shape) {
    const auto listed = std::ranges::find(cases, *shape, &Case::shape);
    Case only =
        listed != cases.end() ? *listed : Case{*shape, cases[0].group, course::SizeClass::large,
                                               false,  false,          "--case"};
    only.secret = false;
    return {only};
  }
  const auto secret =
      std::ranges::stable_partition(cases, [](const Case& of) { return !of.secret; });
  if (!exam.options.secret) cases.erase(secret.begin(), secret.end());
  return cases;
}

void skip_other_devices(Exam& exam, std::vector<Case>& cases) {
  if (exam.options.shape) return;
  std::erase_if(cases, [&](const Case& of) {
    const bool skip = of.only_on && of.only_on != exam.rig.platform().device().kind;
    if (skip) exam.observed.skipped.push_back({of, "meant for a " + name_of(*of.only_on)});
    return skip;
  });
}

// Of the large cases, the simulator runs only one for a group that would have none.
void skip_unaffordable(Exam& exam, std::vector<Case>& cases) {
  if (!exam.rig.platform().is_simulated() || exam.options.shape) return;
  std::set<std::string> served;
  for (const Case& of : cases) {
    if (of.size != course::SizeClass::large && !of.trivial) served.insert(of.group);
  }
  std::erase_if(cases, [&](const Case& of) {
    const bool skip =
        of.size == course::SizeClass::large && (of.trivial || !served.insert(of.group).second);
    if (skip) exam.observed.skipped.push_back({of, "too large for the simulator"});
    return skip;
  });
}

// Takes out the cases on which it is the simulator that has failed.
void set_aside(Exam& exam, std::vector<Case>& cases, std::vector<Attempt>& attempts) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (attempts[i].saw(protocol::DefectKind::unsupported)) {
      if (!exam.observed.withheld.contains(Stage::correctness)) {
        exam.withhold(Stage::correctness, describe_unsupported(exam, cases[i]));
      }
      // The later stages work from the small cases.
      if (cases[i].size == course::SizeClass::small) {
        exam.observed.withheld.insert({Stage::error_handling, Stage::safety});
      }
      exam.observed.skipped.push_back({cases[i], "unsupported by the simulator"});
    } else if (exam.is_only_slow(attempts[i], cases[i])) {
      exam.observed.skipped.push_back({cases[i], "past the simulator's budget"});
    } else {
      if (kept != i) {
        cases[kept] = std::move(cases[i]);
        attempts[kept] = std::move(attempts[i]);
      }
      ++kept;
    }
  }
  cases.resize(kept);
  attempts.resize(kept);
}

std::vector<Attempt> run_cases(Exam& exam, const std::vector<Case>& cases) {
  std::vector<Attempt> attempts(cases.size());
  {
    // The first case runs ahead, so that the others find the program's kernels compiled.
    const sandbox::MachineLock lock(sandbox::Use::shared);
    trial::Runner runner(exam.rig, exam.program);
    attempts[0] = runner.attempt(cases[0], exam.seed_for(cases[0]));
    exam.program = runner.warmed_program();
  }
  attempts[0] = exam.second_opinion(std::move(attempts[0]), cases[0], exam.seed_for(cases[0]));
  if (attempts[0].phase == protocol::Phase::setup) return {cases.size(), attempts[0]};

  // Public and secret cases never share a process, since a public case's output is shown. The split
  // does not depend on the number of jobs, so neither does a mark.
  constexpr std::size_t processes = 4;
  std::array<std::vector<std::size_t>, processes> shares;
  for (std::size_t i = 1; i < cases.size(); ++i) {
    shares.at((cases[i].secret ? 2 : 0) + (i % 2)).push_back(i);
  }
  std::atomic<std::size_t> done = 1;
  parallel_for(processes, exam.rig.workshop().jobs, [&](std::size_t share) {
    const sandbox::MachineLock lock(sandbox::Use::shared);
    trial::Runner runner(exam.rig, exam.program);
    for (const std::size_t i : shares.at(share)) {
      attempts[i] = runner.attempt(cases[i], exam.seed_for(cases[i]));
      exam.progress(fmt::format("Running the cases: {} of {}", ++done, cases.size()));
    }
  });
  for (std::size_t i = 1; i < cases.size(); ++i) {
    attempts[i] = exam.second_opinion(std::move(attempts[i]), cases[i], exam.seed_for(cases[i]));
  }
  return attempts;
}

// Gathers failures by cause.
class Reporter {
 public:
  explicit Reporter(Exam& exam) : exam_(&exam) {}

  void add(const Case& of, const Attempt& failed) {
    // Cases that fail in one way in one group are taken to share a cause, and only one is
    // explained.
    const std::string way = code_of(failed) + (of.secret ? "" : crash_site(failed));
    const bool revealed = of.secret && exam_->options.reveal;  // Each is shown with its seed.
    if (!revealed && join(by_group_, of.group + way, of)) return;

    auto [finding, cause] = explain(of, failed);
    const std::size_t count = findings().size();
    const std::size_t index = cause.empty() || revealed
                                  ? count
                                  : by_cause_.emplace(finding.code + cause, count).first->second;
    by_group_.emplace(of.group + way, index);
    by_group_.emplace(of.group + code_of(failed), index);
    if (index == count) {
      findings().push_back(std::move(finding));
    } else {
      list_under(index, of);
    }
  }

 private:
  static std::string crash_site(const Attempt& failed) {
    const protocol::Event* signal = failed.event(protocol::EventKind::signal);
    // Where a crash happened tells causes apart; where a loop was when time ran out does not.
    return signal != nullptr && code_of(failed) == "crash"
               ? fmt::format("{}", fmt::join(signal->site.stack, " "))
               : "";
  }

  std::vector<Finding>& findings() { return exam_->observed.findings; }

  void list_under(std::size_t index, const Case& of) {
    findings()[index].also.push_back(of.shape.text());
  }

  bool join(const std::map<std::string, std::size_t>& known, const std::string& key,
            const Case& of) {
    const auto found = known.find(key);
    if (found != known.end()) list_under(found->second, of);
    return found != known.end();
  }

  // The finding, and a name for its cause if others may share it.
  [[nodiscard]] std::pair<Finding, std::string> explain(const Case& of,
                                                        const Attempt& failed) const {
    exam_->progress("Looking into " + of.shape.text());
    const Attempt shown = of.secret && !exam_->options.reveal
                              ? exam_->attempt_afresh(of, trial::public_seed)
                              : failed;
    const protocol::Event* log = shown.event(protocol::EventKind::build_log);

    Finding finding = shown.passed()   ? describe_secret_failure(failed, Stage::correctness, of)
                      : log != nullptr ? kernel_build_failure(*exam_, *log)
                                       : describe_failure(*exam_, shown, Stage::correctness,
                                                          "On " + of.shape.text());
    finding.replay = exam_->replay_case(of);
    finding.shape = of.shape.text();
    if (shown.passed()) return {finding, "only on secret input"};
    if (log != nullptr && !exam_->observed.did_real_work()) finding.effect = Effect::not_built;
    if (shown.mismatch && finding.lines.empty() && !shown.outputs.changed_late) {
      const std::string cause = add_diagnosis(*exam_, of, finding);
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

void check_correctness(Exam& exam) {
  exam.progress("Running the cases");
  std::vector<Case> cases = cases_for(exam);
  skip_other_devices(exam, cases);
  skip_unaffordable(exam, cases);
  std::vector<Attempt> attempts = run_cases(exam, cases);
  set_aside(exam, cases, attempts);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    exam.observed.cases.push_back(
        {cases[i], attempts[i].passed() ? std::nullopt : std::optional(code_of(attempts[i]))});
  }
  Reporter reporter(exam);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!attempts[i].passed()) reporter.add(cases[i], attempts[i]);
  }
  for (const Attempt& attempt : attempts) check_kernels(exam, attempt);
  if (exam.observed.stages.contains(Stage::technique) &&
      std::ranges::any_of(attempts, &Attempt::lacks_report)) {
    exam.miss_report(Stage::technique, "the calls that it made");
  }
  if (exam.observed.withheld.contains(Stage::correctness) && !exam.observed.did_real_work()) {
    exam.observed.withheld.insert({Stage::error_handling, Stage::safety});
  }
}

}  // namespace gpulab::grading
