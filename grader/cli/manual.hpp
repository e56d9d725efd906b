// The man page and bash's completion, written from the table of commands so that they cannot go
// stale.
#pragma once

#include "cli/invocation.hpp"

namespace gpulab::cli {

std::string man_page(std::span<const Command> commands);
std::string bash_completion(std::span<const Command> commands);

}  // namespace gpulab::cli
