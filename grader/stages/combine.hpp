// Puts the stages' results together, so that one cause is reported once.
#pragma once

#include "stages/stage_context.hpp"

namespace gpulab::stages {

// Adds a stage's result to `all`. This is the only place where one stage's findings change
// another's.
void combine(Observations& all, StageResult result);

// Adds a finding, unless one of `findings` has the same code at the same lines. A race on the same
// memory, or a fifth finding with one code, is only listed under an earlier finding.
void add_once(std::vector<Finding>& findings, Finding finding);

}  // namespace gpulab::stages
