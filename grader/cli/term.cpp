// gpulab term TERM
#include "classroom/term.hpp"

#include <fmt/format.h>

#include "classroom/collected.hpp"
#include "classroom/marks_writer.hpp"
#include "classroom/term_marks.hpp"
#include "cli/class_summary.hpp"
#include "support/display.hpp"
#include "support/errors.hpp"

namespace gpulab::cli {
namespace {

// A folder of format 1 cannot be marked again until `batch` has been given its source once more.
// Its marks hold for as long as its sheets are unchanged.
bool holds_as_it_is(const fs::path& folder, const classroom::ClassMarks& marks) {
  return !classroom::Collected(folder).remembered_source() &&
         classroom::digest_of_sheets(marks.sheets_folder(folder)) == marks.sheets_digest;
}

std::vector<classroom::TermLab> rescore_labs(const Invocation& invocation, const fs::path& folder,
                                             std::vector<classroom::Change>& changes) {
  std::vector<classroom::TermLab> labs;
  for (const fs::path& lab : classroom::labs_in_order(folder)) {
    if (!classroom::has_class_marks(lab)) {
      if (classroom::Collected(lab).names().empty()) continue;
      throw UsageError(
          fmt::format("{} has submissions, but no marks yet. Let the server finish, or "
                      "run `gpulab batch {} --out {}`.",
                      lab.string(), lab.filename().string(), lab.string()));
    }
    classroom::WrittenMarks written{classroom::read_class_marks(lab)};
    if (!holds_as_it_is(lab, written.class_marks)) {
      written = classroom::rescore(lab, invocation.course(written.class_marks.course),
                                   classroom::Writing::at_once,
                                   [&](std::string_view what) { invocation.say_waiting(what); });
    }
    const classroom::ClassMarks& marks = written.class_marks;
    if (marks.assignment != lab.filename()) {
      throw UsageError(fmt::format("{} has the marks for {}. Name the folder after its lab.",
                                   lab.string(), marks.assignment));
    }
    for (classroom::Change& change : written.changes) {
      change.student = fmt::format("{}, {}", marks.assignment, change.student);
      changes.push_back(std::move(change));
    }
    const classroom::Policy policy =
        classroom::read_policy(marks.sheets_folder(lab) / "policy.csv");
    labs.push_back(
        {std::make_shared<classroom::ClassMarks>(std::move(written.class_marks)), policy});
  }
  if (labs.empty()) {
    throw UsageError(fmt::format(
        "No lab in {0} has marks yet. Grade one with `gpulab batch ID SOURCE --out {0}/ID`.",
        (folder / "labs").string()));
  }
  return labs;
}

std::string export_term(const Invocation& invocation, const fs::path& folder,
                        const classroom::TermMarks& marks) {
  const auto platform = invocation.one_of<classroom::Platform>("format");
  const std::optional<std::string> given = invocation.option("sheet");
  const fs::path file =
      invocation.option("out").value_or(folder / "export" / (name_of(platform) + ".csv"));
  if (std::error_code missing; given && fs::equivalent(*given, file, missing))
    throw UsageError(file.string() + " would be written over. Give --out another file.");
  classroom::Export done;
  try {
    done = classroom::fill_in_term(marks, platform, given.value_or(folder / "staff/roster.csv"));
  } catch (const UsageError& error) {
    if (given || contains(error.what(), "gradebook column")) throw;
    throw UsageError(
        fmt::format("Add --sheet FILE, with the file from your platform's Grades, "
                    "Export. The roster will not do in its place:\n{}",
                    error.what()));
  }
  replace_private_file(file, done.sheet);
  return listed(invocation, "Notes on the export", done.notes) +
         fmt::format("\nTo import: {}, with {}\n", printable(file.string()),
                     counted(done.filled, "mark"));
}

}  // namespace

Exit term(const Invocation& invocation) {
  const fs::path folder = invocation.arguments()[0];
  if (!fs::is_directory(folder / "labs")) {
    throw UsageError(fmt::format(
        "{0} is not a term: it has no labs folder. `gpulab batch ID SOURCE --out {0}/labs/ID` "
        "makes a lab part of it.",
        folder.string()));
  }
  if (!invocation.option("format") && (invocation.option("sheet") || invocation.option("out")))
    throw UsageError("--sheet and --out need --format.");
  if (invocation.option("format")) (void)invocation.one_of<classroom::Platform>("format");
  classroom::open_term(folder);
  const FileLock one_at_a_time = classroom::lock_class_folder(
      folder, [&](std::string_view what) { invocation.say_waiting(what); });
  const fs::path sheets = folder / "staff";
  std::vector<std::string> notes = classroom::check_sheet_names(sheets);
  const classroom::Roster roster(sheets / "roster.csv",
                                 classroom::read_policy(sheets / "policy.csv"));

  std::vector<classroom::Change> changes;
  const classroom::TermMarks marks =
      classroom::add_up_term(roster, rescore_labs(invocation, folder, changes));
  classroom::OwnFiles own(folder);
  own.write("gradebook.csv", to_gradebook(marks));
  notes.insert(notes.end(), marks.notes.begin(), marks.notes.end());
  notes.insert(notes.end(), own.notices().begin(), own.notices().end());

  std::string text;
  for (const classroom::TermLab& lab : marks.labs) {
    text += fmt::format("{}, with the weight {:g}. {}\n",
                        invocation.style().strong(lab.marks->assignment), lab.policy.weight,
                        summary_of(*lab.marks));
  }
  invocation.print(
      text + listed(invocation, "Notices", notes) + listed_changes(invocation, changes) +
      fmt::format("\nGradebook: {}\n", printable((folder / "gradebook.csv").string())));
  if (invocation.option("format")) invocation.print(export_term(invocation, folder, marks));
  return Exit::done;
}

}  // namespace gpulab::cli
