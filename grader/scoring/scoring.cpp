#include "scoring/scoring.hpp"

#include <utility>

#include "scoring/sections.hpp"
#include "scoring/speed.hpp"

namespace gpulab::scoring {
namespace {

// Adds up the section's items, and multiplies every figure by `scale`.
void add_up(Section& section, double scale) {
  double score = 0;
  double firm_score = 0;
  for (Item& item : section.items) {
    if (section.provisional) item.firm_score = item.firm_max_score = 0;
    score += item.score;
    firm_score += item.firm_score;
    for (double* figure : {&item.score, &item.max_score, &item.firm_score, &item.firm_max_score}) {
      *figure = to_hundredths(*figure * scale);
    }
  }
  section.max_score = to_hundredths(section.max_score * scale);
  section.firm_max_score = to_hundredths(section.firm_max_score * scale);
  if (section.items.empty()) return;
  section.score = to_hundredths(score * scale);
  section.firm_score = to_hundredths(firm_score * scale);
}

Status status_of(const Observations& observed) {
  if (observed.grader_error) return Status::grader_error;
  if (observed.has(Effect::not_built)) return Status::not_built;
  return observed.has(Effect::needs_review) && !observed.has(Effect::voids_marks)
             ? Status::needs_review
             : Status::graded;
}

// A result that needs review keeps the marks of the sections that were examined, if any case ran.
bool can_be_marked(const Observations& observed, Status status, Stage stage) {
  if (status != Status::needs_review) return status != Status::grader_error;
  return !observed.cases.empty() && !observed.withheld.contains(stage);
}

}  // namespace

Marks mark(const Observations& observed, const course::Rubric& rubric) {
  std::map<Stage, double> weights{{Stage::correctness, 0},
                                  {Stage::error_handling, rubric.error_handling_marks},
                                  {Stage::safety, rubric.safety_marks},
                                  {Stage::performance, rubric.performance_marks}};
  for (const course::Rubric::Group& group : rubric.groups)
    weights[Stage::correctness] += group.marks;
  double all = 0;
  for (const auto& [stage, weight] : weights) all += weight;
  // If the back end has no calls that can fail, the other sections share out the marks for error
  // handling, in proportion to their own.
  const double shared_out =
      observed.fault_classes.empty() ? std::exchange(weights[Stage::error_handling], 0) : 0;
  const double scale = all > shared_out ? all / (all - shared_out) : 1;

  Marks marks{.status = status_of(observed)};
  double score = 0;
  double firm_score = 0;
  for (const auto& [stage, weight] : weights) {
    if (weight == 0 || !observed.stages.contains(stage)) continue;
    Section& section = marks.sections.emplace_back(Section{.stage = stage, .max_score = weight});
    if (const Gap* gap = observed.gap_in(stage)) section.provisional = gap->reason;
    for (const auto& [gap, left_out] : unexamined_in(observed, rubric, stage, weight)) {
      section.firm_max_score -= left_out;
      marks.unexamined.push_back({gap, to_hundredths(left_out * scale)});
    }
    if (can_be_marked(observed, marks.status, stage))
      section.items = items_of(observed, rubric, section);
    add_up(section, scale);
    score += section.score.value_or(0);
    firm_score += section.firm_score.value_or(0);
    marks.max_score = to_hundredths(marks.max_score + section.max_score);
    marks.firm_max_score = to_hundredths(marks.firm_max_score + section.firm_max_score);
  }
  if (marks.status == Status::graded || marks.status == Status::not_built) {
    marks.score = to_hundredths(score);
    marks.firm_score = to_hundredths(firm_score);
  }
  marks.milestones = progress_of(observed, rubric, marks);
  if (observed.speed) {
    marks.speed_summary = summary_of(*observed.speed, rubric);
    marks.speed_advice = most_helpful_advice(*observed.speed, observed.counts, rubric);
  }
  return marks;
}

}  // namespace gpulab::scoring
