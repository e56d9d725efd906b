// A submission's marks, as scoring::mark() works them out.
//
// Every mark is earned, lost or not examined. The firm score and the firm maximum leave out the
// marks that were not examined. They are what a gradebook, an export or an autograder host counts.
#pragma once

#include <cmath>

#include "model/observations.hpp"

namespace gpulab::model {

using course::Status;

// One line of the mark sheet. A section's items add up to the section's marks.
struct Item {
  Message title;
  double score = 0;
  double max_score = 0;
  Message reason;
  double firm_score = score;
  double firm_max_score = max_score;
};

struct Section {
  Stage stage = Stage::correctness;
  std::optional<double> score;  // None if the grader failed, or if a person must mark the section.
  double max_score = 0;
  std::optional<Message> provisional;  // Set if none of the section is examined, and says why.
  std::vector<Item> items;
  std::optional<double> firm_score = score;
  double firm_max_score = max_score;
};

// Marks that are in neither the firm score nor the firm maximum.
struct Unexamined {
  Gap gap;
  double marks = 0;
};

struct MilestoneProgress {
  std::string title;
  bool done = false;
  Message remaining;  // What still stands in the way. Empty if the milestone is done.
};

struct Marks {
  Status status = Status::graded;
  std::optional<double> score;
  double max_score = 0;
  std::vector<Section> sections;
  std::optional<double> firm_score = score;
  double firm_max_score = max_score;
  std::vector<Unexamined> unexamined;
  std::vector<MilestoneProgress> milestones;
  Message speed_summary;  // The submission's time, and the time that full marks need.
  Message speed_advice;   // The one thing most likely to help. Empty at full marks.

  [[nodiscard]] const Section* find(Stage stage) const {
    const auto found = std::ranges::find(sections, stage, &Section::stage);
    return found != sections.end() ? &*found : nullptr;
  }
};

// All marks are rounded like this. Adding 0.0 turns -0 into 0.
inline double to_hundredths(double marks) { return (std::round(marks * 100) / 100) + 0.0; }

}  // namespace gpulab::model
