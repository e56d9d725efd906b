// Grades jobs as a Slurm job array. The store must be on a file system that the nodes share.
//
// Each task runs `gpulab task`, which gives its jobs to a scheduler on the node. Only the result
// files say what has been done: Slurm's own account of a job is not believed. The array is named
// after the store, so a run that starts again waits for the tasks of the run before it.
#pragma once

#include "jobs/sbatch.hpp"
#include "jobs/scheduler.hpp"

namespace gpulab::jobs {

struct ClusterOptions {
  std::vector<std::string> sbatch;  // The site's own options.
  bool in_container = false;        // The tasks use container mode instead of bubblewrap.
};

class SlurmExecutor : public Executor {
 public:
  SlurmExecutor(execution::HostContext host, const Store& store, const course::Limits& limits,
                std::optional<course::DeviceKind> device, const ClusterOptions& cluster);

  void run(const Round& round) override;

 private:
  void submit(const std::vector<const Job*>& jobs, std::size_t jobs_per_task, const fs::path& plan);
  void wait_for_queue(const Round& round) const;

  execution::HostContext host_;
  SiteOptions site_;
  bool in_container_;
  fs::path folder_;
  std::string name_;
  TaskNeeds needs_;
  std::size_t most_tasks_ = 1000;  // Slurm's default limit on an array.
};

// What one task of the array has to do.
struct SlurmTask {
  Store store;
  std::vector<Job> jobs;
};
SlurmTask read_task(const fs::path& plan, std::size_t number);

// Throws UsageError if the course or the grading rules have changed since the task was submitted.
void do_task(Scheduler& scheduler, const SlurmTask& task);

}  // namespace gpulab::jobs
