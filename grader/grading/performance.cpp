// The performance stage: times the submission beside the reference rungs.
#include <fmt/format.h>

#include <algorithm>

#include "execution/cores.hpp"
#include "grading/candidate.hpp"
#include "grading/defects.hpp"
#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {
namespace {

// Half the width of the ratio's interval, past which a series counts as noisy.
constexpr double noise_limit = 0.05;

double noise_of(const execution::Series& series, const course::Rubric& rubric) {
  return speed_noise(execution::ratio_interval(series.seconds[0], series.seconds[1]),
                     execution::ratio_interval(series.seconds[2], series.seconds[1]), rubric);
}

// Whether the intervals leave the mark for speed open by more than a tenth of it.
bool noise_matters(const execution::Series& series, const course::Rubric& rubric) {
  constexpr double tolerated_share = 0.1;
  const execution::MedianInterval own =
      execution::ratio_interval(series.seconds[0], series.seconds[1]);
  const execution::MedianInterval naive =
      execution::ratio_interval(series.seconds[2], series.seconds[1]);
  return speed_share(own.low, naive.high, rubric) - speed_share(own.high, naive.low, rubric) >
         tolerated_share;
}

// What was wrong with the machine during a series. The submission's own noise is not that: beside
// steady references, its median counts.
std::optional<std::string> disturbance_of(const execution::Series& series,
                                          const course::Rubric& rubric) {
  if (series.machine_was_busy) return "other programs were using this machine's cores";
  const bool steady =
      execution::ratio_interval(series.seconds[2], series.seconds[1]).relative_half_width() <=
      noise_limit;
  if (steady || !noise_matters(series, rubric)) return std::nullopt;
  return "the times of the course's own solutions were not steady on this machine";
}

// A mark that is provisional anyway does not need to be as exact.
bool is_rough(const Exam& exam) { return exam.observed.gap_in(Stage::performance) != nullptr; }

// A student's own check does not wait for the machine to settle.
bool waits_for_quiet(const Exam& exam) { return exam.options.secret && !is_rough(exam); }

execution::StoppingRule rule_for(const Exam& exam) {
  execution::StoppingRule rule;
  if (is_rough(exam)) {
    rule = {.least_rounds = 5, .most_seconds = 3, .tight = 0.05};
  } else if (exam.options.timing == Timing::brief) {
    rule = {.least_rounds = 9, .most_seconds = 4, .enough_seconds = 2, .tight = 0.03};
  }
  if (waits_for_quiet(exam)) rule.patience = std::chrono::seconds(10);
  // Well past where the marks end, however close the rungs are on this machine.
  rule.hopeless = 2 * least_reference_gap * exam.builder.assignment().rubric.zero_at_naive;
  return rule;
}

const course::Case& timed_case_of(const execution::LabBuilder& builder) {
  return *builder.assignment().timed_case(builder.backend().name,
                                          builder.toolchain().device().kind);
}

std::vector<execution::Program> rungs_for(const Exam& exam) {
  const std::vector<std::string> names = contestant_names(exam);
  return exam.builder.references({names.begin() + 1, names.end()});
}

// Both are in the order of the contestants' names.
Speed speed_of(const Exam& exam, const execution::Series& series,
               execution::DeviceTimes device_times, const plugin::Work& work) {
  Speed speed{
      .shape = timed_case_of(exam.builder).shape.text(),
      .rounds = series.seconds[0].size(),
      .naive_over_handout = execution::ratio_interval(series.seconds[2], series.seconds[1]).median,
      .noisy = noise_of(series, exam.builder.assignment().rubric) > noise_limit,
      .work = work};
  const std::vector<std::string> names = contestant_names(exam);
  device_times.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    speed.programs.push_back({names[i], execution::median_interval(series.seconds[i]),
                              execution::ratio_interval(series.seconds[0], series.seconds[i]),
                              device_times[i]});
  }
  return speed;
}

// One entrant's entry, then the rungs'.
template <typename Entry>
std::vector<Entry> part_of(const std::vector<Entry>& all, std::size_t candidate,
                           std::size_t candidates) {
  std::vector<Entry> part{all[candidate]};
  part.insert(part.end(), all.begin() + static_cast<std::ptrdiff_t>(candidates), all.end());
  return part;
}

// Times again while the machine, and not the submission, may be what decided the series.
execution::Series time_until_settled(const Exam& exam,
                                     const std::vector<execution::Program>& programs,
                                     const course::Case& timed) {
  const int most_tries = waits_for_quiet(exam) ? 3 : 2;
  for (int tries = 1;; ++tries) {
    execution::Series series =
        execution::time_programs(exam.builder, programs, timed, rule_for(exam));
    const auto& failure = series.failure;
    const bool in_doubt =
        failure ? tries == 1 && (failure->program != 0 || exam.may_be_the_machine(failure->attempt))
                : disturbance_of(series, exam.builder.assignment().rubric) &&
                      (waits_for_quiet(exam) || !series.machine_was_busy);
    if (!in_doubt || tries == most_tries) return series;
  }
}

// For a class's marks, the mark for speed alone waits for a person. Elsewhere it is only not firm.
void report_disturbance(Exam& exam, const std::string& cause, const Speed& speed) {
  if (is_rough(exam)) return;
  exam.observed.machine_was_busy = true;
  if (!exam.options.secret || exam.options.timing != Timing::full) {
    exam.observed.set_gap(
        {Stage::performance, cause, "Timing again when the machine is idle would examine them."});
    return;
  }
  exam.withhold(
      Stage::performance,
      {.code = machine_busy_code,
       .effect = Effect::needs_review,
       .message = fmt::format(
           "The code was timed three times, and {}. That is not the submission's fault. Its last "
           "time was "
           "{:.2f} times that of the hand-out's solution. A person will decide the mark for speed.",
           cause, speed.find("handout")->ratio.median),
       .advice = "Staff: grade it again when the machine is idle. `gpulab batch` does that by "
                 "itself on its next run.",
       .replay = exam.replay("--only performance")});
}

void check_timed_leaks(Exam& exam, const course::Case& timed, const execution::CaseRun& exit) {
  for (Leak& leak :
       find_leaks(exam.builder.host(), exam.program, exit.log.trace,
                  fmt::format("after the timed case, {}, and teardown()", timed.shape.text()))) {
    leak.finding.advice += " or, if you keep it between calls, in teardown().";
    leak.finding.replay = exam.replay("--only performance");
    add_once(exam.observed.findings, std::move(leak.finding));
  }
}

void run_heat(const std::vector<Exam*>& candidates, const std::vector<execution::Program>& rungs,
              const sandbox::MachineLock& lock) {
  const Exam& first = *candidates.front();
  const execution::LabBuilder& builder = first.builder;
  const course::Case& timed = timed_case_of(builder);
  const std::size_t count = candidates.size();
  std::vector<execution::Program> programs(count);
  std::ranges::transform(candidates, programs.begin(), &Exam::program);
  programs.insert(programs.end(), rungs.begin(), rungs.end());

  execution::StoppingRule rule = rule_for(first);
  rule.enough_seconds = std::min(rule.enough_seconds, 4.0);
  const execution::QuietCores quiet(builder.toolchain().cores(), rule.patience);
  const execution::Series all =
      execution::InterleavedTimer(builder, lock, programs, protocol::Watch::nothing, count)
          .time(timed, rule);
  if (all.failure || all.machine_was_busy) return;
  execution::DeviceTimes device_times(programs.size());
  if (builder.backend().offloads) {
    device_times =
        execution::InterleavedTimer(builder, lock, programs, protocol::Watch::device_time, count)
            .time_device(timed, 3)
            .times;
  }
  const plugin::Work work = timed_work(builder);
  for (std::size_t i = 0; i < count; ++i) {
    const execution::Series own{.seconds = part_of(all.seconds, i, count)};
    if (own.seconds[0].empty() || (builder.backend().offloads && !device_times[i]) ||
        noise_matters(own, builder.assignment().rubric)) {
      continue;
    }
    check_kernels(*candidates[i], all.kernels[i], Stage::performance);
    candidates[i]->observed.speed = speed_of(first, own, part_of(device_times, i, count), work);
  }
}

}  // namespace

void report_timed_failure(Exam& exam, const course::Case& timed, const execution::CaseRun& failed,
                          protocol::Watch watch) {
  // If the cases already fail in this way, the cause has been reported.
  for (Finding& known : exam.observed.findings) {
    if (known.stage != Stage::correctness || known.code != code_of(failed) ||
        failed.outputs.changed_late) {
      continue;
    }
    known.also.push_back(timed.shape.text() + " (timed)");
    return;
  }
  if (!exam.builder.reference_set().released)
    exam.naive.require_pass(timed, execution::public_seed);
  const execution::CaseRun shown =
      exam.attempt_afresh(timed, exam.shown_seed(timed), {.watch = watch});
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
  const course::ReferenceSet& reference_set = exam.builder.reference_set();
  if (exam.options.timing == Timing::full &&
      (reference_set.find("tuned") != nullptr ||
       std::ranges::count(reference_set.recorded, "tuned", &course::RecordedTime::rung) > 0)) {
    names.emplace_back("tuned");
  }
  return names;
}

bool passes_timed_case(Exam& exam, const course::Case& timed) {
  exam.progress("Running the timed case");
  execution::CaseRun attempt;
  std::optional<execution::CaseRun> exit;
  {
    const auto lock = exam.builder.host().lock_machine(sandbox::Use::shared);
    execution::Runner runner(exam.builder, exam.program);
    attempt = runner.attempt(timed, exam.seed_for(timed));
    exit = runner.finish();
  }
  check_kernels(exam, attempt.log.trace, Stage::performance);
  if (attempt.passed()) {
    if (exit) check_timed_leaks(exam, timed, *exit);
    check_timed_kernels_matter(exam, timed);
    return true;
  }
  // Threads that spin use more CPU time on a busy machine, so a time-out is judged only alone.
  if (exam.may_be_the_machine(attempt) || code_of(attempt) == "timeout") return true;
  exam.require_working_machine(timed);
  report_timed_failure(exam, timed, attempt, protocol::Watch::calls);
  return false;
}

void run_heats(const std::vector<std::vector<Exam*>>& heats) try {
  std::vector<std::vector<execution::Program>> rungs;
  rungs.reserve(heats.size());
  for (const std::vector<Exam*>& heat : heats) rungs.push_back(rungs_for(*heat.front()));
  const auto lock = heats.front().front()->builder.host().lock_machine(sandbox::Use::alone);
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
  const execution::LabBuilder& builder = exam.builder;
  const course::Case& timed = timed_case_of(builder);
  std::vector<execution::Program> programs = rungs_for(exam);
  programs.insert(programs.begin(), exam.program);

  const execution::Series series = time_until_settled(exam, programs, timed);
  check_kernels(exam, series.kernels.front(), Stage::performance);
  if (const auto& failure = series.failure) {
    if (failure->program != 0) {
      throw GraderError(fmt::format("The {} rung fails the timed case: {}\n{}",
                                    contestant_names(exam)[failure->program],
                                    what_happened(failure->attempt, builder.assignment().limits),
                                    excerpt(failure->attempt.log.output, 8)));
    }
    exam.require_working_machine(timed);
    exam.observed.timed_seed = failure->seed;
    report_timed_failure(exam, timed, failure->attempt);
    return;
  }

  // The floor on device work needs only the first two.
  if (exam.options.timing == Timing::brief) programs.resize(2);
  const execution::DeviceSeries traced =
      execution::measure_device_times(builder, programs, timed, 3);
  Speed& speed =
      exam.observed.speed.emplace(speed_of(exam, series, traced.times, timed_work(builder)));
  speed.why_untraced = traced.obstacle;
  if (const auto cause = disturbance_of(series, builder.assignment().rubric))
    report_disturbance(exam, *cause, speed);
}

void time_for_write_up(Exam& exam, execution::LabBuilders& builders) {
  NamedPrograms field{{"submission", exam.program}};
  if (!exam.builder.reference_set().released)
    field.push_back({"handout", exam.builder.reference("handout")});
  exam.observed.sizes = sweep(exam.builder, field);
  add_one_core(builders, exam.observed.sizes);
  exam.observed.scaling = time_scaling(exam.builder, field);
}

}  // namespace gpulab::grading
