// A course: a folder with assignments/, reference/, templates/ and datasets/, and perhaps
// backends/ and gpu.xml.
#pragma once

#include "course/assignment.hpp"
#include "course/expectation.hpp"
#include "support/installation.hpp"

namespace gpulab::course {

class Course {
 public:
  // The kit's back ends are available too, unless the course has one of the same name.
  Course(const fs::path& root, const Installation& installation);

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] std::vector<std::string> assignment_ids() const;
  [[nodiscard]] Assignment assignment(const std::string& id) const;
  [[nodiscard]] const std::vector<Backend>& backends() const { return backends_; }
  [[nodiscard]] const Backend& backend(const std::string& name) const;
  [[nodiscard]] std::vector<Expectation> mistakes(const Assignment& assignment) const;
  // Further correct solutions, for calibration, by name. Each is one source file of the lab's
  // samples folder, with all the headers there.
  [[nodiscard]] std::map<std::string, FileSet> samples(const Assignment& assignment,
                                                       const Backend& backend) const;

  // What `gpulab start` hands to a student.
  [[nodiscard]] FileSet starter(const Assignment& assignment, const Backend& backend) const;

  // What secret seeds are derived from: the course's `course.secret` if it has one, else a secret
  // that is made once for this user, so that grading again gives the same cases.
  [[nodiscard]] std::string secret() const;

 private:
  fs::path root_;
  std::vector<Backend> backends_;
};

}  // namespace gpulab::course
