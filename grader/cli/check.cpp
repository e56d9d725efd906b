// gpulab check [DIR]
#include <fmt/format.h>

#include <algorithm>

#include "cli/public_check.hpp"
#include "cli/remembered_course.hpp"
#include "cli/remote.hpp"
#include "submission/names.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::cli {
namespace {

// Whether a source file is named after the program, or a Makefile mentions the program.
bool builds(const FileSet& files, const std::string& program) {
  return std::ranges::any_of(files, [&](const auto& file) {
    return submission::is_makefile(file.first)
               ? std::ranges::count(split(file.second, " \t\r\n:="), program) > 0
               : fs::path(file.first).stem() == program;
  });
}

// Only a folder that `--save` wrote before is written to again, so that no file of the student's
// is replaced.
constexpr const char* saved_case_marker = ".gpulab-case";

void require_folder_for_case(const fs::path& folder) {
  if (!fs::exists(folder) || fs::exists(folder / saved_case_marker) ||
      (fs::is_directory(folder) && fs::is_empty(folder)))
    return;
  throw UsageError(
      fmt::format("--save: {} already has files of yours. Name a new folder.", folder.string()));
}

void write_case(const Invocation& invocation, const model::SavedCase& saved, const fs::path& folder,
                const fs::path& work) {
  // The marker lists the files of the case that was saved before, which would now mislead.
  if (fs::exists(folder / saved_case_marker)) {
    for (const std::string& name : lines_of(read_file(folder / saved_case_marker)))
      fs::remove(folder / fs::path(name).filename());
  }
  std::vector<std::string> names;
  for (const auto& [name, content] : saved.files)
    write_file(folder / names.emplace_back(name), content);
  write_file(folder / saved_case_marker, fmt::format("{}\n", fmt::join(names, "\n")));

  // `make` runs in the student's folder.
  const fs::path from_work =
      fs::proximate(folder, fs::is_directory(work) ? work : fs::absolute(work).parent_path());
  const std::string arguments =
      replace_all(saved.arguments.value_or(""), "{dir}", shell_quote(from_work));
  invocation.print(
      "\n" +
      report::words(
          model::say("saved-case", {{"folder", folder.string()},
                                    {"files", fmt::format("{}", fmt::join(names, ", "))},
                                    {"arguments", arguments.empty() ? "" : shell_quote(arguments)},
                                    {"raw", !names.empty() && names.front().ends_with(".bin")}})) +
      "\n");
}

Exit exit_for(const model::Result& result) {
  if (result.marks.status == model::Status::grader_error) return Exit::failed;
  return result.observed.findings.empty() ? Exit::done : Exit::found_something;
}

Exit check_on_server(const Invocation& invocation, const std::string& url) {
  for (const char* name : {"case", "after", "seed", "save", "fault", "only", "backend", "device"}) {
    if (invocation.option(name))
      throw UsageError(fmt::format("--{} cannot be used with --server.", name));
  }
  const fs::path folder = own_folder_of(invocation);
  const RemoteServer server(invocation, url, folder);
  const FileSet files = sources_for_server(folder).files;
  return exit_for(server.wait_for(server.send("checks", to_archive(files)).at("job"), files));
}

}  // namespace

fs::path own_folder_of(const Invocation& invocation) {
  return invocation.arguments().empty() ? "." : invocation.arguments()[0];
}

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

  model::GradeOptions options = invocation.grading_options();
  options.check_command = invocation.check_command(folder, named);
  return {folder, course.assignment(*id), options};
}

Exit check(const Invocation& invocation) {
  if (const auto url = invocation.option("server")) return check_on_server(invocation, *url);
  const course::Course course = course_of_own_work(invocation);
  OwnWork work = own_work(invocation, course);
  if (invocation.option("html")) work.options.extra = model::Extra::sizes;
  const std::optional<std::string> case_folder = invocation.option("save");
  if (case_folder) {
    if (!work.options.shape)
      throw UsageError(
          "--save needs --case. Add --save DIR to the Replay command of a failed test case.");
    require_folder_for_case(*case_folder);
    work.options.extra = model::Extra::saved_case;
  }

  const model::Result result =
      check_own_work(invocation, course, work,
                     submission::read_submission(work.folder, work.assignment.file_rules()));
  if (const auto& saved = result.observed.saved_case; saved && case_folder)
    write_case(invocation, *saved, *case_folder, work.folder);
  return exit_for(result);
}

}  // namespace gpulab::cli
