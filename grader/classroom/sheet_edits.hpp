// A change to one row of a staff sheet, as the server's pages make it and the audit log keeps it.
//
// An edit says what the row was, so it cannot be applied to a sheet in which somebody else has
// changed that row, and its reverse undoes it. The sheet's other rows and columns, their order and
// its separator stay as they are.
#pragma once

#include "classroom/sheet_kinds.hpp"
#include "support/errors.hpp"

namespace gpulab::classroom {

struct RowEdit {
  std::string sheet;  // "comments.csv"
  Record was;         // Empty if the row is new.
  Record now;         // Empty if the row is removed.

  bool operator==(const RowEdit&) const = default;
  [[nodiscard]] RowEdit reversed() const { return {sheet, now, was}; }
  // The student's cell of the row. Empty if the sheet is not about students.
  [[nodiscard]] std::string student() const;
};

// A Record with only this heading stands for a whole column, whose heading is its value.
constexpr const char* whole_column = "(column)";

// The row that an edit is about is no longer as it was.
class StaleEdit : public UsageError {
 public:
  using UsageError::UsageError;
};

// The sheet's rows, as edits name them. Of a policy, only the settings that have a value.
std::vector<Record> records_in(const StaffSheet& sheet);

// Leaves in `edit.now` the cells as the sheet has them. Throws StaleEdit.
void apply_edit(RowEdit& edit, StaffSheet& sheet);
// Makes a draft of each sheet in the folder that these edits change.
void apply_edits(std::vector<RowEdit>& edits, const fs::path& folder, SheetFiles& files);

}  // namespace gpulab::classroom
