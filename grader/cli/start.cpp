// gpulab start ID [DIR] [--backend B]
#include <fmt/format.h>

#include "authoring/package_contents.hpp"
#include "authoring/secret_files.hpp"
#include "authoring/student_folder.hpp"
#include "cli/invocation.hpp"
#include "cli/remembered_course.hpp"
#include "submission/names.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

namespace {

// Staff may hand the folder out, so it must not have the data of secret cases.
void remove_secret_data(const Invocation& invocation, const course::Course& course,
                        const course::Assignment& assignment, FileSet& files) {
  if (!fs::is_directory(assignment.datasets())) return;
  authoring::remove_secret_data(
      assignment,
      authoring::secret_files(
          invocation.scheduler(Code::own).host(), assignment,
          authoring::public_files(course, assignment, {}, invocation.installation())),
      files);
}

const course::Backend& backend_to_start(const Invocation& invocation, const course::Course& course,
                                        const course::Assignment& assignment) {
  if (const auto name = invocation.option("backend")) return course.backend(*name);
  const std::vector<std::string> names = assignment.backend_names();
  if (names.size() == 1) return course.backend(names[0]);
  throw UsageError(fmt::format("Choose one: --backend {}.", fmt::join(names, ", --backend ")));
}

// The student's folder, with a reference or a known mistake in place of the template. `name` is the
// name under which `gpulab verify` lists it.
FileSet with_solution(const course::Course& course, const course::Assignment& assignment,
                      const std::string& name) {
  const auto in_starter = [&](FileSet files, const std::string& backend) {
    files.erase("expect.xml");
    const FileSet given = assignment.read_student_files();
    for (auto& [file, content] : course.starter(assignment, course.backend(backend))) {
      if (!submission::is_source(file) || submission::is_junk(file) || given.contains(file))
        files.emplace(file, std::move(content));
    }
    return files;
  };
  for (const course::KnownMistake& mistake : course::known_mistakes(assignment)) {
    if (name == "mistakes/" + mistake.folder.filename().string())
      return in_starter(mistake.files(), mistake.backend);
  }
  for (const course::ReferenceSet& set : assignment.reference_sets) {
    for (const course::Reference& reference : set.references) {
      if (name == set.backend + "/" + reference.name)
        return in_starter(assignment.variant.apply(read_folder(reference.folder)), set.backend);
    }
  }
  throw UsageError(
      fmt::format("{} has no solution called \"{}\". Write it like cuda/handout or mistakes/NAME.",
                  assignment.id, name));
}

}  // namespace

Exit start(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments().front());
  const fs::path folder = invocation.arguments().back();
  const auto solution = invocation.option("solution");
  FileSet files =
      solution ? with_solution(course, assignment, *solution)
               : course.starter(assignment, backend_to_start(invocation, course, assignment));
  const bool is_own_course = !fs::equivalent(course.root(), invocation.installation().course());
  if (is_own_course) remove_secret_data(invocation, course, assignment, files);
  if (invocation.option("notebook"))
    files[assignment.id + ".ipynb"] = authoring::to_notebook(assignment, files);
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw UsageError(folder.string() + " is a file. Name a folder.");
  }
  for (const auto& [name, content] : files) {
    if (!fs::exists(fs::symlink_status(folder / name))) continue;
    throw UsageError(fmt::format("{} already exists, so nothing was written. Name another folder.",
                                 (folder / name).string()));
  }
  for (const auto& [name, content] : files) write_file(folder / name, content);

  if (is_own_course) remember_course(folder, course.root());

  invocation.print(
      printable(fmt::format("Wrote {} into {}\nRead README.md there, and then run:\n  cd {}\n  "
                            "make run\n  gpulab check\n",
                            counted(files.size(), "file"), folder.string(), shell_quote(folder))));
  return Exit::done;
}

}  // namespace gpulab::cli
