// One submission on its way through the stages.
//
// A grading has two parts. The checks may run beside other work. The timing needs the machine to
// itself, so an executor lets several jobs wait for it, and times them together.
#pragma once

#include "stages/stages.hpp"

namespace gpulab::jobs {

using namespace model;

class GradingJob {
 public:
  // Runs every stage that needs no clock. A failure of the grader or the machine becomes part of
  // the result. Only UsageError and Cancelled are thrown, here and below.
  GradingJob(execution::LabBuilders& builders, const GradeRequest& request);

  // Whether the submission still has to be timed on a real device.
  [[nodiscard]] bool waits_for_timing() const { return waits_for_timing_; }
  // These two are for timing it together with others.
  [[nodiscard]] stages::StageContext context();
  void add_timing(stages::StageResult timing);

  // Times the submission if it is still waiting, and marks it. Call this once, without a turn.
  Result finish();

 private:
  void run_checks();
  void start_performance_stage();
  bool falls_back_to_unoptimised_kernels(const std::vector<course::Case>& suspects);
  void run_last_stages();
  [[nodiscard]] bool should_run(Stage stage) const;
  void add(stages::StageResult seen);
  void record_grader_error(const std::function<void()>& work);

  execution::LabBuilders* builders_;
  GradeOptions options_;
  Result result_;
  const execution::LabBuilder* lab_ = nullptr;  // Null if the files fit no back end of the lab.
  std::optional<stages::NaiveReference> naive_;
  execution::Program program_;
  bool is_built_ = false;
  bool waits_for_timing_ = false;
};

}  // namespace gpulab::jobs
