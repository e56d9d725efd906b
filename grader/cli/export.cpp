// gpulab export DIR --format F
#include "classroom/export.hpp"

#include <fmt/format.h>

#include "classroom/policy.hpp"
#include "classroom/sheet_names.hpp"
#include "classroom/term.hpp"
#include "cli/invocation.hpp"
#include "support/archive.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {

Exit export_marks(const Invocation& invocation) {
  const fs::path folder = invocation.arguments()[0];
  const auto platform = invocation.one_of<classroom::Platform>("format");
  const std::string name = name_of(platform);
  const classroom::ClassMarks class_marks = read_finished_class_marks(invocation, folder);
  const fs::path sheets = class_marks.sheets_folder(folder);
  classroom::require_sheets_unchanged(sheets, class_marks.sheets_digest);

  std::optional<std::string> column = invocation.option("column");
  if (!column && platform != classroom::Platform::moodle)
    column = classroom::read_policy(sheets / "policy.csv").gradebook_column;
  classroom::Export done;
  const auto given = invocation.option("sheet");
  try {
    done = classroom::fill_in(class_marks,
                              {platform, given.value_or(classroom::roster_file_for(sheets)), column,
                               invocation.option("provisional").has_value()});
  } catch (const UsageError& error) {
    if (given || contains(error.what(), "--column")) throw;
    constexpr std::array sheet_sources{"the file from Canvas's Grades, Export",
                                       "Moodle's grading worksheet for the assignment",
                                       "the file from Brightspace's Grades, Export"};
    throw UsageError(
        fmt::format("Add --sheet FILE, with {}. The roster will not do in its place:\n{}",
                    sheet_sources.at(static_cast<std::size_t>(platform)), error.what()));
  }

  const fs::path out = invocation.option("out").value_or(folder / "export");
  const fs::path sheet = out / (name + ".csv");
  const fs::path archive = out / (name + "-feedback.zip");
  if (std::error_code missing; given && fs::equivalent(*given, sheet, missing)) {
    throw UsageError(sheet.string() + " would be written over. Give --out another folder.");
  }
  std::map<std::string, classroom::ReturnedFile> returned_files;
  std::vector<std::string> names;
  for (const classroom::ReturnedFile& returned : done.feedback) {
    if (returned_files.emplace(returned.name, returned).second) names.push_back(returned.name);
  }
  replace_private_file(archive, to_zip(names, [&](const std::string& file) {
                         return content_of(returned_files.at(file), folder);
                       }));
  replace_private_file(sheet, done.sheet);

  std::string text =
      fmt::format("Filled in {} under \"{}\".\n", counted(done.filled, "mark"), done.column);
  for (const std::string& note : done.notes) text += replace_all(note, "\n", " ") + "\n";
  invocation.print(printable(
      fmt::format("{}\nSheet:    {}\nFeedback: {}\n", text, sheet.string(), archive.string())));
  return Exit::done;
}

}  // namespace gpulab::cli
