// gpulab package ID --for TARGET
#include "deploy/package.hpp"

#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "support/display.hpp"

namespace gpulab::cli {

Exit package(const Invocation& invocation) {
  const std::size_t target =
      invocation.choice("for", fmt::format("students {}", deploy::host_names));
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments().front());
  const grading::Options options = invocation.grading_options();
  const deploy::Package made =
      target == 0
          ? deploy::package_for_students(invocation.host(Code::own), course, assignment, options)
          : deploy::package_for_host(invocation.installation(), course, assignment, options,
                                     {static_cast<deploy::Host>(target - 1),
                                      invocation.option("provisional").has_value()});

  // --out is a folder, unless it is named like an archive.
  const fs::path out = invocation.option("out").value_or("");
  const fs::path file = out.extension() == fs::path(made.name).extension() ? out : out / made.name;
  if (target == 0) {
    replace_file(file, made.bytes);
  } else {
    replace_private_file(file, made.bytes);
  }
  std::string text =
      fmt::format("Wrote {} ({}), for {}. Its README.md says how to use it.\n", file.string(),
                  in_bytes(made.bytes.size()), fmt::join(made.backends, ", "));
  for (const std::string& remark : made.remarks) text += remark + "\n";
  invocation.print(printable(text));
  return Exit::done;
}

}  // namespace gpulab::cli
