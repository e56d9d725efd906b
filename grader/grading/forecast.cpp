// The performance stage on the simulator: counts in place of times.
#include <fmt/format.h>

#include "execution/counting.hpp"
#include "grading/coverage.hpp"
#include "grading/failure.hpp"
#include "grading/stages.hpp"
#include "support/parallel.hpp"

namespace gpulab::grading {

void forecast_performance(Exam& exam) {
  const execution::LabBuilder& builder = exam.builder;
  const course::TimedCase& timed =
      *builder.assignment().timed_on(builder.backend().name, course::DeviceKind::simulator);
  const course::Case counted = with_budget(builder, exam.naive, timed.timed);
  const std::vector<std::string> names = contestant_names(exam);
  exam.progress("Counting on " + timed.timed.shape.text());
  std::vector<execution::TimeEstimate> forecasts(names.size());
  execution::CaseRun attempt;
  parallel_for(names.size(), builder.host().jobs, [&](std::size_t i) {
    if (i == 0) {
      attempt =
          execution::count_second_call(builder, exam.program, counted, exam.seed_for(counted));
    } else {
      forecasts[i] = execution::estimate_reference(builder, names[i]);
    }
  });
  if (attempt.saw(protocol::DefectKind::unsupported)) {
    exam.withhold(Stage::performance, describe_unsupported(exam, timed.timed));
    return;
  }
  if (ran_out_early(attempt, counted)) {
    exam.withhold(Stage::performance, describe_slow_run(exam, counted));
    return;
  }
  if (!attempt.passed()) {
    report_timed_failure(exam, counted, attempt);
    return;
  }
  if (!passes_timed_case(exam, counted)) return;
  if (!attempt.log.reported_profile()) {
    exam.miss_report(Stage::performance, "the simulator's counts");
    return;
  }
  forecasts[0] = execution::estimate_time(builder.backend().simulated, attempt.log.profile(),
                                          timed.scale, timed.growth);

  Speed speed{.shape = timed.timed.shape.text(),
              .naive_over_handout = forecasts[2].seconds / forecasts[1].seconds,

              .scale = timed.scale,
              .work = timed_work(builder)};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto exactly = [](double value) {
      return execution::MedianInterval{value, value, value};
    };
    speed.programs.push_back({names[i], exactly(forecasts[i].seconds),
                              exactly(forecasts[0].seconds / forecasts[i].seconds),
                              forecasts[i].device});
  }
  exam.observed.speed = std::move(speed);
  // Counts say much about an input, so those that are shown come from the public one.
  if (exam.options.secret)
    attempt = execution::count_second_call(builder, exam.program, counted, execution::public_seed);
  exam.observed.counts = study_profile(exam.program, attempt.log.profile());
}

}  // namespace gpulab::grading
