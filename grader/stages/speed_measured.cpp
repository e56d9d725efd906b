// The performance stage on a real device: times the submission beside the reference solutions.
//
// In every series here, the submission comes first, then the hand-out and naive references.
#include <fmt/format.h>

#include "execution/cores.hpp"
#include "report/words.hpp"
#include "scoring/speed.hpp"
#include "stages/failure.hpp"
#include "stages/machine_faults.hpp"
#include "stages/replay.hpp"
#include "stages/stages.hpp"
#include "stages/sweep.hpp"
#include "stages/technique.hpp"
#include "stages/timed_case.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::stages {
namespace {

// A series is noisy if the interval of a ratio reaches further than this from its median.
constexpr double noise_limit = 0.05;
constexpr std::size_t traced_rounds = 3;

MedianInterval own_over_handout(const execution::Series& series) {
  return execution::ratio_interval(series.seconds[0], series.seconds[1]);
}
MedianInterval naive_over_handout(const execution::Series& series) {
  return execution::ratio_interval(series.seconds[2], series.seconds[1]);
}

// How far the noise could move the mark, as a share of the marks for speed.
double share_in_doubt(const MedianInterval& own, const MedianInterval& naive,
                      const course::Rubric& rubric) {
  return scoring::speed_share(own.low, naive.high, rubric) -
         scoring::speed_share(own.high, naive.low, rubric);
}

bool noise_matters(const execution::Series& series, const course::Rubric& rubric) {
  constexpr double tolerated_share = 0.1;
  return share_in_doubt(own_over_handout(series), naive_over_handout(series), rubric) >
         tolerated_share;
}

// What was wrong with the machine during a series. Empty if nothing was. A submission that is noisy
// while the references are steady is not the machine's fault, and its median counts.
Message disturbance_of(const execution::Series& series, const course::Rubric& rubric) {
  if (series.machine_was_busy) return say("gap.busy-cores");
  if (naive_over_handout(series).relative_half_width() <= noise_limit ||
      !noise_matters(series, rubric))
    return {};
  return say("gap.unsteady-references");
}

// A mark that is provisional anyway does not need to be exact.
bool is_provisional(const StageContext& context) {
  return context.earlier.gap_in(Stage::performance) != nullptr;
}

// A student's own check does not wait for the machine to become idle.
bool waits_for_idle_machine(const StageContext& context) {
  return context.options.secret_seeds && !is_provisional(context);
}

execution::StoppingRule stopping_rule(const StageContext& context) {
  execution::StoppingRule rule;
  if (is_provisional(context)) {
    rule = {.least_rounds = 5, .most_seconds = 3, .tight = 0.05};
  } else if (context.options.timing == Timing::brief) {
    rule = {.least_rounds = 9, .most_seconds = 4, .enough_seconds = 2, .tight = 0.03};
  }
  if (waits_for_idle_machine(context)) rule.patience = std::chrono::seconds(10);
  // This is well past the time that earns nothing, however close the references are here.
  rule.hopeless = 2 * scoring::least_reference_gap * context.assignment().rubric.zero_at_naive;
  rule.is_settled = [&rubric = context.assignment().rubric](const MedianInterval& own,
                                                            const MedianInterval& naive) {
    constexpr double negligible_share = 0.01;
    return share_in_doubt(own, naive, rubric) <= negligible_share &&
           scoring::speed_noise(own, naive, rubric) <= noise_limit;
  };
  return rule;
}

Speed speed_of(const StageContext& context, const execution::Series& series,
               execution::DeviceTimes device_times, const plugin::Work& work) {
  Speed speed{.shape = context.lab.timed_case()->shape.text(),
              .rounds = series.seconds[0].size(),
              .naive_over_handout = naive_over_handout(series).median,
              .noisy = scoring::speed_noise(own_over_handout(series), naive_over_handout(series),
                                            context.assignment().rubric) > noise_limit,
              .work = work,
              .kernels_only = context.lab.times_kernels(*context.lab.timed_case())};
  device_times.resize(series.seconds.size());
  std::vector<TimedProgram> programs;
  programs.reserve(series.seconds.size());
  for (const std::vector<double>& seconds : series.seconds) {
    programs.push_back({execution::median_interval(seconds),
                        execution::ratio_interval(series.seconds[0], seconds),
                        device_times[programs.size()]});
  }
  set_programs(speed, programs);
  return speed;
}

// From a list that has `count` submissions and then the references: one submission, and the
// references.
template <typename Entry>
std::vector<Entry> one_with_references(const std::vector<Entry>& all, std::size_t index,
                                       std::size_t count) {
  std::vector<Entry> part{all[index]};
  part.insert(part.end(), all.begin() + static_cast<std::ptrdiff_t>(count), all.end());
  return part;
}

// Times the programs again for as long as the machine may have decided the result.
execution::Series time_until_settled(const StageContext& context,
                                     const std::vector<execution::Program>& programs,
                                     const course::Case& timed) {
  const bool waits = waits_for_idle_machine(context);
  const int most_tries = waits ? 3 : 2;
  for (int tries = 1;; ++tries) {
    execution::Series series =
        execution::time_programs(context.lab, programs, timed, stopping_rule(context));
    const auto& failure = series.failure;
    const bool in_doubt =
        failure ? tries == 1 && (failure->program != 0 || may_be_the_machine(context, failure->run))
                : !disturbance_of(series, context.assignment().rubric).empty() &&
                      (waits || !series.machine_was_busy);
    if (!in_doubt || tries == most_tries) return series;
  }
}

// When a class is graded, the mark for speed waits for a person. In a check, speed is only left
// unexamined.
void report_disturbance(const StageContext& context, const Message& cause, const Speed& speed,
                        StageResult& seen) {
  if (cause.empty() || is_provisional(context)) return;
  seen.machine_was_busy = true;
  if (!context.options.secret_seeds || context.options.timing != Timing::full) {
    seen.gaps.push_back({Stage::performance, cause, say("remedy.idle-machine")});
    return;
  }
  seen.withhold(Stage::performance,
                {.code = FindingCode::machine_busy,
                 .effect = Effect::needs_review,
                 .message = say("machine-busy", {{"cause", cause},
                                                 {"time", speed.submission.seconds.median},
                                                 {"handout", speed.handout.seconds.median}}),
                 .advice = say("machine-busy.advice"),
                 .replay = replay_stage(context, Stage::performance)});
}

// Two kinds of time depend on the student's own process: the end of a call whose arrays are on the
// device, and the time in kernels. A person looks at such a time if the grader's clock contradicts
// it.
void check_time_is_possible(const StageContext& context, const execution::Series& series,
                            StageResult& seen) {
  constexpr double longest_call_over_naive = 4;
  const auto median_call = [&](std::size_t program) {
    return execution::median_interval(series.call_seconds[program]).median;
  };
  const auto doubt = [&](const std::string& key, double limit) {
    seen.withhold(
        Stage::performance,
        {.code = FindingCode::doubtful_time,
         .effect = Effect::needs_review,
         .message =
             say(key, {{"time", median_call(0)}, {"limit", limit}, {"size", series.array_bytes}}),
         .advice = say(key + ".advice"),
         .replay = replay_stage(context, Stage::performance)});
  };
  if (const double peak = context.lab.device().peak_bytes;
      context.lab.has_arrays_on_device() && peak > 0) {
    // If the reference is below the limit too, then the lab's function need not touch every byte.
    const double least = static_cast<double>(series.array_bytes) / peak;
    if (median_call(0) < least && median_call(1) >= least) doubt("time-below-limit", least);
  }
  if (context.lab.times_kernels(*context.lab.timed_case()) &&
      median_call(0) > longest_call_over_naive * median_call(2)) {
    doubt("call-too-long", median_call(2));
  }
}

// One submission's part of a series that several have shared.
struct SharedSeries {
  execution::Series own;
  protocol::Trace kernels;
  std::optional<DeviceTime> device_time;
};

// Has nothing for a submission that failed, or whose time is in doubt.
std::vector<std::optional<SharedSeries>> time_group(execution::InterleavedTimer& timer,
                                                    std::span<const StageContext> group,
                                                    const execution::StoppingRule& rule) {
  const execution::LabBuilder& lab = group.front().lab;
  const std::size_t count = group.size();
  std::vector<execution::Program> programs;
  for (const StageContext& context : group) programs.push_back(context.program);
  timer.replace_submissions(programs);
  const execution::Series all = timer.time(*lab.timed_case(), rule);
  std::vector<std::optional<SharedSeries>> parts(count);
  if (all.failure || all.machine_was_busy) return parts;

  const execution::DeviceTimes device_times =
      lab.backend().offloads
          ? timer.time_device(*lab.timed_case(), traced_rounds, execution::Traced::submissions)
                .times
          : execution::DeviceTimes(count);
  for (std::size_t i = 0; i < count; ++i) {
    const execution::Series own{.seconds = one_with_references(all.seconds, i, count),
                                .call_seconds = one_with_references(all.call_seconds, i, count),
                                .array_bytes = all.array_bytes};
    if (!own.seconds[0].empty() && (!lab.backend().offloads || device_times[i]) &&
        !noise_matters(own, lab.assignment().rubric))
      parts[i] = {own, all.kernels[i], device_times[i]};
  }
  return parts;
}

}  // namespace

std::vector<execution::Program> references_to_time(const StageContext& context) {
  std::vector<std::string> names;
  for (const course::Role role : compared_roles(context)) names.push_back(name_of(role));
  return context.lab.references(names);
}

StageResult measure_speed(const StageContext& context) {
  const course::Case& timed = *context.lab.timed_case();
  std::vector<execution::Program> programs = references_to_time(context);
  programs.insert(programs.begin(), context.program);
  const execution::Series series = time_until_settled(context, programs, timed);

  StageResult seen;
  check_launched_kernels(context, series.kernels.front(), Stage::performance, seen);
  if (const auto& failure = series.failure) {
    if (failure->program != 0) {
      throw GraderError(
          fmt::format("The {} reference fails the timed case: {}\n{}",
                      name_of(compared_roles(context)[failure->program - 1]),
                      report::words(what_happened(failure->run, context.assignment().limits)),
                      excerpt(failure->run.log.output, 8)));
    }
    require_working_machine(context, timed);
    seen.timed_seed = failure->seed;
    report_timed_failure(context, timed, failure->run, seen);
    return seen;
  }

  check_time_is_possible(context, series, seen);
  // check_device_work() needs the kernel times of only the submission and the hand-out reference.
  if (context.options.timing == Timing::brief) programs.resize(2);
  const execution::DeviceSeries traced =
      execution::measure_device_times(context.lab, programs, timed, traced_rounds);
  Speed& speed =
      seen.speed.emplace(speed_of(context, series, traced.times, timed_work(context.lab)));
  speed.why_untraced = traced.obstacle;
  report_disturbance(context, disturbance_of(series, context.assignment().rubric), speed, seen);
  return seen;
}

std::vector<std::optional<StageResult>> measure_speed_together(
    const std::vector<StageContext>& submissions, std::size_t largest_group,
    const std::vector<execution::Program>& references, const execution::Turn& turn) {
  const execution::LabBuilder& lab = submissions.front().lab;
  const course::Case& timed = *lab.timed_case();
  execution::StoppingRule rule = stopping_rule(submissions.front());
  rule.enough_seconds = std::min(rule.enough_seconds, 2.5);
  const execution::QuietCores quiet(lab.toolchain().cores(), rule.patience);
  execution::InterleavedTimer timer(lab, turn, references, execution::watch_for_timing(lab, timed),
                                    0);

  std::vector<std::optional<SharedSeries>> parts;
  for (std::span left(submissions); !left.empty();) {
    const std::size_t size = left.size() / ((left.size() + largest_group - 1) / largest_group);
    std::ranges::move(time_group(timer, left.first(size), rule), std::back_inserter(parts));
    left = left.subspan(size);
  }

  std::vector<std::optional<StageResult>> results(submissions.size());
  timer.replace_submissions({});
  execution::DeviceTimes of_references(references.size());
  if (lab.backend().offloads) {
    of_references = timer.time_device(timed, traced_rounds).times;
    if (!of_references.front()) return results;
  }
  const plugin::Work work = timed_work(lab);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::optional<SharedSeries>& part = parts[i];
    if (!part) continue;
    execution::DeviceTimes device_times = of_references;
    device_times.insert(device_times.begin(), part->device_time);
    StageResult& seen = results[i].emplace();
    check_launched_kernels(submissions[i], part->kernels, Stage::performance, seen);
    check_time_is_possible(submissions[i], part->own, seen);
    seen.speed = speed_of(submissions[i], part->own, device_times, work);
  }
  return results;
}

}  // namespace gpulab::stages
