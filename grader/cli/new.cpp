// gpulab new ID --course DIR [--from ID]
#include <fmt/format.h>

#include <algorithm>

#include "authoring/copy_lab.hpp"
#include "cli/invocation.hpp"
#include "support/display.hpp"

namespace gpulab::cli {
namespace {

// A course's own lab comes before gpulab's of the same name.
course::Course course_with(const std::string& id, const fs::path& own,
                           const Installation& installation) {
  return {fs::exists(own / "assignments" / id / "assignment.xml") ? own : installation.course(),
          installation};
}

}  // namespace

Exit new_lab(const Invocation& invocation) {
  const std::string& id = invocation.arguments().front();
  const fs::path root = invocation.required("course", "DIR");
  const Installation& installation = invocation.installation();
  const auto from = invocation.option("from");
  const course::Course source =
      from ? course_with(*from, root, installation)
           : course::Course(installation.course() / "scaffold", installation);
  const course::Assignment lab = source.assignment(from.value_or(source.assignment_ids().front()));

  std::string text = "Wrote:\n";
  for (const fs::path& folder : authoring::copy_lab(source, lab, root, id, installation)) {
    text += fmt::format("  {}\n", folder.string());
  }
  if (from && source.root() == installation.course()) {
    text += "Its references are public, so vary it: gpulab's docs/authoring.md says how.\n";
  }
  invocation.print(printable(fmt::format(
      "{}Start from {}, and after each change run:\n  gpulab verify {} --course {}\n", text,
      (root / "assignments" / id / "assignment.xml").string(), id, shell_quote(root))));
  return Exit::done;
}

}  // namespace gpulab::cli
