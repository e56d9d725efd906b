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

int days_late(const Entry& entry, const Decisions& decided, const Policy& policy, int slip_days) {
  if (!entry.time || !policy.deadline) return 0;
  const Time due = decided.extension.value_or(*policy.deadline);
  return policy.days_late(*entry.time,
                          slip_days > 0 ? policy.calendar.days_after(due, slip_days) : due);
}

// More than this many would change nothing.
int most_useful_slip_days(const Decisions& decided, const Policy& policy) {
  int latest = 0;
  for (const Entry* entry : decided.attempts)
    latest = std::max(latest, days_late(*entry, decided, policy, 0));
  return std::min(latest, decided.slip_days_left);
}

// The attempts that may count if the student spends this many slip days.
std::vector<const Entry*> candidates_with(int slip_days, const Decisions& decided,
                                          const Policy& policy) {
  std::vector<const Entry*> attempts = attempts_in_order(decided);
  if (policy.most_attempts && attempts.size() > *policy.most_attempts)
    attempts.resize(*policy.most_attempts);
  // An attempt that is too late to earn anything does not replace one that came in time.
  while (attempts.size() > 1 &&
         policy.is_too_late(days_late(*attempts.back(), decided, policy, slip_days))) {
    attempts.pop_back();
  }
  return policy.best_attempt || attempts.empty() ? attempts : std::vector{attempts.back()};
}

const Override* override_of(const std::string& section, const Decisions& decided,
                            const AttemptName& attempt) {
  const auto found = decided.overrides.find(section);
  return found != decided.overrides.end() && found->second.attempt.covers(attempt) ? &found->second
                                                                                   : nullptr;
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
  if (!entry.time)
    return "It is marked LATE, with no time. Give that in times.csv, or save Canvas's list of "
           "submissions among the sheets as submissions.json.";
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
  if (entry.flagged_on_time && policy.penalty(days_late(entry, decided, policy, 0), 1, 1) > 0) {
    doubts.emplace_back(
        "It is late by policy.csv, but not by its due date in Canvas. Give the student an "
        "extension, or `accept` the penalty in overrides.csv.");
  }
  if (auto doubt =
          policy.best_attempt ? std::nullopt : doubt_about_order(decided.attempts, entry)) {
    doubts.push_back(*std::move(doubt));
  }
  return doubts;
}

std::vector<SectionMark> sections_of(const model::Marks& marks, const Staff& staff,
                                     const Decisions& decided, const AttemptName& attempt) {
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
  for (const auto& [title, max_score, heading] : staff.sections()) {
    const auto given = decided.marks.find(as_label(title));
    sections.push_back({title,
                        given != decided.marks.end() ? std::optional(given->second) : std::nullopt,
                        max_score});
  }
  for (SectionMark& section : sections) {
    const Override* set = override_of(as_label(section.title), decided, attempt);
    if (set == nullptr) continue;
    section.override_score = set->score;
    section.override_reason = set->reason;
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

  void amend(double marks) {
    if (score) score = to_hundredths(std::clamp(*score + marks, 0.0, std::max(*score, max_score)));
  }
};

double rubric_marks_for(const std::string& section, const Row& row) {
  double marks = 0;
  for (const LineComment& comment : row.comments) {
    if (comment.section == section) marks += comment.marks;
  }
  return marks;
}

void add_up(Row& row, const Policy& policy) {
  Sum raw;
  Sum overridden;
  Sum amended;
  Sum firm;
  for (SectionMark& section : row.sections) {
    section.rubric_marks = rubric_marks_for(as_label(section.title), row);
    raw.add(section.score, section.max_score);
    overridden.add(section.override_score ? section.override_score : section.score,
                   section.max_score);
    amended.add(section.amended_score(), section.max_score);
    firm.add(section.amended_firm_score(), section.amended_firm_max_score());
  }
  for (Sum* sum : {&amended, &firm}) sum->amend(rubric_marks_for(total_section, row));
  const auto penalty_on = [&](const Sum& sum) {
    return to_hundredths(policy.penalty(row.days_late, sum.score.value_or(0), sum.max_score));
  };
  row.raw_score = raw.score;
  row.max_score = raw.max_score;
  row.late_penalty = penalty_on(amended);
  row.firm_late_penalty = penalty_on(firm);
  row.firm_max_score = firm.max_score;
  if (!amended.score) return;
  row.rubric_penalty = to_hundredths(overridden.score.value_or(0) - *amended.score);
  row.score = to_hundredths(*amended.score - row.late_penalty);
  row.firm_score = to_hundredths(firm.score.value_or(0) - row.firm_late_penalty);
}

// An item's marks count once, on however many lines the student has it.
std::vector<LineComment> comments_on(const AttemptName& attempt, const FileSet& files,
                                     const Decisions& decided) {
  std::vector<LineComment> comments;
  std::set<const RubricItem*> given;
  for (const Comment& comment : decided.comments) {
    if (!comment.attempt.covers(attempt)) continue;
    LineComment& placed = comments.emplace_back(as_line_comment(comment, files));
    if (!given.insert(comment.item).second) placed.marks = 0;
  }
  return comments;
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

enum class Comments : bool { left_out, counted };

Row row_for(const Graded& graded, const Staff& staff, const Decisions& decided, int slip_days,
            Comments comments) {
  const Entry& entry = *graded.entry;
  const model::Result& result = graded.result;
  const Policy& policy = staff.policy();
  const AttemptName attempt = name_of_attempt(entry, decided);
  Row row{.sections = sections_of(result.marks, staff, decided, attempt),
          .slip_days = slip_days,
          .waived = graded.waived,
          .backend = result.backend.value_or(""),
          .device = result.device ? result.device->name : "",
          .submitted = entry.time ? policy.calendar.write(*entry.time) : "",
          .days_late = days_late(entry, decided, policy, slip_days),
          .attempt = attempt.number,
          .attempts = decided.attempts.size(),
          .attempt_tag = attempt.tag,
          .source = entry.source,
          .feedback_prefix = entry.feedback_prefix,
          .attachment = entry.attachment,
          .key = graded.key};
  if (comments == Comments::counted)
    row.comments = comments_on(attempt, result.submission.files, decided);
  add_up(row, policy);
  for (const model::Unexamined& part : result.marks.unexamined) {
    if (!is_overridden(row, part.gap.stage)) row.not_examined.push_back(report::in_words(part));
  }

  const std::vector<std::string> of_grader = doubts_of_grader(result, row);
  row.review = doubts_about(entry, decided, policy);
  row.review.insert(row.review.end(), of_grader.begin(), of_grader.end());
  if (override_of(total_section, decided, attempt) != nullptr && row.score) row.review.clear();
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
// the later one wins. Rubric items are left out here. Otherwise a marker's deduction would hand the
// place to an attempt that nobody has read.
const Graded& best_of(const std::vector<const Graded*>& candidates, const Staff& staff,
                      const Decisions& decided, int slip_days) {
  if (candidates.size() == 1) return *candidates[0];
  const auto rank = [&](const Graded* graded) {
    const Row row = row_for(*graded, staff, decided, slip_days, Comments::left_out);
    const double share = row.firm_score ? *row.firm_score / std::max(row.firm_max_score, 0.01) : 1;
    return std::pair(share, row.firm_score.has_value());
  };
  return **std::ranges::max_element(candidates.rbegin(), candidates.rend(), {}, rank);
}

void override_total(Row& row, const Override& total) {
  row.override_reason = total.reason;
  if (total.score) {
    row.score = row.firm_score = row.override_score = total.score;
    row.firm_max_score = row.max_score;
    row.not_examined.clear();
    row.status = name_of(Status::graded);
    row.review.clear();
  } else if (!row.score && row.attempts > 0) {
    row.review.emplace_back("It cannot be accepted while a section has no mark.");
  }
}

// Work that has no score yet is taken to earn full marks, so that its slip days are set aside.
double share_after_lateness(const Row& row, const Policy& policy) {
  return row.firm_score ? *row.firm_score / std::max(row.firm_max_score, 0.01)
                        : 1 - policy.penalty(row.days_late, 1, 1);
}

// Spends the fewest slip days that give the highest mark.
std::pair<Row, const Graded*> row_of_best_attempt(const std::vector<Graded>& graded,
                                                  const Staff& staff, const Decisions& decided) {
  const Policy& policy = staff.policy();
  std::pair<Row, const Graded*> best;
  for (int days = 0, most = most_useful_slip_days(decided, policy); days <= most; ++days) {
    std::vector<const Graded*> candidates;
    for (const Entry* entry : candidates_with(days, decided, policy))
      candidates.push_back(&*std::ranges::find(graded, entry, &Graded::entry));
    const Graded& counted = best_of(candidates, staff, decided, days);
    Row row = row_for(counted, staff, decided, days, Comments::counted);
    if (const Override* total =
            override_of(total_section, decided, name_of_attempt(*counted.entry, decided)))
      override_total(row, *total);
    if (days == 0 || share_after_lateness(row, policy) > share_after_lateness(best.first, policy))
      best = {std::move(row), &counted};
  }
  return best;
}

void add_remarks(Row& row, const Decisions& decided) {
  if (row.attempts > 0 && row.comments.empty() && !decided.comments.empty()) {
    row.remarks.push_back(fmt::format(
        "Another attempt has {}, but the attempt that counts has none. Mark this one too.",
        counted(decided.comments.size(), "comment")));
  }
  for (const RegradeRequest& request : decided.regrades) {
    if (!request.answer.empty()) continue;
    row.remarks.push_back(printable(fmt::format("The student asks for a regrade of {}: {:.300}",
                                                lower_case(request.section), request.reason)));
  }
}

}  // namespace

model::Marks nominal_marks(const course::Assignment& assignment) {
  model::Observations nothing{model::all_stages(), assignment.fault_classes};
  nothing.grader_error = "";
  return scoring::mark(nothing, assignment.rubric);
}

std::vector<const Entry*> attempts_in_order(const Decisions& decided) {
  std::vector<const Entry*> attempts = decided.attempts;
  std::ranges::stable_sort(attempts, {}, &Entry::time);
  return attempts;
}

AttemptName name_of_attempt(const Entry& entry, const Decisions& decided) {
  const std::vector<const Entry*> all = attempts_in_order(decided);
  return AttemptName::of(
      entry, static_cast<std::size_t>(std::ranges::find(all, &entry) - all.begin()) + 1);
}

LineComment as_line_comment(const Comment& comment, const FileSet& files) {
  LineComment placed{.file = comment.line > 0 ? file_commented_on(comment, files) : "",
                     .line = comment.line,
                     .text = printable(comment.text)};
  if (const RubricItem* item = comment.item) {
    placed.item = item->item;
    placed.section = item->section;
    placed.marks = item->marks;
    placed.text = trim(printable(item->text.empty() ? item->item : item->text) + " " + placed.text);
  }
  return placed;
}

std::vector<const Entry*> attempts_that_may_count(const Decisions& decided, const Policy& policy) {
  std::vector<const Entry*> attempts;
  for (int days = 0, most = most_useful_slip_days(decided, policy); days <= most; ++days) {
    for (const Entry* entry : candidates_with(days, decided, policy)) {
      if (std::ranges::count(attempts, entry) == 0) attempts.push_back(entry);
    }
  }
  return attempts;
}

std::pair<Row, const Graded*> make_row(const Person& person, const Staff& staff,
                                       const std::vector<Graded>& graded,
                                       const model::Marks& nominal) {
  const Decisions& decided = staff.about(person);
  Row row{.status = missing_status};
  const Graded* counted = nullptr;
  if (graded.empty()) {
    row.sections = sections_of(nominal, staff, decided, {});
    add_up(row, staff.policy());
    if (row.score) row.status = name_of(Status::graded);
    if (const Override* total = override_of(total_section, decided, {}))
      override_total(row, *total);
  } else {
    std::tie(row, counted) = row_of_best_attempt(graded, staff, decided);
    for (const model::Finding& finding : counted->result.observed.findings)
      row.findings.insert(finding.name());
  }
  for (const Comment& comment : decided.comments) {
    if (comment.attempt.number == 0)
      row.commented_attempts[comment.key()] =
          comment.attempt.tag.empty() ? row.attempt_tag : comment.attempt.tag;
  }
  add_remarks(row, decided);
  row.comment = printable(decided.comment);
  row.regrades = decided.regrades;
  row.student = printable(person.id);
  row.name = printable(person.name);
  row.email = person.email;
  row.team = person.team;
  row.aliases = person.aliases;
  return {std::move(row), counted};
}

}  // namespace gpulab::classroom
