// The `classroom` module: people, times, sheets and gradebooks.
//
// It finds out whose work is whose, has the scheduler grade it, and applies the staff's decisions.
// It never sees a running program. It never guesses a student, a column or a time either: what is
// in doubt goes to review, or stops the run with a message that says how to settle it.
//
// Start with run_batch(), below, which leads from the submissions to the gradebook. Running it
// again does only what is left to do.
#pragma once

#include "classroom/changes.hpp"
#include "jobs/slurm_executor.hpp"

namespace gpulab::classroom {

// The server grades a class a few submissions at a time, so that other jobs can go in between.
struct Portion {
  std::size_t most_gradings = 1;
  fs::file_time_type retries_before;  // A grading that failed after this time is not tried again.
};

struct BatchOptions {
  fs::path source;  // If it is empty, the attempts are those that the class's folder holds.
  fs::path out;
  std::optional<fs::path> sheets;    // By default the last run's, or else `staff` in `out`.
  std::vector<std::string> regrade;  // Students, or "all".
  std::optional<jobs::ClusterOptions> cluster;  // With this, it runs on Slurm.
  std::optional<Portion> portion;
};

struct BatchOutcome {
  ClassMarks class_marks;
  std::string source;  // The kind of source, such as "a Canvas download".
  std::size_t graded_now = 0;
  std::size_t graded_before = 0;
  // For a portion. The gradebook is not written until every attempt that counts has been tried.
  std::size_t left_to_grade = 0;
  std::size_t failed = 0;
  std::vector<Change> changes;
  std::optional<fs::path> history;  // Where the gradebook from before these changes is kept.
};

BatchOutcome run_batch(jobs::Scheduler& scheduler, const course::Course& course,
                       const course::Assignment& assignment, model::GradeOptions options,
                       const BatchOptions& batch);

}  // namespace gpulab::classroom
