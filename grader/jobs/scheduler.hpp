// The `jobs` module: gets submissions graded, and keeps their results.
//
// Every command that grades gives its GradeRequests to a Scheduler. The scheduler hands them to an
// executor: this host, or a Slurm cluster. It tries lost jobs again, reports progress, and can be
// cancelled. It is also the only code that takes the machine lock, which keeps other work away
// while a program is being timed.
//
// Start with Scheduler, below. grading_job.cpp shows the order of the stages.
#pragma once

#include "jobs/local_executor.hpp"
#include "jobs/store.hpp"

namespace gpulab::jobs {

class Scheduler {
 public:
  explicit Scheduler(execution::HostContext host);

  // A host whose programs wait for their turns. Work that is not a grading uses this directly.
  [[nodiscard]] const execution::HostContext& host() const { return this_host_.host(); }
  [[nodiscard]] LocalExecutor& this_host() { return this_host_; }

  // These grade on this host, and store nothing. A failure of the grader or the machine is a result
  // too. They throw only UsageError and Cancelled.
  model::Result grade(model::GradeRequest request);
  std::vector<model::Result> grade(std::vector<model::GradeRequest> requests);

  // Grades the jobs that have no result in the store, and saves each result as soon as it is known.
  // It gives up on lost jobs after three rounds in a row that bring no result.
  void grade_into(const Store& store, const std::vector<Job>& jobs, Executor& executor) const;

  // Makes all of the above throw Cancelled, as soon as the calls that are running have ended. Any
  // thread may call this.
  void cancel() { stop_.request_stop(); }

 private:
  using Save = std::function<void(const Job&, model::Result)>;
  void run(const std::vector<Job>& jobs, Executor& executor,
           const std::function<bool(const Job&)>& has_result, const Save& save) const;

  std::stop_source stop_;
  LocalExecutor this_host_;
};

}  // namespace gpulab::jobs
