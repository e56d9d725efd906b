// gpulab grade ID SUBMISSION
#include "cli/invocation.hpp"

namespace gpulab::cli {

Exit grade(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments()[0]);
  const fs::path path = invocation.arguments()[1];
  grading::Options options = invocation.grading_options();
  options.secret = course.secret();
  options.check_command = invocation.check_command(
      path,
      assignment_of(course, path) == assignment.id ? std::nullopt : std::optional(assignment.id));

  // The folder above a submission is where the others are.
  const trial::Workshop workshop = invocation.workshop(Code::others, {fs::absolute(path) / ".."});
  const grading::Result result =
      grading::grade(workshop, course, assignment,
                     submission::read_submission(path, assignment.student_files), options);
  invocation.deliver(result);
  return result.marks.status == grading::Status::grader_error ? Exit::failed : Exit::done;
}

}  // namespace gpulab::cli
