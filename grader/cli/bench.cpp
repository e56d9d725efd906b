// gpulab bench [ID...]
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "report/json.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

Exit bench(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const grading::Options options = invocation.grading_options();
  const trial::Workshop workshop = invocation.workshop(Code::own);

  std::vector<grading::Benchmark> benchmarks;
  for (const course::Assignment& assignment : invocation.assignments(course)) {
    for (const course::Backend* backend : grading::backends_to_run(course, assignment, options)) {
      std::optional<trial::Rig> rig;
      try {
        (void)rig.emplace(workshop, assignment, *backend, options.device).platform().device();
      } catch (const GraderError& error) {
        invocation.print(
            fmt::format("{}, {}: skipped. {}\n\n", assignment.id, backend->name, error.what()));
        continue;
      }
      std::vector<std::string> names;
      for (const course::Reference& reference : rig->ladder().references) {
        names.push_back(reference.name);
      }
      invocation.print(report::to_terminal(
          benchmarks.emplace_back(grading::run_benchmark(*rig, names)), invocation.style()));
    }
  }
  if (benchmarks.empty()) throw GraderError("Nothing could be timed on this machine.");
  if (const auto file = invocation.option("json")) write_file(*file, report::to_json(benchmarks));
  return Exit::done;
}

}  // namespace gpulab::cli
