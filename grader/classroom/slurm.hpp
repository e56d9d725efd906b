// Grades submissions as a Slurm job array. The class's folder must be on a file system that the
// nodes share.
//
// Only result files say what has been done: Slurm's own account of a job is not believed. Jobs are
// named after the folder, so a run that starts again waits for those of the one before.
#pragma once

#include "classroom/store.hpp"

namespace gpulab::classroom {

struct ClusterOptions {
  std::vector<std::string> sbatch;  // The site's own options.
  bool in_container = false;        // The tasks use container mode, and not bubblewrap.
};

// Returns once each key has a result, or three rounds running have brought none.
void grade_on_cluster(const execution::LabBuilders& builders, const Store& store,
                      std::vector<Key> keys, const grading::Options& options,
                      const ClusterOptions& cluster);

// What one task of the array is to do.
struct Task {
  fs::path course;
  std::string assignment;
  fs::path folder;
  grading::Options options;
  std::vector<Key> keys;
};
Task read_task(const fs::path& plan, std::size_t number);

// Throws UsageError if the course or gpulab is not as it was when the task was made.
void do_task(execution::LabBuilders& builders, const Task& task);

}  // namespace gpulab::classroom
