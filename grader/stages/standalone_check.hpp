// `gpulab run`: checks a program that has its own `main` and belongs to no lab.
//
// The optimised build runs first, as it would by itself, and gives the counts. Then a debug build
// runs in silence, because the optimiser removes undefined behaviour that the checkers would find.
#pragma once

#include "stages/stage_context.hpp"
#include "submission/standalone_sources.hpp"
#include "submission/working_folder.hpp"

namespace gpulab::stages {

struct StandaloneOptions {
  bool with_faults = false;
  std::uint64_t block_budget = 1'000'000'000;
  std::function<void()> before_running = [] {};
};

StandaloneCheck check_standalone(const execution::Toolchain& toolchain, const FileSet& sources,
                                 const execution::Builds& builds,
                                 const submission::WorkingFolder& working_folder,
                                 const StandaloneOptions& options);

}  // namespace gpulab::stages
