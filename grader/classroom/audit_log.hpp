// audit.csv: who changed which mark or which row of a sheet, when, from what, and why.
//
// Lines are only ever added. Together their edits give the sheets as they were last seen, so an
// edit that was made in a spreadsheet shows up as a difference, and is logged and undone like any
// other. No mark depends on the log.
#pragma once

#include "classroom/changes.hpp"
#include "classroom/sheet_edits.hpp"

namespace gpulab::classroom {

struct AuditLine {
  std::string time;
  std::string who;
  Change change;  // `before` and `after` are empty unless the line records a mark.
  RowEdit edit;   // Its sheet is empty unless the line records an edit.
};

// Whoever edits a folder's sheets, or adds to its log, must hold this. It is held only briefly.
FileLock lock_sheets(const fs::path& folder);

class AuditLog {
 public:
  // The folder is a class's or a term's. Throws UsageError if the log is damaged.
  explicit AuditLog(const fs::path& folder);
  [[nodiscard]] static fs::path file_in(const fs::path& folder) { return folder / "audit.csv"; }

  [[nodiscard]] const std::vector<AuditLine>& lines() const { return lines_; }
  // Indexes into lines(), the oldest first. A team's lines are under the team's name.
  [[nodiscard]] std::vector<std::size_t> about(const std::string& student) const;
  // The index of the last line that records this student's mark.
  [[nodiscard]] std::optional<std::size_t> last_mark_of(const std::string& student) const;

  // Gives them the present time.
  void append(std::vector<AuditLine> lines);
  // Logs the rows of the sheets in this folder that differ from what the log knows.
  void record_edits_by_hand(const fs::path& sheets);

 private:
  void remember(AuditLine line);

  fs::path file_;
  std::vector<AuditLine> lines_;
  std::map<std::string, std::vector<std::size_t>> by_student_;
};

}  // namespace gpulab::classroom
