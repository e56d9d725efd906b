#include "classroom/feedback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "report/html.hpp"
#include "report/phrases.hpp"
#include "report/terminal.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

std::string out_of(std::optional<double> score, double max_score) {
  return score ? fmt::format("{:g} / {:g}", *score, max_score) : "not marked yet";
}

// What lateness took from the firm score. It is less than late_penalty if some marks are not firm.
double firm_penalty_of(const Row& row) {
  if (!row.firm_score) return row.late_penalty;
  double earned = 0;
  for (const SectionMark& section : row.sections)
    earned += section.override_score.value_or(section.firm_score.value_or(0));
  return model::to_hundredths(earned - *row.firm_score);
}

report::StaffAdjustments adjustments_of(const Row& row, std::size_t graders_sections,
                                        const std::string& comment) {
  report::StaffAdjustments adjusted{report::words(
      row.firm_score ? report::score_in_words(*row.firm_score, row.firm_max_score, row.max_score)
                     : model::say("headline.review"))};
  for (const SectionMark& section : std::span(row.sections).subspan(graders_sections)) {
    adjusted.lines.push_back({section.title, out_of(section.score, section.max_score),
                              report::words(model::say("staff.marked"))});
  }
  for (const SectionMark& section : row.sections) {
    if (!section.override_score) continue;
    adjusted.lines.push_back({report::words(model::say("staff.set", {{"what", section.title}})),
                              out_of(section.override_score, section.max_score),
                              printable(section.override_reason)});
  }
  if (row.days_late > 0 && !row.override_score) {
    const double penalty = firm_penalty_of(row);
    adjusted.lines.push_back({"Lateness", penalty > 0 ? fmt::format("−{:g}", penalty) : "0",
                              report::words(model::say("staff.late", {{"time", row.submitted},
                                                                      {"days", row.days_late}}))});
  }
  if (row.override_score) {
    adjusted.lines.push_back({report::words(model::say("staff.set", {{"what", "Total"}})),
                              out_of(row.override_score, row.max_score),
                              printable(row.override_reason)});
  }
  if (!comment.empty())
    adjusted.caveats.push_back(report::words(model::say("staff.comment", {{"comment", comment}})));
  if (row.attempts > 1) {
    adjusted.caveats.push_back(report::words(
        model::say("staff.attempt", {{"attempts", row.attempts}, {"attempt", row.attempt}})));
  }
  return adjusted;
}

model::Result for_student(const Row& row, model::Result result) {
  result = model::without_hidden_cases(std::move(result));
  result.submission.path =
      row.name.empty() ? row.student : fmt::format("{} ({})", row.name, row.student);
  std::erase_if(result.marks.unexamined, [&](const model::Unexamined& part) {
    return std::ranges::count(row.not_examined, report::in_words(part)) == 0;
  });
  return result;
}

}  // namespace

std::string feedback_file_of(const std::string& student) {
  std::string name = student.substr(0, 60);
  std::ranges::replace_if(
      name,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '-' && letter != '_';
      },
      '_');
  return fmt::format("feedback/{}{}.html", name,
                     name == student ? "" : "." + digest(student).substr(0, 8));
}

std::string to_feedback(const Row& row, model::Result result, const std::string& comment) {
  const report::StaffAdjustments adjusted =
      adjustments_of(row, result.marks.sections.size(), comment);
  return report::to_html(for_student(row, std::move(result)), adjusted);
}

std::string to_text_feedback(const Row& row, model::Result result, const std::string& comment) {
  const report::StaffAdjustments adjusted =
      adjustments_of(row, result.marks.sections.size(), comment);
  std::string text = adjusted.headline + "\n";
  for (const auto& [title, marks, reason] : adjusted.lines)
    text += fmt::format("  {}: {} ({})\n", title, marks, reason);
  for (const std::string& caveat : adjusted.caveats) text += caveat + "\n";
  return text + "\n" + report::words(model::say("staff.report-follows")) + "\n\n" +
         report::to_terminal(for_student(row, std::move(result)), {});
}

}  // namespace gpulab::classroom
