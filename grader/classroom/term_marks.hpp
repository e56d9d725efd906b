// A term's marks: each student's rows of all the labs, and their total.
#pragma once

#include "classroom/export.hpp"
#include "classroom/roster.hpp"

namespace gpulab::classroom {

struct TermLab {
  std::shared_ptr<const ClassMarks> marks;
  Policy policy;
};

struct TermRow {
  std::string student;
  std::string name;
  std::string email;
  bool is_listed = false;        // On the term's roster.
  std::vector<const Row*> labs;  // Null where the lab has no row for them.
  int slip_days_used = 0;
  // The weighted mean of the labs' firm percentages. A lab with nothing handed in counts as 0.
  // There is none while a lab that has any weight waits for a mark.
  std::optional<double> total;
};

struct TermMarks {
  std::vector<TermLab> labs;
  std::vector<TermRow> rows;
  std::vector<std::string> notes;
};

// Throws UsageError if one id stands for different people in two labs.
TermMarks add_up_term(const Roster& roster, std::vector<TermLab> labs);

std::string to_gradebook(const TermMarks& term);

// One sheet with a column for each lab, to import into a platform. For Canvas and Brightspace it is
// made from `sheet`, their own export. Throws UsageError if a lab's column is in doubt.
Export fill_in_term(const TermMarks& term, Platform platform, const fs::path& sheet);

}  // namespace gpulab::classroom
