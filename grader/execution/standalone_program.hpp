// Builds and runs a program that has its own `main`.
#pragma once

#include "execution/runner.hpp"
#include "submission/standalone_sources.hpp"

namespace gpulab::execution {

Build build_standalone(const Toolchain& toolchain, const submission::StandaloneSources& standalone,
                       BuildType build_type, const std::string& flags);

enum class OutputMode : bool { recorded, passed_through };

struct StandaloneRun {
  std::vector<std::string> arguments;
  FileSet data;  // Beside the sources in its working directory.
  protocol::Plan plan;
  protocol::Budget budget;
  // If passed through, the program gets gpulab's own stdin, stdout and stderr.
  OutputMode output_mode = OutputMode::recorded;
  std::function<void(const protocol::Event&)>
      show_progress;  // Called now and then in a long simulation.
};

// Runs the program to its end. `written` gets the files that it made or changed.
CaseRun run_standalone(const Toolchain& toolchain, const Program& program, StandaloneRun run,
                       FileSet* written = nullptr);

}  // namespace gpulab::execution
