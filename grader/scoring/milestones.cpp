// How far a submission has got through the hand-out's milestones. No mark depends on this.
#include "scoring/sections.hpp"

namespace gpulab::scoring {
namespace {

using Milestone = course::Rubric::Milestone;

// Each of these three returns what is left to do, or an empty message.

Message remaining_cases(const Observations& observed, const Milestone& milestone) {
  std::size_t count = 0;
  std::size_t passed = 0;
  for (const CaseOutcome& outcome : observed.cases) {
    if (std::ranges::count(milestone.groups, outcome.test_case.group) == 0) continue;
    ++count;
    if (!outcome.failure) ++passed;
  }
  if (count == 0 && !milestone.groups.empty()) return say("milestone.not-examined");
  return passed < count ? say("reason.cases-right", {{"passed", passed}, {"count", count}})
                        : Message();
}

Message remaining_rules(const Observations& observed, const Milestone& milestone) {
  for (const std::string& rule : milestone.rules) {
    if (std::ranges::count(observed.findings, rule, &Finding::name) > 0)
      return say("milestone.fix", {{"code", rule}});
  }
  return {};
}

Message remaining_sections(const Observations& observed, const Marks& marks,
                           const Milestone& milestone) {
  for (const Stage stage : milestone.sections) {
    if (!observed.stages.contains(stage)) return say("milestone.not-examined");
    const Section* section = marks.find(stage);
    if (section == nullptr) continue;  // It does not apply to this back end.
    if (!section->score) return say("milestone.not-examined");
    if (*section->score < section->max_score) {
      return say("milestone.marks", {{"section", say("stage", {{"stage", name_of(stage)}})},
                                     {"score", *section->score},
                                     {"max", section->max_score},
                                     {"provisional", section->provisional.has_value()}});
    }
  }
  return {};
}

}  // namespace

std::vector<MilestoneProgress> progress_of(const Observations& observed,
                                           const course::Rubric& rubric, const Marks& marks) {
  std::vector<MilestoneProgress> progress;
  if (observed.cases.empty() || observed.grader_error || observed.has(Effect::voids_marks))
    return progress;
  for (const Milestone& milestone : rubric.milestones) {
    Message remaining = remaining_cases(observed, milestone);
    if (milestone.groups.empty() && !observed.did_real_work())
      remaining = say("milestone.not-started");
    if (remaining.empty()) remaining = remaining_rules(observed, milestone);
    if (remaining.empty()) remaining = remaining_sections(observed, marks, milestone);
    progress.push_back({milestone.title, remaining.empty(), remaining});
  }
  return progress;
}

}  // namespace gpulab::scoring
