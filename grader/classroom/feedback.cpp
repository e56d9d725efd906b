#include "classroom/feedback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <ranges>

#include "classroom/sheet.hpp"
#include "report/phrases.hpp"
#include "report/terminal.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

std::string out_of(std::optional<double> score, double max_score) {
  return score ? fmt::format("{:g} / {:g}", *score, max_score) : "not marked yet";
}

// The texts of the rubric items that give or take marks in this section.
std::string items_in(const std::string& section, const Row& row) {
  std::vector<std::string> texts;
  for (const LineComment& comment : row.comments) {
    if (comment.section == section && comment.marks != 0)
      texts.push_back(fmt::format("{} ({})", comment.text, signed_marks_text(comment.marks)));
  }
  return fmt::format("{}", fmt::join(texts, " "));
}

std::vector<report::StaffAdjustments::Line> adjusting_lines(const Row& row,
                                                            std::size_t graders_sections) {
  using model::say;
  using report::words;
  std::vector<report::StaffAdjustments::Line> lines;
  for (const SectionMark& section : std::span(row.sections).subspan(graders_sections)) {
    lines.push_back(
        {section.title, out_of(section.score, section.max_score), words(say("staff.marked"))});
  }
  double firm_score = 0;
  for (const SectionMark& section : row.sections) {
    firm_score += section.amended_firm_score().value_or(0);
    if (section.override_score) {
      lines.push_back({words(say("staff.set", {{"what", section.title}})),
                       out_of(section.override_score, section.max_score),
                       printable(section.override_reason)});
    } else if (const std::string items = items_in(as_label(section.title), row); !items.empty()) {
      lines.push_back({words(say("staff.items", {{"what", section.title}})),
                       out_of(section.amended_firm_score(), section.firm_max_score), items});
    }
  }
  if (row.override_score) {
    lines.push_back({words(say("staff.set", {{"what", "Total"}})),
                     out_of(row.override_score, row.max_score), printable(row.override_reason)});
    return lines;
  }
  if (const std::string items = items_in(total_section, row); !items.empty()) {
    const double change = row.firm_score.value_or(0) + row.firm_late_penalty - firm_score;
    lines.push_back({words(say("staff.items")),
                     row.firm_score ? signed_marks_text(model::to_hundredths(change)) : "", items});
  }
  if (row.days_late > 0) {
    lines.push_back({"Lateness", signed_marks_text(-row.firm_late_penalty),
                     words(say("staff.late", {{"time", row.submitted}, {"days", row.days_late}}))});
  }
  return lines;
}

// Above the page's marks. The comments on lines are listed there too, so that none is missed.
std::vector<std::string> staff_remarks_for(const Row& row) {
  std::vector<std::string> remarks;
  const auto add = [&](const model::Message& message) {
    remarks.push_back(report::words(message));
  };
  if (!row.comment.empty()) add(model::say("staff.comment", {{"comment", row.comment}}));
  for (const LineComment& comment : row.comments) {
    const std::string place = comment.file.empty()
                                  ? fmt::format("line {}", comment.line)
                                  : model::SourceLine{comment.file, comment.line}.text();
    add(comment.line == 0
            ? model::say("staff.comment", {{"comment", comment.with_marks()}})
            : model::say("staff.on-line", {{"place", place}, {"comment", comment.with_marks()}}));
  }
  for (const auto& [index, code, place, reason] : row.waived)
    add(model::say("staff.waived", {{"code", code}, {"place", place}, {"reason", reason}}));
  for (const RegradeRequest& request : row.regrades) {
    add(model::say("staff.regrade", {{"section", printable(lower_case(request.section))},
                                     {"answer", printable(request.answer)}}));
  }
  if (row.slip_days > 0) add(model::say("staff.slip-days", {{"days", row.slip_days}}));
  if (row.attempts > 1)
    add(model::say("staff.attempt", {{"attempts", row.attempts}, {"attempt", row.attempt}}));
  return remarks;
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

report::StaffAdjustments adjustments_of(const Row& row, const model::Result& result) {
  report::StaffAdjustments adjusted{
      report::words(row.firm_score
                        ? report::score_in_words(*row.firm_score, row.firm_max_score, row.max_score)
                        : model::say("headline.review")),
      adjusting_lines(row, std::min(result.marks.sections.size(), row.sections.size())),
      staff_remarks_for(row)};
  for (const LineComment& comment : row.comments) {
    adjusted.notes.emplace(
        model::SourceLine{comment.file, comment.line},
        report::words(model::say("staff.comment", {{"comment", comment.with_marks()}})));
  }
  for (const auto& [index, code, place, reason] : row.waived) {
    if (index >= result.observed.findings.size()) continue;
    for (const model::SourceLine& line :
         result.observed.findings[index].lines | std::views::take(1)) {
      adjusted.notes.emplace(
          line, report::words(model::say("staff.waived", {{"code", code}, {"reason", reason}})));
    }
  }
  return adjusted;
}

std::string to_feedback(const Row& row, model::Result result) {
  const report::StaffAdjustments adjusted = adjustments_of(row, result);
  return report::to_html(for_student(row, std::move(result)), adjusted);
}

std::string to_text_feedback(const Row& row, model::Result result) {
  const report::StaffAdjustments adjusted = adjustments_of(row, result);
  std::string text = adjusted.headline + "\n";
  for (const auto& [title, marks, reason] : adjusted.lines)
    text += fmt::format("  {}: {} ({})\n", title, marks, reason);
  for (const std::string& caveat : adjusted.caveats) text += caveat + "\n";
  return text + "\n" + report::words(model::say("staff.report-follows")) + "\n\n" +
         report::to_terminal(for_student(row, std::move(result)), {});
}

}  // namespace gpulab::classroom
