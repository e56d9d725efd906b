// From a student's graded attempts and the staff's decisions to their row. It runs nothing.
#pragma once

#include "classroom/class_marks.hpp"
#include "classroom/staff.hpp"

namespace gpulab::classroom {

// Those that may count, and so must be graded: the last, or all if the best counts.
std::vector<const Entry*> attempts_that_may_count(const Decisions& decided, const Policy& policy);

struct Graded {
  const Entry* entry;
  Key key;
  grading::Result result;
};

// `graded` are of those attempts. `nominal` has the sections of a student who has none. Also
// returns the one that counts, or null.
std::pair<Row, const Graded*> make_row(const Person& person, const Staff& staff,
                                       const std::vector<Graded>& graded,
                                       const grading::Marks& nominal);

}  // namespace gpulab::classroom
