// Fills a class's marks into the sheet that a platform gave out, and packs the feedback for it.
#pragma once

#include "classroom/grade_sheet.hpp"
#include "classroom/returned_file.hpp"

namespace gpulab::classroom {

struct ExportOptions {
  Platform platform = Platform::canvas;
  fs::path sheet;
  std::optional<std::string> column;  // By default, the column that has the lab's title.
  bool provisional = false;           // Whether provisional marks count.
};

struct Export {
  std::string sheet;
  std::string column;
  std::size_t filled = 0;
  std::vector<std::string> notes;  // On whatever was not filled in, or was scaled.
  std::vector<ReturnedFile> feedback;
};

// Fills in only the rows that have a score. Throws UsageError if the sheet cannot be used.
Export fill_in(const ClassMarks& class_marks, const ExportOptions& options);

struct LabColumn {
  const ClassMarks* marks = nullptr;
  std::optional<std::string> heading;
};
// The same for several labs in one sheet, with no feedback. Each note starts with its lab.
Export fill_in_labs(const std::vector<LabColumn>& labs, ExportOptions options);

}  // namespace gpulab::classroom
