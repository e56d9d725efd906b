// gpulab list
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "model/json.hpp"
#include "support/display.hpp"

namespace gpulab::cli {

Exit list(const Invocation& invocation) {
  std::vector<course::Assignment> assignments = invocation.assignments(invocation.course());
  // In teaching order. Labs with no week come last.
  std::ranges::stable_sort(assignments, {}, [](const course::Assignment& lab) {
    return lab.syllabus ? lab.syllabus->week : std::numeric_limits<int>::max();
  });
  std::size_t widest = 0;
  for (const course::Assignment& assignment : assignments)
    widest = std::max(widest, assignment.title.size());
  model::Json labs = model::Json::array();
  for (const course::Assignment& assignment : assignments) {
    invocation.print(fmt::format("{:<12} {:<{}}  {}\n", assignment.id, assignment.title, widest,
                                 fmt::join(assignment.backend_names(), ", ")));
    labs.push_back({{"id", assignment.id},
                    {"title", assignment.title},
                    {"backends", assignment.backend_names()}});
    const std::optional<course::Syllabus>& syllabus = assignment.syllabus;
    if (!syllabus) continue;
    const std::string after = syllabus->needs.empty()
                                  ? ""
                                  : fmt::format(", after {}", fmt::join(syllabus->needs, " and "));
    invocation.print(printable(
        fmt::format("{:<12} Week {}{}: {}\n", "", syllabus->week, after, syllabus->teaches)));
    labs.back().update(
        {{"week", syllabus->week}, {"teaches", syllabus->teaches}, {"needs", syllabus->needs}});
  }
  if (const auto file = invocation.option("json"))
    write_file(*file, model::dump({{"format", 1}, {"assignments", labs}}));
  return Exit::done;
}

}  // namespace gpulab::cli
