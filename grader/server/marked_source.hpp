// An attempt's source with its findings and comments on their lines, for a marker or its student.
#pragma once

#include "classroom/gradebook.hpp"
#include "server/shown_names.hpp"

namespace gpulab::server {

struct ShownComment {
  classroom::LineComment comment;
  classroom::Record row;  // Only for a reader who can remove it.
};

struct MarkedSource {
  const model::Result* result;
  const classroom::Row* row;
  std::vector<classroom::WaivedFinding> waived;
  std::vector<ShownComment> comments;
  std::string attempt;  // As a new row of a sheet names it. Empty for a reader who cannot edit.
};

// The fragment source.html.
std::string render_source(const Visit& visit, const MarkedSource& source);

// The lines of a mark sheet, for marks_table.html.
std::string render_marks(const Visit& visit, const classroom::Row& row,
                         const model::Result* result);

}  // namespace gpulab::server
