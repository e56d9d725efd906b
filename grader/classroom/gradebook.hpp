// From a student's graded attempts and the staff's decisions to their row. It runs nothing.
#pragma once

#include "classroom/class_marks.hpp"
#include "classroom/staff.hpp"

namespace gpulab::classroom {

// Marks whose sections have their maxima, but no scores.
model::Marks nominal_marks(const course::Assignment& assignment);

// The attempts that may count, and so must be graded: the last one, or all of them if the best
// counts. Slip days may let one more count, which would be too late without them.
std::vector<const Entry*> attempts_that_may_count(const Decisions& decided, const Policy& policy);

struct Graded {
  const Entry* entry = nullptr;
  jobs::Key key;
  model::Result result;  // It is marked with the waivers.
  std::vector<WaivedFinding> waived;
  model::Marks graders_marks;  // Without them.
};

// The student's attempts, in order of time.
std::vector<const Entry*> attempts_in_order(const Decisions& decided);
AttemptName name_of_attempt(const Entry& entry, const Decisions& decided);

// The comment as its student reads it. Its item's marks are given in full.
LineComment as_line_comment(const Comment& comment, const FileSet& files);

// Returns the student's row, and the attempt that counts or null. `graded` has the results of
// attempts_that_may_count(). `nominal` gives the sections for a student who has no attempt.
std::pair<Row, const Graded*> make_row(const Person& person, const Staff& staff,
                                       const std::vector<Graded>& graded,
                                       const model::Marks& nominal);

}  // namespace gpulab::classroom
