#include "classroom/audit_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "classroom/drop_box.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

std::string record_text(const Record& record) {
  return record.empty() ? ""
                        : nlohmann::json(record).dump(-1, ' ', false,
                                                      nlohmann::json::error_handler_t::replace);
}

Record record_in(const Sheet& log, const Sheet::Row& row, std::size_t column) try {
  const std::string text = Sheet::cell(row, column);
  return text.empty() ? Record{} : nlohmann::json::parse(text).get<Record>();
} catch (const nlohmann::json::exception&) {
  log.reject(row, "it is damaged. Delete the row, or move the log away to start a new one");
}

// Two rows with the same subject are one row, before and after an edit.
std::string subject_of(const std::string& sheet, const Record& record) {
  if (sheet == "rubric.csv") return as_label(value_in(record, "item"));
  std::string subject;
  for (const char* heading : {"student", "setting", "section", "file", "line", "code", "asked"})
    subject += as_label(value_in(record, heading)) + "\n";
  return subject;
}

// `surplus` counts the copies of each row that the sheet has, less those that the log knows.
std::vector<RowEdit> edits_for(const std::string& sheet, const std::map<Record, int>& surplus) {
  std::multimap<std::string, Record> removed;
  for (const auto& [record, count] : surplus) {
    for (int i = count; i < 0; ++i) removed.emplace(subject_of(sheet, record), record);
  }
  std::vector<RowEdit> edits;
  for (const auto& [record, count] : surplus) {
    for (int i = 0; i < count; ++i) {
      const auto replaced = removed.extract(subject_of(sheet, record));
      edits.push_back({sheet, replaced ? replaced.mapped() : Record{}, record});
    }
  }
  for (const auto& [subject, record] : removed) edits.push_back({sheet, record, {}});
  return edits;
}

}  // namespace

FileLock lock_sheets(const fs::path& folder) { return FileLock(folder / ".sheets.lock"); }

AuditLog::AuditLog(const fs::path& folder) : file_(file_in(folder)) {
  if (!fs::exists(file_) || fs::is_empty(file_)) return;
  const Sheet log(file_, read_file(file_), "who");
  if (log.header().cells.size() != 9 || log.column("now") != 8U || log.separator() != ',') {
    log.reject(log.header(),
               "its columns have been changed. Put them back, with commas between them, or move "
               "the log away to start a new one");
  }
  for (const Sheet::Row& row : log.rows()) {
    const auto cell = [&](std::size_t column) { return Sheet::cell(row, column); };
    remember({cell(0),
              cell(1),
              {cell(2), cell(3), cell(4), cell(5)},
              {cell(6), record_in(log, row, 7), record_in(log, row, 8)}});
  }
}

void AuditLog::remember(AuditLine line) {
  by_student_[as_alias(line.change.student)].push_back(lines_.size());
  lines_.push_back(std::move(line));
}

std::vector<std::size_t> AuditLog::about(const std::string& student) const {
  const auto found = by_student_.find(as_alias(student));
  return found != by_student_.end() && !student.empty() ? found->second
                                                        : std::vector<std::size_t>{};
}

std::optional<std::size_t> AuditLog::last_mark_of(const std::string& student) const {
  const std::vector<std::size_t> own = about(student);
  for (const std::size_t index : own | std::views::reverse) {
    if (!lines_[index].change.after.empty()) return index;
  }
  return std::nullopt;
}

void AuditLog::append(std::vector<AuditLine> lines) {
  if (lines.empty()) return;
  std::string text = fs::exists(file_) && !fs::is_empty(file_)
                         ? ""
                         : "time,who,student,before,after,why,sheet,was,now\n";
  for (auto& [time, who, change, edit] : lines) {
    time = Calendar().write(time_now());
    text += csv_line({time, who, change.student, change.before, change.after, change.why,
                      edit.sheet, record_text(edit.was), record_text(edit.now)});
  }
  append_to_file(file_, text);
  for (AuditLine& line : lines) remember(std::move(line));
}

// A roster is often a platform's whole gradebook, and gives no marks, so it is left out.
void AuditLog::record_edits_by_hand(const fs::path& sheets) {
  std::map<std::string, std::map<Record, int>> surplus;
  for (const AuditLine& line : lines_) {
    ++surplus[line.edit.sheet][line.edit.was];
    --surplus[line.edit.sheet][line.edit.now];
  }
  std::vector<AuditLine> found;
  for (const SheetKind& kind : sheet_kinds()) {
    if (kind.name == "roster.csv") continue;
    std::map<Record, int>& rows = surplus[kind.name];
    std::erase_if(rows, [](const auto& row) {
      return row.first.empty() || row.first.contains(whole_column);
    });
    for (const Record& record : records_in(StaffSheet(sheets / kind.name))) ++rows[record];
    const std::string who = owner_of_file(sheets / kind.name) + ", in the file";
    for (RowEdit& edit : edits_for(kind.name, rows)) {
      Change change{.student = edit.student(), .why = value_in(edit.now, "reason")};
      found.push_back({.who = who, .change = std::move(change), .edit = std::move(edit)});
    }
  }
  append(std::move(found));
}

}  // namespace gpulab::classroom
