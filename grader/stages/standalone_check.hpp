// `gpulab run`: checks a program that has its own `main` and belongs to no lab.
//
// The optimised build runs first, as it would by itself, and gives the counts. Then the builds for
// the checkers run in silence, because the optimiser removes undefined behaviour that the checkers
// would find.
#pragma once

#include "stages/stage_context.hpp"
#include "submission/standalone_sources.hpp"
#include "submission/working_folder.hpp"

namespace gpulab::stages {

struct StandaloneOptions {
  bool with_faults = false;
  std::uint64_t block_budget = 1'000'000'000;
  double time_limit_seconds = 1e6;  // For each run. By default the user decides when to stop.
  std::function<void()> before_running = [] {};
  std::function<void(const Message&)>
      show_progress;  // Called now and then while a long run is simulated.
};

StandaloneCheck check_standalone(const execution::Toolchain& toolchain,
                                 const submission::StandaloneSources& standalone,
                                 const execution::Builds& builds,
                                 const submission::WorkingFolder& working_folder,
                                 const StandaloneOptions& options);

}  // namespace gpulab::stages
