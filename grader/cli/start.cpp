// gpulab start ID [DIR] --backend B
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "cli/remembered_course.hpp"
#include "deploy/contents.hpp"
#include "deploy/secret_files.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

namespace {

// Staff may hand such a folder out.
void remove_secret_data(const Invocation& invocation, const course::Course& course,
                        const course::Assignment& assignment, FileSet& files) {
  if (!fs::is_directory(assignment.datasets())) return;
  const fs::path datasets = fs::path("datasets") / assignment.id;
  for (const fs::path file : deploy::secret_files(
           invocation.host(Code::own), assignment,
           deploy::public_files(course, assignment, {}, invocation.installation()))) {
    if (is_within(file, datasets)) files.erase("data" / file.lexically_relative(datasets));
  }
}

}  // namespace

Exit start(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments().front());
  const fs::path folder = invocation.arguments().back();
  const auto backend = invocation.option("backend");
  if (!backend) {
    throw UsageError(fmt::format("Choose one: --backend {}.",
                                 fmt::join(assignment.backend_names(), ", --backend ")));
  }

  FileSet files = course.starter(assignment, course.backend(*backend));
  const bool is_own_course = !fs::equivalent(course.root(), invocation.installation().course());
  if (is_own_course) remove_secret_data(invocation, course, assignment, files);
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

  invocation.print(printable(fmt::format(
      "Wrote {} to {}. Read README.md there, then:\n  cd {}\n  make run\n  gpulab check\n",
      counted(files.size(), "file"), folder.string(), shell_quote(folder))));
  return Exit::done;
}

}  // namespace gpulab::cli
