// Where Moodle's grading worksheet has what. Its headings and identifiers are in the site's
// language, so the columns are found by their order and their cells.
#pragma once

#include "classroom/sheet.hpp"

namespace gpulab::classroom {

struct Worksheet {
  std::size_t id = 0;
  Sheet::Column name;  // Blind marking leaves it out.
  Sheet::Column email;
  std::size_t grade = 0;
  std::size_t maximum = 0;
  Sheet::Column submitted;

  // "501", from "Participant 501" or "Teilnehmer/in501".
  [[nodiscard]] std::string participant_in(const Sheet::Row& row) const;
  // The cells among which a group assignment's worksheet has the student's group.
  [[nodiscard]] std::vector<std::string> possible_groups_in(const Sheet::Row& row) const;
};

// Nothing if the sheet is no such worksheet.
std::optional<Worksheet> as_worksheet(const Sheet& sheet);

}  // namespace gpulab::classroom
