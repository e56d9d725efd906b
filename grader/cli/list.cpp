// gpulab list
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "report/json.hpp"

namespace gpulab::cli {

Exit list(const Invocation& invocation) {
  const std::vector<course::Assignment> assignments = invocation.assignments(invocation.course());
  for (const course::Assignment& assignment : assignments) {
    invocation.print(fmt::format("{:<12} {:<32} {}\n", assignment.id, assignment.title,
                                 fmt::join(assignment.backend_names(), ", ")));
  }
  if (const auto file = invocation.option("json")) write_file(*file, report::to_json(assignments));
  return Exit::done;
}

}  // namespace gpulab::cli
