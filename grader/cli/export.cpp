// gpulab export DIR --format F
#include "classroom/export.hpp"

#include <fmt/format.h>

#include "classroom/staff.hpp"
#include "cli/invocation.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

Exit export_marks(const Invocation& invocation) {
  const fs::path folder = invocation.arguments()[0];
  const std::size_t platform = invocation.choice("format", classroom::platform_names);
  const std::string name = split(classroom::platform_names).at(platform);
  const classroom::Ledger ledger = classroom::read_ledger(folder);
  const fs::path sheets = ledger.sheets_folder(folder);
  if (classroom::digest_of_sheets(sheets) != ledger.sheets_digest) {
    throw UsageError(
        fmt::format("The sheets in {} have changed since the marks were worked out. Run `gpulab "
                    "batch` again first.",
                    sheets.string()));
  }

  classroom::Export done;
  const auto given = invocation.option("sheet");
  try {
    done = classroom::fill_in(
        ledger, {static_cast<classroom::Platform>(platform), given.value_or(sheets / "roster.csv"),
                 invocation.option("column"), invocation.option("provisional").has_value()});
  } catch (const UsageError& error) {
    if (given) throw;
    throw UsageError(
        fmt::format("Add --sheet FILE, with {}. The roster will not do in its place:\n{}",
                    name == "canvas" ? "the file from Canvas's Grades, Export"
                                     : "Moodle's grading worksheet for the assignment",
                    error.what()));
  }

  const fs::path out = invocation.option("out").value_or(folder / "export");
  const fs::path sheet = out / (name + ".csv");
  const fs::path archive = out / (name + "-feedback.zip");
  if (std::error_code missing; given && fs::equivalent(*given, sheet, missing)) {
    throw UsageError(sheet.string() + " would be written over. Give --out another folder.");
  }
  std::vector<std::string> pages;
  pages.reserve(done.feedback.size());
  for (const auto& [page, file] : done.feedback) pages.push_back(page);
  replace_file(archive, to_zip(pages, [&](const std::string& page) {
                 return read_file(folder / done.feedback.at(page));
               }));
  replace_file(sheet, done.sheet);

  std::string text =
      fmt::format("Filled in {} under \"{}\".\n", counted(done.filled, "mark"), done.column);
  for (const std::string& note : done.notes) text += replace_all(note, "\n", " ") + "\n";
  invocation.print(printable(
      fmt::format("{}\nSheet:    {}\nFeedback: {}\n", text, sheet.string(), archive.string())));
  return Exit::done;
}

}  // namespace gpulab::cli
