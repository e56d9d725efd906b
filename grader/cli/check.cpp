// gpulab check [DIR]
#include <algorithm>

#include "cli/public_check.hpp"
#include "cli/remembered_course.hpp"
#include "submission/names.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::cli {
namespace {

fs::path own_folder_of(const Invocation& invocation) {
  return invocation.arguments().empty() ? "." : invocation.arguments()[0];
}

// A source has the program's name, or a Makefile has it as a word.
bool builds(const FileSet& files, const std::string& program) {
  return std::ranges::any_of(files, [&](const auto& file) {
    return submission::is_makefile(file.first)
               ? std::ranges::count(split(file.second, " \t\r\n:="), program) > 0
               : fs::path(file.first).stem() == program;
  });
}

}  // namespace

std::optional<std::string> assignment_of(const course::Course& course, const fs::path& folder) {
  return assignment_of(course, submission::read_submission(folder, {.with_makefiles = true}).files);
}

std::optional<std::string> assignment_of(const course::Course& course, const FileSet& files) {
  const std::vector<std::string> ids = course.assignment_ids();
  if (ids.size() == 1) return ids[0];
  const std::vector<std::string> included = submission::included_names(files);
  std::vector<std::string> fitting;
  for (const std::string& id : ids) {
    const course::Assignment lab = course.assignment(id);
    if (lab.program ? builds(files, lab.program->name)
                    : std::ranges::count(included, lab.header.filename().string()) > 0) {
      fitting.push_back(id);
    }
  }
  return fitting.size() == 1 ? std::optional(fitting[0]) : std::nullopt;
}

course::Course course_of_own_work(const Invocation& invocation) {
  const fs::path folder = own_folder_of(invocation);
  if (!invocation.option("course")) return invocation.course(remembered_course(folder));
  course::Course course = invocation.course();
  update_remembered_course(folder, course.root());
  return course;
}

OwnWork own_work(const Invocation& invocation, const course::Course& course) {
  const fs::path folder = own_folder_of(invocation);
  const auto named = invocation.option("assignment");
  const auto id = named ? named : assignment_of(course, folder);
  if (!id) {
    throw UsageError("The files in " + folder.string() +
                     " do not show which lab this is. Give the folder that `gpulab start` wrote, "
                     "or add --assignment ID.");
  }

  grading::Options options = invocation.grading_options();
  options.check_command = invocation.check_command(folder, named);
  return {folder, course.assignment(*id), options};
}

Exit check(const Invocation& invocation) {
  const course::Course course = course_of_own_work(invocation);
  OwnWork work = own_work(invocation, course);
  if (invocation.option("html")) work.options.extra = grading::Extra::sizes;
  return check_own_work(invocation, course, work,
                        submission::read_submission(work.folder, work.assignment.file_rules()));
}

}  // namespace gpulab::cli
