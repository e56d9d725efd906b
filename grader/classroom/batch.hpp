// The `classroom` module: people, times, sheets and gradebooks.
//
// It finds out whose work is whose, has the scheduler grade it, and applies the staff's decisions.
// It never sees a running program. It never guesses a student, a column or a time either: what is
// in doubt goes to review, or stops the run with a message that says how to settle it.
//
// Start with run_batch(), below, which leads from the submissions to the gradebook. Running it
// again does only what is left to do. graded_class.hpp works out one student's mark, and
// marks_writer.hpp writes the whole class's.
#pragma once

#include "classroom/marks_writer.hpp"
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
  Writing writing = Writing::at_once;
};

struct BatchOutcome {
  WrittenMarks written;
  std::string source;  // The kind of source, such as "a Canvas download".
  std::size_t graded_now = 0;
  std::size_t graded_before = 0;
  // For a portion. The gradebook is not written until every attempt that counts has been tried.
  std::size_t left_to_grade = 0;
  std::size_t failed = 0;
};

BatchOutcome run_batch(jobs::Scheduler& scheduler, const course::Course& course,
                       const course::Assignment& assignment, model::GradeOptions options,
                       const BatchOptions& batch);

// Copies the source and the write-up of each attempt in a download or a folder into the class's
// folder, whose lock the caller must hold. It does not yet record them as the class's attempts.
Intake read_attempts(const fs::path& source, const fs::path& class_folder,
                     const course::Assignment& assignment, const Calendar& calendar,
                     OwnFiles& own_files);

}  // namespace gpulab::classroom
