// The staff's sheets: their names, and the headings that each of their columns may have.
#pragma once

#include "classroom/roster.hpp"

namespace gpulab::classroom {

// A row's cells that are not empty. A column that gpulab reads is under its preferred heading, and
// any other under the heading that it has.
using Record = std::map<std::string, std::string>;

struct SheetKind {
  std::string name;  // "comments.csv"
  std::string blank;
  std::vector<std::string> columns;  // Each is a Headings. The first one marks the header.
};

const std::vector<SheetKind>& sheet_kinds();

// A sheet of one of those kinds, which its file's name gives.
class StaffSheet : public Sheet {
 public:
  // If there is no such file, it is the blank sheet.
  explicit StaffSheet(const fs::path& file, const SheetFiles& files = {});

  // These two take a heading as a Record has it.
  [[nodiscard]] Column column_for(const std::string& heading) const;
  [[nodiscard]] std::size_t required_for(const std::string& heading) const;
  // Each column's heading, as a Record has it.
  [[nodiscard]] std::vector<std::string> record_headings() const;
  [[nodiscard]] static Record record_of(const Row& row, const std::vector<std::string>& headings);

 private:
  const SheetKind* kind_;
};

}  // namespace gpulab::classroom
