// What a PTX statement costs once it is machine code, as far as the statement alone tells.
#pragma once

#include "simulator/translate/builder.hpp"

namespace gpulab::translate {

IssueCost issue_cost_of(const Opcode& opcode, const ptx::Statement& statement);

}  // namespace gpulab::translate
