// gpulab start ID [DIR] --backend B
#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

Exit start(const Invocation& invocation) {
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments().front());
  const fs::path folder = invocation.arguments().back();
  const auto backend = invocation.option("backend");
  if (!backend) {
    throw UsageError(fmt::format("Choose one: --backend {}.",
                                 fmt::join(assignment.backend_names(), ", --backend ")));
  }

  const FileSet files = course.starter(assignment, course.backend(*backend));
  if (fs::exists(folder) && !fs::is_directory(folder)) {
    throw UsageError(folder.string() + " is a file. Name a folder.");
  }
  for (const auto& [name, content] : files) {
    if (!fs::exists(fs::symlink_status(folder / name))) continue;
    throw UsageError(fmt::format("{} already exists, so nothing was written. Name another folder.",
                                 (folder / name).string()));
  }
  for (const auto& [name, content] : files) write_file(folder / name, content);

  const auto given = invocation.option("course");
  invocation.print(printable(fmt::format(
      "Wrote {} to {}. Read README.md there, then:\n  cd {}\n  make run\n  gpulab check{}\n",
      counted(files.size(), "file"), folder.string(), shell_quote(folder),
      given ? " --course " + shell_quote(fs::canonical(*given)) : "")));
  return Exit::done;
}

}  // namespace gpulab::cli
