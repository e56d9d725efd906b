// gpulab grade ID SUBMISSION, and gpulab autograde, which differs only in how it answers.
#include "cli/invocation.hpp"
#include "report/host_answer.hpp"
#include "report/json.hpp"
#include "support/display.hpp"

namespace gpulab::cli {

namespace {

model::Result grade_one(const Invocation& invocation, bool names_own_folder) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments()[0]);
  const fs::path path = invocation.arguments()[1];
  model::GradeOptions options = invocation.grading_options();
  options.secret_seeds = model::secret_seeds(assignment, course.secret());
  if (names_own_folder) {
    options.check_command = invocation.check_command(
        path,
        assignment_of(course, path) == assignment.id ? std::nullopt : std::optional(assignment.id));
  }

  // The folder above a submission is hidden, because other students' work may be there.
  return invocation.scheduler(Code::others, {fs::absolute(path) / ".."})
      .grade({course.root(), assignment.id,
              submission::read_submission(path, assignment.file_rules()), options});
}

Exit status_of(const model::Result& result) {
  return result.marks.status == model::Status::grader_error ? Exit::failed : Exit::done;
}

}  // namespace

Exit grade(const Invocation& invocation) {
  const model::Result result = grade_one(invocation, true);
  invocation.deliver(result);
  return status_of(result);
}

Exit autograde(const Invocation& invocation) {
  report::HostOptions host{.host = invocation.one_of<report::Host>("for"),
                           .provisional = invocation.option("provisional").has_value()};
  // The host shows nothing but this answer, so every failure must be told in it.
  model::Result result{.title = invocation.arguments()[0], .marks = {model::Status::grader_error}};
  try {
    if (const auto file = invocation.option("metadata"))
      host.points = report::points_in_metadata(*file);
    result = grade_one(invocation, false);
  } catch (const std::exception& error) {
    result.observed.grader_error = printable(error.what());
  }
  if (const auto file = invocation.option("json")) write_file(*file, report::to_json(result));
  const std::string answer = report::answer_for_host(result, host);
  if (const auto file = invocation.option("out")) {
    replace_file(*file, answer);
  } else {
    invocation.print(answer);
  }
  return status_of(result);
}

}  // namespace gpulab::cli
