#include "classroom/changes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "classroom/roster.hpp"
#include "report/phrases.hpp"
#include "support/text.hpp"

namespace gpulab::classroom {
namespace {

// The other sections are the columns of marks.csv.
bool is_graders_section(const SectionMark& section) {
  return std::ranges::count(all_values<model::Stage>(), section.title, report::title_of) > 0;
}

std::vector<std::string> causes_between(const Row& before, const Row& after) {
  if (before.attempts == 0 && after.attempts > 0) return {"work was handed in"};
  std::vector<std::string> causes;
  const auto note = [&](bool changed, const char* cause) {
    if (changed) causes.emplace_back(cause);
  };
  const bool same_work = before.key.submission == after.key.submission;
  note(!same_work, "another submission counts");
  note(same_work && before.key.assignment != after.key.assignment, "the lab changed");
  note(same_work && before.key.assignment == after.key.assignment &&
           before.key.secret != after.key.secret,
       "the secret changed");
  note(same_work && before.key.grader != after.key.grader, "gpulab's grading rules changed");
  note(same_work && before.key.device != after.key.device,
       "the device, the compiler or a checker changed");
  note(before.rubric != after.rubric, "the rubric changed");
  // Sections are matched by title, because marks.csv may have gained or lost a column.
  const auto in_any_section = [&](const auto& has_changed) {
    return std::ranges::any_of(after.sections, [&](const SectionMark& now) {
      const auto was = std::ranges::find(before.sections, now.title, &SectionMark::title);
      return has_changed(was != before.sections.end() ? *was : SectionMark{}, now);
    });
  };
  note(in_any_section([](const SectionMark& was, const SectionMark& now) {
         return !is_graders_section(now) &&
                (was.score != now.score || was.max_score != now.max_score);
       }),
       "marks.csv changed");
  note(before.override_score != after.override_score ||
           before.override_reason != after.override_reason ||
           in_any_section([](const SectionMark& was, const SectionMark& now) {
             return was.override_score != now.override_score;
           }),
       "an override changed");
  note(same_work && before.rubric_penalty != after.rubric_penalty, "its rubric items changed");
  note(same_work && !std::ranges::equal(before.waived, after.waived, {}, &WaivedFinding::index,
                                        &WaivedFinding::index),
       "a waiver changed");
  note(before.slip_days != after.slip_days, "the slip days spent on it changed");
  note(before.days_late != after.days_late || before.submitted != after.submitted ||
           (before.late_penalty != after.late_penalty && before.raw_score == after.raw_score),
       "its time or the late policy changed");
  return causes;
}

}  // namespace

std::string standing_of(const Row& row) {
  if (!row.score || !row.firm_score) return row.status;
  const std::string firm = fmt::format("{:g} / {:g}", *row.firm_score, row.firm_max_score);
  return row.firm_max_score < row.max_score
             ? fmt::format("{} (provisionally {:g} / {:g})", firm, *row.score, row.max_score)
             : firm;
}

std::string why_moved(const Row& before, const Row& after) {
  std::vector<std::string> parts = causes_between(before, after);
  const bool has_cause = !parts.empty();
  for (const SectionMark& section : after.sections) {
    const auto was = std::ranges::find(before.sections, section.title, &SectionMark::title);
    const std::optional<double> old = was != before.sections.end() ? was->score : std::nullopt;
    if (old == section.score || before.attempts == 0) continue;
    parts.push_back(fmt::format("{} from {} to {}", lower_case(section.title),
                                old ? marks_text(old) : "no mark",
                                section.score ? marks_text(section.score) : "no mark"));
  }
  if (!has_cause) parts.insert(parts.begin(), "it was graded again, or the staff's sheets changed");
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::vector<Change> changes_between(const ClassMarks& before, const ClassMarks& after) {
  // A roster that is added later may know a student by another of their ids.
  std::map<std::string, const Row*> now;
  for (const Row& row : after.rows) {
    for (const std::string& alias : row.aliases) now.emplace(alias, &row);
  }
  for (const Row& row : after.rows) now[as_alias(row.student)] = &row;
  std::vector<Change> changes;
  for (const Row& was : before.rows) {
    const auto found = now.find(as_alias(was.student));
    if (found == now.end()) {
      changes.push_back({was.student, standing_of(was), no_row,
                         "neither the source nor the roster has them now"});
    } else if (const Row& row = *found->second; standing_of(row) != standing_of(was)) {
      changes.push_back({row.student, standing_of(was), standing_of(row), why_moved(was, row)});
    }
  }
  return changes;
}

std::string to_csv(const std::vector<Change>& changes) {
  std::string text = "student,before,after,why\n";
  for (const auto& [student, before, after, why] : changes)
    text += csv_line({student, before, after, why});
  return text;
}

}  // namespace gpulab::classroom
