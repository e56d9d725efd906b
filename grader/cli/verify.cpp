// gpulab verify [ID...]
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "report/json.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

Exit verify(const Invocation& invocation) {
  const course::Course course = invocation.course();
  grading::Options options = invocation.grading_options();
  options.secret = course.secret();
  execution::HostContext host = invocation.host(Code::own);
  if (!invocation.style().colour) {
    host.progress = [](std::string_view) {};  // The verdicts are a log's progress.
  }

  std::map<std::string, std::vector<grading::Verdict>> verdicts;
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  for (const course::Assignment& assignment : invocation.assignments(course)) {
    invocation.print(invocation.style().strong(assignment.id) + "\n");
    grading::verify(host, course, assignment, options, invocation.count("seeds"),
                    [&](const grading::Verdict& verdict) {
                      invocation.print(report::to_terminal(verdict, invocation.style()));
                      verdicts[assignment.id].push_back(verdict);
                      ++(verdict.skipped ? skipped : verdict.complaints.empty() ? passed : failed);
                    });
  }
  if (const auto file = invocation.option("json")) write_file(*file, report::to_json(verdicts));
  invocation.print(fmt::format("\n{} passed, {} failed, {} skipped\n", passed, failed, skipped));
  if (passed + failed == 0) {
    throw GraderError("Nothing could be verified on this machine. Run `gpulab doctor`.");
  }
  return failed == 0 ? Exit::done : Exit::found_something;
}

}  // namespace gpulab::cli
