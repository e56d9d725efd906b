// The performance stage in a release for students: times the submission alone, and compares it with
// the times that the references took on the staff's machine.
#include "execution/timing.hpp"
#include "stages/stages.hpp"
#include "stages/timed_case.hpp"

namespace gpulab::stages {

StageResult compare_with_recorded_times(const StageContext& context) {
  const execution::LabBuilder& lab = context.lab;
  const course::ReferenceSet& references = lab.reference_set();
  const Device& device = lab.device();
  const course::RecordedTime* handout = references.record_of(course::Role::handout, device.kind);
  if (!device.traits().has_clock ||
      (handout == nullptr && lab.backend().has(course::Checker::simulator)))
    return estimate_speed(context);
  if (handout == nullptr)
    handout = references.record_of(course::Role::handout, references.recorded.front().device);

  StageResult seen;
  const course::Case& timed = *lab.assignment().timed_case(lab.backend().name, handout->device);
  if (!passes_timed_case(context, timed, seen)) return seen;
  const execution::Series series = execution::time_programs(lab, {context.program}, timed,
                                                            {.least_rounds = 9, .most_seconds = 4});
  if (const auto& failure = series.failure) {
    report_timed_failure(context, timed, failure->run, seen);
    return seen;
  }

  const bool is_scaled =
      device.name != handout->device_name && device.peak_flops > 0 && handout->peak_flops > 0;
  const double scale = is_scaled ? handout->peak_flops / device.peak_flops : 1;
  seen.gaps.push_back(
      {Stage::performance,
       say("gap.recorded", {{"device", handout->device_name}, {"scaled", is_scaled}}),
       say("remedy.course-grading")});

  const MedianInterval own = execution::median_interval(series.seconds[0]);
  std::vector<TimedProgram> programs{{own, MedianInterval::exactly(1)}};
  for (const course::Role role : compared_roles(context)) {
    const course::RecordedTime* recorded = references.record_of(role, handout->device);
    if (recorded == nullptr) continue;
    const double seconds = scale * recorded->seconds;
    programs.push_back({MedianInterval::exactly(seconds),
                        {own.median / seconds, own.low / seconds, own.high / seconds}});
  }
  Speed& speed =
      seen.speed.emplace(Speed{.shape = timed.shape.text(),
                               .rounds = series.seconds[0].size(),
                               .work = lab.problems().make(timed, execution::public_seed)->work,
                               .kernels_only = lab.times_kernels(timed)});
  set_programs(speed, programs);
  speed.naive_over_handout = speed.naive.seconds.median / speed.handout.seconds.median;
  return seen;
}

}  // namespace gpulab::stages
