// The performance stage: times the submission beside the reference rungs.
#include <fmt/format.h>

#include <algorithm>

#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::grading {
namespace {

// Half the width of the ratio's interval, past which a series counts as noisy.
constexpr double noise_limit = 0.05;

double noise_of(const trial::Series& series) {
  return trial::estimate_ratio(series.seconds[0], series.seconds[1]).relative_half_width();
}

// Whether more measuring could change the mark.
bool noise_matters(const trial::Series& series, const course::Rubric& rubric) {
  const trial::Estimate ratio = trial::estimate_ratio(series.seconds[0], series.seconds[1]);
  const double naive = trial::estimate_ratio(series.seconds[2], series.seconds[1]).median;
  return noise_of(series) > noise_limit &&
         speed_share(ratio.low, naive, rubric) != speed_share(ratio.high, naive, rubric);
}

trial::Series time_twice_if_in_doubt(const Exam& exam, const std::vector<trial::Program>& programs,
                                     const course::Case& timed) {
  // A mark that is provisional anyway does not need to be as exact.
  const bool rough = exam.rig.platform().device_rules().provisional;
  trial::StoppingRule rule;
  if (exam.options.timing == Timing::brief) {
    rule = {.least_rounds = 9, .most_seconds = 4, .tight = 0.03};
  }
  if (rough) rule = {.least_rounds = 5, .most_seconds = 3, .tight = 0.05};
  trial::Series first = trial::time_programs(exam.rig, programs, timed, rule);
  const bool in_doubt =
      first.failure ? first.failure->program != 0 || exam.may_be_the_machine(first.failure->attempt)
                    : !rough && noise_matters(first, exam.rig.assignment().rubric);
  if (!in_doubt) return first;
  trial::Series second = trial::time_programs(exam.rig, programs, timed, rule);
  return first.failure || second.failure || noise_of(second) < noise_of(first) ? second : first;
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
      exam.attempt_afresh(timed, trial::public_seed, {.watch = protocol::Watch::nothing});
  Finding finding = shown.passed() ? describe_secret_failure(failed, Stage::performance, timed)
                                   : describe_failure(exam, shown, Stage::performance,
                                                      "On the timed case, " + timed.shape.text());
  finding.replay = exam.replay("--only performance");
  if (shown.mismatch && !shown.outputs.changed_late && finding.lines.empty()) {
    (void)add_diagnosis(exam, timed, finding);
  }
  exam.observed.findings.push_back(std::move(finding));
}

std::vector<std::string> contestant_names(const Exam& exam) {
  std::vector<std::string> names{"submission", "handout", "naive"};
  if (exam.options.timing == Timing::full && exam.rig.ladder().find("tuned") != nullptr) {
    names.emplace_back("tuned");
  }
  return names;
}

void measure_performance(Exam& exam) {
  const trial::Rig& rig = exam.rig;
  const course::DeviceKind device = rig.platform().device().kind;
  const course::Case& timed = *rig.assignment().timed_case(rig.backend().name, device);
  const std::vector<std::string> names = contestant_names(exam);
  std::vector<trial::Program> programs = rig.references({names.begin() + 1, names.end()});
  programs.insert(programs.begin(), exam.program);

  const trial::Series series = time_twice_if_in_doubt(exam, programs, timed);
  if (const auto& failure = series.failure) {
    if (failure->program != 0) {
      throw GraderError(fmt::format("The {} rung fails the timed case: {}\n{}",
                                    names[failure->program],
                                    what_happened(failure->attempt, rig.assignment().limits),
                                    excerpt(failure->attempt.record.output, 8)));
    }
    exam.require_working_machine(timed);
    report_timed_failure(exam, timed, failure->attempt);
    return;
  }

  Speed speed{
      .shape = timed.shape.text(),
      .rounds = series.seconds[0].size(),
      .naive_over_handout = trial::estimate_ratio(series.seconds[2], series.seconds[1]).median,
      .noisy = noise_of(series) > noise_limit,
      .work = timed_work(rig)};
  if (!series.alone) speed.doubt = "another job would not leave the machine";
  if (rig.platform().device_rules().provisional) {
    speed.doubt = fmt::format("{} was timed on a {}", rig.backend().title,
                              device == course::DeviceKind::cpu ? "CPU" : "GPU");
  }
  // The floor on device work needs only the first two.
  if (exam.options.timing == Timing::brief) programs.resize(2);
  trial::DeviceTimes device_times = trial::measure_device_times(rig, programs, timed, 3);
  device_times.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    speed.contestants.push_back({names[i], trial::estimate_median(series.seconds[i]),
                                 trial::estimate_ratio(series.seconds[0], series.seconds[i]),
                                 device_times[i]});
  }
  exam.observed.speed = std::move(speed);
}

void time_sizes(Exam& exam) {
  exam.observed.sizes =
      sweep(exam.rig, {exam.program, exam.rig.reference("handout")}, {"submission", "handout"});
}

}  // namespace gpulab::grading
