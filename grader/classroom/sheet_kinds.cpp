#include "classroom/sheet_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

std::string preferred_of(const std::string& headings) {
  return headings.substr(0, headings.find('|'));
}

const SheetKind& kind_of_sheet(const fs::path& file) {
  const auto kind = std::ranges::find(sheet_kinds(), file.filename().string(), &SheetKind::name);
  if (kind == sheet_kinds().end()) throw UsageError(file.string() + " is not a staff sheet.");
  return *kind;
}

Sheet sheet_or_blank(const fs::path& file, const SheetFiles& files) {
  const SheetKind& kind = kind_of_sheet(file);
  return files.has(file) ? files.open(file, kind.columns[0])
                         : Sheet(file, kind.blank, kind.columns[0]);
}

}  // namespace

const std::vector<SheetKind>& sheet_kinds() {
  static const std::string who = std::string(student_headings) + "|team";
  static const std::vector<SheetKind> kinds{
      {"policy.csv", blank_policy(), {"setting", "value"}},
      {"roster.csv", "student,name,email\n", {std::string(student_headings)}},
      {"teams.csv", "student,team\n", {std::string(student_headings), "team|group"}},
      {"times.csv", "student,submitted,file\n", {who, "submitted|time|submitted at", "file"}},
      {"extensions.csv",
       "student,deadline,reason\n",
       {who, "deadline|until|due", "days|extra days", "reason"}},
      {"marks.csv", "student,comment\n", {who, "comment|comments|feedback"}},
      {"overrides.csv",
       "student,section,score,reason\n",
       {who, "section", "score|mark|marks", "reason", "attempt"}},
      {"rubric.csv",
       "item,section,marks,text\n",
       {"item", "section", "marks|mark|points", "text|comment"}},
      {"comments.csv",
       "student,file,line,item,text,attempt\n",
       {who, "file", "line", "item", "text|comment", "attempt"}},
      {"waivers.csv",
       "student,code,line,reason,file,attempt\n",
       {who, "code|finding", "line", "reason", "file", "attempt"}},
      {"regrades.csv",
       "student,section,asked,reason,answer,answered by\n",
       {who, "section", "asked", "reason", "answer", "answered by"}}};
  return kinds;
}

StaffSheet::StaffSheet(const fs::path& file, const SheetFiles& files)
    : Sheet(sheet_or_blank(file, files)), kind_(&kind_of_sheet(file)) {}

Sheet::Column StaffSheet::column_for(const std::string& heading) const {
  const auto known = std::ranges::find(kind_->columns, heading, preferred_of);
  if (known != kind_->columns.end()) return column(*known);
  const auto other = std::ranges::find(header().cells, as_label(heading), as_label);
  return other != header().cells.end() ? Column(other - header().cells.begin()) : std::nullopt;
}

std::size_t StaffSheet::required_for(const std::string& heading) const {
  if (const Column found = column_for(heading)) return *found;
  reject(header(), fmt::format("the header has no column called {}", heading));
}

std::vector<std::string> StaffSheet::record_headings() const {
  std::vector<std::string> headings(header().cells.size());
  for (std::size_t i = 0; i < headings.size(); ++i) headings[i] = cell(header(), i);
  for (const std::string& known : kind_->columns) {
    if (const Column found = column(known)) headings[*found] = preferred_of(known);
  }
  return headings;
}

Record StaffSheet::record_of(const Row& row, const std::vector<std::string>& headings) {
  Record record;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    if (std::string text = cell(row, i); !text.empty() && !headings[i].empty())
      record.emplace(headings[i], std::move(text));
  }
  return record;
}

}  // namespace gpulab::classroom
