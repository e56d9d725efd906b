// The performance stage: times the submission beside the reference rungs.
#include <fmt/format.h>

#include <algorithm>

#include "grading/candidate.hpp"
#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

// Half the width of the ratio's interval, past which a series counts as noisy.
constexpr double noise_limit = 0.05;

double noise_of(const trial::Series& series, const course::Rubric& rubric) {
  return speed_noise(trial::estimate_ratio(series.seconds[0], series.seconds[1]),
                     trial::estimate_ratio(series.seconds[2], series.seconds[1]), rubric);
}

// Whether more measuring could change the mark.
bool noise_matters(const trial::Series& series, const course::Rubric& rubric) {
  const trial::Estimate ratio = trial::estimate_ratio(series.seconds[0], series.seconds[1]);
  const double naive = trial::estimate_ratio(series.seconds[2], series.seconds[1]).median;
  return noise_of(series, rubric) > noise_limit &&
         speed_share(ratio.low, naive, rubric) != speed_share(ratio.high, naive, rubric);
}

// A mark that is provisional anyway does not need to be as exact.
bool is_rough(const Exam& exam) { return exam.rig.platform().device_rules().provisional; }

trial::StoppingRule rule_for(const Exam& exam) {
  trial::StoppingRule rule;
  if (is_rough(exam)) {
    rule = {.least_rounds = 5, .most_seconds = 3, .tight = 0.05};
  } else if (exam.options.timing == Timing::brief) {
    rule = {.least_rounds = 9, .most_seconds = 4, .enough_seconds = 2, .tight = 0.03};
  }
  // Well past where the marks end, however close the rungs are on this machine.
  rule.hopeless = 2 * least_ladder_gap * exam.rig.assignment().rubric.zero_at_naive;
  return rule;
}

const course::Case& timed_case_of(const trial::Rig& rig) {
  return *rig.assignment().timed_case(rig.backend().name, rig.platform().device().kind);
}

std::vector<trial::Program> rungs_for(const Exam& exam) {
  const std::vector<std::string> names = contestant_names(exam);
  return exam.rig.references({names.begin() + 1, names.end()});
}

// Both are in the order of the contestants' names.
Speed speed_of(const Exam& exam, const trial::Series& series, trial::DeviceTimes device_times,
               const plugin::Work& work) {
  Speed speed{
      .shape = timed_case_of(exam.rig).shape.text(),
      .rounds = series.seconds[0].size(),
      .naive_over_handout = trial::estimate_ratio(series.seconds[2], series.seconds[1]).median,
      .noisy = noise_of(series, exam.rig.assignment().rubric) > noise_limit,
      .work = work};
  if (!series.alone) speed.doubt = "another job would not leave the machine";
  if (is_rough(exam)) {
    const bool on_cpu = exam.rig.platform().device().kind == course::DeviceKind::cpu;
    speed.doubt =
        fmt::format("{} was timed on a {}", exam.rig.backend().title, on_cpu ? "CPU" : "GPU");
  }
  const std::vector<std::string> names = contestant_names(exam);
  device_times.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    speed.contestants.push_back({names[i], trial::estimate_median(series.seconds[i]),
                                 trial::estimate_ratio(series.seconds[0], series.seconds[i]),
                                 device_times[i]});
  }
  return speed;
}

// One entrant's entry, then the rungs'.
template <typename Entry>
std::vector<Entry> part_of(const std::vector<Entry>& all, std::size_t entrant,
                           std::size_t entrants) {
  std::vector<Entry> part{all[entrant]};
  part.insert(part.end(), all.begin() + static_cast<std::ptrdiff_t>(entrants), all.end());
  return part;
}

trial::Series time_twice_if_in_doubt(const Exam& exam, const std::vector<trial::Program>& programs,
                                     const course::Case& timed) {
  const trial::StoppingRule rule = rule_for(exam);
  const course::Rubric& rubric = exam.rig.assignment().rubric;
  trial::Series first = trial::time_programs(exam.rig, programs, timed, rule);
  const bool in_doubt =
      first.failure ? first.failure->program != 0 || exam.may_be_the_machine(first.failure->attempt)
                    : noise_matters(first, rubric);
  if (!in_doubt) return first;
  trial::Series second = trial::time_programs(exam.rig, programs, timed, rule);
  return first.failure || second.failure || noise_of(second, rubric) < noise_of(first, rubric)
             ? second
             : first;
}

void run_heat(const std::vector<Exam*>& entrants, const std::vector<trial::Program>& rungs,
              const sandbox::MachineLock& lock) {
  const Exam& first = *entrants.front();
  const trial::Rig& rig = first.rig;
  const course::Case& timed = timed_case_of(rig);
  const std::size_t count = entrants.size();
  std::vector<trial::Program> programs(count);
  std::ranges::transform(entrants, programs.begin(), &Exam::program);
  programs.insert(programs.end(), rungs.begin(), rungs.end());

  trial::StoppingRule rule = rule_for(first);
  rule.enough_seconds = std::min(rule.enough_seconds, 4.0);
  const trial::Series all =
      trial::Relay(rig, lock, programs, protocol::Watch::nothing, count).time(timed, rule);
  if (all.failure) return;
  trial::DeviceTimes device_times(programs.size());
  if (rig.backend().offloads) {
    device_times = trial::Relay(rig, lock, programs, protocol::Watch::device_time, count)
                       .time_device(timed, 3)
                       .times;
  }
  const plugin::Work work = timed_work(rig);
  for (std::size_t i = 0; i < count; ++i) {
    const trial::Series own{.seconds = part_of(all.seconds, i, count), .alone = all.alone};
    if (own.seconds[0].empty() || (rig.backend().offloads && !device_times[i]) ||
        noise_matters(own, rig.assignment().rubric)) {
      continue;
    }
    entrants[i]->observed.speed = speed_of(first, own, part_of(device_times, i, count), work);
  }
}

}  // namespace

void report_timed_failure(Exam& exam, const course::Case& timed, const trial::Attempt& failed) {
  // If the cases already fail in this way, the cause has been reported.
  for (Finding& known : exam.observed.findings) {
    if (known.stage != Stage::correctness || known.code != code_of(failed) ||
        failed.outputs.changed_late) {
      continue;
    }
    known.also.push_back(timed.shape.text() + " (timed)");
    return;
  }
  const trial::Attempt shown =
      exam.attempt_afresh(timed, exam.shown_seed(timed), {.watch = protocol::Watch::nothing});
  Finding finding = shown.passed() ? describe_secret_failure(failed, Stage::performance, timed)
                                   : describe_failure(exam, shown, Stage::performance,
                                                      "On the timed case, " + timed.shape.text());
  finding.replay =
      exam.options.reveal ? exam.replay_case(timed) : exam.replay("--only performance");
  if (shown.mismatch && !shown.outputs.changed_late && finding.lines.empty()) {
    (void)add_diagnosis(exam, timed, finding);
  }
  exam.observed.findings.push_back(std::move(finding));
}

std::vector<std::string> contestant_names(const Exam& exam) {
  std::vector<std::string> names{"submission", "handout", "naive"};
  const course::Ladder& ladder = exam.rig.ladder();
  if (exam.options.timing == Timing::full &&
      (ladder.find("tuned") != nullptr ||
       std::ranges::count(ladder.recorded, "tuned", &course::RecordedTime::rung) > 0)) {
    names.emplace_back("tuned");
  }
  return names;
}

bool fails_timed_case(Exam& exam) {
  const bool in_doubt = exam.options.timed_seed ||
                        std::ranges::any_of(exam.observed.cases, [](const CaseOutcome& outcome) {
                          return outcome.failure.has_value();
                        });
  if (!in_doubt) return false;
  const course::Case& timed = timed_case_of(exam.rig);
  const trial::Attempt attempt =
      exam.attempt_afresh(timed, exam.seed_for(timed), {.watch = protocol::Watch::nothing});
  // Threads that spin use more CPU time on a busy machine, so a time-out is judged only alone.
  if (attempt.passed() || exam.may_be_the_machine(attempt) || code_of(attempt) == "timeout") {
    return false;
  }
  exam.require_working_machine(timed);
  report_timed_failure(exam, timed, attempt);
  return true;
}

void run_heats(const std::vector<std::vector<Exam*>>& heats) try {
  std::vector<std::vector<trial::Program>> rungs;
  rungs.reserve(heats.size());
  for (const std::vector<Exam*>& heat : heats) rungs.push_back(rungs_for(*heat.front()));
  const sandbox::MachineLock lock(sandbox::Use::alone);
  std::vector<std::future<void>> running(heats.size());
  for (std::size_t i = 0; i < heats.size(); ++i) {
    running[i] = std::async(std::launch::async, [&, i] {
      keep_to_share_of_cores(i, heats.size());
      run_heat(heats[i], rungs[i], lock);
    });
  }
  for (std::future<void>& one : running) one.get();
} catch (const GraderError&) {  // NOLINT(bugprone-empty-catch): timing each alone reports it.
}

void measure_performance(Exam& exam) {
  const trial::Rig& rig = exam.rig;
  const course::Case& timed = timed_case_of(rig);
  std::vector<trial::Program> programs = rungs_for(exam);
  programs.insert(programs.begin(), exam.program);

  const trial::Series series = time_twice_if_in_doubt(exam, programs, timed);
  if (const auto& failure = series.failure) {
    if (failure->program != 0) {
      throw GraderError(fmt::format("The {} rung fails the timed case: {}\n{}",
                                    contestant_names(exam)[failure->program],
                                    what_happened(failure->attempt, rig.assignment().limits),
                                    excerpt(failure->attempt.record.output, 8)));
    }
    exam.require_working_machine(timed);
    exam.observed.timed_seed = failure->seed;
    report_timed_failure(exam, timed, failure->attempt);
    return;
  }

  // The floor on device work needs only the first two.
  if (exam.options.timing == Timing::brief) programs.resize(2);
  const trial::DeviceSeries traced = trial::measure_device_times(rig, programs, timed, 3);
  Speed& speed = exam.observed.speed.emplace(speed_of(exam, series, traced.times, timed_work(rig)));
  speed.why_untraced = traced.obstacle;
}

void time_for_write_up(Exam& exam, trial::Rigs& rigs) {
  Field field{{"submission", exam.program}};
  if (!exam.rig.ladder().released) field.push_back({"handout", exam.rig.reference("handout")});
  exam.observed.sizes = sweep(exam.rig, field);
  add_one_core(rigs, exam.observed.sizes);
  exam.observed.scaling = time_scaling(exam.rig, field);
}

}  // namespace gpulab::grading
