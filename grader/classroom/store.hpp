// A class's folder: the submissions as they were read, and one result file for each grading.
//
// Every file is written whole or not at all, and named by what it rests on. So the folder is its
// own record of progress, any number of processes may add to it, and nothing in it goes stale.
#pragma once

#include "classroom/own_files.hpp"
#include "execution/lab_builders.hpp"
#include "grading/grade.hpp"

namespace gpulab::classroom {

// Digests of all that a result rests on. The rubric is not among them.
struct Key {
  std::string submission;
  std::string assignment;  // The manifest, the lab's code, the rungs and the back end.
  std::string secret;
  std::string grader;
  std::string device;  // With the compiler, and the checkers that are installed.

  [[nodiscard]] std::string name() const;
  auto operator<=>(const Key&) const = default;
};

// Null if the files fit no back end that the assignment accepts, or several.
const course::Backend* backend_for(const execution::LabBuilders& builders,
                                   const submission::Submission& submission,
                                   const grading::Options& options);

// The device that is asked for applies to the back ends that can run on one.
grading::Options options_for(const course::Backend* backend, grading::Options options);

// Works out keys, each part of them once.
class Keys {
 public:
  // A cluster's devices cannot be seen from here, so there the kind that is asked for stands in.
  enum class Place : bool { here, cluster };

  Keys(execution::LabBuilders& builders, grading::Options options, Place place);

  // `submission` is its key in the store, and `backend` may be null.
  Key of(const std::string& submission, const course::Backend* backend);

 private:
  [[nodiscard]] std::string device_of(const course::Backend& backend) const;

  execution::LabBuilders* builders_;
  grading::Options options_;
  Place place_;
  std::map<const course::Backend*, Key> known_;
};

struct StoredResult {
  grading::Result result;
  grading::Seeds seeds;
};

class Store {
 public:
  explicit Store(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] const fs::path& folder() const { return folder_; }

  // Returns its key. A copy that somebody has changed is set aside.
  [[nodiscard]] std::string keep(const submission::Submission& submission, OwnFiles& own) const;
  [[nodiscard]] submission::Submission submission(const std::string& key) const;

  // A grader's error is kept apart, where it is shown, but where the next run does not take it for
  // a result. So is a grading that found the machine too busy to time the work.
  void save(const Key& key, const grading::Result& result, const grading::Seeds& seeds) const;
  [[nodiscard]] bool has_result(const Key& key) const;
  void forget_error(const Key& key) const;
  // So that it is graded again.
  void retire(const Key& key, const fs::path& to) const;

  // Marked under this rubric. With no file, it is a grader's error.
  [[nodiscard]] StoredResult load(const Key& key, const course::Assignment& assignment) const;
  // Brings the marks in the file up to date. The caller must hold the folder's lock.
  void update_marks(const Key& key, const grading::Marks& marks) const;
  // Whether the file shows that its secret cases came from another secret than this one.
  [[nodiscard]] bool used_another_secret(const Key& key, const std::string& secret) const;
  // Below the folder.
  [[nodiscard]] fs::path file_of(const Key& key) const;

 private:
  [[nodiscard]] fs::path result_file(const Key& key) const;
  [[nodiscard]] fs::path error_file(const Key& key) const;

  fs::path folder_;
};

}  // namespace gpulab::classroom
