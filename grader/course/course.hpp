// The `course` module: reads a course's files into plain structs.
//
// A course is a folder with assignments/, reference/, templates/ and datasets/, and perhaps
// backends/ and gpu.xml. Its XML is read strictly. A mistake in it is a UsageError that names the
// file, the line and the fix, so it never becomes a student's lost mark.
//
// Start with Course, below, then Assignment (assignment.hpp) and Backend (backend.hpp).
#pragma once

#include "course/assignment.hpp"
#include "support/installation.hpp"

namespace gpulab::course {

class Course {
 public:
  // gpulab's own back ends are available too, unless the course has one of the same name.
  Course(const fs::path& root, const Installation& installation);

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] std::vector<std::string> assignment_ids() const;
  [[nodiscard]] Assignment assignment(const std::string& id) const;
  [[nodiscard]] const std::vector<Backend>& backends() const { return backends_; }
  [[nodiscard]] const Backend& backend(const std::string& name) const;
  // The lab's back ends, narrowed to a name or a device if those are given. Throws UsageError if
  // none is left.
  [[nodiscard]] std::vector<const Backend*> backends_for(const Assignment& assignment,
                                                         const std::optional<std::string>& name,
                                                         std::optional<DeviceKind> device) const;
  // The one that is named, or else the first that can run on the simulator.
  // Whether a back end is the one that --backend names, and runs on the device of --device.
  [[nodiscard]] bool fits(const Backend& one, const std::optional<std::string>& name,
                          std::optional<DeviceKind> device) const;
  [[nodiscard]] const Backend& simulated_backend(const std::optional<std::string>& name) const;
  // The one for plain C++, which takes a submission that fits no other.
  [[nodiscard]] const Backend& fallback_backend() const;
  // Further correct solutions, for calibration, by name. Each is one source file of the lab's
  // samples folder, with all the headers there.
  [[nodiscard]] std::map<std::string, FileSet> samples(const Assignment& assignment,
                                                       const Backend& backend) const;

  // What `gpulab start` hands to a student.
  [[nodiscard]] FileSet starter(const Assignment& assignment, const Backend& backend) const;

  // The secret from which secret seeds are derived. It is the course's `course.secret`, if there is
  // one. Otherwise it is made once for this user, so that grading again gives the same cases.
  [[nodiscard]] std::string secret() const;

 private:
  fs::path root_;
  std::vector<Backend> backends_;
};

}  // namespace gpulab::course
