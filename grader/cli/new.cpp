// gpulab new ID --course DIR [--from ID | --data FOLDER --solution PATH [--template PATH]]
#include <fmt/format.h>

#include <algorithm>

#include "authoring/copy_lab.hpp"
#include "authoring/import_lab.hpp"
#include "cli/invocation.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

// A course's own lab comes before gpulab's of the same name.
course::Course course_with(const std::string& id, const fs::path& own,
                           const Installation& installation) {
  return {fs::exists(own / "assignments" / id / "assignment.xml") ? own : installation.course(),
          installation};
}

std::string list_of_folders(const std::vector<fs::path>& folders) {
  std::string text = "Wrote:\n";
  for (const fs::path& folder : folders) text += fmt::format("  {}\n", folder.string());
  return text;
}

// These two return what to tell staff.
std::string copy_existing_lab(const Invocation& invocation, const std::string& id,
                              const fs::path& root) {
  const Installation& installation = invocation.installation();
  const auto from = invocation.option("from");
  const course::Course source =
      from ? course_with(*from, root, installation)
           : course::Course(installation.course() / "scaffold", installation);
  const course::Assignment lab = source.assignment(from.value_or(source.assignment_ids().front()));
  std::string text = list_of_folders(authoring::copy_lab(source, lab, root, id, installation));
  if (!from || source.root() != installation.course()) return text;
  return text +
         (fs::exists(lab.folder / "variants.xml")
              ? "Its references are public, so change a <parameter> at the top of its manifest.\n"
              : "Its references are public, so vary it: gpulab's docs/authoring.md says how.\n");
}

std::string import_from_data(const Invocation& invocation, const std::string& id,
                             const fs::path& root) {
  if (invocation.option("from")) throw UsageError("Use either --from, or --data and --solution.");
  authoring::check_new_id(id);
  const Installation& installation = invocation.installation();
  authoring::ImportedLab lab = authoring::import_lab(
      id,
      {invocation.required("data", "FOLDER"), invocation.required("solution", "PATH"),
       invocation.option("template")},
      installation);
  return lab.understood + "\n" +
         list_of_folders(authoring::write_lab(root, id, std::move(lab.files), installation));
}

}  // namespace

Exit new_lab(const Invocation& invocation) {
  const std::string& id = invocation.arguments().front();
  const fs::path root = invocation.required("course", "DIR");
  const bool has_data =
      invocation.option("data") || invocation.option("solution") || invocation.option("template");
  const std::string text = (has_data ? import_from_data : copy_existing_lab)(invocation, id, root);
  invocation.print(printable(fmt::format(
      "{}Start from {}, and after each change run:\n  gpulab verify {} --course {}\n", text,
      (root / "assignments" / id / "assignment.xml").string(), id, shell_quote(root))));
  return Exit::done;
}

}  // namespace gpulab::cli
