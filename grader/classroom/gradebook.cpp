#include "classroom/gradebook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/phrases.hpp"
#include "scoring/scoring.hpp"
#include "support/display.hpp"

namespace gpulab::classroom {
namespace {

using model::Status;

using model::to_hundredths;

int days_late(const Entry& entry, const Decisions& decided, const Policy& policy) {
  if (!entry.time || !policy.deadline) return 0;
  return policy.days_late(*entry.time, decided.extension.value_or(*policy.deadline));
}

std::vector<const Entry*> in_order(std::vector<const Entry*> attempts) {
  std::ranges::stable_sort(attempts, {}, &Entry::time);
  return attempts;
}

// The order of two different attempts is unknown if one has no time, or if both have the same time.
std::optional<std::string> doubt_about_order(const std::vector<const Entry*>& attempts,
                                             const Entry& last) {
  for (const Entry* other : attempts) {
    const bool is_ordered =
        other->time && (other->time != last.time || last.origin == Entry::Origin::drop_box);
    if (other->submission == last.submission || is_ordered) continue;
    return fmt::format(
        "{} and {} differ, and nothing says which is the later. Give their times in times.csv.",
        other->source, last.source);
  }
  return std::nullopt;
}

std::optional<std::string> doubt_about_lateness(const Entry& entry, const Policy& policy) {
  if (!entry.flagged_late || (policy.percent_per_day == 0.0 && !policy.most_days))
    return std::nullopt;
  if (!entry.time) return "It is marked LATE, with no time. Give that in times.csv.";
  if (!policy.deadline) return "It is marked LATE, and policy.csv has no deadline.";
  // gpulab's deadline includes the whole of its minute, but the platform's may not.
  if (*entry.time > *policy.deadline - std::chrono::minutes(1)) return std::nullopt;
  return fmt::format(
      "It is marked LATE, but its time, {}, is before the deadline. Correct the time in "
      "times.csv, or `accept` it in overrides.csv.",
      policy.calendar.write(*entry.time));
}

std::vector<std::string> doubts_about(const Entry& entry, const Decisions& decided,
                                      const Policy& policy) {
  std::vector<std::string> doubts = entry.doubts;
  if (auto doubt = doubt_about_lateness(entry, policy)) doubts.push_back(*std::move(doubt));
  if (auto doubt =
          policy.best_attempt ? std::nullopt : doubt_about_order(decided.attempts, entry)) {
    doubts.push_back(*std::move(doubt));
  }
  return doubts;
}

std::vector<SectionMark> sections_of(const model::Marks& marks, const Staff& staff,
                                     const Decisions& decided) {
  std::vector<SectionMark> sections;
  sections.reserve(marks.sections.size() + staff.sections().size());
  for (const model::Section& section : marks.sections) {
    sections.push_back({.title = report::title_of(section.stage),
                        .score = section.score,
                        .max_score = section.max_score,
                        .provisional = section.provisional.has_value(),
                        .firm_score = section.firm_score,
                        .firm_max_score = section.firm_max_score});
  }
  for (const auto& [title, max_score] : staff.sections()) {
    const auto given = decided.marks.find(as_label(title));
    sections.push_back({title,
                        given != decided.marks.end() ? std::optional(given->second) : std::nullopt,
                        max_score});
  }
  for (SectionMark& section : sections) {
    const auto found = decided.overrides.find(as_label(section.title));
    if (found == decided.overrides.end()) continue;
    section.override_score = found->second.score;
    section.override_reason = found->second.reason;
    section.provisional = false;
  }
  return sections;
}

struct Sum {
  std::optional<double> score = 0;  // None if a part has none.
  double max_score = 0;

  void add(std::optional<double> part, double most) {
    score = score && part ? std::optional(to_hundredths(*score + *part)) : std::nullopt;
    max_score = to_hundredths(max_score + most);
  }
};

void add_up(Row& row, const Policy& policy) {
  Sum raw;
  Sum amended;
  Sum firm;
  for (const SectionMark& section : row.sections) {
    const std::optional<double>& set = section.override_score;
    raw.add(section.score, section.max_score);
    amended.add(set ? set : section.score, section.max_score);
    // Staff who set a section's mark have examined all of it.
    firm.add(set ? set : section.firm_score, set ? section.max_score : section.firm_max_score);
  }
  const auto penalty_on = [&](const Sum& sum) {
    return to_hundredths(policy.penalty(row.days_late, sum.score.value_or(0), sum.max_score));
  };
  row.raw_score = raw.score;
  row.max_score = raw.max_score;
  row.late_penalty = penalty_on(amended);
  row.firm_max_score = firm.max_score;
  if (!amended.score) return;
  row.score = to_hundredths(*amended.score - row.late_penalty);
  row.firm_score = to_hundredths(firm.score.value_or(0) - penalty_on(firm));
}

bool is_overridden(const Row& row, model::Stage stage) {
  return std::ranges::any_of(row.sections, [&](const SectionMark& section) {
    return section.title == report::title_of(stage) && section.override_score;
  });
}

// A finding that holds back only some sections is settled once staff have marked those.
std::vector<std::string> doubts_of_grader(const model::Result& result, const Row& row) {
  const auto overridden = [&](model::Stage stage) { return is_overridden(row, stage); };
  if (std::ranges::all_of(result.marks.sections, overridden, &model::Section::stage)) return {};
  if (const auto& error = result.observed.grader_error) return {*error};
  if (result.marks.status != Status::needs_review) return {};
  const std::set<model::Stage>& withheld = result.observed.withheld;
  const bool withheld_are_marked = std::ranges::all_of(withheld, [&](model::Stage stage) {
    return overridden(stage) || result.marks.find(stage) == nullptr;
  });
  std::vector<std::string> doubts;
  for (const model::Finding& finding : result.observed.findings) {
    const bool holds_sections =
        finding.code == model::FindingCode::unsupported || withheld.contains(finding.stage);
    if (finding.effect == model::Effect::needs_review && !(holds_sections && withheld_are_marked))
      doubts.push_back(fmt::format("{}: {}", finding.name(), report::words(finding.message)));
  }
  return doubts;
}

Row row_for(const Graded& graded, const Staff& staff, const Decisions& decided) {
  const Entry& entry = *graded.entry;
  const model::Result& result = graded.result;
  const Policy& policy = staff.policy();
  const std::vector<const Entry*> all = in_order(decided.attempts);
  Row row{.sections = sections_of(result.marks, staff, decided),
          .backend = result.backend.value_or(""),
          .device = result.device ? result.device->name : "",
          .submitted = entry.time ? policy.calendar.write(*entry.time) : "",
          .days_late = days_late(entry, decided, policy),
          .attempt = static_cast<std::size_t>(std::ranges::find(all, &entry) - all.begin()) + 1,
          .attempts = all.size(),
          .source = entry.source,
          .feedback_prefix = entry.feedback_prefix,
          .attachment = entry.attachment,
          .key = graded.key};
  add_up(row, policy);
  for (const model::Unexamined& part : result.marks.unexamined) {
    if (!is_overridden(row, part.gap.stage)) row.not_examined.push_back(report::in_words(part));
  }

  const std::vector<std::string> of_grader = doubts_of_grader(result, row);
  row.review = doubts_about(entry, decided, policy);
  row.review.insert(row.review.end(), of_grader.begin(), of_grader.end());
  if (decided.overrides.contains(total_section) && row.score) row.review.clear();
  for (const SectionMark& section : std::span(row.sections).last(staff.sections().size())) {
    if (!section.score && !section.override_score) {
      row.review.push_back(fmt::format("{} has no mark in marks.csv.", section.title));
    }
  }
  if (result.marks.status == Status::not_built && result.submission.problem) {
    row.remarks.push_back(*result.submission.problem);
  }

  const bool failed = result.marks.status == Status::grader_error && !of_grader.empty();
  const bool unbuilt = result.marks.status == Status::not_built && row.score == 0.0;
  row.status = name_of(failed                ? Status::grader_error
                       : !row.review.empty() ? Status::needs_review
                       : unbuilt             ? Status::not_built
                                             : Status::graded);
  if (!row.review.empty()) row.score = row.firm_score = std::nullopt;
  return row;
}

// An attempt that has no score yet might be the best, so staff must look at it. Of equal attempts,
// the later one wins.
std::size_t best_of(const std::vector<Row>& rows) {
  const auto rank = [](const Row& row) {
    const double share = row.firm_score ? *row.firm_score / std::max(row.firm_max_score, 0.01) : 1;
    return std::pair(share, row.firm_score.has_value());
  };
  return static_cast<std::size_t>(rows.rend() -
                                  std::ranges::max_element(rows.rbegin(), rows.rend(), {}, rank)) -
         1;
}

}  // namespace

model::Marks nominal_marks(const course::Assignment& assignment) {
  model::Observations nothing{model::all_stages(), assignment.fault_classes};
  nothing.grader_error = "";
  return scoring::mark(nothing, assignment.rubric);
}

std::vector<const Entry*> attempts_that_may_count(const Decisions& decided, const Policy& policy) {
  std::vector<const Entry*> attempts = in_order(decided.attempts);
  if (policy.most_attempts && attempts.size() > *policy.most_attempts)
    attempts.resize(*policy.most_attempts);
  // An attempt that is too late to earn anything does not replace one that came in time.
  while (attempts.size() > 1 && policy.is_too_late(days_late(*attempts.back(), decided, policy))) {
    attempts.pop_back();
  }
  return policy.best_attempt || attempts.empty() ? attempts : std::vector{attempts.back()};
}

std::pair<Row, const Graded*> make_row(const Person& person, const Staff& staff,
                                       const std::vector<Graded>& graded,
                                       const model::Marks& nominal) {
  const Decisions& decided = staff.about(person);
  std::vector<Row> rows;
  rows.reserve(graded.size());
  for (const Graded& one : graded) rows.push_back(row_for(one, staff, decided));

  Row row{.status = missing_status};
  const Graded* counted = nullptr;
  if (rows.empty()) {
    row.sections = sections_of(nominal, staff, decided);
    add_up(row, staff.policy());
    if (row.score) row.status = name_of(Status::graded);
  } else {
    const std::size_t best = best_of(rows);
    row = std::move(rows[best]);
    counted = &graded[best];
  }
  if (const auto total = decided.overrides.find(total_section); total != decided.overrides.end()) {
    row.override_reason = total->second.reason;
    if (total->second.score) {
      row.score = row.firm_score = row.override_score = total->second.score;
      row.firm_max_score = row.max_score;
      row.not_examined.clear();
      row.status = name_of(Status::graded);
      row.review.clear();
    } else if (!row.score && counted != nullptr) {
      row.review.emplace_back("It cannot be accepted while a section has no mark.");
    }
  }
  row.student = printable(person.id);
  row.name = printable(person.name);
  row.email = person.email;
  row.team = person.team;
  row.aliases = person.aliases;
  return {std::move(row), counted};
}

}  // namespace gpulab::classroom
