// The performance stage in a release for students: the submission alone, against recorded times.
#include <fmt/format.h>

#include <algorithm>

#include "grading/stages.hpp"
#include "support/display.hpp"

namespace gpulab::grading {

void compare_with_records(Exam& exam) {
  const execution::LabBuilder& builder = exam.builder;
  const course::ReferenceSet& reference_set = builder.reference_set();
  const execution::Device& device = builder.toolchain().device();
  const course::RecordedTime* handout = reference_set.record_of("handout", device.kind);
  if (builder.toolchain().is_simulated() ||
      (handout == nullptr && builder.backend().runs_on(course::DeviceKind::simulator))) {
    forecast_performance(exam);
    return;
  }
  if (handout == nullptr)
    handout = reference_set.record_of("handout", reference_set.recorded.front().device);

  const course::Case& timed =
      *builder.assignment().timed_case(builder.backend().name, handout->device);
  if (!passes_timed_case(exam, timed)) return;
  const execution::Series series = execution::time_programs(builder, {exam.program}, timed,
                                                            {.least_rounds = 9, .most_seconds = 4});
  if (const auto& failure = series.failure) {
    report_timed_failure(exam, timed, failure->attempt);
    return;
  }

  const bool is_scaled =
      device.name != handout->device_name && device.peak_flops > 0 && handout->peak_flops > 0;
  const double scale = is_scaled ? handout->peak_flops / device.peak_flops : 1;
  const execution::MedianInterval own = execution::median_interval(series.seconds[0]);
  exam.observed.set_gap(
      {Stage::performance,
       fmt::format("it is an estimate, from the times that the course's solutions took on {}{}",
                   printable(handout->device_name),
                   is_scaled ? ", scaled by the two devices' peak rates" : ""),
       "The course's own grading examines them."});
  Speed speed{.shape = timed.shape.text(),
              .rounds = series.seconds[0].size(),
              .programs = {{"submission", own, {1, 1, 1}}},
              .work = builder.problems().make(timed, execution::public_seed)->work};
  for (const std::string& name : contestant_names(exam)) {
    const course::RecordedTime* rung = reference_set.record_of(name, handout->device);
    if (rung == nullptr) continue;
    const double seconds = scale * rung->seconds;
    speed.programs.push_back({name,
                              {seconds, seconds, seconds},
                              {own.median / seconds, own.low / seconds, own.high / seconds}});
    if (name == "naive") speed.naive_over_handout = rung->seconds / handout->seconds;
  }
  exam.observed.speed = std::move(speed);
}

}  // namespace gpulab::grading
