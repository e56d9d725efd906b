// gpulab verify [ID...]
#include <fmt/format.h>

#include "authoring/json.hpp"
#include "authoring/tables.hpp"
#include "cli/invocation.hpp"
#include "report/json.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

Exit verify(const Invocation& invocation) {
  const course::Course course = invocation.course();
  model::GradeOptions options = invocation.grading_options();
  jobs::Scheduler scheduler = invocation.scheduler(Code::own);
  if (!invocation.style().colour) invocation.hide_progress();  // In a log, the checks show it.

  std::map<std::string, std::vector<authoring::VerifyCheck>> checks;
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  for (const course::Assignment& assignment : invocation.assignments(course)) {
    invocation.print(invocation.style().strong(assignment.id) + "\n");
    options.secret_seeds = model::secret_seeds(assignment, course.secret());
    authoring::verify(scheduler, course, assignment, options, invocation.count("seeds"),
                      [&](const authoring::VerifyCheck& check) {
                        invocation.print(authoring::to_terminal(check, invocation.style()));
                        if (const auto out = invocation.option("out"); out && check.result) {
                          write_file(fs::path(*out) / assignment.id / (check.subject + ".json"),
                                     report::to_json(*check.result));
                        }
                        checks[assignment.id].push_back(check);
                        ++(check.skipped ? skipped : check.complaints.empty() ? passed : failed);
                      });
  }
  if (const auto file = invocation.option("json")) write_file(*file, authoring::to_json(checks));
  invocation.print(fmt::format("\n{} passed, {} failed, {} skipped\n", passed, failed, skipped));
  if (passed + failed == 0)
    throw GraderError("Nothing could be verified on this machine. Run `gpulab doctor`.");
  return failed == 0 ? Exit::done : Exit::found_something;
}

}  // namespace gpulab::cli
