// gpulab grade ID SUBMISSION, and gpulab autograde, which differs only in how it answers.
#include "cli/invocation.hpp"
#include "deploy/answer.hpp"
#include "report/json.hpp"
#include "support/display.hpp"

namespace gpulab::cli {

namespace {

grading::Result grade_one(const Invocation& invocation, bool names_own_folder) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments()[0]);
  const fs::path path = invocation.arguments()[1];
  grading::Options options = invocation.grading_options();
  options.secret = course.secret();
  if (names_own_folder) {
    options.check_command = invocation.check_command(
        path,
        assignment_of(course, path) == assignment.id ? std::nullopt : std::optional(assignment.id));
  }

  // The folder above a submission is where the others are.
  const execution::HostContext host = invocation.host(Code::others, {fs::absolute(path) / ".."});
  return grading::grade(host, course, assignment,
                        submission::read_submission(path, assignment.file_rules()), options);
}

Exit status_of(const grading::Result& result) {
  return result.marks.status == grading::Status::grader_error ? Exit::failed : Exit::done;
}

}  // namespace

Exit grade(const Invocation& invocation) {
  const grading::Result result = grade_one(invocation, true);
  invocation.deliver(result);
  return status_of(result);
}

Exit autograde(const Invocation& invocation) {
  deploy::HostOptions host{
      .host = static_cast<deploy::Host>(invocation.choice("for", deploy::host_names)),
      .provisional = invocation.option("provisional").has_value()};
  // The host shows nothing but this answer, so every failure must be told in it.
  grading::Result result{.title = invocation.arguments()[0],
                         .marks = {grading::Status::grader_error}};
  try {
    if (const auto file = invocation.option("metadata"))
      host.points = deploy::points_in_metadata(*file);
    result = grade_one(invocation, false);
  } catch (const std::exception& error) {
    result.observed.grader_error = printable(error.what());
  }
  if (const auto file = invocation.option("json")) write_file(*file, report::to_json(result));
  const std::string answer = deploy::answer_for_host(result, host);
  if (const auto file = invocation.option("out")) {
    replace_file(*file, answer);
  } else {
    invocation.print(answer);
  }
  return status_of(result);
}

}  // namespace gpulab::cli
