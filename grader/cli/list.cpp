// gpulab list
#include <fmt/format.h>

#include "cli/invocation.hpp"

namespace gpulab::cli {

Exit list(const Invocation& invocation) {
  for (const course::Assignment& assignment : invocation.assignments(invocation.course())) {
    std::vector<std::string> backends;
    backends.reserve(assignment.ladders.size());
    for (const course::Ladder& ladder : assignment.ladders) backends.push_back(ladder.backend);
    invocation.print(fmt::format("{:<12} {:<32} {}\n", assignment.id, assignment.title,
                                 fmt::join(backends, ", ")));
  }
  return Exit::done;
}

}  // namespace gpulab::cli
