// The CUDA programs in testing/programs, each of which holds many scenarios. nvcc is slow, so their
// builds are cached from one test to the next.
#pragma once

#include "grading/audit.hpp"
#include "testing/harness.hpp"
#include "trial/whole.hpp"

namespace gpulab::testing {

class Scenarios {
 public:
  // `name` is one source, or a folder of them.
  explicit Scenarios(const std::string& name, const std::string& flags = {},
                     course::DeviceKind device = course::DeviceKind::simulator);
  Scenarios(const Scenarios&) = delete;
  Scenarios& operator=(const Scenarios&) = delete;

  [[nodiscard]] const FileSet& sources() const { return loose_.files; }
  [[nodiscard]] std::vector<std::string> names() const;  // Of its scenarios.

  [[nodiscard]] trial::Build build(trial::Flavour flavour) const;

  // One run of one build, with the checkers and the counters on unless it is on a GPU.
  [[nodiscard]] trial::Attempt run(const trial::Build& built,
                                   const std::vector<std::string>& arguments) const;
  // What `gpulab run` does.
  [[nodiscard]] grading::Audit audit(const trial::Builds& builds,
                                     const std::vector<std::string>& arguments,
                                     const grading::AuditOptions& options = {}) const;
  [[nodiscard]] trial::Builds both_builds() const;

  // The text of a line that a finding names.
  [[nodiscard]] std::string text_at(const grading::SourceLine& line) const;

 private:
  trial::Workshop workshop_ = workshop();
  trial::Platform platform_;
  submission::Loose loose_;
  std::string flags_;
};

}  // namespace gpulab::testing
