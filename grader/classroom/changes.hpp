// Whose marks have moved between two runs of `batch`, and why.
#pragma once

#include "classroom/class_marks.hpp"

namespace gpulab::classroom {

constexpr const char* no_row = "no row";  // The standing of a student who has left the gradebook.

struct Change {
  std::string student;
  std::string before;  // A score, or a status.
  std::string after;
  std::string why;

  bool operator==(const Change&) const = default;
};

// A row's score, or else its status.
std::string standing_of(const Row& row);
std::string why_moved(const Row& before, const Row& after);

// Students who are new to the gradebook are not among them.
std::vector<Change> changes_between(const ClassMarks& before, const ClassMarks& after);

std::string to_csv(const std::vector<Change>& changes);

}  // namespace gpulab::classroom
