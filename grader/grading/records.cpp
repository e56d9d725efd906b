// The performance stage in a release for students: the submission alone, against recorded times.
#include <fmt/format.h>

#include <algorithm>

#include "grading/stages.hpp"
#include "support/display.hpp"

namespace gpulab::grading {

void compare_with_records(Exam& exam) {
  const trial::Rig& rig = exam.rig;
  const course::Ladder& ladder = rig.ladder();
  const trial::Device& device = rig.platform().device();
  const course::RecordedTime* handout = ladder.record_of("handout", device.kind);
  if (rig.platform().is_simulated() ||
      (handout == nullptr && rig.backend().runs_on(course::DeviceKind::simulator))) {
    forecast_performance(exam);
    return;
  }
  if (handout == nullptr) handout = ladder.record_of("handout", ladder.recorded.front().device);

  const course::Case& timed = *rig.assignment().timed_case(rig.backend().name, handout->device);
  if (!passes_timed_case(exam, timed)) return;
  const trial::Series series =
      trial::time_programs(rig, {exam.program}, timed, {.least_rounds = 9, .most_seconds = 4});
  if (const auto& failure = series.failure) {
    report_timed_failure(exam, timed, failure->attempt);
    return;
  }

  const bool is_scaled =
      device.name != handout->device_name && device.peak_flops > 0 && handout->peak_flops > 0;
  const double scale = is_scaled ? handout->peak_flops / device.peak_flops : 1;
  const trial::Estimate own = trial::estimate_median(series.seconds[0]);
  exam.observed.set_gap(
      {Stage::performance,
       fmt::format("it is an estimate, from the times that the course's solutions took on {}{}",
                   printable(handout->device_name),
                   is_scaled ? ", scaled by the two devices' peak rates" : ""),
       "The course's own grading examines them."});
  Speed speed{.shape = timed.shape.text(),
              .rounds = series.seconds[0].size(),
              .contestants = {{"submission", own, {1, 1, 1}}},
              .work = rig.problems().make(timed, trial::public_seed)->work};
  for (const std::string& name : contestant_names(exam)) {
    const course::RecordedTime* rung = ladder.record_of(name, handout->device);
    if (rung == nullptr) continue;
    const double seconds = scale * rung->seconds;
    speed.contestants.push_back({name,
                                 {seconds, seconds, seconds},
                                 {own.median / seconds, own.low / seconds, own.high / seconds}});
    if (name == "naive") speed.naive_over_handout = rung->seconds / handout->seconds;
  }
  exam.observed.speed = std::move(speed);
}

}  // namespace gpulab::grading
