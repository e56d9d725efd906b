// Explains why a program that belongs to no lab does not build.
#pragma once

#include "stages/stage_context.hpp"
#include "submission/standalone_sources.hpp"

namespace gpulab::stages {

// If a header or a function is missing, the advice names a file nearby that has it.
Finding describe_standalone_build(const execution::Build& failed,
                                  const submission::StandaloneSources& standalone,
                                  const course::Backend& backend);

}  // namespace gpulab::stages
