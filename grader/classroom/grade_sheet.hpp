// Where each platform's grade sheet has its students, and the lab's column.
//
// The column is never guessed: its title must be the lab's, or the user must name it.
#pragma once

#include "classroom/class_marks.hpp"
#include "classroom/worksheet.hpp"

namespace gpulab::classroom {

enum class Platform : std::uint8_t { canvas, moodle, brightspace };
constexpr auto names_of(Platform /*tag*/) { return std::array{"canvas", "moodle", "brightspace"}; }

// One student's row of such a sheet.
struct SheetStudent {
  Sheet::Row row;
  std::string
      id;  // The platform's own, which its downloads have too. Brightspace's sheet has none.
  std::vector<std::string> other_ids;
  std::string name;
  std::vector<std::string> possible_groups;
};

struct GradeSheet {
  Sheet sheet;
  std::vector<SheetStudent> students;
  std::size_t mark = 0;
  Sheet::Column comment;
  std::optional<double> max_score;
  // A platform's import overwrites every cell that it is given. So if these sets are not empty, the
  // exported sheet has only these columns. It has only these rows, and the rows that got a mark.
  std::set<std::size_t> columns_to_keep;
  std::set<std::size_t> rows_to_keep;
};

Sheet open_grade_sheet(const fs::path& file, Platform platform);
// Throws UsageError if it is not that platform's sheet, or the column is in doubt.
GradeSheet read_grade_sheet(Sheet sheet, Platform platform, const ClassMarks& class_marks,
                            const std::optional<std::string>& column);

}  // namespace gpulab::classroom
