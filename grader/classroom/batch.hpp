// From a class's submissions to its gradebook. Running it again does only what is left to do.
#pragma once

#include "classroom/changes.hpp"
#include "classroom/slurm.hpp"

namespace gpulab::classroom {

struct BatchOptions {
  fs::path source;
  fs::path out;
  std::optional<fs::path> sheets;         // Else the last run's, or `staff` in `out`.
  std::vector<std::string> regrade;       // Students, or "all".
  std::optional<ClusterOptions> cluster;  // With this, it runs on Slurm.
};

struct BatchOutcome {
  ClassMarks class_marks;
  std::string source;  // What kind of thing it was.
  std::size_t graded_now = 0;
  std::size_t graded_before = 0;
  std::vector<Change> changes;
  std::optional<fs::path> history;  // Where the gradebook before them is.
};

// `options` must have the course's secret.
BatchOutcome run_batch(execution::LabBuilders& builders, grading::Options options,
                       const BatchOptions& batch);

}  // namespace gpulab::classroom
