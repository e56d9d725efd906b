// Turns observations into marks. This runs nothing, so a course can rescore under another rubric.
//
// Every mark is earned, lost or not examined. The firm score and the firm maximum leave out the
// marks that were not examined, and are what a gradebook, an export or a host counts. Which marks
// those are depends on the machine, never on the submission.
#pragma once

#include "grading/observations.hpp"

namespace gpulab::grading {

enum class Status : std::uint8_t { graded, not_built, needs_review, grader_error };
std::string name_of(Status status);

// The least gap between the naive and hand-out rungs that makes a fair curve.
constexpr double least_reference_gap = 1.5;

// A line of the mark sheet. A section's items add up to it.
struct Item {
  std::string title;
  double score = 0;
  double max_score = 0;
  std::string reason;
  double firm_score = score;
  double firm_max_score = max_score;
};

struct Section {
  Stage stage = Stage::correctness;
  std::optional<double> score;  // None if the grader failed, or it is withheld.
  double max_score = 0;
  std::optional<std::string> provisional;  // Why none of the section is examined.
  std::vector<Item> items;
  std::optional<double> firm_score = score;
  double firm_max_score = max_score;
};

// Marks that are in neither the firm score nor the firm maximum.
struct Unexamined {
  Gap gap;
  double marks = 0;
};

struct Marks {
  Status status = Status::graded;
  std::optional<double> score;
  double max_score = 0;
  std::vector<Section> sections;
  std::optional<double> firm_score = score;
  double firm_max_score = max_score;
  std::vector<Unexamined> unexamined;

  [[nodiscard]] const Section* find(Stage stage) const;
};

Marks mark(const Observations& observed, const course::Rubric& rubric);

// The share of the performance marks that a time earns. Both times are over the hand-out rung's.
double speed_share(double time, double naive_time, const course::Rubric& rubric);

// How unsure a time is, as a share of it. The naive rung's time bends the curve, so its noise
// counts too, as far as it moves the mark. Both are over the hand-out rung's.
double speed_noise(const execution::MedianInterval& time,
                   const execution::MedianInterval& naive_time, const course::Rubric& rubric);

// The share that it earns or, if the times were noisy, the most that their intervals allow.
double best_speed_share(const Speed& speed, const course::Rubric& rubric);

}  // namespace gpulab::grading
