// gpulab package ID --for TARGET
#include "authoring/package.hpp"

#include <fmt/format.h>

#include "cli/invocation.hpp"
#include "support/display.hpp"

namespace gpulab::cli {

Exit package(const Invocation& invocation) {
  const std::size_t target = invocation.choice("for", "students " + name_list<report::Host>());
  const course::Course course = invocation.course();
  const course::Assignment assignment = course.assignment(invocation.arguments().front());
  const model::GradeOptions options = invocation.grading_options();
  const authoring::Package made =
      target == 0
          ? authoring::package_for_students(invocation.scheduler(Code::own).host(), course,
                                            assignment, options)
          : authoring::package_for_host(invocation.installation(), course, assignment, options,
                                        {static_cast<report::Host>(target - 1),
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
