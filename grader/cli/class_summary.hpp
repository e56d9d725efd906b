// The lists that `batch` and `term` print.
#pragma once

#include "classroom/changes.hpp"
#include "cli/invocation.hpp"

namespace gpulab::cli {

// A title and the first lines. The class page has all of each list.
std::string listed(const Invocation& invocation, const std::string& title,
                   const std::vector<std::string>& lines);
// A preview lists every change, since it writes no class page.
std::string listed_changes(const Invocation& invocation,
                           const std::vector<classroom::Change>& changes);

}  // namespace gpulab::cli
