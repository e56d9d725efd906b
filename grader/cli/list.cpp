// gpulab list
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "model/json.hpp"

namespace gpulab::cli {

Exit list(const Invocation& invocation) {
  model::Json labs = model::Json::array();
  for (const course::Assignment& assignment : invocation.assignments(invocation.course())) {
    invocation.print(fmt::format("{:<12} {:<31}  {}\n", assignment.id, assignment.title,
                                 fmt::join(assignment.backend_names(), ", ")));
    labs.push_back({{"id", assignment.id},
                    {"title", assignment.title},
                    {"backends", assignment.backend_names()}});
  }
  if (const auto file = invocation.option("json"))
    write_file(*file, model::dump({{"format", 1}, {"assignments", labs}}));
  return Exit::done;
}

}  // namespace gpulab::cli
