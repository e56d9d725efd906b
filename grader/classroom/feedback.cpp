#include "classroom/feedback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "report/html.hpp"
#include "support/display.hpp"
#include "support/hash.hpp"

namespace gpulab::classroom {
namespace {

std::string out_of(std::optional<double> score, double max_score) {
  return score ? fmt::format("{:g} / {:g}", *score, max_score) : "not marked yet";
}

report::Cover cover_of(const Row& row, std::size_t graders_sections, const std::string& comment) {
  report::Cover cover{row.score ? "Score: " + out_of(row.score, row.max_score)
                                : "No score yet: a person must review this"};
  for (const SectionMark& section : std::span(row.sections).subspan(graders_sections)) {
    cover.lines.push_back(
        {section.title, out_of(section.score, section.max_score), "marked by staff"});
  }
  for (const SectionMark& section : row.sections) {
    if (!section.override_score) continue;
    cover.lines.push_back({section.title + ", as set by staff",
                           out_of(section.override_score, section.max_score),
                           printable(section.override_reason)});
  }
  if (row.days_late > 0 && !row.override_score) {
    cover.lines.push_back({"Lateness",
                           row.late_penalty > 0 ? fmt::format("−{:g}", row.late_penalty) : "0",
                           fmt::format("handed in at {}, {} late", row.submitted,
                                       counted(static_cast<std::size_t>(row.days_late), "day"))});
  }
  if (row.override_score) {
    cover.lines.push_back({"Total, as set by staff", out_of(row.override_score, row.max_score),
                           printable(row.override_reason)});
  }
  if (!comment.empty()) cover.caveats.push_back("From staff: " + printable(comment));
  if (row.attempts > 1) {
    cover.caveats.push_back(
        fmt::format("Of {} attempts, number {} counts.", row.attempts, row.attempt));
  }
  if (row.firm_score && row.firm_max_score < row.max_score) {
    cover.caveats.push_back(fmt::format(
        "Without the provisional marks, which the course may leave out, the score is {}.",
        out_of(row.firm_score, row.firm_max_score)));
  }
  return cover;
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

std::string to_feedback(const Row& row, grading::Result result, const std::string& comment) {
  result = grading::without_hidden_cases(std::move(result));
  result.submission.path =
      row.name.empty() ? row.student : fmt::format("{} ({})", row.name, row.student);
  return report::to_html(result, cover_of(row, result.marks.sections.size(), comment));
}

}  // namespace gpulab::classroom
