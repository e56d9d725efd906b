// Estimates what a PTX statement costs as machine code. It looks at that statement alone.
#pragma once

#include "simulator/translate/builder.hpp"

namespace gpulab::translate {

IssueCost issue_cost_of(const Opcode& opcode, const ptx::Statement& statement);

}  // namespace gpulab::translate
