#include "classroom/sheet_edits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

bool is_policy(const Sheet& sheet) { return sheet.path().filename() == "policy.csv"; }

Record setting_in(const Record& cells) {
  if (!cells.contains("value")) return {};
  return {{"setting", as_setting_name(value_in(cells, "setting"))}, {"value", cells.at("value")}};
}

[[noreturn]] void refuse_stale(const Sheet& sheet) {
  throw StaleEdit(fmt::format("That row of {} has been changed since. Nothing was saved.",
                              sheet.path().filename().string()));
}

// A spreadsheet that separates with semicolons would take 7.5 for a date.
std::string cell_for(const Sheet& sheet, const std::string& heading, const std::string& text) {
  const std::set<std::string> texts{"student", "file",   "item",   "text",
                                    "reason",  "answer", "comment"};
  const bool has_commas = sheet.separator() == ';' && !texts.contains(heading) && to_number(text);
  return has_commas ? replace_all(text, ".", ",") : as_text_cell(text);
}

void edit_column(const RowEdit& edit, StaffSheet& sheet) {
  const bool adds = edit.was.empty();
  const std::string heading = (adds ? edit.now : edit.was).at(whole_column);
  const Sheet::Column column = sheet.column_for(heading);
  if (adds == column.has_value()) refuse_stale(sheet);
  if (!column) {
    sheet.add_column(as_text_cell(heading));
    return;
  }
  for (const Sheet::Row& row : sheet.rows()) {
    if (!Sheet::cell(row, column).empty())
      sheet.reject(row, "it has a mark under " + heading + ", so that column stays");
  }
  sheet.remove_column(*column);
}

// A setting keeps its row and its note, also while it has no value.
void edit_setting(RowEdit& edit, StaffSheet& sheet) {
  const std::string name = value_in(edit.was.empty() ? edit.now : edit.was, "setting");
  const std::vector<std::string> headings = sheet.record_headings();
  const std::size_t setting = sheet.required_for("setting");
  std::optional<Sheet::Row> found;
  for (const Sheet::Row& row : sheet.rows()) {
    const bool has_value = !setting_in(StaffSheet::record_of(row, headings)).empty();
    if (as_setting_name(Sheet::cell(row, setting)) == name && (!found || has_value)) found = row;
  }
  const Sheet::Row row = found ? *found : sheet.add_row();
  if (setting_in(StaffSheet::record_of(row, headings)) != edit.was) refuse_stale(sheet);
  if (!found) sheet.set(row, setting, name);
  const std::string cell = cell_for(sheet, "value", value_in(edit.now, "value"));
  sheet.set(row, sheet.required_for("value"), cell);
  edit.now = setting_in(StaffSheet::record_of({0, {name, cell}}, {"setting", "value"}));
}

Sheet::Row row_to_edit(const RowEdit& edit, StaffSheet& sheet) {
  if (edit.was.empty()) return sheet.add_row();
  const std::vector<std::string> headings = sheet.record_headings();
  for (const Sheet::Row& row : sheet.rows()) {
    if (StaffSheet::record_of(row, headings) == edit.was) return row;
  }
  refuse_stale(sheet);
}

}  // namespace

std::string RowEdit::student() const { return value_in(now.empty() ? was : now, "student"); }

std::vector<Record> records_in(const StaffSheet& sheet) {
  const std::vector<std::string> headings = sheet.record_headings();
  std::vector<Record> records;
  for (const Sheet::Row& row : sheet.rows()) {
    Record record = StaffSheet::record_of(row, headings);
    if (is_policy(sheet)) record = setting_in(record);
    if (!record.empty()) records.push_back(std::move(record));
  }
  return records;
}

void apply_edit(RowEdit& edit, StaffSheet& sheet) {
  std::erase_if(edit.now, [](const auto& cell) { return trim(cell.second).empty(); });
  if (edit.was.contains(whole_column) || edit.now.contains(whole_column)) {
    edit_column(edit, sheet);
    return;
  }
  if (is_policy(sheet)) {
    edit_setting(edit, sheet);
    return;
  }
  Sheet::Row row = row_to_edit(edit, sheet);
  if (edit.now.empty()) {
    sheet.remove_row(row);
    return;
  }
  Record changed = edit.now;
  for (const auto& [heading, text] : edit.was) changed.try_emplace(heading, "");
  for (const auto& [heading, text] : changed) {
    if (text == value_in(edit.was, heading)) continue;
    const Sheet::Column known = sheet.column_for(heading);
    const std::size_t column = known ? *known : sheet.add_column(as_text_cell(heading));
    row.cells.resize(sheet.header().cells.size());
    sheet.set(row, column, row.cells[column] = cell_for(sheet, heading, text));
  }
  edit.now = StaffSheet::record_of(row, sheet.record_headings());
}

void apply_edits(std::vector<RowEdit>& edits, const fs::path& folder, SheetFiles& files) {
  for (RowEdit& edit : edits) {
    StaffSheet sheet(folder / edit.sheet, files);
    apply_edit(edit, sheet);
    files.set_draft(sheet.path(), sheet.text());
  }
}

}  // namespace gpulab::classroom
