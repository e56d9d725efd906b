// A deliberately wrong solution, with its expect.xml, which says what the grader must find in it.
//
// A mistake is a patch on one of the lab's reference solutions, or else a whole submission.
// docs/formats.md describes both forms.
#pragma once

#include "course/assignment.hpp"

namespace gpulab::course {

struct Expectation {
  struct Finding {
    std::string code;       // A FindingCode's name, or the code of a <require>.
    std::string at;         // Text on the line that the finding must name. Empty for any line.
    std::string says;       // Text in its message or its advice.
    bool optional = false;  // It shows on some devices only.
  };

  Status status = Status::graded;
  std::vector<Finding> findings;  // A result must have these codes, and no others.
  std::optional<Range> total;
  std::map<Stage, Range> section_scores;
  bool timed = true;  // If false, the performance stage and its marks are left out.
  std::optional<DeviceKind> only_on;
};

struct KnownMistake {
  fs::path folder;
  std::string backend;
  std::optional<fs::path> patched_reference;  // The folder that mistake.patch applies to.
  Expectation expected;
  Variant variant;

  // The wrong solution's files. Throws UsageError if the patch does not fit the reference.
  [[nodiscard]] FileSet files() const;
};

// Every folder in reference/ID/mistakes.
std::vector<KnownMistake> known_mistakes(const Assignment& assignment);

}  // namespace gpulab::course
