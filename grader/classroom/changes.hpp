// Whose marks have moved between two runs of `batch`, and why.
#pragma once

#include "classroom/class_marks.hpp"

namespace gpulab::classroom {

struct Change {
  std::string student;
  std::string before;  // A score, or a status.
  std::string after;
  std::string why;
};

// Students who are new to the gradebook are not among them.
std::vector<Change> changes_between(const ClassMarks& before, const ClassMarks& after);

std::string to_csv(const std::vector<Change>& changes);

}  // namespace gpulab::classroom
