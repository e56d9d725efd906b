// The functions that the runtime gives device code: printf, assert, malloc and free.
#pragma once

#include <string_view>

#include "simulator/machine/code.hpp"

namespace gpulab::machine {

// Its sources are the call's arguments. Null for a name that is none of these.
Handler library_function_named(std::string_view name);

}  // namespace gpulab::machine
