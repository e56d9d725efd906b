// gpulab view [DIR]
#include "report/view.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "cli/invocation.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

// The page's place has been printed, so nothing is lost if no browser starts.
void open_in_browser(const fs::path& page) {
  if (environment_variable("DISPLAY").empty() && environment_variable("WAYLAND_DISPLAY").empty()) {
    return;
  }
  [[maybe_unused]] const int status = std::system(
      fmt::format("xdg-open {} </dev/null >/dev/null 2>&1 &", shell_quote(fs::absolute(page)))
          .c_str());
}

}  // namespace

Exit view(const Invocation& invocation) {
  const course::Course course = course_of_own_work(invocation);
  auto [folder, assignment, options] = own_work(invocation, course);
  if (!assignment.picture) {
    throw UsageError(
        fmt::format("{} has no picture: its manifest has no <picture>.", assignment.id));
  }
  options.only = model::Stage::build;
  options.extra = model::Extra::picture;
  const model::Result result =
      invocation.scheduler(Code::own, {}, course.root())
          .grade({course.root(), assignment.id,
                  submission::read_submission(folder, assignment.file_rules()), options});
  if (const auto& error = result.observed.grader_error) throw GraderError(*error);
  if (!result.observed.findings.empty()) {
    invocation.print(
        report::to_terminal(result.observed.findings, result.submission.files, invocation.style()));
  }
  if (!result.observed.picture) {
    invocation.print("There is no output to draw yet.\n");
    return Exit::found_something;
  }

  const auto asked = invocation.option("html");
  const fs::path page = asked ? fs::path(*asked)
                              : ((fs::is_directory(folder) ? folder : folder.parent_path()) /
                                 (assignment.id + "-view.html"))
                                    .lexically_normal();
  write_file(
      page, report::to_view(result, *result.observed.picture, read_file(assignment.picture->page)));
  invocation.print(fmt::format("Wrote {}\n", printable(page.string())));
  if (!asked) open_in_browser(page);
  return Exit::done;
}

}  // namespace gpulab::cli
