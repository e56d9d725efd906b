// One lab as a course of its own, in an archive: for students, or for an autograder host.
#pragma once

#include "course/course.hpp"
#include "execution/host_context.hpp"
#include "report/host_answer.hpp"

namespace gpulab::authoring {

using namespace model;

struct Package {
  std::string name;
  std::string bytes;
  std::vector<std::string> backends;
  std::vector<std::string> remarks;
};

// It has no reference, no secret case and no secret. The references are timed here, and their times
// go in. A back end that cannot be timed here is left out, with a remark.
Package package_for_students(const execution::HostContext& host, const course::Course& course,
                             const course::Assignment& assignment, const GradeOptions& options);

// It has all of those, this gpulab with its libraries, and the host's scripts.
Package package_for_host(const Installation& installation, const course::Course& course,
                         const course::Assignment& assignment, const GradeOptions& options,
                         const report::HostOptions& host);

}  // namespace gpulab::authoring
