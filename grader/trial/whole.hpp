// Builds and runs a program that has its own `main`.
#pragma once

#include "submission/loose.hpp"
#include "trial/runner.hpp"

namespace gpulab::trial {

Build build_whole(const Platform& platform, const submission::Loose& loose, Flavour flavour,
                  const std::string& flags);

enum class Voice : bool { recorded, passed_through };

struct WholeRun {
  std::vector<std::string> arguments;
  FileSet data;  // Beside the sources in its working directory.
  protocol::Plan plan;
  protocol::Budget budget;
  Voice voice = Voice::recorded;  // Passed through, it has gpulab's own stdin, stdout and stderr.
};

// The attempt has ended, and has no outputs. `written` gets the files that it made or changed.
Attempt run_whole(const Platform& platform, const Program& program, WholeRun run,
                  FileSet* written = nullptr);

}  // namespace gpulab::trial
