// A class's attempts, their stored results and the staff's sheets, from which any one student's row
// can be worked out. Nothing here runs a submission or loads a lab's plug-in, so the server can use
// it too.
#pragma once

#include "classroom/gradebook.hpp"
#include "classroom/similarity.hpp"

namespace gpulab::classroom {

// The attempts of the last download or folder that was graded, and those that came to the server.
// `before` is null for a class that has no marks yet. Throws UsageError if they are not recorded.
Intake recorded_attempts(const fs::path& class_folder, const ClassMarks* before);
// Adds those that came to the server.
void add_attempts_from_server(const fs::path& class_folder, Intake& intake);

// A hash of the rubric's numbers, which change marks without changing what is observed.
std::string digest_of(const course::Rubric& rubric);

struct StudentMark {
  Row row;
  std::optional<Graded> counted;
  std::vector<std::string> notices;  // Of their waivers and comments that fit nothing.
};

class GradedClass {
 public:
  using Gradings = std::set<jobs::Key>;  // As ClassMarks has them.

  // The course and the assignment must outlive it. Throws UsageError if a sheet cannot be read.
  GradedClass(const fs::path& folder, const course::Course& course,
              const course::Assignment& assignment, Staff staff, Intake intake,
              const ClassMarks* before);

  [[nodiscard]] Staff& staff() { return staff_; }
  [[nodiscard]] const Intake& intake() const { return intake_; }
  [[nodiscard]] const jobs::Store& store() const { return store_; }
  [[nodiscard]] std::vector<const Person*> people_by_id() const;

  // The key of the attempt's source in the store. One that came to the server is read only now,
  // since there may be very many.
  const std::string& submission_of(const Entry& attempt,
                                   const std::function<void(const fs::path&)>& set_aside = {});
  // With the waivers. If it has no result under these keys, it has a grader's error that says so.
  Graded load(const Entry& attempt, const Person& person, const Gradings& gradings);
  StudentMark mark(const Person& person, const Gradings& gradings);

 private:
  [[nodiscard]] std::optional<std::string> remark_on_copying(const FileSet& files);

  const course::Course* course_;
  const course::Assignment* assignment_;
  jobs::Store store_;
  Staff staff_;
  Intake intake_;
  model::Marks nominal_;
  // These are made when they are first needed.
  std::optional<Fingerprinter> fingerprinter_;
  std::vector<std::string> reference_names_;
  std::vector<Fingerprints> reference_prints_;
};

GradedClass::Gradings gradings_of(const ClassMarks& class_marks);
bool was_graded(const jobs::Key& key);  // False for the key of a row whose attempt has no result.

}  // namespace gpulab::classroom
