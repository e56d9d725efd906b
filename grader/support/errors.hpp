// The `support` module: small helpers for files, text, archives and hashes, which know nothing
// about grading. Each header stands alone.
//
// This one has the exceptions with which a command stops early. A student's mistake is never an
// exception: it is a finding.
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace gpulab {

// The command line or the course's files are wrong. The message says how to put it right.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The grader or the machine failed. This never costs a student marks.
class GraderError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The scheduler was told to stop. The work that was under way has no result.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("The grading was cancelled.") {}
};

// Passes a system call's result on, or throws what errno says.
template <typename Result>
Result checked(Result result, const char* doing) {
  if (result < 0) {
    throw GraderError(std::string(doing) + ": " + std::generic_category().message(errno));
  }
  return result;
}

}  // namespace gpulab
