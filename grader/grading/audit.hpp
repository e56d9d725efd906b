// Checks a whole program, which has its own `main` and belongs to no lab.
//
// Its optimised build runs first, as it would by itself, and gives the counts. Then a debug build
// runs in silence, since the optimiser deletes undefined behaviour that the checkers would find.
#pragma once

#include "grading/observations.hpp"
#include "submission/standalone_sources.hpp"
#include "submission/working_folder.hpp"

namespace gpulab::grading {

struct StandaloneOptions {
  bool with_faults = false;
  std::uint64_t block_budget = 1'000'000'000;
  std::function<void()> before_running = [] {};
};

struct StandaloneCheck {
  execution::Device device;
  std::string compiler;
  FileSet sources;
  std::optional<protocol::Ending> ending;  // None if it was not built.
  std::vector<Finding> findings;
  std::vector<SiteOutcome> sites;
  std::optional<Counts> counts;
  std::vector<std::string> notes;

  [[nodiscard]] bool is_clean() const { return findings.empty() && ending && ending->succeeded(); }
};

StandaloneCheck audit(const execution::Toolchain& toolchain, const FileSet& sources,
                      const execution::Builds& builds,
                      const submission::WorkingFolder& working_folder,
                      const StandaloneOptions& options);

}  // namespace gpulab::grading
