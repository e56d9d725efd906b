// Keeps submissions as they were read, and one result file for each grading, in a folder.
//
// Every file is written whole or not at all, and is named by its key. So the folder shows by itself
// what is left to do, and any number of processes may add to it.
#pragma once

#include "jobs/key.hpp"
#include "model/result.hpp"

namespace gpulab::jobs {

struct StoredResult {
  model::Result result;
  model::Seeds seeds;  // Of the secret cases that it was graded on.
};

// A result with no marks, which says why the grader failed.
model::Result failed_grading(const course::Assignment& assignment, const std::string& why);

class Store {
 public:
  explicit Store(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  // Returns the submission's key. If somebody has changed an earlier copy, `set_aside` must move
  // that copy away. It is given the copy's path within the folder.
  [[nodiscard]] std::string keep(const submission::Submission& submission,
                                 const std::function<void(const fs::path&)>& set_aside) const;
  [[nodiscard]] submission::Submission submission(const std::string& key) const;

  // A grader's error is kept apart from the results, so that it can be shown but is graded again by
  // the next run. So is a grading that found the machine too busy to time the submission.
  void save(const Key& key, const model::Result& result, const model::Seeds& seeds) const;
  [[nodiscard]] bool has_result(const Key& key) const;
  // When the grading last failed, if it has.
  [[nodiscard]] std::optional<fs::file_time_type> time_of_error(const Key& key) const;
  // Saves the error of a grading that never finished.
  void save_unfinished(const Key& key, const course::Assignment& assignment) const;
  void forget_error(const Key& key) const;
  // Moves a result into the folder `to`, so that the submission is graded again.
  void retire(const Key& key, const fs::path& to) const;

  // The result is marked under the assignment's rubric as it is now. If there is no file, the
  // result is a grader's error.
  [[nodiscard]] StoredResult load(const Key& key, const course::Assignment& assignment) const;
  // Writes new marks into the file. The caller must hold the folder's lock.
  void update_marks(const Key& key, const model::Marks& marks) const;
  // Whether the file shows that its secret cases came from a different secret.
  [[nodiscard]] bool used_another_secret(const Key& key, const std::string& secret) const;
  // The path of the result or the error, within the folder.
  [[nodiscard]] fs::path file_of(const Key& key) const;

 private:
  [[nodiscard]] fs::path result_file(const Key& key) const;
  [[nodiscard]] fs::path error_file(const Key& key) const;

  fs::path folder_;
};

}  // namespace gpulab::jobs
