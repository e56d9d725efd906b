// The CUDA programs in testing/programs, each of which holds many scenarios. nvcc is slow, so their
// builds are cached from one test to the next.
#pragma once

#include "execution/standalone_program.hpp"
#include "stages/standalone_check.hpp"
#include "testing/harness.hpp"

namespace gpulab::testing {

class Scenarios {
 public:
  // `name` is one source, or a folder of them.
  explicit Scenarios(const std::string& name, const std::string& flags = {},
                     course::DeviceKind device = course::DeviceKind::simulator);
  Scenarios(const Scenarios&) = delete;
  Scenarios& operator=(const Scenarios&) = delete;

  [[nodiscard]] const FileSet& sources() const { return standalone_.files; }
  [[nodiscard]] std::vector<std::string> names() const;  // Of its scenarios.

  [[nodiscard]] execution::Build build(execution::BuildType build_type) const;

  // One run of one build, with the checkers and the counters on unless it is on a GPU.
  [[nodiscard]] execution::CaseRun run(const execution::Build& built,
                                       const std::vector<std::string>& arguments) const;
  // What `gpulab run` does.
  [[nodiscard]] model::StandaloneCheck audit(const execution::Builds& builds,
                                             const std::vector<std::string>& arguments,
                                             const stages::StandaloneOptions& options = {}) const;
  [[nodiscard]] execution::Builds both_builds() const;

  // The text of a line that a finding names.
  [[nodiscard]] std::string text_at(const model::SourceLine& line) const;

 private:
  execution::HostContext host_ = host();
  execution::Toolchain toolchain_;
  submission::StandaloneSources standalone_;
  std::string flags_;
};

}  // namespace gpulab::testing
